"""Noticing that an update or delete by query began during a write of ours, which can make it abort part way.

Such a task reads the index through a scroll, and stops at the first document that has changed since. It can begin and
abort in less time than one of our writes takes, so the list of running tasks misses it. The scroll counters do not.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import ClassVar

from tagwright.engine import shards
from tagwright.engine.by_query import under_by_query
from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.state import Record, Store
from tagwright.indexing.work import Halt

log = logging.getLogger(__name__)

KEPT_SECONDS = 24 * 3600.0
TIMES_SHOWN = 5
# Of an index's documents.
UNREFRESHED_SHARE = 0.025


class Crossing(Record, kw_only=True):
    """The last time, within one minute, that a write of ours to an index may have crossed a by-query task."""

    type: ClassVar[str] = "crossing"

    index: str
    uuid: str
    at: float


class Watch:
    """An index's by-query tasks, from just before a write of ours on."""

    def __init__(self, engine: Engine, index: str) -> None:
        self._engine, self._index = engine, index
        self.start = shards.counters(engine, index)

    def may_leave_unrefreshed(self, earlier: shards.Scrolls) -> int:
        """How many of our writes may wait for one refresh. Until it comes, each aborts a task that covers it.

        None may on an index that has had a delete since its shards started, or a scroll since `earlier`. Older scrolls
        say little: exports leave them, and so does our own sample for `learn`.
        """
        expected = self.start.deletes or self.start.scrolls != earlier
        return 0 if expected else int(UNREFRESHED_SHARE * self.start.documents)

    def after_delete_by_query(self) -> Halt | None:
        """A check to make between requests: after one delete by query the next is likely, so the rest should wait."""
        now = shards.counters(self._engine, self._index)
        if now.scrolls.ended > self.start.scrolls.ended and now.deletes > self.start.deletes:
            reason = f"A delete by query has just run on {self._index}, and our writes would abort the next."
            return Halt("waiting", reason)
        return None


@contextmanager
def watching(engine: Engine, job: str, index: str, uuid: str) -> Iterator[Watch]:
    """Log and record a crossing. Put this around a write, its refresh, and the check for by-query tasks before it."""
    watch = Watch(engine, index)
    before = watch.start.scrolls
    try:
        yield watch
    finally:
        # The write has been made, and its result must reach the caller.
        with suppress(EngineError):
            after = shards.counters(engine, index).scrolls
            # A scroll that is still open, with no by-query task to own it, is an export.
            if after.begun > before.begun and (after.ended > before.ended or index in under_by_query(engine)):
                at = time.time()
                log.warning("%s", _notice(index, [at]))
                crossing = Crossing(key=f"{uuid}:{int(at // 60)}", job=job, index=index, uuid=uuid, at=at)
                Store(engine).save(crossing, force=True, refresh=True)


def notices(engine: Engine, uuids: Collection[str], since: float = 0.0) -> list[str]:
    """A sentence for each of these indices that had a crossing in the last day, and after `since`."""
    times = defaultdict(list)
    for crossing in Store(engine).find(Crossing):
        if crossing.uuid in uuids and crossing.at > max(since, time.time() - KEPT_SECONDS):
            times[crossing.index].append(crossing.at)
    return [_notice(index, sorted(times[index])) for index in sorted(times)]


def forget_old(engine: Engine, job: str) -> None:
    store = Store(engine)
    store.delete(crossing for crossing in store.find(Crossing, job=job) if crossing.at < time.time() - KEPT_SECONDS)


def _notice(index: str, times: list[float]) -> str:
    shown = ", ".join(f"{datetime.fromtimestamp(at, UTC):%d %b %H:%M}" for at in times[-TIMES_SHOWN:])
    more = f" and in {len(times) - TIMES_SHOWN:,} earlier minutes" if len(times) > TIMES_SHOWN else ""
    return (
        f"A write of ours to {index} may have crossed a _delete_by_query or _update_by_query, at {shown} UTC{more}. "
        "If such a task reported version conflicts then, it left documents out: run it again."
    )
