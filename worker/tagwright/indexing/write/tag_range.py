"""A worker's task: read a range of one shard, tag it, and write the tags back."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

from tagwright.engine.indices import settings_of
from tagwright.engine.reads import Hit, Query, ShardReader, all_of, any_of, named
from tagwright.engine.rest import Engine, EngineError
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import spans
from tagwright.indexing.jobs.ownership import load_job
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.jobs.taggers import check_agrees
from tagwright.indexing.work import FORMAT, Halt, Outcome, Task
from tagwright.indexing.write import failures
from tagwright.indexing.write.annotator import Annotator, annotator_of
from tagwright.indexing.write.chase import Chase
from tagwright.indexing.write.decide import Decision, candidates, decide
from tagwright.indexing.write.destination import Destination, Report, destination
from tagwright.indexing.write.stored import NOTHING

log = logging.getLogger(__name__)

LOADING_SECONDS = 3.0

# Up to this many of the hits of a query, from where the documents at hand were read.
Search = Callable[[Query, int], list[Hit]]


def tag_range(engine: Engine, task: Task) -> Outcome:
    """Never raises. Whatever was not done comes back in the outcome's `rest`."""
    outcome = Outcome(rest=task.spans)
    try:
        _work(engine, task, outcome)
    except TagwrightError as error:
        halt = as_halt(error)
        outcome.problem, outcome.reason = halt.problem, str(halt)
    except Exception as error:
        log.exception("A task on %s failed.", task.index)
        outcome.problem, outcome.reason = "crashed", f"Its task raised {type(error).__name__}."
    return outcome


def as_halt(error: TagwrightError) -> Halt:
    if isinstance(error, Halt):
        return error
    if isinstance(error, EngineError):
        if error.kind == "cluster_block_exception" and error.status != 503:
            return Halt("blocked", str(error))
        # The feed notices by itself when an index has been closed or deleted, or a primary has moved.
        if error.passing or error.status == 404 or error.kind == "index_closed_exception":
            return Halt("busy", str(error))
    return Halt("refused", str(error))


def _work(engine: Engine, task: Task, outcome: Outcome) -> None:
    if task.format != FORMAT:
        raise Halt("mismatch", "A worker runs another version of Tagwright than the feed. Run one version on all.")
    job = load_job(engine, task.job)
    annotator = annotator_of(engine, job, LOADING_SECONDS)
    check_agrees(engine, job, annotator.config)
    outcome.config = job.config
    if not task.spans and not task.ids:
        return
    target = destination(engine, job, task.index, task.uuid, task.history)
    started = time.monotonic()
    reader = ShardReader(engine, task.index, task.shard, task.node, settings_of(engine, task.index, task.uuid))
    if task.ids:
        _tag_restless(Chase(engine, job, annotator, task, reader), target, outcome)
        return
    hits, reached = reader.page(task.spans, candidates(job, annotator.corrections, task.view.filter), task.limit)

    search = partial(reader.first, source=False)
    report = tag_hits(engine, job, annotator, target, hits, search, outcome, task.retag, task.quiet)
    outcome.found = () if task.quiet else spans.of_numbers(hit.seq_no for hit in hits)
    outcome.documents, outcome.size = len(hits), sum(len(hit.source) for hit in hits)
    outcome.seconds = time.monotonic() - started
    # A correction made while we worked may have missed these documents. The feed then has to read them back.
    if report.own and load_job(engine, task.job).revision == job.revision:
        outcome.own = spans.of_numbers(report.own)
    if report.halt:
        raise report.halt
    outcome.rest = spans.above(task.spans, reached)


def _tag_restless(chase: Chase, target: Destination, outcome: Outcome) -> None:
    """Most such documents are won by the usual write, which takes them all at once."""
    report = carry_out(chase.engine, chase.job, target, chase.decide())
    outcome.counts, outcome.documents = report.counts, len(chase.matched)
    if report.halt:
        raise report.halt
    if report.counts.conflicts:
        raced = chase.race(target)
        outcome.counts.tagged, outcome.counts.conflicts = report.counts.tagged + raced.tagged, raced.conflicts


def tag_hits(
    engine: Engine,
    job: Job,
    annotator: Annotator,
    target: Destination,
    hits: Sequence[Hit],
    search: Search,
    outcome: Outcome,
    retag: bool = True,
    quiet: bool = False,
) -> Report:
    """Decide, write and record, for documents of one index. What was done is added to `outcome`."""
    started = time.monotonic()
    decision = decide(job, annotator, hits, retag)
    outcome.tagging_seconds += time.monotonic() - started
    _rewrite_unsearchable(search, job, decision)
    report = carry_out(engine, job, target, decision, quiet)
    outcome.counts.add(report.counts)
    outcome.left_outdated |= decision.left_outdated
    return report


def carry_out(engine: Engine, job: Job, target: Destination, decision: Decision, quiet: bool = False) -> Report:
    report = target.write(engine, job, decision.changes, quiet)
    # After a halt the whole range is done again, and would be counted twice.
    if not report.halt:
        report.counts.unchanged = len(decision.current)
        report.counts.add(failures.record(engine, job.key, target.uuid, [*decision.untagged, *report.untagged]))
    else:
        failures.record(engine, job.key, target.uuid, report.untagged)
    return report


def _rewrite_unsearchable(search: Search, job: Job, decision: Decision) -> None:
    """Tags that were copied into an index before our mapping came are in the source, yet no facet shows them."""
    taggers = {name for _, stored in decision.current for name in job.taggers if stored.tags.get(name)}
    if not taggers:
        return
    ids = [change.hit.id for change, stored in decision.current if any(stored.tags.values())]
    lacking = any_of(
        named(name, {"bool": {"must_not": {"exists": {"field": f"{job.output}.{name}"}}}}) for name in taggers
    )
    hits = search(all_of({"ids": {"values": ids}}, lacking), len(ids))
    unindexed = {(hit.id, hit.seq_no): hit.matched for hit in hits}
    current = []
    for change, stored in decision.current:
        if any(stored.tags.get(name) for name in unindexed.get((change.hit.id, change.hit.seq_no), ())):
            change.value = stored.value(NOTHING)
            decision.changes.append(change)
        else:
            current.append((change, stored))
    decision.current = current
