"""Running a feed until all that was there has been tagged."""

import logging
import time
from collections.abc import Callable

from tagwright.indexing.feed import spans
from tagwright.indexing.feed.followed import Followed
from tagwright.indexing.feed.lane import Hold
from tagwright.indexing.feed.loop import Feed
from tagwright.indexing.write import crossings

log = logging.getLogger(__name__)

# How long an index may stand still, for each kind of reason, before the backfill ends without it.
PATIENCE = {"refused": 0.0, "blocked": 15.0, "mismatch": 30.0, "busy": 300.0}
CLOSED_PATIENCE = 15.0
RESTLESS_PATIENCE = 60.0


def out_of_patience(hold: Hold | None) -> str | None:
    """The reason for a pause that has lasted too long to wait for."""
    if hold and time.monotonic() >= hold.since + PATIENCE.get(hold.halt.problem, float("inf")):
        return str(hold.halt)
    return None


class Backfill:
    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        # Why each index that is not finished was left.
        self.unfinished: dict[str, str] = {}
        self._goals: dict[tuple[str, int, str], int] = {}
        self._expected: dict[tuple[str, int], int] = {}
        self._absent_since: dict[str, float] = {}
        self._reached: dict[str, float] = {}

    @property
    def expected(self) -> int:
        """About how many documents there are to look at."""
        return sum(self._expected.values())

    def run(self, stopped: Callable[[], bool], on_step: Callable[[], None]) -> bool:
        """False if it was stopped first."""
        started = time.time()
        # A document that is edited before the first round gets to it has a new number, which the second round covers.
        for last in (False, True):
            self._goals.clear()
            self._reached.clear()
            began = time.monotonic()
            self.feed.poll_soon()
            while True:
                self.feed.work()
                on_step()
                self._check_engine()
                if self.feed.times.polled >= began and self._round_is_over(last):
                    break
                if stopped():
                    return False
                self.feed.wait()
        # Each was logged when it happened, but perhaps by a worker on another machine.
        for notice in crossings.notices(self.feed.engine, {index.uuid for index in self.feed.indices}, started):
            log.warning("%s", notice)
        return True

    def _check_engine(self) -> None:
        if self.feed.engine_trouble:
            since, error = self.feed.engine_trouble
            patience = PATIENCE["busy" if error.passing else "blocked" if "block" in error.kind else "refused"]
            if time.monotonic() >= since + patience:
                raise error

    def _round_is_over(self, last: bool) -> bool:
        waiting = [i for i in self.feed.indices if not self._is_finished(i) or (last and self._has_restless(i))]
        reasons = {index.name: self._reason_to_leave(index) for index in waiting}
        self.unfinished = {name: reason for name, reason in reasons.items() if reason}
        return len(self.unfinished) == len(waiting)

    def _is_finished(self, index: Followed) -> bool:
        job = self.feed.job
        finished = index.progress is not None and (index.progress.config == job.config or index.uuid not in job.retag)
        for number in index.old:
            cursor = index.lane.cursors.get(number)
            if cursor is None or cursor.shard is None:
                finished = False
                continue
            # With asynchronous durability the checkpoint lags, so the goal is the highest number.
            goal = self._goals.setdefault((index.uuid, number, cursor.history), cursor.shard.highest)
            if index.progress and (index.uuid, number) not in self._expected:
                numbers = spans.width(cursor.pending) + max(0, goal - cursor.seen)
                self._expected[index.uuid, number] = min(numbers, cursor.shard.documents or numbers)
            finished = finished and cursor.reached(goal)
        return finished

    def _has_restless(self, index: Followed) -> bool:
        """Whether documents that both rounds may have missed, by being written so often, are still being watched."""
        reached = self._reached.setdefault(index.name, time.monotonic())
        return index.leased and any(cursor.restless.has_doubts(reached) for cursor in index.lane.cursors.values())

    def _reason_to_leave(self, index: Followed) -> str | None:
        now = time.monotonic()
        if all((cursor := index.lane.cursors.get(number)) and cursor.shard for number in index.old):
            self._absent_since.pop(index.name, None)
        elif now >= self._absent_since.setdefault(index.name, now) + (
            CLOSED_PATIENCE if index.closed else PATIENCE["busy"]
        ):
            return f"{index.name} is closed." if index.closed else f"A shard of {index.name} has no primary."
        if not index.hold and now >= self._reached.get(index.name, now) + RESTLESS_PATIENCE + 10 * self.feed.settle:
            return f"Some documents in {index.name} are written too often to be tagged. `tagwright run` keeps trying."
        return out_of_patience(index.hold)
