"""Handing tasks to workers: fresh writes first, each index in its turn, and no faster than the engine can bear."""

import logging
import time
from collections import deque
from collections.abc import Sequence

from tagwright.errors import TagwrightError
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.lane import Finish, Lane
from tagwright.indexing.feed.pacing import Throttle
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Halt, Outcome, Runner, Task
from tagwright.indexing.write.tag_range import as_halt

log = logging.getLogger(__name__)

RATE_SECONDS = 10.0
PROBE_SECONDS = 0.25


class Dispatcher:
    """Call `hand_out` and `collect` in turns. `progressed` is when a worker was last known to be getting on."""

    def __init__(self, runner: Runner, max_rate: float | None = None) -> None:
        self.runner, self.throttle = runner, Throttle(max_rate)
        self._began = self.progressed = time.monotonic()
        self._out: dict[int, Finish] = {}
        self._done: deque[tuple[float, int]] = deque()
        # The pipeline that workers are known to load. Until they are, a crash would be blamed on documents.
        self._proven = ""
        self._probes, self._probe_at = 0, 0.0
        self._turn = 0

    @property
    def rate(self) -> float:
        now = time.monotonic()
        seconds = min(RATE_SECONDS, max(1.0, now - self._began))
        return sum(count for at, count in list(self._done) if at > now - RATE_SECONDS) / seconds

    @property
    def is_tagging(self) -> bool:
        return len(self._out) > self._probes

    def hand_out(self, job: Job, lanes: Sequence[Lane]) -> None:
        if self._proven != job.config:
            self._probe(job, lanes)
            return
        for urgent in (True, False):
            idle = 0
            while idle < len(lanes) and time.monotonic() >= self.throttle.opens_at and self.runner.has_room(urgent):
                self._turn += 1
                idle = 0 if self._send(job, lanes[self._turn % len(lanes)], urgent) else idle + 1

    def collect(self, seconds: float) -> None:
        """Wait up to `seconds` for outcomes, and pass each to the lane that its task came from."""
        for task, outcome in self.runner.collect(seconds):
            now = time.monotonic()
            if outcome.problem is None:
                self.progressed = now
            self._out.pop(id(task))(outcome, now)

    def _send(self, job: Job, lane: Lane, urgent: bool) -> bool:
        now = time.monotonic()
        try:
            work = lane.next_task(job, urgent, self.throttle.cap(lane.limit(urgent, now)), now)
        except TagwrightError as error:
            lane.halt(as_halt(error), now)
            return False
        if work is None:
            return False
        task, finish = work
        expected = min(task.limit, spans.width(task.spans) + len(task.ids))

        def finished(outcome: Outcome, now: float) -> None:
            if outcome.died:
                log.warning("A task on %s did not finish. %s", task.index, outcome.reason)
                self._proven = ""
            self.throttle.learn(outcome, now)
            self.throttle.spend(outcome.documents - expected, now)
            self._done.append((now, outcome.counts.total))
            while self._done[0][0] < now - RATE_SECONDS:
                self._done.popleft()
            finish(outcome, now)

        self.throttle.spend(expected, now)
        self._submit(task, finished)
        return True

    def _probe(self, job: Job, lanes: Sequence[Lane]) -> None:
        """Empty tasks have workers load the pipeline, which on a first run happens while the documents settle."""

        def probed(outcome: Outcome, now: float) -> None:
            self._probes -= 1
            if outcome.problem is None:
                self._proven = outcome.config
            elif outcome.problem == "loading":
                self.progressed = now
            elif outcome.problem != "lost" and self._proven != job.config:
                died = Halt("mismatch", f"Workers die on loading the pipeline. {outcome.reason}")
                for lane in lanes:
                    lane.halt(died if outcome.died else Halt(outcome.problem, outcome.reason), now)

        if not self._probes and time.monotonic() >= self._probe_at:
            self._probe_at = time.monotonic() + PROBE_SECONDS
            while self.runner.has_room(False):
                self._probes += 1
                self._submit(Task(job.key, "", "", "", 0, "", ()), probed)

    def _submit(self, task: Task, finish: Finish) -> None:
        self._out[id(task)] = finish
        self.runner.submit(task)
