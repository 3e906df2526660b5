"""Our field's mapping, which an index needs before our first write to it."""

import math
from collections.abc import Collection, Iterable
from typing import Any

from tagwright.engine import reads
from tagwright.engine.indices import put_mapping
from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.source import read_source
from tagwright.engine.state import shipped_mapping
from tagwright.indexing.jobs import hazards
from tagwright.indexing.work import Halt
from tagwright.indexing.write.stored import keys_held
from tagwright.tagging.documents import FIELD

MOST_SCANNED = 100_000


def our_mapping(facets: Iterable[str], output: str = FIELD) -> dict[str, Any]:
    field = shipped_mapping("autotags")["properties"][FIELD]
    tags = field["properties"].pop("keywords")
    field["properties"].update(dict.fromkeys(facets, tags))
    return {"properties": {output: field}}


def mapped_keys(mapping: dict[str, Any], output: str) -> Collection[str]:
    return tuple(mapping.get("properties", {}).get(output, {}).get("properties", {}))


def missing_mapping(mapping: dict[str, Any], output: str, facets: Iterable[str]) -> dict[str, Any] | None:
    """The part of our mapping that an index lacks."""
    ours = our_mapping(facets, output)
    fields = ours["properties"][output]["properties"]
    for name in mapped_keys(mapping, output):
        fields.pop(name, None)
    return ours if fields else None


def ensure_mapping(engine: Engine, index: str, mapping: dict[str, Any], output: str, facets: Collection[str]) -> None:
    hazards.check_mapping(index, mapping, output, facets)
    if missing := missing_mapping(mapping, output, facets):
        check_unused(engine, index, mapping, output, facets)
        try:
            put_mapping(engine, index, missing)
        except EngineError as error:
            if error.kind not in ("illegal_argument_exception", "mapper_parsing_exception"):
                raise
            raise Halt("refused", f"{index} does not take our mapping. {error}") from None


def check_unused(
    engine: Engine, index: str, mapping: dict[str, Any], output: str, facets: Collection[str], share: float = 1
) -> None:
    """Refuse a field in which the application keeps values of its own: our mapping would get its writes rejected.

    Where the engine maps no new fields, no search finds such values, so the newest documents are read: `share` of
    `MOST_SCANNED`.
    """
    shows_all = str(mapping.get("dynamic", True)).lower() in ("true", "strict")
    if "_details" in mapped_keys(mapping, output) or (shows_all and output not in mapping.get("properties", {})):
        return
    copied, bare = False, None
    for hit in reads.newest(engine, index, [output, f"{output}.*"], math.ceil(share * MOST_SCANNED)):
        keys = keys_held(read_source(hit.source), output)
        if keys and "_details" in keys:
            copied = True
        elif keys is None or not keys <= {*facets, "_corrections"}:
            raise hazards.FieldTaken(index, output, hit.id)
        elif keys:
            bare = hit
    # Among tags that were copied from a tagged index, some may have lost their details on the way.
    if bare and not copied:
        raise hazards.FieldTaken(index, output, bare.id)
