"""Running a feed until all that was there has been tagged."""

import time
from collections.abc import Callable

from tagwright.indexing.feed import spans
from tagwright.indexing.feed.followed import Followed
from tagwright.indexing.feed.loop import Feed

# How long an index may stand still, for each kind of reason, before the backfill ends without it.
PATIENCE = {"refused": 0.0, "blocked": 15.0, "mismatch": 30.0, "busy": 300.0}
CLOSED_PATIENCE = 15.0


class Backfill:
    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        # Why each index that is not finished was left.
        self.unfinished: dict[str, str] = {}
        self._goals: dict[tuple[str, int, str], int] = {}
        self._expected: dict[tuple[str, int], int] = {}
        self._absent_since: dict[str, float] = {}

    @property
    def expected(self) -> int:
        """About how many documents there are to look at."""
        return sum(self._expected.values())

    def run(self, stopped: Callable[[], bool], on_step: Callable[[], None]) -> bool:
        """False if it was stopped first."""
        # A document that is edited before the first round gets to it has a new number, which the second round covers.
        for _ in range(2):
            self._goals.clear()
            began = time.monotonic()
            self.feed.poll_soon()
            while True:
                self.feed.work()
                on_step()
                self._check_engine()
                if self.feed.polled >= began and self._round_is_over():
                    break
                if stopped():
                    return False
                self.feed.wait()
        return True

    def _check_engine(self) -> None:
        if self.feed.engine_trouble:
            since, error = self.feed.engine_trouble
            patience = PATIENCE["busy" if error.passing else "blocked" if "block" in error.kind else "refused"]
            if time.monotonic() >= since + patience:
                raise error

    def _round_is_over(self) -> bool:
        waiting = [index for index in self.feed.indices if not self._is_finished(index)]
        reasons = {index.name: self._reason_to_leave(index) for index in waiting}
        self.unfinished = {name: reason for name, reason in reasons.items() if reason}
        return len(self.unfinished) == len(waiting)

    def _is_finished(self, index: Followed) -> bool:
        job = self.feed.job
        finished = index.progress is not None and (index.progress.config == job.config or index.uuid not in job.retag)
        for number in index.shards:
            cursor = index.cursors.get(number)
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

    def _reason_to_leave(self, index: Followed) -> str | None:
        now = time.monotonic()
        if all((cursor := index.cursors.get(number)) and cursor.shard for number in index.shards):
            self._absent_since.pop(index.name, None)
        elif now >= self._absent_since.setdefault(index.name, now) + (
            CLOSED_PATIENCE if index.closed else PATIENCE["busy"]
        ):
            return f"{index.name} is closed." if index.closed else f"A shard of {index.name} has no primary."
        if index.hold and now >= index.hold.since + PATIENCE.get(index.hold.halt.problem, float("inf")):
            return str(index.hold.halt)
        return None
