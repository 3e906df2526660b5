"""What a worker process does, whether Celery or the local pool started it."""

import functools
import os

from tagwright.engine.rest import Engine, connect
from tagwright.indexing.work import Outcome, Task
from tagwright.indexing.write.tag_range import tag_range

# How long a new process may take over its imports.
START_SECONDS = 30.0


@functools.cache
def _engine(url: str, pid: int) -> Engine:
    return connect(url)


def engine_at(url: str) -> Engine:
    """One client for each process, since connections do not survive a fork."""
    return _engine(url, os.getpid())


def perform(url: str, task: Task) -> Outcome:
    return tag_range(engine_at(url), task)


def crashed(task: Task, cause: str = "") -> Outcome:
    reason = f"Its worker died{f' ({cause})' if cause else ''}, as when memory runs out."
    return Outcome(rest=task.spans, problem="crashed", reason=reason)


def hung(task: Task, seconds: float) -> Outcome:
    reason = f"Tagging took more than {seconds:g} s. To allow longer, raise --task-timeout."
    return Outcome(rest=task.spans, problem="hung", reason=reason)
