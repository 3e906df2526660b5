"""Before the first write: what we would do to a target, and whether that can work. `plan` itself changes nothing."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tagwright.engine import dialect, reads, shards
from tagwright.engine.by_query import under_by_query
from tagwright.engine.indices import (
    Settings,
    all_settings,
    check_exists,
    check_named,
    is_backing_index,
    mapping_of,
)
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.engine.state import Store, state_index
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.whereabouts import keep_track
from tagwright.indexing.ingest import rollovers
from tagwright.indexing.jobs import hazards, new_indices, ownership
from tagwright.indexing.jobs.application import ExternalVersions
from tagwright.indexing.jobs.records import Job, Owner
from tagwright.indexing.jobs.source_fields import check_fields_exist, check_readable
from tagwright.indexing.work import Halt
from tagwright.indexing.write import versioning
from tagwright.indexing.write.field_mapping import check_unused, ensure_mapping, mapped_keys, missing_mapping
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import listed

log = logging.getLogger(__name__)

# Given why we need to know, how the application uses external versions.
Ask = Callable[[str], ExternalVersions]


class Choices(NamedTuple):
    """The command line's pipeline options. With none, a job keeps its stored pipeline."""

    config: str | None = None
    fields: str | None = None
    method: str | None = None
    model: Path | None = None
    top: int | None = None
    vocabulary: Path | None = None


@dataclass
class Plan:
    """`indices` are the target's open indices, and `refused` says why some of them will be left alone.

    `dropped` has the facets that the pipeline no longer fills, each with the number of documents that have tags in it.
    `field_taken` says that the application uses our field's name in one of the indices.
    """

    target: str
    job: Job | None
    pipeline: Pipeline
    external_versions: ExternalVersions
    indices: dict[str, Settings]
    takes_name: bool = False
    changes_pipeline: bool = False
    field_taken: bool = False
    dropped: dict[str, int] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def needs_consent(self) -> bool:
        """Whether a facet is dropped now, rather than by an earlier change to the job."""
        return any(self.job is None or name in self.job.taggers for name in self.dropped)


def plan(
    engine: Engine,
    target: str,
    choices: Choices,
    *,
    like: str | None = None,
    external_versions: ExternalVersions | None = None,
    may_be_empty: bool = False,
    inline: bool = False,
    ask: Ask | None = None,
    under_any_name: bool = False,
) -> Plan:
    """With `inline`, tags are added before indexing, so what only a write-back would damage is no obstacle.

    `ask` is called at most once. Without it, an index that needs an answer is refused. With `under_any_name`,
    a job's pipeline may be changed through another name than its own.
    """
    dialect.check_engine(engine)
    check_named(target)
    if ":" in target:
        raise TagwrightError(f"{target!r} is no index of this cluster. Name an index, alias, pattern or data stream.")
    if not (may_be_empty and "*" in target):
        check_exists(engine, target)
    visible = shards.views(engine, target)
    indices = {name: settings for name, settings in all_settings(engine, target).items() if name in visible}
    if not indices and not (may_be_empty and "*" in target):
        raise TagwrightError(f"No open index matches {target!r}. Check the name, and that the index is not closed.")
    job = ownership.find_job(engine, like or target)
    if like and job is None:
        raise TagwrightError(f"There is no job on {like!r} to take the pipeline from. Check the name given to --like.")
    stored = ownership.job_pipeline(engine, job) if job and not choices.config else None
    pipeline = Pipeline.from_options(*choices, base=stored).prepared()
    result = Plan(target, job, pipeline, external_versions or (job.external_versions if job else "detect"), indices)
    if job:
        result.changes_pipeline = any(choices) and pipeline.id not in (
            job.config,
            ownership.current_config(engine, job),
        )
        if job.target != target:
            _check_name(engine, result, job, like=bool(like), may_change=under_any_name)
        if pipeline.output != job.output:
            raise TagwrightError(
                f"The job keeps its tags in {job.output!r}, where they would go stale if it wrote to "
                f"{pipeline.output!r}. Keep the pipeline's `output`, or run `tagwright remove {job.target}` first."
            )
    if indices:
        _check_indices(engine, result, inline, ask)
    if new_indices.patterns_of(target) and not (result.field_taken or (job and job.release)):
        result.notices.append(new_indices.NOTICE)
    return result


def _check_name(engine: Engine, result: Plan, job: Job, like: bool, may_change: bool) -> None:
    """A job can be reached through any name for its indices, but its pipeline is changed only under its own."""
    its_own = ownership.index_uuids(engine, job.target).keys()
    if result.changes_pipeline and not may_change and (like or its_own):
        raise TagwrightError(
            f"{result.target} is tagged by the job on {job.target!r}, with another pipeline. Leave the pipeline "
            f"options out, or change that job: give them with the name {job.target}."
        )
    result.takes_name = not like and its_own < ownership.index_uuids(engine, result.target).keys()


