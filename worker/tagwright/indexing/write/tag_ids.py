"""Tagging documents that an application names, rather than those that the feed has found."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from tagwright.batching import batches
from tagwright.engine import reads, shards
from tagwright.engine.indices import all_settings
from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs import hazards, ownership, preflight
from tagwright.indexing.work import Counts, Outcome
from tagwright.indexing.write.annotator import annotator_of
from tagwright.indexing.write.decide import candidates
from tagwright.indexing.write.destination import destination
from tagwright.indexing.write.tag_range import tag_hits

MOST_IDS = 10_000
PAGE = 100


def tag_ids(engine: Engine, target: str, ids: Sequence[str | int], loading_seconds: float) -> Counts:
    """By the target's job, or by a new one with the default pipeline. An id that is not there is passed over."""
    if (
        not isinstance(target, str)
        or not isinstance(ids, list | tuple)
        or not all(isinstance(i, str | int) for i in ids)
    ):
        raise TagwrightError(f"Give an index and a list of ids, not {target!r:.60} and {ids!r:.60}.")
    if len(ids) > MOST_IDS:
        raise TagwrightError(f"A task can name {MOST_IDS:,} documents, and this one has {len(ids):,}. Send several.")
    job = ownership.find_job(engine, target) or preflight.begin(
        engine, preflight.plan(engine, target, preflight.Choices())
    )
    annotator = annotator_of(engine, job, loading_seconds)
    settings = all_settings(engine, target)
    if halt := next(filter(None, (hazards.bulk_load(n, s, job.during_loads) for n, s in settings.items())), None):
        raise halt
    # A search finds a document on any shard and index, whatever its routing, but only after a refresh.
    shards.refresh(engine, target)
    outcome = Outcome()
    for page in batches(dict.fromkeys(map(str, ids)), PAGE):
        query = candidates(job, annotator.corrections, {"ids": {"values": page}})
        by_index = defaultdict(list)
        for hit in reads.search(engine, target, query, min(10_000, len(page) * max(1, len(settings)))):
            by_index[hit.index].append(hit)
        for index in by_index.keys() & settings.keys():
            uuid = settings[index]["index.uuid"]
            ownership.own(engine, job, target, index, uuid)
            there, search = destination(engine, job, index, uuid), partial(reads.sample, engine, index, source=False)
            if halt := tag_hits(engine, job, annotator, there, by_index[index], search, outcome).halt:
                raise halt
    return outcome.counts
