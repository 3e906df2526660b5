"""On PYTHONPATH, this makes a Celery worker spawn its processes, as it does on macOS."""

import sys

import billiard

if "--billiard-fork" not in sys.orig_argv:
    billiard.set_start_method("spawn")
