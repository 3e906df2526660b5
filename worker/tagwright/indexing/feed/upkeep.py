"""Keeping the state index true to the indices: records go when their document, index or feed has gone."""

import logging
import threading
import time

from tagwright.batching import batches
from tagwright.engine import reads
from tagwright.engine.indices import settings_of, under_by_query
from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.curation import apply_corrections
from tagwright.indexing.feed.loop import Feed
from tagwright.indexing.jobs import hazards, ownership
from tagwright.indexing.jobs.records import Correction, Failure, Heartbeat, Job
from tagwright.indexing.write import failures

log = logging.getLogger(__name__)

# Applications re-index a document by deleting it first, and rebuild an index by deleting that. Its corrections wait.
DOCUMENT_GRACE_SECONDS = 5.0
INDEX_GRACE_SECONDS = 24 * 3600.0
ROUND_SECONDS = 5.0
IDLE_ROUND_SECONDS = 60.0


def tidy(engine: Engine, job: Job) -> bool:
    """True where some corrections have just lost their document, and are to be looked at again after the grace."""
    store = Store(engine)
    store.refresh()
    store.delete(beat for beat in store.find(Heartbeat, job=job.key) if beat.at < time.time() - 3600)
    owners, gone = ownership.owned_indices(engine, job.key)
    for owner in gone:
        ownership.release(engine, owner.key)
    present = {owner.key: owner.index for owner in owners}
    for batch in batches(store.find(Failure, job=job.key)):
        store.delete(failures.outlived(engine, batch))
    on_documents = (c for c in store.find(Correction, job=job.key) if c.id is not None)
    return any([_tidy_corrections(engine, job, batch, present) for batch in batches(on_documents)])  # noqa: C419


def _tidy_corrections(engine: Engine, job: Job, corrections: list[Correction], present: dict[str, str]) -> bool:
    store, now = Store(engine), time.time()
    numbers = failures.sequence_numbers(engine, ((c.index or "", c.id or "", c.routing) for c in corrections))
    found = {c.key for c, number in zip(corrections, numbers, strict=True) if number != -1 and c.uuid in present}
    missing = [correction.id or "" for correction in corrections if correction.key not in found]
    if (elsewhere := _look_for(engine, missing, present) if missing else {}) is None:
        return False
    expired, waiting = [], False
    for correction in corrections:
        if correction.key in found or correction.id in elsewhere:
            if correction.key not in found:
                correction.uuid, hit = elsewhere[correction.id or ""]
                correction.index, correction.routing = hit.index, hit.routing
            elif correction.missing_since is None:
                continue
            correction.missing_since = None
            store.save(correction)
        elif correction.missing_since is None:
            correction.missing_since, waiting = now, waiting or correction.uuid in present
            store.save(correction)
        elif now >= correction.missing_since + (
            DOCUMENT_GRACE_SECONDS if correction.uuid in present else INDEX_GRACE_SECONDS
        ):
            expired.append(correction)
        else:
            waiting = waiting or correction.uuid in present
    if expired:
        store.delete(expired)
        ownership.mark_corrected(engine, job.key)
    return waiting


def _look_for(engine: Engine, ids: list[str], indices: dict[str, str]) -> dict[str, tuple[str, reads.Hit]] | None:
    """By id, the UUID of an index that holds the document, and its hit. None where that cannot be told just now."""
    by_query = under_by_query(engine)
    found: dict[str, tuple[str, reads.Hit]] = {}
    for uuid, index in indices.items():
        # In the middle of a reload, many documents are missing only for now.
        if index in by_query or hazards.bulk_load(index, settings_of(engine, index, uuid), False):
            return None
        try:
            hits = reads.search(engine, index, {"ids": {"values": ids}}, len(ids), source=False)
        except EngineError as error:
            if error.kind != "index_closed_exception":
                raise
            return None
        found |= {hit.id: (uuid, hit) for hit in hits}
    return found


def finish(engine: Engine, job: Job, settle: float) -> None:
    """At the end of a backfill, since no feed may come after it."""
    if tidy(engine, job):
        time.sleep(DOCUMENT_GRACE_SECONDS)
        tidy(engine, job)
    apply_corrections(engine, ownership.load_job(engine, job.key), settle)


def keep_up(feed: Feed, stop: threading.Event) -> None:
    """Beside a following feed, in a thread of its own, since a round can take long."""
    tidied, again, pause = -1e9, False, ROUND_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        try:
            if any(index.leased for index in feed.indices):
                if again or feed.active > tidied or started > tidied + IDLE_ROUND_SECONDS:
                    again, tidied = tidy(feed.engine, feed.job), started
                pause = max(ROUND_SECONDS, 20 * (time.monotonic() - started))
                apply_corrections(feed.engine, feed.job, feed.settle)
        except TagwrightError as error:
            log.warning("%s", error)
            pause = IDLE_ROUND_SECONDS
