"""How work is spread over cores: a process for each, with one thread in it."""

import os

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread_each() -> None:
    """There is a process for each core already. Call it before any of them loads BLAS or torch."""
    for name in _THREAD_SETTINGS:
        os.environ.setdefault(name, "1")
