"""`tagwright remove`: take our tags and state out again."""

import sys
from typing import Annotated

import typer

from tagwright.cli.feed_options import DuringLoads, ExternalVersions
from tagwright.cli.feeding import check_finished
from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Index, Json, Url
from tagwright.cli.terminal import print_json, steps
from tagwright.errors import TagwrightError


def remove(
    index: Index,
    url: Url = DEFAULT_URL,
    keep_tags: Annotated[bool, typer.Option("--keep-tags", help="Leave the documents as they are.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first on a terminal.")] = False,
    during_loads: DuringLoads = False,
    external_versions: ExternalVersions = None,
    as_json: Json = False,
) -> None:
    """Take our tags out of an index, and its job and corrections out of our state."""
    from tagwright.engine.dialect import check_engine
    from tagwright.engine.rest import connect
    from tagwright.indexing.curate import removal

    start_logging(as_json)
    check_engine(engine := connect(url))
    if sys.stdin.isatty() and not yes:
        what = "the job and corrections" if keep_tags else "all tags, the job and corrections"
        typer.confirm(f"Remove {what} of {index}?", abort=True, err=True)
    with steps(as_json) as progress:
        counts, left = removal.remove(
            engine,
            index,
            keep_tags=keep_tags,
            during_loads=during_loads,
            external_versions=external_versions,
            on_page=lambda counts: progress("Removing tags", counts.total, 0),
        )
    kept = counts.skipped + counts.failed
    if as_json:
        print_json({"cleared": counts.tagged, "kept": kept, "unfinished": left})
    else:
        print(
            f"{counts.tagged:,} documents cleared. The fields stay in the mapping, where the engine cannot delete them."
        )
    check_finished(left)
    if kept:
        raise TagwrightError(
            f"{kept:,} documents keep their tags, since no write would have left the rest of them whole."
        )
