"""How work is spread over cores: a process for each, with one thread in it."""

import gc
import multiprocessing
import os
import signal
import threading

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread_each() -> None:
    """There is a process for each core already. Call it before any of them loads BLAS or torch."""
    for name in _THREAD_SETTINGS:
        os.environ.setdefault(name, "1")


def keep_freed_memory() -> None:
    """Make glibc keep a batch's arrays for the next batch. Faulting them in again takes an eighth of tagging's time.

    It keeps twice the largest block that it has freed, up to 32 MB (see mallopt(3)), and this one is never touched.
    Python's collector is also told to let a batch's objects come and go, where it would look at them many times over.
    That lasts for the whole process, so only our own commands call this.
    """
    bytes(30 << 20)
    gc.set_threshold(100_000)


def depend_on_parent(*ignored: signal.Signals) -> None:
    """End when the parent does. Signals reach the whole process group, and the `ignored` ones are left to it."""
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
