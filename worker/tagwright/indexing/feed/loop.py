"""The feed: watches a target's shards and hands out ranges of their writes. It reads no text and writes no tag."""

import contextlib
import logging
import secrets
import time
from collections import deque
from dataclasses import dataclass

from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import leases, spans
from tagwright.indexing.feed.followed import Followed, Ticket
from tagwright.indexing.feed.pacing import Throttle
from tagwright.indexing.feed.target import Target
from tagwright.indexing.jobs.application import SETTLE_SECONDS
from tagwright.indexing.jobs.ownership import load_job
from tagwright.indexing.jobs.records import Heartbeat, Job
from tagwright.indexing.work import Counts, Halt, Outcome, Runner, Task
from tagwright.indexing.write.tag_range import as_halt

log = logging.getLogger(__name__)

BUSY_POLL_SECONDS = 0.2
IDLE_POLL_SECONDS = 0.5
SAVE_SECONDS = 1.0
RATE_SECONDS = 10.0
STOP_SECONDS = 5.0
STALLED_SECONDS = 90.0


@dataclass(frozen=True)
class FeedOptions:
    settle: float = SETTLE_SECONDS
    max_rate: float | None = None


class Feed:
    """Call `work` and `wait` in turns, and `close` at the end."""

    def __init__(self, engine: Engine, job: Job, target: str, runner: Runner, options: FeedOptions) -> None:
        self.engine, self.store = engine, Store(engine)
        self.job, self.runner, self.settle = job, runner, options.settle
        self.id = secrets.token_hex(8)
        self.counts = Counts()
        self.target = Target(engine, target, self.counts)
        self.throttle = Throttle(options.max_rate)
        self.lag = 0.0
        # Since when the engine has answered with nothing but errors, and the last of them.
        self.engine_trouble: tuple[float, EngineError] | None = None
        self.polled = self._next_poll = self._saved = self._beaten = self.active = -1e9
        self._began = self._progressed = time.monotonic()
        self._warned_of_workers = False
        self._out: dict[int, tuple[Task, Ticket | None]] = {}
        self._done: deque[tuple[float, int]] = deque()
        # The pipeline that workers are known to load. Until they are, a crash would be blamed on documents.
        self._proven = ""
        self._probe_at = 0.0
        self._turn = 0

    @property
    def indices(self) -> list[Followed]:
        return list(self.target.indices.values())

    @property
    def rate(self) -> float:
        now = time.monotonic()
        seconds = min(RATE_SECONDS, max(1.0, now - self._began))
        return sum(count for at, count in list(self._done) if at > now - RATE_SECONDS) / seconds

    @property
    def healthy(self) -> bool:
        """The engine answers, and work that could be done is being done."""
        now = time.monotonic()
        return now < self.polled + STALLED_SECONDS / 3 and now < self._progressed + STALLED_SECONDS

    def work(self) -> None:
        """Whatever is due: saving, polling, handing out tasks."""
        try:
            self._keep_up(time.monotonic())
            self._hand_out()
            if self.engine_trouble:
                log.info("The engine answers again.")
            self.engine_trouble = None
        except EngineError as error:
            if self.engine_trouble is None:
                log.warning("%s Trying again.", error)
            for index in self.indices:
                index.observe(None, time.monotonic())
            self.poll_soon()
            self.engine_trouble = (self.engine_trouble[0] if self.engine_trouble else time.monotonic(), error)

    def wait(self) -> None:
        """For an outcome, for a write to settle, or for the next poll, whichever comes first."""
        self._collect(self._idle_seconds())

    def poll_soon(self) -> None:
        self._next_poll = 0.0

    def close(self) -> None:
        """Let running tasks finish for a moment. Those that do not stay pending."""
        deadline = time.monotonic() + STOP_SECONDS
        while any(ticket for _, ticket in self._out.values()) and time.monotonic() < deadline:
            self._collect(0.1)
        with contextlib.suppress(EngineError):
            if self.engine_trouble is None or not self.engine_trouble[1].passing:
                if self.store.get(Job, self.job.key):
                    for index in self.indices:
                        index.save()
                self.store.delete([Heartbeat(key=self.id, job=self.job.key)])

    def _keep_up(self, now: float) -> None:
        beat_due = now >= self._beaten + leases.BEAT_SECONDS
        if beat_due or now >= self._saved + SAVE_SECONDS:
            # This fails where our state has been deleted, which a write would create again without its mapping.
            self.job = load_job(self.engine, self.job.key)
            for index in self.indices:
                index.save()
            self._saved = now
            self._take_stock(now)
        if beat_due:
            self._beat()
            self._beaten = now
        if now >= self._next_poll:
            self._poll(now)

    def _beat(self) -> None:
        beat = Heartbeat(key=self.id, job=self.job.key, target=self.target.name, at=time.time())
        beat.rate, beat.lag = self.rate, self.lag
        beat.halts = {i.name: (i.hold.halt.problem, str(i.hold.halt)) for i in self.indices if i.hold}
        self.store.save(beat, force=True)

    def _poll(self, started: float) -> None:
        self.target.poll(started)
        # Settling counts from the reply, by which time every write that it reports had been made.
        now = time.monotonic()
        for index in sorted(self.indices, key=lambda index: index.synced):
            stats = self.target.stats.get(index.name)
            due = now >= index.synced + SAVE_SECONDS and not (index.hold and now < index.hold.until)
            if stats and not index.leased and due and time.monotonic() < now + SAVE_SECONDS:
                try:
                    index.sync(self.job, self.target.name, self.id, now)
                except Halt as halt:
                    index.halt(halt, now)
            index.observe(stats, now)
        busy = now < self.active + RATE_SECONDS or any(i.progress is None and not i.hold for i in self.indices)
        # On a cluster that is slow to answer, polling takes at most a fifth of the time.
        pause = max(BUSY_POLL_SECONDS if busy else IDLE_POLL_SECONDS, min(5.0, 4 * (now - started)))
        self.polled, self._next_poll = started, now + pause

    def _take_stock(self, now: float) -> None:
        leased = [index for index in self.indices if index.leased]
        waits = [
            cursor.waiting_since()
            for index in leased
            for cursor in index.cursors.values()
            if cursor.out or cursor.has_work
        ]
        self.lag = max((now - since for since in waits if since is not None), default=0.0)
        paused = ("waiting", "blocked")
        working = [i for i in leased if not (i.hold and i.hold.halt.problem in paused)]
        if not any(cursor.out or cursor.has_work for index in working for cursor in index.cursors.values()):
            self._progressed = now
        elif now > self._progressed + 10 and not self._warned_of_workers and not any(i.hold for i in working):
            log.warning("No task has come back for 10 s. Are workers running, on this broker and queue?")
            self._warned_of_workers = True
        while self._done and self._done[0][0] < now - RATE_SECONDS:
            self._done.popleft()

    def _hand_out(self) -> None:
        now = time.monotonic()
        indices = [index for index in self.indices if index.leased]
        for index in indices:
            index.advance(self.job, now, self.settle)
        indices = [i for i in indices if any(c.has_work or c.is_settling for c in i.cursors.values())]
        if not indices:
            return
        self.active = now
        if self._proven != self.job.config:
            self._probe(now)
            return
        for urgent in (True, False):
            idle = 0
            while idle < len(indices) and time.monotonic() >= self.throttle.opens_at and self.runner.has_room(urgent):
                self._turn += 1
                idle = 0 if self._send(indices[self._turn % len(indices)], urgent) else idle + 1

    def _send(self, index: Followed, urgent: bool) -> bool:
        now = time.monotonic()
        try:
            work = index.next_task(self.job, urgent, self.throttle.cap(index.size.limit), now)
        except TagwrightError as error:
            index.halt(as_halt(error), now)
            return False
        if work:
            self.throttle.spend(_expected(work[0]), now)
            self._submit(*work)
        return work is not None

    def _probe(self, now: float) -> None:
        """Empty tasks have workers load the pipeline, which on a first run happens while the documents settle."""
        if now >= self._probe_at and all(ticket for _, ticket in self._out.values()):
            self._probe_at = now + 0.25
            while self.runner.has_room(False):
                self._submit(Task(self.job.key, "", "", "", 0, "", ()), None)

    def _submit(self, task: Task, ticket: Ticket | None) -> None:
        self._out[id(task)] = (task, ticket)
        self.runner.submit(task)

    def _collect(self, seconds: float) -> None:
        for task, outcome in self.runner.collect(seconds):
            now = time.monotonic()
            _, ticket = self._out.pop(id(task))
            if outcome.problem is None:
                self._progressed, self._warned_of_workers = now, False
            if ticket is None:
                self._probed(outcome, now)
                continue
            if outcome.problem in ("crashed", "hung"):
                log.warning("A task on %s did not finish. %s", task.index, outcome.reason)
                self._proven = ""
            self.throttle.learn(outcome, now)
            self.throttle.spend(outcome.documents - _expected(task), now)
            self._done.append((now, outcome.counts.total))
            ticket.followed.finish(self.job, task, ticket, outcome, now)

    def _probed(self, outcome: Outcome, now: float) -> None:
        if outcome.problem is None:
            self._proven = outcome.config
        elif outcome.problem == "loading":
            self._progressed = now
        elif outcome.problem != "lost" and self._proven != self.job.config:
            died = outcome.problem in ("crashed", "hung")
            halt = Halt("mismatch", f"Workers die on loading the pipeline. {outcome.reason}") if died else None
            for index in self.indices:
                index.halt(halt or Halt(outcome.problem, outcome.reason), now)

    def _idle_seconds(self) -> float:
        now = time.monotonic()
        if self.engine_trouble:
            return 1.0
        events = [self._next_poll, self.throttle.opens_at]
        if now < self.active + BUSY_POLL_SECONDS:
            events += [at for i in self.indices for c in i.cursors.values() if (at := c.next_settled(self.settle))]
        return min((at - now for at in events if at > now), default=0.0) if self._next_poll > now else 0.0


def _expected(task: Task) -> int:
    return min(task.limit, spans.width(task.spans))
