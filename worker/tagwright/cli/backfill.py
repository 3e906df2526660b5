"""`tagwright backfill`: tag what is there, then exit."""

import logging
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tagwright.cli.feed_options import Feeding
from tagwright.cli.feeding import (
    check_finished,
    confirm,
    open_feed,
    print_counts,
    print_samples,
    sample_tags,
)
from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Index, Json, PipelineOptions, Url
from tagwright.cli.planning import announced_plan
from tagwright.cli.terminal import now_and_then
from tagwright.errors import TagwrightError

log = logging.getLogger(__name__)


def backfill(
    index: Index,
    url: Url = DEFAULT_URL,
    *,
    choices: PipelineOptions,
    like: Annotated[
        str | None, typer.Option("--like", metavar="ALIAS", help="Use the pipeline and corrections of this name's job.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show sample tags and change nothing.")] = False,
    feeding: Feeding,
    as_json: Json = False,
) -> None:
    """Tag what is in an index, then exit. It resumes where it was interrupted."""
    from tagwright.engine.rest import connect
    from tagwright.engine.state import Store
    from tagwright.indexing.feed import upkeep
    from tagwright.indexing.feed.catch_up import Backfill
    from tagwright.indexing.jobs.records import Failure

    start_logging(as_json)
    engine = connect(url)
    planned = partial(announced_plan, engine, url, index, choices, feeding, as_json, like=like)
    if dry_run:
        with tempfile.TemporaryDirectory() as scratch:
            print_samples(sample_tags(engine, planned(scratch=Path(scratch, "learned"))), as_json)
        log.info("This was a dry run. Nothing was changed.")
        return
    plan = planned()
    if plan.job and not plan.changes_pipeline and plan.job.config != plan.pipeline.id:
        log.info("This release tags differently. Every document is read again, and written where its tags change.")
    confirm(plan, feeding.yes, as_json)
    with open_feed(engine, url, plan, feeding, retag=True) as (feed, stop), _progress(as_json) as show:
        work = Backfill(feed)
        finished = work.run(stop.is_set, lambda: show(feed.counts.total, work.expected, feed.rate))
    print_counts(feed.counts, as_json, finished=finished, unfinished=work.unfinished)
    if not finished:
        how = "with neither --learn nor pipeline options" if feeding.learn else "again"
        log.info("Interrupted. Run the same command %s to resume.", how)
        raise typer.Exit(130)
    check_finished(work.unfinished)
    upkeep.finish(engine, feed.job, feeding.settle)
    # Those that an earlier run left count too.
    if untagged := sum(Store(engine).count(Failure, uuid=followed.uuid) for followed in feed.indices):
        raise TagwrightError(
            f"{untagged:,} left untagged. `tagwright status {index}` says why, and `retry` tries again."
        )
    if plan.job is None and not choices.config and not feeding.learn and feed.counts.tagged:
        again = shlex.join(["tagwright", "backfill", index, "--learn"])
        log.info("For topics, and keywords that are fitted to this index, try --learn: %s", again)


@contextmanager
def _progress(as_json: bool) -> Iterator[Callable[[int, int, float], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if as_json or not sys.stderr.isatty():
        due = now_and_then()

        def tell(done: int, expected: int, rate: float) -> None:
            if due():
                expected = max(done, expected)
                left = f", {(expected - done) / rate:,.0f} s left" if rate else ""
                figures = {"done": done, "expected": expected, "rate": rate}
                log.info(f"{done:,} of about {expected:,}, {rate:,.0f} a second{left}", extra={"figures": figures})

        yield tell
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    text = TextColumn("{task.completed:,.0f} of about {task.total:,.0f}, {task.fields[rate]:,.0f} a second,")
    columns = BarColumn(), text, TimeRemainingColumn(), TextColumn("left")
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=0, rate=0.0)
        yield lambda done, expected, rate: bar.update(task, completed=done, total=max(done + 1, expected), rate=rate)
