"""`tagwright status`: how a job stands."""

import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Index, Json, Url
from tagwright.cli.terminal import print_json, printable, tell
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.indexing.jobs.standing import Status

WATCH_SECONDS = 2.0
LINES_SHOWN = 20


def status(
    index: Index,
    url: Url = DEFAULT_URL,
    watch: Annotated[bool, typer.Option("--watch", help="Keep the view up to date until Ctrl-C.")] = False,
    as_json: Json = False,
) -> None:
    """Show tagged, pending and failed documents, lag and rate, and why an index is paused."""
    from tagwright.engine.dialect import check_engine
    from tagwright.engine.rest import connect
    from tagwright.indexing.jobs.standing import job_status

    start_logging(as_json)
    check_engine(engine := connect(url))

    def show() -> None:
        found = job_status(engine, index)
        if as_json:
            print_json(found)
        else:
            clear = "\x1b[H\x1b[2J" if watch and sys.stdout.isatty() else ""
            print(clear + "\n".join(map(printable, _lines(found))), flush=True)

    show()
    while watch:
        try:
            time.sleep(WATCH_SECONDS)
            show()
        except TagwrightError as error:
            tell(str(error), as_json)
        except KeyboardInterrupt:
            return


def _lines(found: "Status") -> list[str]:
    if found.job is None:
        return [f"{found.target} has {found.documents:,} documents and no job. Tag it with `tagwright backfill`."]
    feed = f"running, {found.rate:,.0f} a second, lag {found.lag:g} s" if found.following else "not running"
    rows = {
        "state": found.summary,
        "job": f"{found.job}, pipeline {found.config} ({', '.join(found.taggers)})",
        "feed": feed,
        **{name: f"{getattr(found, name):,}" for name in ("documents", "tagged", "pending", "failed", "skipped")},
        "no tags": f"{found.without_tags:,}",
    }
    lines = [f"{name:<10} {value}" for name, value in rows.items()]
    if outdated := [index.name for index in found.indices if index.outdated]:
        lines.append(
            f"{'outdated':<10} Older tags in {', '.join(outdated)} are outdated. `tagwright backfill` re-tags them."
        )
    paused = [f"{'paused':<10} {index.paused}" for index in found.indices if index.paused]
    lines += paused[:LINES_SHOWN]
    if len(paused) > LINES_SHOWN:
        lines.append(f"And {len(paused) - LINES_SHOWN:,} more. --json lists them all.")
    lines += [f"{'notice':<10} {notice}" for notice in found.notices]
    if found.corrections_pending:
        lines.append("Some corrections have not reached the documents yet.")
    lines += [f"{f.kind:<10} {f.id} in {f.index}: {f.reason}" for f in found.failures[:LINES_SHOWN]]
    if (more := found.failed + found.skipped - LINES_SHOWN) > 0:
        lines.append(f"And {more:,} more.")
    return lines
