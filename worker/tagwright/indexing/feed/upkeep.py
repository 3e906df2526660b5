"""Keeping the state index true to the indices: records go when their document, index or feed has gone."""

import logging
import threading
import time

from tagwright.batching import batches
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.applying import apply_corrections
from tagwright.indexing.curate.whereabouts import keep_track
from tagwright.indexing.feed.loop import Feed
from tagwright.indexing.jobs import new_indices, ownership
from tagwright.indexing.jobs.records import Failure, Heartbeat, Job
from tagwright.indexing.write import crossings, failures

log = logging.getLogger(__name__)

ROUND_SECONDS = 5.0
IDLE_ROUND_SECONDS = 60.0


def tidy(engine: Engine, job: Job) -> None:
    store = Store(engine)
    store.refresh()
    store.delete(beat for beat in store.find(Heartbeat, job=job.key) if beat.at < time.time() - 3600)
    crossings.forget_old(engine, job.key)
    owners, gone = ownership.owned_indices(engine, job.key)
    for owner in gone:
        ownership.release(engine, owner.key)
    present = {owner.key: owner.index for owner in owners}
    for batch in batches(store.find(Failure, job=job.key)):
        store.delete(failures.outlived(engine, batch))
    keep_track(engine, job, present)


def finish(engine: Engine, job: Job, settle: float) -> None:
    """At the end of a backfill, since no feed may come after it."""
    tidy(engine, job)
    apply_corrections(engine, ownership.load_job(engine, job.key), settle)


def keep_up(feed: Feed, stop: threading.Event) -> None:
    """Beside a following feed, in a thread of its own, since a round can take long."""
    tidied, covered, pause = -1e9, time.monotonic(), ROUND_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        if started > covered + IDLE_ROUND_SECONDS:
            new_indices.keep_covered(feed.engine, feed.job)
            covered = started
        try:
            if any(index.leased for index in feed.indices):
                if feed.times.active > tidied or started > tidied + IDLE_ROUND_SECONDS:
                    tidy(feed.engine, feed.job)
                    tidied = started
                pause = max(ROUND_SECONDS, 20 * (time.monotonic() - started))
                apply_corrections(feed.engine, feed.job, feed.settle)
        except TagwrightError as error:
            log.warning("%s", error)
            pause = IDLE_ROUND_SECONDS
