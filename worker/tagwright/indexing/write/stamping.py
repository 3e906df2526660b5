"""The value of our field for a document that has not been indexed yet: the same that a worker would write."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from tagwright.caching import Recent
from tagwright.engine import shards
from tagwright.engine.indices import Settings, mapping_of, matches, write_index
from tagwright.engine.ingest import holds_our_processor, may_change, pipelines_run
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.ingest.index_templates import Templates, pipelines_in
from tagwright.indexing.jobs import hazards, ownership
from tagwright.indexing.jobs.records import Job, Owner
from tagwright.indexing.jobs.taggers import tagger_of
from tagwright.indexing.write.annotator import Address, annotator_of
from tagwright.indexing.write.field_mapping import ensure_mapping, missing_mapping
from tagwright.indexing.write.stored import NOTHING, keys_held
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import FIELD, DocumentError

FRESH_SECONDS = 1.0


class Incoming(NamedTuple):
    """A document on its way to the engine. `id` is None where the engine will make one up."""

    id: str | None
    source: Mapping[str, Any]
    routing: str | None = None


class _Route(NamedTuple):
    """The concrete index that a target's writes go to, and its job."""

    name: str
    job: Job


class Stamper:
    """For several threads. With `read_only` it changes nothing, and so tags only where our mapping already is.

    With `in_pipeline`, documents come from the ingest plugin, and have been through the processors before ours.
    """

    def __init__(self, engine: Engine, read_only: bool = False, in_pipeline: bool = False) -> None:
        self.engine, self.read_only, self.in_pipeline = engine, read_only, in_pipeline
        self._routes: Recent[tuple[str, str | None], _Route | TagwrightError | None] = Recent(1000, FRESH_SECONDS)

    def forget(self) -> None:
        self._routes.forget()

    def field(self, target: str, ingest: str | None = None) -> str:
        """The field in which the values from `stamp` belong."""
        return route.job.output if (route := self._route(target, ingest)) else FIELD

    def pipeline(self, target: str) -> Pipeline:
        """The pipeline that tags the target's documents, once its models are loaded."""
        if (route := self._route(target, None)) is None:
            raise TagwrightError(f"There is no index {target!r}, and no template would give it our mapping and a job.")
        return tagger_of(self.engine, route.job).pipeline

    def stamp(
        self,
        target: str,
        documents: Sequence[Incoming | tuple[str | None, Mapping[str, Any]]],
        ingest: str | None = None,
    ) -> list[dict[str, Any] | None]:
        """Our field's value for each document, or None for one that is left to the feed or has no tags.

        `ingest` is the ingest pipeline that the write names. Raises where no job can be used.
        """
        values: list[dict[str, Any] | None] = [None] * len(documents)
        if (route := self._route(target, ingest)) is None:
            return values
        annotator, field = annotator_of(self.engine, route.job), route.job.output
        texts, addresses, flattened = {}, [], f"{field}."
        for position, given in enumerate(documents):
            document = given if isinstance(given, Incoming) else Incoming(*given)
            # A flattened "autotags.keywords" key would be merged with our object, not replaced by it.
            if flattened in "".join(document.source) and any(key.startswith(flattened) for key in document.source):
                continue
            if field in document.source and keys_held(document.source, field) is None:
                continue  # The value is the application's own.
            try:
                texts[position] = annotator.tagger.inputs(document.source)
            except DocumentError:
                continue
            addresses.append(Address(route.name, document.id, document.routing))
        scopes = tuple(annotator.corrections.scopes)
        annotated = annotator.annotate(list(texts.values()), addresses)
        for position, address, stored in zip(texts, addresses, annotated, strict=True):
            if isinstance(stored, str):
                continue
            # Only the engine can tell whether a correction that was made through a filtered alias applies.
            if scopes and not stored.same_tags(
                annotator.correct(stored.computed, msgspec.structs.replace(address, matched=scopes), "", "")
            ):
                continue
            if any(stored.tags.values()) or stored.corrections or field in documents[position][1]:
                values[position] = stored.value(NOTHING)
        return values

    def _route(self, target: str, ingest: str | None) -> _Route | None:
        def look_up() -> _Route | TagwrightError | None:
            try:
                return self._look_up(target, ingest)
            except TagwrightError as error:
                return error

        if isinstance(found := self._routes.get((target, ingest), look_up), TagwrightError):
            raise TagwrightError(str(found))
        return found

    def _look_up(self, target: str, ingest: str | None) -> _Route | None:
        if "*" in target or "," in target:
            return None
        if (destined := write_index(self.engine, target)) is None:
            # An index that this very write creates maps tags as text, unless a template says otherwise.
            return self._look_ahead(target) if self.in_pipeline else None
        index, settings = destined
        store = Store(self.engine)
        owner = store.get(Owner, settings["index.uuid"])
        job = store.get(Job, owner.job) if owner else None
        job = job or next(
            (job for job in store.find(Job) if index in ownership.index_uuids(self.engine, job.target)), None
        )
        if job is None:
            option = "--ingest" if self.in_pipeline else "--inline"
            raise TagwrightError(f"{target} has no job. Make one with `tagwright init {target} {option}`.")
        view = shards.views(self.engine, job.target).get(index)
        if job.pipeline.get("query") is not None or (view and view.filter and target != job.target):
            raise TagwrightError("Only the engine can tell which documents the job's query or filtered alias selects.")
        self._check_pipelines(settings, ingest, job)
        mapping = mapping_of(self.engine, index)
        self._check_successors(target, index, settings, mapping, job)
        if not self.read_only:
            ensure_mapping(self.engine, index, mapping, job.output, job.taggers)
            ownership.own(self.engine, job, job.target, index, settings["index.uuid"])
        elif missing_mapping(mapping, job.output, job.taggers):
            raise TagwrightError(f"{index} lacks our mapping. {self._fix(job.target)}")
        hazards.check_mapping(index, mapping, job.output, job.taggers)
        return _Route(index, job)

    def _look_ahead(self, index: str) -> _Route | None:
        """For an index that does not exist yet, such as the next day's under a job on `logs-*`."""
        jobs = Store(self.engine).find(Job)
        job = next((job for job in jobs if matches(index, job.target.split(","))), None)
        if job is None or job.pipeline.get("query") is not None:
            return None
        if not _give_our_mapping(bodies := Templates(self.engine).bodies_for(index), job):
            return None
        for body in bodies:
            hazards.check_mapping(index, body.get("mappings", {}), job.output, job.taggers)
        self._check_pipelines(pipelines_in(*bodies), None, job)
        return _Route(index, job)

    def _check_pipelines(self, settings: Settings, ingest: str | None, job: Job) -> None:
        """Our tags would show text that a later pipeline takes out, or reach an index that lacks our mapping."""
        for name in pipelines_run(settings, "_none" if self.in_pipeline else ingest):
            if self.in_pipeline and holds_our_processor(self.engine, name):
                continue
            if may_change(self.engine, name, [job.output, *tagger_of(self.engine, job).pipeline.source_fields]):
                raise TagwrightError(f"The ingest pipeline {name!r} may change the text, or where a document goes.")

    def _check_successors(self, target: str, index: str, settings: Settings, mapping: dict[str, Any], job: Job) -> None:
        """A rollover can come between our look and the write, and tags would then be mapped as text for good."""
        stream = "_data_stream_timestamp" in mapping
        alias = any(key.endswith(".rollover_alias") and name == target for key, name in settings.items())
        # A write to a backing index by its own name, as an update by query makes, cannot be rolled over.
        rolls = (stream or alias) and target != index
        if rolls and not _give_our_mapping(Templates(self.engine).bodies_for(target if stream else index), job):
            raise TagwrightError(f"{target} rolls over, and its template lacks our mapping. {self._fix(target)}")

    def _fix(self, target: str) -> str:
        if self.in_pipeline:
            return f"Run `tagwright init {target} --ingest`."
        return "Put `tagwright mapping` in its index template."


def _give_our_mapping(templates: Sequence[Mapping[str, Any]], job: Job) -> bool:
    return any(not missing_mapping(template.get("mappings", {}), job.output, job.taggers) for template in templates)
