"""Why an index must not be written to: for good, or for now."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from tagwright.engine import dialect
from tagwright.engine.indices import Settings, mapped_fields
from tagwright.engine.ingest import only_tags
from tagwright.engine.rest import Engine
from tagwright.indexing.work import Halt

INLINE = "Tag documents before they are indexed instead: see docs/guides/ingestion.md."
ANOTHER_FIELD = 'give our tags another field in the pipeline file: output = "FIELD".'


class FieldTaken(Halt):
    """The application has values of its own in the field that the pipeline names for our tags."""

    def __init__(self, index: str, output: str, example: str) -> None:
        found = f"{index} has the application's own values in {output}, as in the document {example!r}."
        super().__init__("refused", f"{found} Rename that field, or {ANOTHER_FIELD}")


def check_source(index: str, settings: Settings, mapping: Mapping[str, Any]) -> None:
    """Every write-back rebuilds the document from its `_source`, so that has to be whole."""
    source = mapping.get("_source", {})
    reason = dialect.unwritable(settings)
    if source.get("enabled") is False or source.get("mode") == "disabled":
        reason = "keeps no _source"
    elif source.get("mode") == "synthetic":
        reason = dialect.unwritable({"index.mapping.source.mode": "synthetic"})
    elif lists := [f"_source.{name} {source[name]}" for name in ("excludes", "includes") if source.get(name)]:
        reason = f"has {' and '.join(lists)}, and a write-back would destroy the fields that are left out"
    if reason:
        raise Halt("refused", f"{index} {reason}. {INLINE}")


def check_mapping(index: str, mapping: Mapping[str, Any], output: str, facets: Iterable[str]) -> None:
    """A field's type cannot be changed, so ours has to be unmapped or mapped as we would."""
    if mapping.get("enabled") is False:
        raise Halt("refused", f"{index} has its whole mapping disabled, so tags could not be searched.")
    fields = dict(mapped_fields(mapping))
    for path, wanted in {output: "object", **{f"{output}.{name}": "keyword" for name in facets}}.items():
        field = fields.get(path, {"type": wanted})
        found = field.get("type", "object")
        flaws = [key for key in ("enabled", "index", "doc_values") if field.get(key) is False]
        if found != wanted or flaws or field.get("copy_to"):
            how = found if found != wanted else f"{found} with {flaws[0]}: false" if flaws else f"{found} with copy_to"
            raise Halt(
                "refused",
                f"{index} maps {path} as {how}, and facets need a plain {wanted}. Make the index anew with the "
                "mapping that `tagwright mapping` prints, and reindex into it. If the field is the application's own, "
                + ANOTHER_FIELD,
            )


def obstacle_to_reindexing(engine: Engine, settings: Settings, mapping: Mapping[str, Any]) -> str | None:
    """Why indexing a document again from its source would change more than our field."""
    if (final := settings.get("index.final_pipeline", "_none")) != "_none" and not only_tags(final):
        return "indexing a document again would run the index's final pipeline again"
    return dialect.reindexing_hazard(engine, mapping)


def pause(index: str, settings: Settings, by_query: Container[str], during_loads: bool) -> Halt | None:
    for block in ("write", "read_only", "read_only_allow_delete", "read", "metadata"):
        if str(settings.get(f"index.blocks.{block}")).lower() == "true":
            return Halt("blocked", f"{index} is blocked by index.blocks.{block}.")
    return by_query_task(index, by_query) or bulk_load(index, settings, during_loads)


def by_query_task(index: str, by_query: Container[str]) -> Halt | None:
    if index in by_query:
        return Halt("waiting", f"An update or delete by query is running on {index}, and our writes would abort it.")
    return None


def bulk_load(index: str, settings: Settings, during_loads: bool) -> Halt | None:
    if str(settings.get("index.refresh_interval")).startswith("-1") and not during_loads:
        return Halt("blocked", f"{index} has refresh turned off, as for a bulk load. Pass --during-loads to go on.")
    return None
