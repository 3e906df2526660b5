"""Why an index must not be written to: for good, or for now."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tagwright.engine import dialect
from tagwright.engine.indices import Settings, mapped_fields
from tagwright.engine.reads import Hit
from tagwright.indexing.jobs.application import ExternalVersions
from tagwright.indexing.work import Halt

INLINE = "Tag documents before they are indexed instead: see docs/inline.md."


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
                'give our tags another one in the pipeline file: output = "FIELD".',
            )


def check_versions(index: str, declared: ExternalVersions, hits: Iterable[Hit]) -> None:
    """Our write raises `_version` by one, which takes the number that the application meant to use next."""
    if declared == "consecutive":
        evidence = "was declared to use external versions that rise by one"
    elif declared == "detect" and (hit := next((hit for hit in hits if hit.version > hit.seq_no + 1), None)):
        evidence = f"uses external versions (one is {hit.version} after only {hit.seq_no + 1} writes to its shard)"
    else:
        return
    raise Halt(
        "refused",
        f"{index} {evidence}, so a write of ours could get the application's next one refused. If its versions never "
        f"rise by just one, as with timestamps, pass --external-versions spaced. Otherwise: {INLINE}",
    )


def pause(index: str, settings: Settings, by_query: Collection[str], during_loads: bool) -> Halt | None:
    for block in ("write", "read_only", "read_only_allow_delete", "read", "metadata"):
        if str(settings.get(f"index.blocks.{block}")).lower() == "true":
            return Halt("blocked", f"{index} is blocked by index.blocks.{block}.")
    if index in by_query:
        return Halt("waiting", f"An update or delete by query is running on {index}, and our writes would abort it.")
    return bulk_load(index, settings, during_loads)


def bulk_load(index: str, settings: Settings, during_loads: bool) -> Halt | None:
    if str(settings.get("index.refresh_interval")).startswith("-1") and not during_loads:
        return Halt("blocked", f"{index} has refresh turned off, as for a bulk load. Pass --during-loads to go on.")
    return None
