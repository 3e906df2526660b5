"""How a job stands, read from the cluster alone."""

from itertools import islice
from typing import Any, Literal

import msgspec

from tagwright.engine import reads, shards
from tagwright.engine.by_query import under_by_query
from tagwright.engine.indices import all_settings, check_exists
from tagwright.engine.reads import Query
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.engine.shards import IndexStats, View
from tagwright.engine.state import Store
from tagwright.indexing.feed import leases, spans
from tagwright.indexing.jobs import drift, hazards, ownership
from tagwright.indexing.jobs.records import Failure, Heartbeat, Job, Progress
from tagwright.indexing.write import crossings, failures

FAILURES_SHOWN = 100

State = Literal["no job", "paused", "tagging", "waiting", "incomplete", "up to date"]


class IndexStatus(msgspec.Struct):
    """`outdated` says that some tags come from an earlier pipeline, and `paused` why nothing is written."""

    name: str
    pending: int = 0
    outdated: bool = False
    paused: str | None = None


class FailedDocument(msgspec.Struct):
    index: str
    id: str
    kind: str
    reason: str


class Status(msgspec.Struct):
    """`job` is the name that the job was made under, or None where there is none. `summary` is `state` in words.

    Each of the `documents` is counted once: as `pending`, `failed` or `skipped`, else as `tagged` or `without_tags`.
    `lag` is the seconds since a feed saw the oldest write that is still pending, and `rate` its documents a second.
    `writes` and `conflicts` count from the job's start. `failures` lists the first of the failed and skipped documents.
    `notices` are things that the index's owner should know.
    """

    target: str
    state: State = "no job"
    summary: str = "No job"
    job: str | None = None
    config: str | None = None
    taggers: list[str] = []
    following: bool = False
    documents: int = 0
    tagged: int = 0
    without_tags: int = 0
    pending: int = 0
    failed: int = 0
    skipped: int = 0
    outdated: bool = False
    lag: float | None = None
    rate: float = 0.0
    writes: int = 0
    conflicts: int = 0
    corrections_pending: bool = False
    indices: list[IndexStatus] = []
    failures: list[FailedDocument] = []
    notices: list[str] = []


def job_status(engine: Engine, target: str) -> Status:
    job = ownership.find_job(engine, target)
    check_exists(engine, target)
    status = Status(target, documents=_count(engine, target, {"match_all": {}}))
    if job is None:
        status.pending = status.documents
        return status
    status.job, status.config, status.taggers = job.target, job.config, job.taggers
    uuids = ownership.index_uuids(engine, target)
    owning = ownership.owning_jobs(engine, uuids)
    every_job = (job, *owning.values())
    status.corrections_pending = any(one.applied != one.revision for one in every_job)
    has_tags = reads.having_any({path for one in every_job for path in one.facet_paths})

    store = Store(engine)
    stats, views, by_query = shards.shard_stats(engine, target), shards.views(engine, target), under_by_query(engine)
    any_failures = store.count(Failure) > 0
    holders: dict[str, Heartbeat | None] = {}
    indices = all_settings(engine, target)
    for name, settings in sorted(indices.items()):
        view, uuid, its_job = views.get(name), settings["index.uuid"], owning.get(name, job)
        if view is None:
            status.indices += [IndexStatus(name, paused=f"{name} is closed.")] if shards.wanted(name, target) else []
            continue
        # The whole index's progress also speaks for a filtered alias on it.
        keys = dict.fromkeys(leases.progress_key(uuid, key) for key in (view.key, View().key))
        progress = next(filter(None, (store.get(Progress, key) for key in keys)), None)
        if progress and progress.holder not in holders:
            holders[progress.holder] = leases.live_holder(store, progress)
        holder = holders[progress.holder] if progress else None
        index = IndexStatus(name)
        status.indices.append(index)
        if halt := hazards.pause(name, settings, by_query, its_job.during_loads):
            index.paused = str(halt)
        elif name not in stats or len(stats[name].shards) < int(settings["index.number_of_shards"]):
            index.paused = f"A shard of {name} has no primary."
        elif holder and name in holder.halts:
            index.paused = holder.halts[name][1]
        index.pending, with_tags = _pending(engine, its_job, name, stats.get(name), view, progress)
        if progress:
            index.outdated = progress.config != ownership.current_config(engine, its_job)
            status.tagged -= with_tags
            status.writes += progress.counts.tagged
            status.conflicts += progress.counts.conflicts
        else:
            # No feed has been here, so these were tagged before they were indexed.
            index.pending -= with_tags
        if any_failures:
            _add_failures(engine, status, uuid, view, has_tags)
    # Counted last, or a document that was tagged meanwhile would be neither pending nor tagged.
    status.tagged += _count(engine, target, has_tags)
    feeds = [holder for holder in holders.values() if holder]
    status.following, status.rate = bool(feeds), round(sum(feed.rate for feed in feeds), 1)
    status.lag = max((round(feed.lag, 1) for feed in feeds), default=None)
    status.pending = sum(index.pending for index in status.indices)
    status.outdated = any(index.outdated for index in status.indices)
    status.notices = crossings.notices(engine, set(uuids.values()))
    newest = sorted(views.keys() & indices.keys(), key=lambda name: -int(indices[name]["index.creation_date"]))
    # Through the target where it is one index, so that an alias's filter applies.
    status.notices += drift.notices(engine, job, [target] if len(newest) == 1 else newest, not status.pending)
    _reconcile(status)
    status.state, status.summary = _state(status)
    return status


