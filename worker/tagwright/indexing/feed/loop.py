"""The feed: watches a target's shards and hands out ranges of their writes. It reads no text and writes no tag."""

import contextlib
import logging
import secrets
import time
from dataclasses import dataclass

from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.state import Store
from tagwright.indexing.feed import leases
from tagwright.indexing.feed.dispatch import RATE_SECONDS, Dispatcher
from tagwright.indexing.feed.followed import Followed
from tagwright.indexing.feed.target import Target
from tagwright.indexing.jobs.application import SETTLE_SECONDS
from tagwright.indexing.jobs.ownership import load_job
from tagwright.indexing.jobs.records import Heartbeat, Job
from tagwright.indexing.work import Counts, Halt, Runner

log = logging.getLogger(__name__)

BUSY_POLL_SECONDS = 0.2
IDLE_POLL_SECONDS = 0.5
SAVE_SECONDS = 1.0
# The longest that syncing many indices, or looking at them, may keep tasks from going out.
CHORES_SECONDS = 0.3
STOP_SECONDS = 5.0
SILENT_SECONDS = 10.0
STALLED_SECONDS = 90.0


@dataclass(frozen=True)
class FeedOptions:
    settle: float = SETTLE_SECONDS
    max_rate: float | None = None


@dataclass
class Times:
    """When the feed last polled, saved, beat, had work and warned of silent workers, and when it polls next."""

    polled: float = -1e9
    saved: float = -1e9
    beaten: float = -1e9
    active: float = -1e9
    warned: float = -1e9
    next_poll: float = -1e9


class Feed:
    """Call `work` and `wait` in turns, and `close` at the end."""

    def __init__(self, engine: Engine, job: Job, target: str, runner: Runner, options: FeedOptions) -> None:
        self.engine, self.job, self.settle = engine, job, options.settle
        self.id = secrets.token_hex(8)
        self.target = Target(engine, target, Counts())
        self.dispatcher = Dispatcher(runner, options.max_rate)
        self.times = Times()
        self.lag = 0.0
        # Since when the engine has answered with nothing but errors, and the last of them.
        self.engine_trouble: tuple[float, EngineError] | None = None

    @property
    def indices(self) -> list[Followed]:
        return list(self.target.indices.values())

    @property
    def counts(self) -> Counts:
        return self.target.counts

    @property
    def rate(self) -> float:
        return self.dispatcher.rate

    @property
    def healthy(self) -> bool:
        """The engine answers, and work that could be done is being done."""
        now = time.monotonic()
        return now < self.times.polled + STALLED_SECONDS / 3 and now < self.dispatcher.progressed + STALLED_SECONDS

    def work(self) -> None:
        """Whatever is due: saving, polling, handing out tasks."""
        try:
            self._keep_up(time.monotonic())
            self._hand_out(time.monotonic())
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
        self.dispatcher.collect(1.0 if self.engine_trouble else self._idle_seconds(time.monotonic()))

    def poll_soon(self) -> None:
        self.times.next_poll = 0.0

    def close(self) -> None:
        """Let running tasks finish for a moment. Those that do not stay pending."""
        deadline, store = time.monotonic() + STOP_SECONDS, Store(self.engine)
        while self.dispatcher.is_tagging and time.monotonic() < deadline:
            self.dispatcher.collect(0.1)
        with contextlib.suppress(EngineError):
            if self.engine_trouble is None or not self.engine_trouble[1].passing:
                if store.get(Job, self.job.key):
                    for index in self.indices:
                        index.save()
                store.delete([Heartbeat(key=self.id, job=self.job.key)])

    def _keep_up(self, now: float) -> None:
        beat_due = now >= self.times.beaten + leases.BEAT_SECONDS
        if beat_due or now >= self.times.saved + SAVE_SECONDS:
            # This fails where our state has been deleted, which a write would create again without its mapping.
            self.job = load_job(self.engine, self.job.key)
            for index in self.indices:
                index.save()
            self.times.saved = now
            self._take_stock(now)
        if beat_due:
            beat = Heartbeat(key=self.id, job=self.job.key, target=self.target.name, at=time.time())
            beat.rate, beat.lag = self.rate, self.lag
            beat.halts = {i.name: (i.hold.halt.problem, str(i.hold.halt)) for i in self.indices if i.hold}
            Store(self.engine).save(beat, force=True)
            self.times.beaten = now
        if now >= self.times.next_poll:
            self._poll(now)

    def _poll(self, started: float) -> None:
        self.target.poll(started)
        # Settling counts from the reply, by which time every write that it reports had been made.
        now = time.monotonic()
        # On a cluster that is slow to answer, polling takes at most a fifth of the time, and chores as long again.
        slowness = min(5.0, 4 * (now - started))
        deadline = now + max(CHORES_SECONDS, slowness / 4)
        for index in sorted(self.indices, key=Followed.turn):
            stats = self.target.stats.get(index.name)
            due = now >= index.synced + SAVE_SECONDS and not (index.hold and now < index.hold.until)
            if stats and not index.leased and due and time.monotonic() < deadline:
                try:
                    index.sync(self.job, self.target.name, self.id, now)
                except Halt as halt:
                    index.lane.halt(halt, now)
            index.observe(stats, now)
            if index.leased and time.monotonic() < deadline + CHORES_SECONDS:
                index.lane.look_for_restless(self.job, now, self.settle)
        busy = now < self.times.active + RATE_SECONDS or any(i.progress is None and not i.hold for i in self.indices)
        self.times.polled = started
        self.times.next_poll = now + max(BUSY_POLL_SECONDS if busy else IDLE_POLL_SECONDS, slowness)

    def _take_stock(self, now: float) -> None:
        lanes = [index.lane for index in self.indices if index.leased]
        waits = [cursor.waiting_since() for lane in lanes for cursor in lane.cursors.values()]
        self.lag = max((now - since for since in waits if since is not None), default=0.0)
        working = [lane for lane in lanes if lane.is_busy and not lane.is_paused(now)]
        if not working:
            self.dispatcher.progressed = now
        elif self.times.warned < self.dispatcher.progressed < now - SILENT_SECONDS and not any(w.hold for w in working):
            log.warning(
                "No task has come back for %g s. Are workers running, on this broker and queue?", SILENT_SECONDS
            )
            self.times.warned = now

    def _hand_out(self, now: float) -> None:
        indices = [index for index in self.indices if index.leased]
        for index in indices:
            index.advance(self.job, now, self.settle)
        if lanes := [i.lane for i in indices if any(c.has_work or c.is_settling for c in i.lane.cursors.values())]:
            self.times.active = now
            self.dispatcher.hand_out(self.job, lanes)

    def _idle_seconds(self, now: float) -> float:
        events = [self.times.next_poll, self.dispatcher.throttle.opens_at]
        if now < self.times.active + BUSY_POLL_SECONDS:
            cursors = (cursor for index in self.indices for cursor in index.lane.cursors.values())
            events += [at for cursor in cursors if (at := cursor.next_settled(self.settle))]
        return min((at - now for at in events if at > now), default=0.0) if self.times.next_poll > now else 0.0
