"""One concrete index in a feed: its lease, and the progress that is saved under it."""

import contextlib
import logging

from tagwright.engine.rest import Engine
from tagwright.engine.shards import IndexStats
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import leases
from tagwright.indexing.feed.cursor import Cursor
from tagwright.indexing.feed.lane import Hold, Index, Lane
from tagwright.indexing.jobs import hazards
from tagwright.indexing.jobs.ownership import own
from tagwright.indexing.jobs.records import Job, Progress, SavedCursor
from tagwright.indexing.work import Counts, Halt, Outcome
from tagwright.indexing.write.destination import destination

log = logging.getLogger(__name__)


class Followed:
    def __init__(self, engine: Engine, index: Index, old: dict[int, int], counts: Counts) -> None:
        """`old` has the index's shards, each with its highest number from before the feed began, or -1.

        What is done on the index from now on, by this feed or another, is added to `counts`.
        """
        self.lane = Lane(engine, index, self._record)
        self.old, self.counts = old, counts
        # Primary terms, for an index whose acknowledged writes a crash can undo.
        self.terms: dict[int, int] = {}
        self.closed = self.leased = self._unsaved = False
        self.progress: Progress | None = None
        self.synced = -1e9

    @property
    def name(self) -> str:
        return self.lane.index.name

    @property
    def uuid(self) -> str:
        return self.lane.index.uuid

    @property
    def hold(self) -> Hold | None:
        return self.lane.hold

    @property
    def is_read_only(self) -> bool:
        return hazards.pause(self.name, self.lane.index.settings, (), True) is not None

    def turn(self) -> tuple[float, bool, bool, int]:
        """The order of syncing, which takes a while the first time: indices with new writes first, then the newest."""
        shards = {number: cursor.shard for number, cursor in self.lane.cursors.items()}
        written = any(shard and shard.highest > self.old[number] for number, shard in shards.items())
        created = int(self.lane.index.settings.get("index.creation_date", 0))
        return self.synced, not written, self.is_read_only, -created

    def sync(self, job: Job, target: str, feed: str, now: float) -> None:
        """Take the lease if it is free. Otherwise read how far its holder has come."""
        engine, store = self.lane.engine, Store(self.lane.engine)
        self.synced = now
        own(engine, job, target, self.name, self.uuid)
        key = leases.progress_key(self.uuid, self.lane.index.view.key)
        progress = store.get(Progress, key)
        if progress is None:
            progress = Progress(key=key, job=job.key, uuid=self.uuid, config=job.config)
            # So that even an empty index has our mapping. A worker that cannot do this later will say why.
            if not self.is_read_only:
                with contextlib.suppress(TagwrightError):
                    destination(engine, job, self.name, self.uuid)
        if self.progress:
            self.counts.add(progress.counts)
            self.counts.add(self.progress.counts, -1)
        first, self.progress = self.progress is None, progress
        self.lane.cursors = {number: Cursor(saved) for number, saved in progress.cursors.items()}
        if progress.holder != feed and (holder := leases.live_holder(store, progress)):
            if first:
                log.info("Another feed is at work on %s. Standing by.", self.name)
            if halt := holder.halts.get(self.name):
                self.lane.hold_for(Halt(*halt), now)
            else:
                self.lane.hold = None
            return
        progress.holder, progress.job = feed, job.key
        self.leased, self.lane.hold = store.save(progress), None
        if self.leased and not first:
            log.info("Took over %s.", self.name)

    def save(self) -> None:
        if self.leased and self._unsaved and self.progress:
            self.progress.cursors = {number: cursor.saved() for number, cursor in self.lane.cursors.items()}
            self.leased = Store(self.lane.engine).save(self.progress)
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
        """Show the cursors how far their shards have been written. None stands for an index that did not answer."""
        if stats := stats if stats and stats.uuid == self.uuid else None:
            self.lane.courtesy.observe(stats, now)
        for number, old in self.old.items():
            shard = stats.shards.get(number) if stats else None
            cursor = self.lane.cursors.get(number)
            if shard:
                history = f"{shard.history}:{self.terms[number]}" if number in self.terms else shard.history
                if cursor is None or cursor.history != history:
                    cursor = self.lane.cursors[number] = Cursor(SavedCursor(history), old)
            if cursor:
                cursor.observe(shard, now)

    def advance(self, job: Job, now: float, settle: float) -> None:
        """Queue the writes that have settled, and all of them again where a backfill was asked for."""
        assert self.progress
        cursors = self.lane.cursors.values()
        if self.uuid in job.retag and self.progress.config != job.config:
            self.progress.config, self._unsaved = job.config, True
            for cursor in cursors:
                cursor.start_over()
        for cursor in cursors:
            self._unsaved |= cursor.admit(now, settle)
        if self.hold and not self.lane.is_busy and not any(cursor.is_settling for cursor in cursors):
            self.lane.hold = None

    def _record(self, outcome: Outcome) -> None:
        if self.leased and self.progress:
            self._unsaved = True
            self.counts.add(outcome.counts)
            self.progress.counts.add(outcome.counts)
            if outcome.left_outdated or (outcome.counts.total and outcome.config not in ("", self.progress.config)):
                self.progress.config = ""
