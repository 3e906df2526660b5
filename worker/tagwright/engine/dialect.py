"""Where Elasticsearch and OpenSearch differ. The rest of the engine layer speaks what both understand."""

from collections.abc import Iterable, Mapping
from typing import Any

from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError

# `require_alias`, hidden aliases and data streams all came by this release.
OLDEST_ELASTICSEARCH = (7, 10)
VECTOR_TYPES = frozenset({"dense_vector", "sparse_vector", "rank_vectors", "semantic_text"})


def is_elasticsearch(engine: Engine) -> bool:
    # OpenSearch in compatibility mode calls itself 7.10.2 and leaves out its distribution. It can be treated as that.
    return engine.version.get("distribution") != "opensearch"


def _release(engine: Engine) -> tuple[int, ...]:
    return tuple(int(part) for part in str(engine.version.get("number", "0.0")).split(".")[:2])


def check_engine(engine: Engine) -> None:
    if engine.version.get("build_flavor") == "serverless":
        raise TagwrightError("Serverless projects cannot be followed: they have no shard statistics.")
    if is_elasticsearch(engine) and _release(engine) < OLDEST_ELASTICSEARCH:
        raise TagwrightError(f"Elasticsearch {engine.version.get('number')} is too old. We need 7.10 or later.")


def hides_vectors(engine: Engine, field_types: Iterable[str]) -> bool:
    """Whether search hits may lack fields that the stored document has."""
    hiding = is_elasticsearch(engine) and _release(engine) >= (8, 18)
    return hiding and not VECTOR_TYPES.isdisjoint(field_types)


def unwritable(settings: Mapping[str, Any]) -> str | None:
    """Why an index in one of either engine's special modes can take no write-back."""

    def setting(name: str) -> str:
        return str(settings.get(f"index.{name}", "")).lower()

    source_mode = setting("mapping.source.mode")
    if setting("append_only.enabled") == "true" or setting("mode") == "time_series":
        return "is append-only"
    if setting("disable_sequence_numbers") == "true":
        return "has sequence numbers turned off, so changes cannot be found"
    if source_mode == "disabled":
        return "keeps no _source"
    rebuilt = source_mode == "synthetic" or (setting("mode") == "logsdb" and source_mode != "stored")
    if rebuilt or setting("derived_source.enabled") == "true":
        return "rebuilds _source from indexed values, and a write-back would store that approximation"
    return None
