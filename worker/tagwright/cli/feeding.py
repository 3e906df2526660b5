"""What the commands on an index share: showing a plan, opening a feed, and printing counts."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import typer

from tagwright.cli.feed_options import Feeding
from tagwright.cli.terminal import print_json, printable
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.application import ExternalVersions

if TYPE_CHECKING:
    from tagwright.engine.rest import Engine
    from tagwright.indexing.feed.loop import Feed
    from tagwright.indexing.jobs.preflight import Ask, Plan
    from tagwright.indexing.work import Counts

log = logging.getLogger(__name__)

SAMPLES = 5


def announce(plan: "Plan") -> None:
    for notice in plan.notices:
        log.info("%s", notice)
    for reason in plan.refused.values():
        log.warning("%s", reason)

    for name, documents in plan.dropped.items():
        log.warning(
            "This pipeline does not fill %s.%s. Each of the %s documents that have tags there loses them when it is "
            "tagged again.",
            plan.pipeline.output,
            name,
            f"{documents:,}",
        )


def confirm(plan: "Plan", yes: bool, as_json: bool) -> None:
    """Go on only with the user's consent to empty the facets that the plan drops."""
    if yes or not plan.needs_consent:
        return
    dropped = ", ".join(plan.dropped)
    if not _can_ask(as_json):
        raise TagwrightError(f"Nothing was changed. Pass --yes to drop {dropped}, or keep it in the pipeline file.")
    typer.confirm(f"Drop {dropped}?", abort=True, err=True)


def version_question(as_json: bool) -> "Ask | None":
    """How a plan asks about the application's versions, or None where nobody is there to answer."""

    def ask(why: str) -> ExternalVersions:
        typer.echo(printable(why), err=True)
        if not typer.confirm("Does the application index with version_type=external?", default=None, err=True):
            return "none"
        by_one = "Can a document's version stay, or rise by just one (unlike a timestamp)?"
        return "consecutive" if typer.confirm(by_one, default=True, err=True) else "spaced"

    return ask if _can_ask(as_json) else None


def _can_ask(as_json: bool) -> bool:
    return sys.stdin.isatty() and not as_json


def sample_tags(engine: "Engine", plan: "Plan") -> list[dict[str, Any]]:
    from tagwright.indexing.jobs.preview import preview

    return preview(engine, plan, SAMPLES)


def print_samples(samples: list[dict[str, Any]], as_json: bool) -> None:
    for sample in samples:
        if as_json:
            print_json(sample)
            continue
        print(printable(sample["id"]))
        for name, tags in sample.items():
            if name != "id":
                print(printable(f"  {name}: {', '.join(tags) or '(none)'}"))


def print_counts(counts: "Counts", as_json: bool, **more: Any) -> None:
    import msgspec

    if as_json:
        print_json(msgspec.to_builtins(counts) | more)
    else:
        print(", ".join(f"{getattr(counts, name):,} {name}" for name in ("tagged", "unchanged", "skipped", "failed")))


def check_finished(left: Mapping[str, str]) -> None:
    """`left` says, by index, why it was not finished."""
    if left:
        raise TagwrightError(f"Not finished: {', '.join(left)}. {' '.join(dict.fromkeys(left.values()))}")


@contextmanager
def open_feed(
    engine: "Engine", url: str, plan: "Plan", feeding: Feeding, *, retag: bool
) -> Iterator[tuple["Feed", threading.Event]]:
    """The feed, and an event that is set when it is to stop. The job is stored only once the broker has answered."""
    from tagwright.indexing.feed.loop import Feed, FeedOptions
    from tagwright.indexing.jobs.preflight import begin
    from tagwright.tasks.runners import open_runner

    with closing(open_runner(url, feeding.broker, feeding.workers, feeding.task_timeout)) as runner:
        job = begin(engine, plan, retag=retag, during_loads=feeding.during_loads)
        with closing(Feed(engine, job, plan.target, runner, FeedOptions(feeding.settle, feeding.max_rate))) as feed:
            yield feed, _stop_on_signal()


def _stop_on_signal() -> threading.Event:
    """The first SIGINT or SIGTERM sets the event, and a second ends the process at once."""
    stop = threading.Event()

    def handle(number: int, frame: Any) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    signal.signal(signal.SIGINT, handle)
    signal.signal(signal.SIGTERM, handle)
    return stop
