"""The work that waits on one index: which task comes next, what its outcome changes, and why the index is paused."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import msgspec

from tagwright.engine import shards
from tagwright.engine.by_query import under_by_query
from tagwright.engine.indices import Settings, settings_of
from tagwright.engine.reads import MOST_SHARING_A_NUMBER, ShardReader, all_of, numbered
from tagwright.engine.rest import Engine
from tagwright.engine.shards import View
from tagwright.errors import TagwrightError
from tagwright.indexing.feed.cursor import Cursor, Lot
from tagwright.indexing.feed.pacing import Courtesy, TaskSize
from tagwright.indexing.jobs import hazards
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Halt, Outcome, Task
from tagwright.indexing.write import failures
from tagwright.indexing.write.tag_range import as_halt

log = logging.getLogger(__name__)

RECHECK_SECONDS = {"busy": 0.25, "refused": 10.0}
# This many documents in a row that each kill a worker point to the workers, not to the documents.
MOST_ISOLATED_IN_A_ROW = 50
QUIET_INDEX_SECONDS = 600.0
QUIET_GROWTH = 2

# Takes a task's outcome, and the time.
Finish = Callable[[Outcome, float], None]


@dataclass
class Index:
    """A concrete index, as a target shows it. `settings` are those that the feed last read, if any."""

    name: str
    uuid: str
    view: View
    settings: Settings


class Hold(NamedTuple):
    halt: Halt
    since: float
    until: float


class Lane:
    def __init__(self, engine: Engine, index: Index, on_outcome: Callable[[Outcome], None]) -> None:
        self.engine, self.index, self.on_outcome = engine, index, on_outcome
        self.cursors: dict[int, Cursor] = {}
        self.hold: Hold | None = None
        self.size, self.courtesy = TaskSize(), Courtesy()
        self._checked = -1e9
        self._isolated = 0

    @property
    def is_busy(self) -> bool:
        """Whether any task is waiting or under way."""
        return any(cursor.out or cursor.has_work for cursor in self.cursors.values())

    @property
    def is_blocked(self) -> bool:
        return self.hold is not None and self.hold.halt.problem == "blocked"

    def is_paused(self, now: float) -> bool:
        """Whether it is the application or its index that the work waits for, rather than the workers."""
        return (
            self.is_blocked or self.courtesy.is_resting(now) or bool(self.hold and self.hold.halt.problem == "waiting")
        )

    def is_quiet(self, now: float) -> bool:
        """Whether the application has not lately been seen to write."""
        return all(now > cursor.written + QUIET_INDEX_SECONDS for cursor in self.cursors.values())

    def limit(self, urgent: bool, now: float) -> int:
        """How many documents the next task may have. Where no fresh write waits behind it, a larger one saves time."""
        if urgent:
            return self.size.limit
        return self.courtesy.cap(self.size.limit * (QUIET_GROWTH if self.is_quiet(now) else 1), now)

    def next_task(self, job: Job, urgent: bool, limit: int, now: float) -> tuple[Task, Finish] | None:
        if self.hold and now < self.hold.until:
            return None
        waiting = [(n, c) for n, c in self.cursors.items() if c.shard and c.has_waiting(urgent)]
        if not waiting or not limit:
            return None
        number, cursor = min(waiting, key=lambda pair: (len(pair[1].out), pair[1].last_taken))
        self._make_searchable(job, cursor, now)
        lot = cursor.take(urgent, limit, now)
        assert lot and cursor.shard
        index = self.index
        task = Task(job.key, index.name, index.uuid, cursor.history, number, cursor.shard.node, lot.spans, limit)
        quiet, retag = not lot.urgent and self.is_quiet(now), lot.urgent or index.uuid in job.retag
        task = msgspec.structs.replace(task, view=index.view, retag=retag, ids=lot.ids, quiet=quiet)
        return task, partial(self._finish, job, task, cursor, lot)

    def look_for_restless(self, job: Job, now: float, settle: float) -> None:
        """Find the documents that are written too often to settle. Call it just after the cursors have been polled."""
        for number, cursor in self.cursors.items():
            held = self.hold and now < self.hold.until
            if cursor.shard and cursor.restless.wants_look(cursor.is_idle, now, settle) and not held:
                try:
                    settings = self._check(job, now)
                    shards.refresh(self.engine, self.index.name)
                    reader = ShardReader(self.engine, self.index.name, number, cursor.shard.node, settings)
                    cursor.restless.look(reader, self.index.view, cursor.unconfirmed, cursor.shard.highest, now)
                except TagwrightError as error:
                    self.halt(as_halt(error), now)

    def halt(self, halt: Halt, now: float) -> None:
        if self.hold is None or self.hold.halt.problem != halt.problem:
            log.warning("Paused: %s", halt)
        if halt.problem == "waiting":
            self.courtesy.notice(now)
        self.hold_for(halt, now)

    def hold_for(self, halt: Halt, now: float) -> None:
        since = self.hold.since if self.hold and self.hold.halt.problem == halt.problem else now
        self.hold = Hold(halt, since, now + RECHECK_SECONDS.get(halt.problem, 0.5))

    def _make_searchable(self, job: Job, cursor: Cursor, now: float) -> None:
        """The checkpoint was read before this refresh, so a search afterwards finds every write up to it."""
        needs_refresh = cursor.refreshed <= cursor.newest
        if needs_refresh or (self.hold and now > self._checked + 0.5):
            self._check(job, now)
        if needs_refresh:
            shards.refresh(self.engine, self.index.name)
            for refreshed in self.cursors.values():
                refreshed.refreshed = now

    def _check(self, job: Job, now: float) -> Settings:
        """The index's settings. Raises a Halt where it has to be left alone."""
        name = self.index.name
        # The feed reads all indices' settings in one request, so that hundreds of read-only ones cost nothing here.
        if halt := hazards.pause(name, self.index.settings, (), job.during_loads):
            raise halt
        settings = settings_of(self.engine, name, self.index.uuid)
        if halt := hazards.pause(name, settings, under_by_query(self.engine), job.during_loads):
            raise halt
        self._checked = now
        return settings

    def _finish(self, job: Job, task: Task, cursor: Cursor, lot: Lot, outcome: Outcome, now: float) -> None:
        if self.cursors.get(task.shard) is not cursor:
            return
        if lot.spans:
            self.size.learn(outcome)
        if outcome.died and lot.spans:
            # A crash can be chance, as when an operator kills the worker. Two hangs on one document are not.
            if not cursor.strike(lot, 2 if outcome.problem == "crashed" else 1):
                return
            outcome = self._give_up(task, outcome.reason)
        elif outcome.documents:
            self._isolated = 0
        cursor.confirm(lot, outcome, task.limit, trust_own=outcome.config == job.config)
        self.on_outcome(outcome)
        if outcome.problem is None:
            if self.hold and self.hold.halt.problem != "busy":
                log.info("Going on with %s.", task.index)
            self.hold = None
        elif outcome.problem not in ("loading", "lost") and not outcome.died:
            self.halt(Halt(outcome.problem, outcome.reason), now)

    def _give_up(self, task: Task, reason: str) -> Outcome:
        """Record the document that bears the task's one number."""
        if self._isolated >= MOST_ISOLATED_IN_A_ROW:
            return Outcome(rest=task.spans, problem="refused", reason=f"Workers die on every document. {reason}")
        try:
            settings = settings_of(self.engine, task.index, task.uuid)
            reader = ShardReader(self.engine, task.index, task.shard, task.node, settings)
            hits = reader.first(all_of(numbered(task.spans), task.view.filter), MOST_SHARING_A_NUMBER, source=False)
            untagged = [failures.Untagged(hit, "failed", reason) for hit in hits]
            counts = failures.record(self.engine, task.job, task.uuid, untagged)
        except TagwrightError as error:
            return Outcome(rest=task.spans, problem="busy", reason=str(error))
        for hit in hits:
            log.warning("Left %s in %s untagged. %s", hit.id, task.index, reason)
        self._isolated += 1
        return Outcome(counts)
