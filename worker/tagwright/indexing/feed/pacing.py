"""How large a task is, and when the next one may go."""

from tagwright.indexing.work import Outcome

TASK_SECONDS = 0.5
TASK_BYTES = 8 << 20
MOST_DOCUMENTS = 4000
# A distant engine takes long over any task. Smaller ones than this would only add requests.
WORTH_A_ROUND_TRIP = 200
SLOW_REPLY_SECONDS = 3.0
LONGEST_REST = 8.0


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