def _check_indices(engine: Engine, result: Plan, inline: bool, ask: Ask | None) -> None:
    found = engine.request("GET", f"/{quoted(result.target)}/_mapping", ignore_unavailable=True)
    mappings = {name: found.get(name, {}).get("mappings", {}) for name in result.indices}
    store, config = Store(engine), result.pipeline.id
    output, facets = result.pipeline.output, result.pipeline.facets
    for name, settings in result.indices.items():
        try:
            hazards.check_mapping(name, mappings[name], output, facets)
            # Each index is read further before it gets our mapping. This first look has to be quick.
            check_unused(engine, name, mappings[name], output, facets, share=1 / len(mappings))
            owner = store.get(Owner, settings["index.uuid"])
            if owner and (result.job is None or owner.job != result.job.key):
                ownership.check_handover(engine, owner, result.target, config)
            if not inline:
                hazards.check_source(name, settings, mappings[name])
                _check_versions(engine, result, name, mappings[name], ask)
        except Halt as halt:
            result.refused[name] = str(halt)
            scalar = mappings[name].get("properties", {}).get(output, {}).get("type", "object") != "object"
            result.field_taken |= isinstance(halt, hazards.FieldTaken) or scalar
        except EngineError as error:
            # An index that cannot be read just now is checked again by the worker, before its first write.
            if not error.passing and "block" not in error.kind:
                raise
    if len(result.refused) == len(result.indices):
        raise TagwrightError(next(iter(result.refused.values())))
    check_readable(engine, result.target, result.pipeline)
    # A job that is already under way is not stopped by an index that has none of its fields yet.
    if result.job is None or result.changes_pipeline:
        check_fields_exist(engine, result.target, result.pipeline, mappings.values())
    if not inline:
        under_by_query(engine)  # Fails now, rather than in every task, where we may not list tasks.
    _count_dropped(engine, result, mappings)
    if new := [n for n in result.indices if n not in result.refused and missing_mapping(mappings[n], output, facets)]:
        result.notices = _notices(result, new, inline)


def _check_versions(engine: Engine, result: Plan, index: str, mapping: dict[str, Any], ask: Ask | None) -> None:
    if is_backing_index(mapping):
        return
    settings = result.indices[index]
    obstacle = hazards.obstacle_to_reindexing(engine, settings, mapping)
    try:
        versioning.keeps_version(index, result.external_versions, settings, obstacle)
    except versioning.Unanswered as question:
        if versioning.raised_versions_before(engine, result.job, index, settings["index.uuid"]):
            result.external_versions = "none"
        elif ask:
            result.external_versions = ask(question.why)
        versioning.keeps_version(index, result.external_versions, settings, obstacle)


def _count_dropped(engine: Engine, result: Plan, mappings: dict[str, dict[str, Any]]) -> None:
    output = result.pipeline.output
    # The job may not name every facet that has tags, as after a reindex, or a change of pipeline under `run`.
    mapped = {key for m in mappings.values() if "_details" in (keys := mapped_keys(m, output)) for key in keys}
    for name in sorted(mapped - result.pipeline.facets.keys()):
        query = reads.having_any([f"{output}.{name}"])
        if name[0] != "_" and (documents := reads.count(engine, result.target, query, ignore_unavailable=True)):
            result.dropped[name] = documents


def _notices(result: Plan, new: list[str], inline: bool) -> list[str]:
    fields = ", ".join(f"{result.pipeline.output}.{name}" for name in result.pipeline.facets)
    notices = [f"Adds {fields} to the mapping of {listed(new, 5)}. The job's state goes in {state_index()}."]
    if not inline:
        notices.append(
            "Writes each document that gets tags again, which gives it a new _seq_no"
            + (" and raises its _version by one" if result.external_versions in ("none", "spaced") else "")
            + ". Writes go through a hidden alias, and each batch of them is followed by a refresh."
        )
    if any("*" in str(result.indices[name].get("index.query.default_field", "*")) for name in new):
        notices.append(
            "Searches that name no field will also match tags. To prevent that, list your own fields in "
            "index.query.default_field."
        )
    return notices


def begin(engine: Engine, result: Plan, *, retag: bool = False, during_loads: bool = False) -> Job:
    """Store the job. With `retag`, tags from its earlier pipelines are to be replaced."""
    job = ownership.store_pipeline(engine, result.target, result.pipeline, result.job)
    uuids = [settings["index.uuid"] for settings in result.indices.values()] if retag else []

    def declare(job: Job) -> None:
        job.target = result.target if result.takes_name else job.target
        job.external_versions, job.during_loads = result.external_versions, during_loads
        job.retag = sorted({*job.retag, *uuids})

    job = ownership.change_job(engine, job.key, declare)
    if result.job and result.job.taggers != job.taggers:
        rollovers.update_mapping(engine, job)
    for warning in () if result.field_taken else new_indices.cover(engine, job):
        log.warning("%s", warning)
    if not job.revision:
        return job
    # Before any tagging, so that the documents of a rebuilt index are written once, with their corrections.
    keep_track(engine, job, {settings["index.uuid"]: name for name, settings in result.indices.items()})
    return ownership.load_job(engine, job.key)


def begin_inline(engine: Engine, result: Plan) -> None:
    """Store the job and our mapping, which is all that tagging before indexing needs."""
    job = begin(engine, result, during_loads=bool(result.job and result.job.during_loads))
    for name in result.indices.keys() - result.refused.keys():
        ownership.own(engine, job, result.target, name, result.indices[name]["index.uuid"])
        ensure_mapping(engine, name, mapping_of(engine, name), job.output, job.taggers)
