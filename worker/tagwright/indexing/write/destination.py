"""An index made ready for our writes, and the rule for writing to it."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from tagwright.caching import Recent
from tagwright.engine import dialect, reads, writes
from tagwright.engine.alias import ensure_alias
from tagwright.engine.indices import Settings, mapped_fields, mapping_of, put_mapping, settings_of, under_by_query
from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine, EngineError, describe
from tagwright.engine.source import with_field
from tagwright.engine.state import shipped_mapping
from tagwright.indexing.jobs import hazards
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Counts, Halt
from tagwright.indexing.write.failures import Untagged
from tagwright.tagging.documents import FIELD

VERSION_SAMPLE = 100


def version_sample(engine: Engine, index: str) -> list[Hit]:
    """The first documents have the lowest sequence numbers, so they are the likeliest to show an external version."""
    return reads.sample(engine, index, None, VERSION_SAMPLE, source=False)


def our_mapping(facets: Iterable[str], output: str = FIELD) -> dict[str, Any]:
    field = shipped_mapping("autotags")["properties"][FIELD]
    tags = field["properties"].pop("keywords")
    field["properties"].update(dict.fromkeys(facets, tags))
    return {"properties": {output: field}}


def missing_mapping(mapping: dict[str, Any], output: str, facets: Iterable[str]) -> dict[str, Any] | None:
    """The part of our mapping that an index lacks."""
    ours = our_mapping(facets, output)
    present = mapping.get("properties", {}).get(output, {}).get("properties", {})
    fields = ours["properties"][output]["properties"]
    for name in present.keys() & fields.keys():
        del fields[name]
    return ours if fields else None


def ensure_mapping(engine: Engine, index: str, mapping: dict[str, Any], output: str, facets: Sequence[str]) -> None:
    hazards.check_mapping(index, mapping, output, facets)
    if missing := missing_mapping(mapping, output, facets):
        try:
            put_mapping(engine, index, missing)
        except EngineError as error:
            if error.kind not in ("illegal_argument_exception", "mapper_parsing_exception"):
                raise
            raise Halt("refused", f"{index} does not take our mapping. {error}") from None


class Change(msgspec.Struct, gc=False):
    """`value` is merged into our field, and None takes the field out. `earlier` is what the field holds now."""

    hit: Hit
    numbers_survive_update: bool
    earlier: Any
    value: dict[str, Any] | None


class Report(msgspec.Struct):
    """`halt` says why some changes were not made, and are to be tried again."""

    counts: Counts = msgspec.field(default_factory=Counts)
    own: list[int] = []
    untagged: list[Untagged] = []
    halt: Halt | None = None


class Destination:
    """Building one checks the index, and gives it our mapping and our alias."""

    def __init__(self, engine: Engine, job: Job, index: str, uuid: str, *, tagging: bool = True) -> None:
        self.index, self.uuid, self.field = index, uuid, job.output
        mapping = mapping_of(engine, index)
        hazards.check_source(index, settings_of(engine, index, uuid), mapping)
        hazards.check_versions(index, job.external_versions, version_sample(engine, index))
        if tagging:
            ensure_mapping(engine, index, mapping, job.output, job.taggers)
        self.hides_vectors = dialect.hides_vectors(engine, (f.get("type", "") for _, f in mapped_fields(mapping)))
        # A data stream's backing index can have no alias.
        self.is_alias = not mapping.get("_data_stream_timestamp", {}).get("enabled")
        self.name = ensure_alias(engine, index, uuid) if self.is_alias else index

    def write(self, engine: Engine, job: Job, changes: Sequence[Change]) -> Report:
        report = Report()
        if not changes:
            return report
        hazards.check_versions(self.index, job.external_versions, (change.hit for change in changes))
        # Asked last thing before the write, since tagging takes a while. It also proves that the index is still there.
        settings = settings_of(engine, self.index, self.uuid)
        if halt := hazards.pause(self.index, settings, under_by_query(engine), job.during_loads):
            raise halt
        needs_raw = next((c for c in changes if c.value is None or not c.numbers_survive_update), None)
        obstacle = self._obstacle_to_reindexing(engine, settings, needs_raw.hit) if needs_raw else None
        sent, actions = [], []
        for change in changes:
            if action := _action(change, self.field, can_reindex=obstacle is None):
                sent.append(change.hit)
                actions.append(action)
            else:
                reason = f"An update would alter its numbers, and {obstacle}."
                report.untagged.append(Untagged(change.hit, "skipped", reason))
        for hit, result in zip(sent, writes.write(engine, self.name, actions, is_alias=self.is_alias), strict=True):
            if result.status < 300:
                report.counts.tagged += 1
                report.own.append(result.seq_no)
            elif result.overtaken:
                report.counts.conflicts += 1
            elif result.rejected:
                report.untagged.append(Untagged(hit, "failed", _rejection(result.error)))
            else:
                report.halt = _halt(self.index, result)
        return report

    def _obstacle_to_reindexing(self, engine: Engine, settings: Settings, hit: Hit) -> str | None:
        if settings.get("index.final_pipeline", "_none") != "_none":
            return "indexing it again would run the index's final pipeline again"
        if self.hides_vectors:
            return "indexing it again could drop vectors that searches do not show"
        # A role with field-level security is shown only part of a source, and engines refuse it every update.
        (result,) = writes.write(engine, self.name, [writes.futile_update(hit, self.field)], is_alias=self.is_alias)
        if result.rejected:
            return "our role may be shown only part of it"
        if not result.overtaken:
            raise _halt(self.index, result)
        return None


def _action(change: Change, field: str, can_reindex: bool) -> bytes | None:
    hit, value = change.hit, change.value
    if value is not None and change.numbers_survive_update:
        return writes.update(hit, field, value)
    if can_reindex:
        merged = change.earlier | value if value is not None and isinstance(change.earlier, dict) else value
        return writes.reindex(hit, with_field(bytes(hit.source), field, merged))
    # An update cannot take a field out without a script, which many clusters forbid. A null indexes nothing.
    return writes.update(hit, field, None) if change.numbers_survive_update else None


def _rejection(error: Any) -> str:
    # The engine's reason goes on to quote the value, and a document's text does not belong in our state.
    kind, reason = describe(error)
    return f"The engine rejected the write: {kind} {reason.partition('Preview of')[0].strip()}"


def _halt(index: str, result: writes.Written) -> Halt:
    kind, reason = describe(result.error)
    if kind == "cluster_block_exception" and result.status != 503:
        return Halt("blocked", f"{index} takes no writes: {reason}")
    return Halt(
        "refused" if result.status in (401, 403) else "busy", f"A write to {index} got {result.status}: {reason}"
    )


_ready: Recent[tuple[str, ...], Destination] = Recent(10_000)


def destination(engine: Engine, job: Job, index: str, uuid: str, history: str = "") -> Destination:
    """Made once in a process, and again after a restore, which keeps an index's UUID but not its history."""
    key = (uuid, history, job.config, job.external_versions)
    return _ready.get(key, lambda: Destination(engine, job, index, uuid))


def forget(uuid: str) -> None:
    """After a failed write: someone may have taken our alias away."""
    _ready.forget(lambda key: key[0] == uuid)
