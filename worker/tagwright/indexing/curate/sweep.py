"""One pass over an index in this process, for changes that need no model: corrections, and taking our tags out."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from tagwright.engine import shards
from tagwright.engine.indices import settings_of
from tagwright.engine.reads import Hit, Query, ShardReader
from tagwright.engine.rest import Engine
from tagwright.engine.source import read_source
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.pacing import TaskSize
from tagwright.indexing.feed.spans import MOST_RUNS
from tagwright.indexing.jobs import hazards
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Counts, Halt, Outcome
from tagwright.indexing.write.changes import Change
from tagwright.indexing.write.destination import Destination
from tagwright.indexing.write.tag_range import as_halt
from tagwright.tagging.documents import DocumentError

BUSY_PATIENCE = 120.0
ROUNDS = 5

KEEP = msgspec.UNSET
# What our field is to become, given a hit and its source: a value to merge, None for no field, or KEEP.
Revise = Callable[[Hit, Mapping[str, Any]], dict[str, Any] | msgspec.UnsetType | None]
# An index's UUID, a history and a shard's number.
_Shard = tuple[str, str, int]


class Sweep:
    def __init__(self, engine: Engine, job: Job, revise: Revise, settle: float, *, tagging: bool) -> None:
        self.engine, self.job, self.revise, self.settle, self.tagging = engine, job, revise, settle, tagging
        self.counts = Counts()
        self.on_page: Callable[[Counts], None] = lambda counts: None
        self._destinations: dict[str, Destination] = {}
        # The numbers that a later round need not read: those of earlier rounds, and our own writes.
        self._swept: defaultdict[_Shard, spans.Spans] = defaultdict(tuple)

    def run(self, queries: Mapping[str, Query]) -> dict[str, str]:
        """Revise what each index's query matches. Returns, by index, why it could not be finished."""
        left: dict[str, str] = {}
        unsettled = list(queries)
        for _ in range(ROUNDS):
            stats = {name: shards.shard_stats(self.engine, name).get(name) for name in unsettled}
            time.sleep(self.settle)
            unsettled = []
            for name, index in stats.items():
                conflicts, written = self.counts.conflicts, self.counts.tagged
                try:
                    self._sweep_index(name, index, queries[name])
                except TagwrightError as error:
                    left[name] = str(error)
                    continue
                # A document that the application writes meanwhile gets a higher number than the round goes up to.
                # The feed corrects it, but nothing would take its tags out, so a removal goes on until it finds none.
                if self.counts.conflicts > conflicts or (not self.tagging and self.counts.tagged > written):
                    unsettled.append(name)
            if not unsettled:
                break
        for name in () if self.tagging else unsettled:
            left[name] = f"The application keeps writing documents with our tags to {name}. Run it again."
        return left

    def _sweep_index(self, name: str, index: shards.IndexStats | None, query: Query) -> None:
        settings = settings_of(self.engine, name, index.uuid) if index else {}
        if index is None or len(index.shards) < int(settings["index.number_of_shards"]):
            raise Halt("blocked", f"{name} is closed, or a shard of it has no primary.")
        if halt := hazards.bulk_load(name, settings, self.job.during_loads):
            raise halt
        shards.refresh(self.engine, name)
        size = TaskSize()
        for number, shard in index.shards.items():
            reader = ShardReader(self.engine, name, number, shard.node, settings)
            key = (index.uuid, shard.history, number)
            rest, troubled = spans.gaps(self._swept[key], 0, shard.highest), None
            while rest:
                try:
                    rest, troubled = self._page(reader, key, rest, query, size), None
                except TagwrightError as error:
                    halt, troubled = as_halt(error), troubled or time.monotonic()
                    if halt.problem != "waiting" and (
                        halt.problem != "busy" or time.monotonic() > troubled + BUSY_PATIENCE
                    ):
                        raise
                    time.sleep(1)
            # Above the checkpoint, a number may have been given to a write that is not searchable yet.
            self._swept[key] = spans.union(self._swept[key], spans.between(0, shard.checkpoint))

    def _page(self, reader: ShardReader, key: _Shard, rest: spans.Spans, query: Query, size: TaskSize) -> spans.Spans:
        started, uuid = time.monotonic(), key[0]
        hits, reached = reader.page(rest[:MOST_RUNS], query, size.limit)
        changes = []
        for hit in hits:
            try:
                source = read_source(hit.source)
                if (value := self.revise(hit, source)) is not KEEP:
                    changes.append(Change(hit, source, value))
            except (DocumentError, msgspec.DecodeError, RecursionError):
                self.counts.failed += 1
        if changes:
            if uuid not in self._destinations:
                self._destinations[uuid] = Destination(self.engine, self.job, reader.index, uuid, tagging=self.tagging)
            report = self._destinations[uuid].write(self.engine, self.job, changes)
            self.counts.add(report.counts)
            self._swept[key] = spans.union(self._swept[key], spans.of_numbers(report.own))
            if report.halt:
                raise report.halt
            self.counts.skipped += len(report.untagged)
        self.counts.unchanged += len(hits) - len(changes)
        self.on_page(self.counts)
        seconds = time.monotonic() - started
        size.learn(Outcome(documents=len(hits), size=sum(len(hit.source) for hit in hits), seconds=seconds))
        return spans.above(rest, reached)
