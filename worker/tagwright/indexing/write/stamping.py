"""The value of `autotags` for a document that has not been indexed yet: the same that a worker would write."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from tagwright.engine import shards
from tagwright.engine.indices import Settings, mapping_of, template_mappings, write_index
from tagwright.engine.ingest import may_change, pipelines_run
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import corrections_of
from tagwright.indexing.jobs import hazards, ownership
from tagwright.indexing.jobs.records import Job, Owner
from tagwright.indexing.jobs.taggers import tagger_of
from tagwright.indexing.write.decide import tag_each
from tagwright.indexing.write.destination import ensure_mapping, missing_mapping
from tagwright.indexing.write.stored import NOTHING, fingerprint
from tagwright.tagging.documents import FIELD, DocumentError

FRESH_SECONDS = 1.0
KEPT = 1000


class Stamper:
    """For several threads. With `read_only` it changes nothing, and so tags only where our mapping already is."""

    def __init__(self, engine: Engine, read_only: bool = False) -> None:
        self.engine, self.read_only = engine, read_only
        self._jobs: dict[tuple[str, str | None], tuple[float, Job | TagwrightError | None]] = {}

    def forget(self) -> None:
        self._jobs = {}

    def stamp(
        self, target: str, documents: Sequence[tuple[str | None, Mapping[str, Any]]], ingest: str | None = None
    ) -> list[dict[str, Any] | None]:
        """None for a document that is left to the feed, or has no tags. Raises where no job can be used.

        `ingest` is the ingest pipeline that the write names.
        """
        values: list[dict[str, Any] | None] = [None] * len(documents)
        if (job := self._job(target, ingest)) is None:
            return values
        tagger, corrections = tagger_of(self.engine, job), corrections_of(self.engine, job)
        inputs = {}
        for position, (_, source) in enumerate(documents):
            try:
                inputs[position] = tagger.inputs(source)
            except DocumentError:
                continue
        for (position, text), computed in zip(inputs.items(), tag_each(tagger, list(inputs.values())), strict=True):
            if isinstance(computed, str):
                continue
            id, source = documents[position]
            stored = corrections.apply(computed, id, (), job.config, fingerprint(text, job.config, computed))
            # Only the engine can tell whether a correction that was made through a filtered alias applies.
            if corrections.scopes and not stored.same_tags(corrections.apply(computed, id, corrections.scopes, "", "")):
                continue
            if any(stored.tags.values()) or stored.corrections or FIELD in source:
                values[position] = msgspec.to_builtins(stored.value(NOTHING))
        return values

    def _job(self, target: str, ingest: str | None) -> Job | None:
        at, found = self._jobs.get((target, ingest), (-1e9, None))
        if time.monotonic() > at + FRESH_SECONDS:
            try:
                found = self._look_up(target, ingest)
            except TagwrightError as error:
                found = error
            if len(self._jobs) >= KEPT:
                self.forget()
            self._jobs[target, ingest] = (time.monotonic(), found)
        if isinstance(found, TagwrightError):
            raise TagwrightError(str(found))
        return found

    def _look_up(self, target: str, ingest: str | None) -> Job | None:
        # An index that this very write creates would map tags as text, so its first documents go untagged.
        if "*" in target or "," in target or (destined := write_index(self.engine, target)) is None:
            return None
        index, settings = destined
        store = Store(self.engine)
        owner = store.get(Owner, settings["index.uuid"])
        job = store.get(Job, owner.job) if owner else None
        job = job or next(
            (job for job in store.find(Job) if index in ownership.index_uuids(self.engine, job.target)), None
        )
        if job is None:
            raise TagwrightError(f"{target} has no job. Make one with `tagwright init {target} --inline`.")
        view = shards.views(self.engine, job.target).get(index)
        if job.pipeline.get("query") is not None or (view and view.filter and target != job.target):
            raise TagwrightError("Only the engine can tell which documents the job's query or filtered alias selects.")
        for name in pipelines_run(settings, ingest):
            # Our tags would show text that the pipeline takes out, or reach an index that lacks our mapping.
            if may_change(self.engine, name, [FIELD, *tagger_of(self.engine, job).pipeline.source_fields]):
                raise TagwrightError(f"The ingest pipeline {name!r} may change the text, or where a document goes.")
        mapping = mapping_of(self.engine, index)
        self._check_successors(target, index, settings, mapping, job)
        if not self.read_only:
            ensure_mapping(self.engine, index, mapping, job.taggers)
            ownership.own(self.engine, job, job.target, index, settings["index.uuid"])
        elif missing_mapping(mapping, job.taggers):
            raise TagwrightError(f"{index} lacks our mapping. Put `tagwright mapping` in its index template.")
        hazards.check_mapping(index, mapping, job.taggers)
        return job

    def _check_successors(self, target: str, index: str, settings: Settings, mapping: dict[str, Any], job: Job) -> None:
        """A rollover can come between our look and the write, and tags would then be mapped as text for good."""
        stream = "_data_stream_timestamp" in mapping
        if stream or any(key.endswith(".rollover_alias") and alias == target for key, alias in settings.items()):
            templates = template_mappings(self.engine, target if stream else index)
            if all(missing_mapping(template, job.taggers) for template in templates):
                raise TagwrightError(f"{target} rolls over. Put `tagwright mapping` in its index template first.")
