"""On PYTHONPATH, this makes a Celery worker spawn its processes, as it does on macOS."""

import billiard

billiard.set_start_method("spawn")
