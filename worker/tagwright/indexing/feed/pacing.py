"""How large a task is, and when the next one may go."""

from tagwright.engine.shards import IndexStats
from tagwright.indexing.work import Outcome

TASK_SECONDS = 0.5
TASK_BYTES = 8 << 20
MOST_DOCUMENTS = 4000
# A distant engine takes long over any task. Smaller ones than this would only add requests.
WORTH_A_ROUND_TRIP = 200
SLOW_REPLY_SECONDS = 3.0
LONGEST_REST = 8.0
# After a by-query task: how long a backlog rests, the longest that a series of them stops it, and its tasks after that.
QUIET_SECONDS = 3.0
LONGEST_COURTESY = 20.0
CAREFUL_DOCUMENTS = 20


class TaskSize:
    """The number of documents of one index that make about half a second of work."""

    def __init__(self) -> None:
        self.limit = 32

    def learn(self, outcome: Outcome) -> None:
        if outcome.problem in ("busy", "crashed", "hung"):
            self.limit = max(1, self.limit // 2)
        elif documents := outcome.documents:
            fitting = min(
                documents * TASK_SECONDS / max(outcome.tagging_seconds, 1e-6),
                max(documents * TASK_SECONDS / max(outcome.seconds, 1e-6), WORTH_A_ROUND_TRIP),
                documents * TASK_BYTES / max(outcome.size, 1),
                4 * max(documents, self.limit / 4),
                MOST_DOCUMENTS,
            )
            # A few documents that were done quickly say nothing against a larger task.
            small = documents < self.limit / 2 and outcome.seconds < TASK_SECONDS and outcome.size < TASK_BYTES / 8
            if not small:
                self.limit = max(1, int(fitting))


class Courtesy:
    """Holds an index's backlog back while the application runs updates or deletes by query on it.

    One that begins during a write of ours can abort. They come in series, as when users are erased one by one or an
    aborted task is run again, so the first one that we notice protects the rest.
    """

    def __init__(self) -> None:
        self._first = self._last = self._deleted = -1e9
        self._stats: IndexStats | None = None

    def notice(self, now: float) -> None:
        """A by-query task is running, or has just ended."""
        self._first, self._last = self._first if now < self._last + QUIET_SECONDS else now, now

    def observe(self, stats: IndexStats, now: float) -> None:
        """A short delete by query is over before the task list shows it. It leaves deletes, and an ended scroll."""
        before, self._stats = self._stats or stats, stats
        if stats.deletes > before.deletes:
            self._deleted = now
        if stats.scrolls.ended > before.scrolls.ended and now < self._deleted + 1:
            self.notice(now)

    def is_resting(self, now: float) -> bool:
        return now < min(self._last + QUIET_SECONDS, self._first + LONGEST_COURTESY)

    def cap(self, limit: int, now: float) -> int:
        """How many documents the backlog's next task may have, if any."""
        if self.is_resting(now):
            return 0
        return min(limit, CAREFUL_DOCUMENTS) if now < self._last + QUIET_SECONDS else limit


class Throttle:
    """Holds tasks back under `max_rate` documents a second, and while the engine is struggling."""

    def __init__(self, max_rate: float | None) -> None:
        self.max_rate = max_rate
        self._paid_until = 0.0
        self._rest_until = 0.0
        self._rest = 0.0

    @property
    def opens_at(self) -> float:
        return max(self._paid_until, self._rest_until)

    def cap(self, limit: int) -> int:
        return min(limit, max(1, int(self.max_rate / 4))) if self.max_rate else limit

    def spend(self, documents: int, now: float) -> None:
        """A negative number gives back what a task did not use."""
        if self.max_rate:
            self._paid_until = max(self._paid_until, now) + documents / self.max_rate

    def learn(self, outcome: Outcome, now: float) -> None:
        waited = outcome.seconds - outcome.tagging_seconds
        if outcome.problem == "busy":
            # Tasks that were under way together fail together, and count once.
            if now >= self._rest_until:
                self._rest = min(LONGEST_REST, max(0.25, 2 * self._rest))
                self._rest_until = now + self._rest
        elif waited > SLOW_REPLY_SECONDS:
            self._rest_until = max(self._rest_until, now + SLOW_REPLY_SECONDS)
        elif outcome.documents:
            self._rest /= 2
