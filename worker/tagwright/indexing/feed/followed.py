"""One concrete index in a feed: its lease, its shards' cursors, and why it is not being worked on."""

import contextlib
import logging
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from tagwright.engine import shards
from tagwright.engine.by_query import under_by_query
from tagwright.engine.indices import settings_of
from tagwright.engine.reads import MOST_SHARING_A_NUMBER, ShardReader, all_of, numbered
from tagwright.engine.rest import Engine
from tagwright.engine.shards import IndexStats, View
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import leases
from tagwright.indexing.feed.cursor import Cursor, Lot
from tagwright.indexing.feed.pacing import TaskSize
from tagwright.indexing.jobs import hazards
from tagwright.indexing.jobs.ownership import own
from tagwright.indexing.jobs.records import Job, Progress, SavedCursor
from tagwright.indexing.work import Counts, Halt, Outcome, Task
from tagwright.indexing.write import failures
from tagwright.indexing.write.destination import destination

log = logging.getLogger(__name__)

RECHECK_SECONDS = {"busy": 0.25, "refused": 10.0}
# This many documents in a row that each kill a worker point to the workers, not to the documents.
MOST_ISOLATED_IN_A_ROW = 50


class Ticket(NamedTuple):
    """Where a task's outcome belongs."""

    followed: "Followed"
    cursor: Cursor
    lot: Lot


@dataclass
class Hold:
    halt: Halt
    since: float
    until: float


