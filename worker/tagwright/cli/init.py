"""`tagwright init`: check an index, show sample tags, and write a pipeline file."""

import logging
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagwright.cli.feed_options import ExternalVersions
from tagwright.cli.feeding import announce, confirm, print_samples, sample_tags, version_question
from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Index, Json, PipelineOptions, Url
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.config.pipeline import Pipeline

log = logging.getLogger(__name__)


def init(
    index: Index,
    url: Url = DEFAULT_URL,
    *,
    choices: PipelineOptions,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The pipeline file to write.")] = Path(
        "tagwright.toml"
    ),
    inline: Annotated[
        bool, typer.Option("--inline", help="Also store the job and our mapping, for tagging before indexing.")
    ] = False,
    ingest: Annotated[
        bool, typer.Option("--ingest", help="Also have the ingest plugin tag every document that is written.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="With --ingest: refuse a write while it cannot be tagged.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask before --ingest's changes, or dropping a facet.")
    ] = False,
    external_versions: ExternalVersions = None,
    as_json: Json = False,
) -> None:
    """Check an index, show sample tags, and write a pipeline file. No document is changed."""
    from tagwright.engine.rest import connect
    from tagwright.indexing.ingest import attaching
    from tagwright.indexing.jobs import preflight

    if strict and not ingest:
        raise TagwrightError("--strict is a setting of the ingest plugin. Give --ingest too.")
    start_logging(as_json)
    inline = inline or ingest
    engine = connect(url)
    # An application that sends a version again may only tag inline, and that answer has to be kept.
    lenient = inline or external_versions == "repeated"
    plan = preflight.plan(
        engine,
        index,
        preflight.Choices(*choices),
        external_versions=external_versions,
        may_be_empty=ingest,
        inline=lenient,
        ask=version_question(as_json),
    )
    attachment = attaching.prepare(engine, plan, strict) if ingest else attaching.Attachment([], [])
    plan.notices += [step.text for step in attachment.steps]
    announce(plan)
    for warning in attachment.warnings:
        log.warning("%s", warning)
    print_samples(sample_tags(engine, plan) if plan.indices else [], as_json)
    if dry_run:
        return
    if lenient:
        confirm(plan, yes, as_json)
    if attachment.steps and sys.stdin.isatty() and not (yes or as_json):
        typer.confirm("Make these changes?", abort=True, err=True)
    _write(out, plan.pipeline)

    if ingest:
        attaching.attach(engine, plan, strict)
        if problem := attaching.service_problem(engine, min(plan.indices, default=index)):
            log.warning("%s. Is `tagwright serve` running there?", problem.rstrip("."))
        log.info("The plugin now gets every write to %s. For the documents that are there already:", index)
        log.info("Next: %s", shlex.join(["tagwright", "backfill", index]))
        return
    if lenient:
        preflight.begin_inline(engine, plan)
        log.info("Stored the job. Tag documents before they are indexed, with `tagwright proxy` or from Python.")
        if not inline:
            raise TagwrightError(
                "Write-backs could overwrite the application's writes, so `run` and `backfill` will not start."
            )
        return
    command = ["tagwright", "backfill", index, "--config", str(out)]
    declared = [] if plan.external_versions == "detect" else ["--external-versions", plan.external_versions]
    log.info("Next: %s", shlex.join(command + declared))


def _write(path: Path, pipeline: "Pipeline") -> None:
    try:
        if not path.is_file():
            path.write_text(pipeline.to_toml(), encoding="utf-8")
            log.info("Wrote %s.", path)
        elif _holds(path, pipeline):
            log.info("%s holds this pipeline already.", path)
        else:
            raise TagwrightError(f"{path} exists, and holds another pipeline. Name a new file with --out.")
    except OSError as error:
        raise TagwrightError(f"Cannot write {path}: {error.strerror}.") from None


def _holds(path: Path, pipeline: "Pipeline") -> bool:
    """By its meaning, since the file may be the user's own, with comments."""
    try:
        return pipeline.load(path).prepared().id == pipeline.id
    except TagwrightError:
        return False
