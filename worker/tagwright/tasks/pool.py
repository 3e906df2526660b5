"""Tasks in local processes, for `run` and `backfill` without a broker."""

import logging
import multiprocessing
import signal
import time
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import NamedTuple

from tagwright import threads
from tagwright.indexing.work import Outcome, Task
from tagwright.tasks import worker_process

# In a worker process: what it has logged since its last task.
_logged: SimpleQueue[logging.LogRecord] = SimpleQueue()


class _Running(NamedTuple):
    task: Task
    executor: ProcessPoolExecutor
    deadline: float


class LocalPool:
    """Each process has an executor to itself, so that one which dies or hangs takes only its own task with it."""

    def __init__(self, url: str, workers: int | None, timeout: float) -> None:
        threads.use_one_thread_each()
        self.url, self.size, self.timeout = url, workers or threads.cores(), timeout
        self._idle: list[ProcessPoolExecutor] = []
        self._running: dict[Future[tuple[Outcome, list[logging.LogRecord]]], _Running] = {}

    def has_room(self, urgent: bool) -> bool:
        return len(self._running) < self.size

    def submit(self, task: Task) -> None:
        while True:
            executor, grace = (self._idle.pop(), 0.0) if self._idle else (_start(), worker_process.START_SECONDS)
            try:
                future = executor.submit(_perform, self.url, task)
            except BrokenExecutor:
                _kill(executor)
            else:
                self._running[future] = _Running(task, executor, time.monotonic() + grace + self.timeout)
                return

    def collect(self, seconds: float) -> list[tuple[Task, Outcome]]:
        if self._running:
            wait(self._running, seconds, FIRST_COMPLETED)
        else:
            time.sleep(seconds)
        outcomes = []
        for future, (task, executor, deadline) in list(self._running.items()):
            if future.done() and future.exception() is None:
                outcome, records = future.result()
                for record in records:
                    logging.getLogger(record.name).handle(record)
                outcomes.append((task, outcome))
                self._idle.append(executor)
            elif future.done() or time.monotonic() > deadline:
                outcomes.append(
                    (task, worker_process.crashed(task) if future.done() else worker_process.hung(task, self.timeout))
                )
                _kill(executor)
            else:
                continue
            del self._running[future]
        return outcomes

    def close(self) -> None:
        for executor in (*self._idle, *(running.executor for running in self._running.values())):
            _kill(executor)


def _start() -> ProcessPoolExecutor:
    # Not forked: the feed has threads and open connections.
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)


def _prepare() -> None:
    threads.depend_on_parent(signal.SIGINT, signal.SIGTERM)
    threads.keep_freed_memory()
    logging.getLogger("tagwright").addHandler(QueueHandler(_logged))


def _perform(url: str, task: Task) -> tuple[Outcome, list[logging.LogRecord]]:
    """Log records go back with the outcome, so that they come out in the feed's format."""
    outcome = worker_process.perform(url, task)
    return outcome, [_logged.get() for _ in range(_logged.qsize())]


def _kill(executor: ProcessPoolExecutor) -> None:
    # `kill_workers` came only with Python 3.14.
    for child in list((executor._processes or {}).values()):
        child.kill()
    executor.shutdown(cancel_futures=True)