class Followed:
    def __init__(self, engine: Engine, name: str, uuid: str, view: View, shard_count: int, counts: Counts) -> None:
        """What is done on the index from now on, by this feed or another, is added to `counts`."""
        self.engine, self.store = engine, Store(engine)
        self.name, self.uuid, self.view = name, uuid, view
        self.shards = view.shards or tuple(range(shard_count))
        # Primary terms, for an index whose acknowledged writes a crash can undo.
        self.terms: dict[int, int] = {}
        self.closed = False
        self.progress: Progress | None = None
        self.leased = False
        self.cursors: dict[int, Cursor] = {}
        self.counts = counts
        self.hold: Hold | None = None
        self.size = TaskSize()
        self.synced = self._checked = self._refreshed = -1e9
        self._unsaved = False
        self._isolated = 0

    def sync(self, job: Job, target: str, feed: str, now: float) -> None:
        """Take the lease if it is free. Otherwise read how far its holder has come."""
        self.synced = now
        own(self.engine, job, target, self.name, self.uuid)
        key = leases.progress_key(self.uuid, self.view.key)
        progress = self.store.get(Progress, key)
        if progress is None:
            progress = Progress(key=key, job=job.key, uuid=self.uuid, config=job.config)
            # So that even an empty index has our mapping. A worker that cannot do this later will say why.
            with contextlib.suppress(TagwrightError):
                destination(self.engine, job, self.name, self.uuid)
        if self.progress:
            self.counts.add(progress.counts)
            self.counts.add(self.progress.counts, -1)
        first, self.progress = self.progress is None, progress
        self.cursors = {number: Cursor(saved) for number, saved in progress.cursors.items()}
        if progress.holder != feed and (holder := leases.live_holder(self.store, progress)):
            if first:
                log.info("Another feed is at work on %s. Standing by.", self.name)
            self.hold = self._hold(Halt(*halt), now) if (halt := holder.halts.get(self.name)) else None
            return
        progress.holder, progress.job = feed, job.key
        self.leased = self.store.save(progress)
        self.hold, self._refreshed = None, -1e9
        if self.leased and not first:
            log.info("Took over %s.", self.name)

    def save(self) -> None:
        if self.leased and self._unsaved and self.progress:
            self.progress.cursors = {number: cursor.saved() for number, cursor in self.cursors.items()}
            self.leased = self.store.save(self.progress)
            self._unsaved = False
            if not self.leased:
                log.warning("Another feed has taken over %s.", self.name)

    def let_go(self) -> None:
        """Save, and free the lease for another feed."""
        if self.leased and self.progress:
            self.progress.holder, self._unsaved = "", True
            self.save()
            self.leased = False

    def observe(self, stats: IndexStats | None, now: float) -> None:
        for number in self.shards:
            shard = stats.shards.get(number) if stats and stats.uuid == self.uuid else None
            cursor = self.cursors.get(number)
            if shard:
                history = f"{shard.history}:{self.terms[number]}" if number in self.terms else shard.history
                if cursor is None or cursor.history != history:
                    cursor = self.cursors[number] = Cursor(SavedCursor(history))
            if cursor:
                cursor.observe(shard, now)

    def advance(self, job: Job, now: float, settle: float) -> None:
        assert self.progress
        if self.uuid in job.retag and self.progress.config != job.config:
            self.progress.config, self._unsaved = job.config, True
            for cursor in self.cursors.values():
                cursor.start_over()
        for cursor in self.cursors.values():
            self._unsaved |= cursor.admit(now, settle)
        if self.hold and not any(cursor.has_work or cursor.out for cursor in self.cursors.values()):
            self.hold = None

    def next_task(self, job: Job, urgent: bool, limit: int, now: float) -> tuple[Task, Ticket] | None:
        if self.hold and now < self.hold.until:
            return None
        waiting = [
            (n, c) for n, c in self.cursors.items() if c.shard and (c.fresh if urgent else c.backlog or c.suspects)
        ]
        if not waiting:
            return None
        number, cursor = min(waiting, key=lambda pair: (len(pair[1].out), pair[1].last_taken))
        self._make_searchable(job, cursor, now)
        lot = cursor.take(urgent, limit, now)
        assert lot and cursor.shard
        task = Task(
            job.key, self.name, self.uuid, cursor.history, number, cursor.shard.node, lot.spans, limit, self.view
        )
        return msgspec.structs.replace(task, retag=lot.urgent or self.uuid in job.retag), Ticket(self, cursor, lot)

    def _make_searchable(self, job: Job, cursor: Cursor, now: float) -> None:
        """The checkpoint was read before this refresh, so a search afterwards finds every write up to it."""
        needs_refresh = self._refreshed <= cursor.newest
        if needs_refresh or (self.hold and now > self._checked + 0.5):
            settings = settings_of(self.engine, self.name, self.uuid)
            if halt := hazards.pause(self.name, settings, under_by_query(self.engine), job.during_loads):
                raise halt
            self._checked = now
        if needs_refresh:
            shards.refresh(self.engine, self.name)
            self._refreshed = now

    def finish(self, job: Job, task: Task, ticket: Ticket, outcome: Outcome, now: float) -> None:
        cursor, lot = ticket.cursor, ticket.lot
        if not self.leased or self.cursors.get(task.shard) is not cursor or self.progress is None:
            return
        self.size.learn(outcome)
        self._unsaved = True
        if outcome.problem in ("crashed", "hung"):
            # A crash can be chance, as when an operator kills the worker. Two hangs on one document are not.
            if not cursor.strike(lot, 2 if outcome.problem == "crashed" else 1):
                return
            outcome = self._give_up(task, outcome.reason)
        elif outcome.documents:
            self._isolated = 0
        cursor.confirm(lot, outcome, task.limit, trust_own=outcome.config == job.config)
        self.counts.add(outcome.counts)
        self.progress.counts.add(outcome.counts)
        if outcome.left_outdated or (outcome.counts.total and outcome.config not in ("", self.progress.config)):
            self.progress.config = ""
        if outcome.problem is None:
            if self.hold and self.hold.halt.problem != "busy":
                log.info("Going on with %s.", self.name)
            self.hold = None
        elif outcome.problem not in ("loading", "lost"):
            self.halt(Halt(outcome.problem, outcome.reason), now)

    def _give_up(self, task: Task, reason: str) -> Outcome:
        """Record the document that bears the task's one number."""
        if self._isolated >= MOST_ISOLATED_IN_A_ROW:
            return Outcome(rest=task.spans, problem="refused", reason=f"Workers die on every document. {reason}")
        try:
            reader = ShardReader(
                self.engine, self.name, task.shard, task.node, settings_of(self.engine, self.name, self.uuid)
            )
            hits = reader.first(all_of(numbered(task.spans), self.view.filter), MOST_SHARING_A_NUMBER, source=False)
            untagged = [failures.Untagged(hit, "failed", reason) for hit in hits]
            counts = failures.record(self.engine, task.job, self.uuid, untagged)
        except TagwrightError as error:
            return Outcome(rest=task.spans, problem="busy", reason=str(error))
        for hit in hits:
            log.warning("Left %s in %s untagged. %s", hit.id, self.name, reason)
        self._isolated += 1
        return Outcome(counts)

    def halt(self, halt: Halt, now: float) -> None:
        if self.hold is None or self.hold.halt.problem != halt.problem:
            log.warning("Paused: %s", halt)
        self.hold = self._hold(halt, now)

    def _hold(self, halt: Halt, now: float) -> Hold:
        since = self.hold.since if self.hold and self.hold.halt.problem == halt.problem else now
        return Hold(halt, since, now + RECHECK_SECONDS.get(halt.problem, 0.5))
