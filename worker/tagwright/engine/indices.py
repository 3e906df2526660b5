"""An index's settings, mapping and aliases."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.errors import TagwrightError

Settings = dict[str, Any]


def matches(name: str, patterns: Iterable[str]) -> bool:
    """As the engine reads a list of patterns: `*` is the only wildcard, and a leading `-` excludes."""
    found = False
    for pattern in patterns:
        if re.fullmatch(".*".join(map(re.escape, pattern.removeprefix("-").split("*"))), name):
            found = not pattern.startswith("-")
    return found


def all_settings(engine: Engine, target: str, names: str = "") -> dict[str, Settings]:
    """By index name, closed indices included, with flat keys such as `index.uuid`."""
    path = f"/{quoted(target)}/_settings/{names}".removesuffix("/")
    reply = engine.optional("GET", path, flat_settings=True, ignore_unavailable=True, expand_wildcards="open,closed")
    return {name: index["settings"] for name, index in (reply or {}).items()}


def check_named(target: str) -> None:
    """To the engine no name means every index, and an unset shell variable must not come to that."""
    if not target.replace(",", "").strip():
        raise TagwrightError(f"{target!r} names no index. Name an index, alias, pattern or data stream.")


def check_exists(engine: Engine, target: str) -> None:
    """Fails for a name that the engine does not know. A pattern passes even where it matches nothing."""
    engine.request("GET", f"/{quoted(target)}/_settings/index.uuid", filter_path="none")


def deleted(index: str) -> EngineError:
    return EngineError(f"The index {index} has been deleted.", 404, "index_not_found_exception")


def settings_of(engine: Engine, index: str, uuid: str) -> Settings:
    """Fails where the index has been deleted, even if another has taken its name."""
    settings = all_settings(engine, index).get(index, {})
    if settings.get("index.uuid") != uuid:
        raise deleted(index)
    return settings


def mapping_of(engine: Engine, index: str) -> dict[str, Any]:
    return dict(engine.request("GET", f"/{quoted(index)}/_mapping").get(index, {}).get("mappings", {}))


def is_backing_index(mapping: Mapping[str, Any]) -> bool:
    return bool(mapping.get("_data_stream_timestamp", {}).get("enabled"))


def aliases_of(engine: Engine, index: str) -> dict[str, Any]:
    return dict(engine.request("GET", f"/{quoted(index)}/_alias").get(index, {}).get("aliases", {}))


def write_index(engine: Engine, target: str) -> tuple[str, Settings] | None:
    """Where a document that is sent to this index, alias or data stream goes."""
    indices = all_settings(engine, target)
    if len(indices) > 1:
        for name, index in (engine.optional("GET", f"/{quoted(target)}/_alias") or {}).items():
            if index.get("aliases", {}).get(target, {}).get("is_write_index") and name in indices:
                return name, indices[name]
    return max(indices.items(), key=lambda item: int(item[1]["index.creation_date"]), default=None)


def put_mapping(engine: Engine, index: str, mapping: Mapping[str, Any]) -> None:
    if not engine.request("PUT", f"/{quoted(index)}/_mapping", mapping)["acknowledged"]:
        raise EngineError(f"The cluster has not confirmed our mapping on {index} yet.", 503)


def mapped_fields(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """The dotted path and the definition of each field and object."""
    for name, field in mapping.get("properties", {}).items():
        yield prefix + name, field
        yield from mapped_fields(field, f"{prefix}{name}.")
