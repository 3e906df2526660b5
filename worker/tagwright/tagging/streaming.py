"""Tagging a stream of documents of any length, in order, with flat memory and on several cores."""

import multiprocessing
import signal
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.method import Tag
from tagwright.tagging.tagger import Inputs, Tagger
from tagwright.threads import cores, depend_on_parent, keep_freed_memory

# Turns documents' ids and tags into output. It runs in the workers, so it must be picklable.
Render = Callable[[list[Any], list[dict[str, list[Tag]]]], bytes]

# A short file is finished before other processes would have started.
ALONE_SECONDS = 0.5

_worker_tagger: Tagger | None = None


class Stream:
    """`write` gets the rendered chunks in the order in which they were added."""

    def __init__(self, tagger: Tagger, render: Render, write: Callable[[bytes], None], workers: int | None) -> None:
        self.tagger, self.render, self.write = tagger, render, write
        # PyTorch spreads one batch over the cores by itself, and each process would hold its own copy of the model.
        self.workers = workers or (1 if "torch" in sys.modules else cores())
        self.pool: Executor | None = None
        self.running: deque[Future[bytes]] = deque()
        self.busy_seconds = 0.0

    def add(self, ids: list[Any], inputs: list[Inputs]) -> None:
        if self.workers == 1 or self.busy_seconds < ALONE_SECONDS:
            started = time.monotonic()
            output = self.render(ids, self.tagger.scored_inputs(inputs))
            self.busy_seconds += time.monotonic() - started
            self.write(output)
            return
        self.pool = self.pool or self._start()
        self.running.append(self.pool.submit(_work, self.render, ids, inputs))
        self.drain(leave=2 * self.workers)

    def drain(self, leave: int = 0) -> None:
        while self.running and (len(self.running) > leave or self.running[0].done()):
            try:
                self.write(self.running.popleft().result())
            except BrokenExecutor:
                raise TagwrightError("A worker process died, probably for lack of memory. Try --workers 1.") from None

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)

    def _start(self) -> Executor:
        from concurrent.futures import ProcessPoolExecutor

        # A forked worker starts at once, with the models loaded and shared. Neither PyTorch's threads nor macOS's
        # libraries survive a fork.
        fork = sys.platform == "linux" and "torch" not in sys.modules
        context = multiprocessing.get_context("fork" if fork else "spawn")
        source = self.tagger if fork else self.tagger.pipeline
        return ProcessPoolExecutor(self.workers, context, initializer=_begin, initargs=(source,))


def _begin(source: Tagger | Pipeline) -> None:
    from threadpoolctl import threadpool_limits

    global _worker_tagger
    depend_on_parent(signal.SIGINT)
    keep_freed_memory()
    _worker_tagger = source if isinstance(source, Tagger) else Tagger(source)
    threadpool_limits(1)


def _work(render: Render, ids: list[Any], inputs: list[Inputs]) -> bytes:
    assert _worker_tagger is not None
    return render(ids, _worker_tagger.scored_inputs(inputs))
