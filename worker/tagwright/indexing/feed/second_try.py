"""Another try for the documents that were recorded as failed or skipped."""

import time
from collections import deque

from tagwright.batching import batches
from tagwright.engine import reads, shards
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.catch_up import PATIENCE
from tagwright.indexing.feed.cursor import MOST_RUNS
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Failure, Job
from tagwright.indexing.work import Counts, Runner, Task
from tagwright.indexing.write import failures


def retry(engine: Engine, job: Job, target: str, runner: Runner) -> Counts:
    """A record goes when its document has been tagged, or needs no tags. Otherwise it stays.

    `job` is for the indices that have no owner.
    """
    store, counts = Store(engine), Counts()
    views = shards.views(engine, target)
    stats = shards.shard_stats(engine, target)
    owning = ownership.owning_jobs(engine, {name: index.uuid for name, index in stats.items()})
    for name, index in stats.items():
        key = owning.get(name, job).key
        for batch in batches(store.find(Failure, uuid=index.uuid), MOST_RUNS):
            query = reads.all_of({"ids": {"values": [failure.id for failure in batch]}})
            tasks: deque[tuple[Task, Failure]] = deque()
            for number, shard in index.shards.items():
                hits = reads.search(engine, name, query, len(batch), source=False, preference=f"_shards:{number}")
                here = {(hit.id, hit.routing): hit.seq_no for hit in hits}
                # One task a document, so that one which kills its worker again takes no other with it.
                for failure in (failure for failure in batch if (failure.id, failure.routing) in here):
                    numbers = spans.of_numbers([here[failure.id, failure.routing]])
                    task = Task(key, name, index.uuid, shard.history, number, shard.node, numbers, view=views[name])
                    tasks.append((task, failure))
            _run(store, runner, tasks, counts)
            store.delete(failures.outlived(engine, batch))
    return counts


def _run(store: Store, runner: Runner, tasks: deque[tuple[Task, Failure]], counts: Counts) -> None:
    out: dict[int, Failure] = {}
    progressed = time.monotonic()
    while tasks or out:
        while tasks and runner.has_room(False):
            task, failure = tasks.popleft()
            out[id(task)] = failure
            runner.submit(task)
        for task, outcome in runner.collect(1.0):
            failure = out.pop(id(task))
            if outcome.problem in ("crashed", "hung"):
                counts.failed += 1
            elif outcome.problem is None:
                counts.add(outcome.counts)
                # A document that failed again has had its record written anew, so this leaves it.
                store.delete([failure] if outcome.documents else [])
            else:
                if time.monotonic() >= progressed + PATIENCE.get(outcome.problem, float("inf")):
                    raise TagwrightError(outcome.reason)
                tasks.append((task, failure))
                time.sleep(0.5)
                continue
            progressed = time.monotonic()
