"""Whether the topics that were learned from an index still fit the documents that come to it."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from tagwright.caching import Recent
from tagwright.engine import reads
from tagwright.engine.rest import Engine
from tagwright.engine.source import read_source
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.stored import NOTHING, Stored, read_stored

NEWEST = 300
FEWEST = 30
MOST_INDICES = 7
# The share without a topic has to exceed the learned one by this much, and by three standard errors.
MARGIN = 0.1

_expected: Recent[str, dict[str, float]] = Recent(100)


def notices(engine: Engine, job: Job, indices: Sequence[str], caught_up: bool) -> list[str]:
    """A sentence for each topics facet that many new documents have no value in. Give the newest `indices` first."""
    if not any(table.get("method") == "topics" for table in job.pipeline.get("taggers", {}).values()):
        return []
    try:
        expected = _expected.get(job.config, lambda: _shares_when_learned(engine, job))
        # A document that gets no tag at all is not written, and then looks like one that is waiting.
        blanks = caught_up and job.taggers == list(expected) and job.pipeline.get("query") is None
        newest = list(islice(_newest(engine, job, indices[:MOST_INDICES], blanks), NEWEST))
    except TagwrightError:  # This machine lacks the model, or the index cannot be read. Its own line says so.
        return []
    found = []
    for facet, usual in expected.items() if len(newest) >= FEWEST else ():
        share = sum(not stored.computed.get(facet) for stored in newest) / len(newest)
        if share > usual + max(MARGIN, 3 * math.sqrt(usual * (1 - usual) / len(newest))):
            found.append(
                f"{share:.0%} of the {len(newest)} newest documents fit no topic in {job.output}.{facet}, against "
                f"{usual:.0%} when the topics were learned. Learn again with `tagwright backfill {job.target} --learn`."
            )
    return found


def _shares_when_learned(engine: Engine, job: Job) -> dict[str, float]:
    # Imported here, since it loads Numba, which `status` needs for nothing else.
    from tagwright.tagging.learning.advice import read_advice

    taggers = ownership.job_pipeline(engine, job).taggers
    shares = {name: read_advice(settings).unassigned for name, settings in taggers.items()}
    return {name: share for name, share in shares.items() if share is not None}


def _newest(engine: Engine, job: Job, indices: Sequence[str], blanks: bool) -> Iterator[Stored]:
    """The tags that the job's present pipeline gave to the documents that were written last."""
    for index in indices:
        for hit in reads.newest(engine, index, [job.output], NEWEST):
            try:
                stored = read_stored(read_source(hit.source), job.output)
            except (TagwrightError, msgspec.DecodeError):
                continue
            if stored.config == job.config or (blanks and stored is NOTHING):
                yield stored