def _reconcile(status: Status) -> None:
    """The counts come from several requests to an index that is being written, and must add up all the same."""
    status.documents = max(status.documents, status.failed + status.skipped)
    rest = status.documents - status.failed - status.skipped
    status.pending = max(0, min(status.pending, rest))
    status.tagged = max(0, min(status.tagged, rest - status.pending))
    status.without_tags = rest - status.pending - status.tagged


def _state(status: Status) -> tuple[State, str]:
    if paused := sum(index.paused is not None for index in status.indices):
        total = len(status.indices)
        return "paused", "Paused" if paused == total else f"Paused on {paused:,} of {total:,} indices"
    if status.pending:
        return ("tagging", "Tagging") if status.following else ("waiting", "Documents are waiting")
    if status.corrections_pending:
        return "tagging" if status.following else "waiting", "Corrections have not reached all documents yet"
    if status.failed or status.skipped:
        return "incomplete", "Some documents could not be tagged"
    if status.outdated:
        return "incomplete", "Some tags come from an earlier pipeline"
    return "up to date", "Up to date"


def _count(engine: Engine, target: str, query: Query) -> int:
    return _counts(engine, target, query, {"match_none": {}})[0]


def _counts(engine: Engine, target: str, query: Query, part: Query, **params: Any) -> tuple[int, int]:
    """How many documents match the query, and how many of those match `part`, at one moment."""
    body = {"query": query, "size": 0, "track_total_hits": True, "aggs": {"part": {"filter": part}}}
    try:
        reply = engine.request("POST", f"/{quoted(target)}/_search", body, ignore_unavailable=True, **params)
    except EngineError as error:
        # The index's own line says that it is blocked, closed or without a primary.
        if error.kind in ("cluster_block_exception", "index_closed_exception") or error.status == 503:
            return 0, 0
        raise
    return reply["hits"]["total"]["value"], reply.get("aggregations", {}).get("part", {}).get("doc_count", 0)


def _pending(
    engine: Engine, job: Job, name: str, stats: IndexStats | None, view: View, progress: Progress | None
) -> tuple[int, int]:
    """How many documents have been written since a worker last read them, and how many of those have tags."""
    total = with_tags = 0
    for number, shard in stats.shards.items() if stats else ():
        saved = progress.cursors.get(number) if progress else None
        numbers = spans.between(0, shard.highest)
        if saved and saved.history.partition(":")[0] == shard.history:
            numbers = spans.union(saved.pending, spans.between(saved.seen + 1, shard.highest))
        if numbers and (not view.shards or number in view.shards):
            written = reads.numbered(spans.coarsened(numbers, spans.MOST_RUNS))
            query = reads.all_of(written, view.filter, job.pipeline.get("query"))
            found = _counts(engine, name, query, reads.having_any(job.facet_paths), preference=f"_shards:{number}")
            total, with_tags = total + found[0], with_tags + found[1]
    return total, with_tags


def _add_failures(engine: Engine, status: Status, uuid: str, view: View, has_tags: Query) -> None:
    store = Store(engine)
    if not (first := list(islice(store.find(Failure, uuid=uuid), FAILURES_SHOWN))):
        return
    hidden = failures.outlived(engine, first)
    if view.filter:
        query = reads.all_of(view.filter, {"ids": {"values": [failure.id for failure in first]}})
        inside = {hit.id for hit in reads.search(engine, first[0].index, query, len(first), source=False)}
        hidden = [failure for failure in first if failure in hidden or failure.id not in inside]
    status.failed += store.count(Failure, uuid=uuid, kind="failed") - sum(f.kind == "failed" for f in hidden)
    status.skipped += store.count(Failure, uuid=uuid, kind="skipped") - sum(f.kind == "skipped" for f in hidden)
    shown = [FailedDocument(f.index, f.id, f.kind, f.reason) for f in first if f not in hidden]
    status.failures += shown[: FAILURES_SHOWN - len(status.failures)]
    # A document that failed after an edit still has its earlier tags.
    status.tagged -= _count(engine, first[0].index, reads.all_of(has_tags, {"ids": {"values": [f.id for f in shown]}}))
