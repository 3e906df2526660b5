"""Another try for the documents that were recorded as failed or skipped."""

import time

import msgspec

from tagwright.batching import batches
from tagwright.engine import reads, shards
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.catch_up import out_of_patience
from tagwright.indexing.feed.cursor import Cursor, Lot
from tagwright.indexing.feed.dispatch import Dispatcher
from tagwright.indexing.feed.lane import Index, Lane
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Failure, Job, SavedCursor
from tagwright.indexing.work import Counts, Runner
from tagwright.indexing.write import failures


def retry(engine: Engine, job: Job, target: str, runner: Runner) -> Counts:
    """A record goes when its document has been tagged, or needs no tags. `job` is for the indices that have no owner.

    The work has lanes of its own, which are never saved, so it needs no lease and can go on beside a feed.
    """
    store, counts, dispatcher = Store(engine), Counts(), Dispatcher(runner)
    views, stats = shards.views(engine, target), shards.shard_stats(engine, target)
    owning = ownership.owning_jobs(engine, {name: index.uuid for name, index in stats.items()})
    for name, index in stats.items():
        its_job = msgspec.structs.replace(owning.get(name, job), retag=[index.uuid])
        for batch in batches(store.find(Failure, uuid=index.uuid), spans.MOST_RUNS):
            lane = Lane(engine, Index(name, index.uuid, views[name], {}), lambda outcome: counts.add(outcome.counts))
            queued = _queue(lane, batch)
            while lane.is_busy:
                dispatcher.hand_out(its_job, [lane])
                dispatcher.collect(0.25)
                if reason := out_of_patience(lane.hold):
                    raise TagwrightError(reason)
                if lane.hold:
                    _follow_primaries(lane)
            # A document that failed again has had its record written anew, so this leaves it.
            store.delete([*queued, *failures.outlived(engine, batch)])
    return counts


def _queue(lane: Lane, batch: list[Failure]) -> list[Failure]:
    """Put the documents in the lane. Returns the records of those that were found."""
    _follow_primaries(lane)
    records, found = {(failure.id, failure.routing): failure for failure in batch}, []
    query = reads.all_of({"ids": {"values": [failure.id for failure in batch]}}, lane.index.view.filter)
    for number, cursor in lane.cursors.items():
        hits = reads.search(
            lane.engine, lane.index.name, query, len(batch), source=False, preference=f"_shards:{number}"
        )
        for hit in hits:
            if failure := records.get((hit.id, hit.routing)):
                found.append(failure)
                alone = spans.of_numbers([hit.seq_no])
                if failure.kind == "failed":
                    # It has a task to itself, so that if it kills its worker again it takes no other with it.
                    cursor.suspects.append(Lot(alone, urgent=False, strikes=2))
                else:
                    cursor.backlog = spans.union(cursor.backlog, alone)
    return found


def _follow_primaries(lane: Lane) -> None:
    index = shards.shard_stats(lane.engine, lane.index.name).get(lane.index.name)
    for number, shard in index.shards.items() if index else ():
        cursor = lane.cursors.setdefault(number, Cursor(SavedCursor(shard.history)))
        # Nobody watches the index here, so it cannot be taken for quiet.
        cursor.written = time.monotonic()
        cursor.observe(shard, time.monotonic())
