"""Where Elasticsearch and OpenSearch differ. The rest of the engine layer speaks what both understand."""

from collections.abc import Mapping
from typing import Any

from tagwright.engine.indices import mapped_fields
from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError

# `require_alias`, hidden aliases and data streams all came by this release.
OLDEST_ELASTICSEARCH = (7, 10)
VECTOR_TYPES = frozenset({"dense_vector", "sparse_vector", "rank_vectors", "knn_vector", "rank_features"})
# The engine itself runs a model on these fields, whatever pipeline a write names.
SEMANTIC_TYPES = frozenset({"semantic_text", "semantic"})
# From this release Elasticsearch leaves the vectors of new indices out of `_source`, unless it is asked for them.
HIDES_VECTORS = (9, 2)


def is_elasticsearch(engine: Engine) -> bool:
    # OpenSearch in compatibility mode calls itself 7.10.2 and leaves out its distribution. It can be treated as that.
    return engine.version.get("distribution") != "opensearch"


def _release(version: Mapping[str, Any]) -> tuple[int, ...]:
    return tuple(int(part) for part in str(version.get("number", "0.0")).split(".")[:2])


def check_engine(engine: Engine) -> None:
    if engine.version.get("build_flavor") == "serverless":
        raise TagwrightError("Serverless projects cannot be followed: they have no shard statistics.")
    if is_elasticsearch(engine) and _release(engine.version) < OLDEST_ELASTICSEARCH:
        raise TagwrightError(f"Elasticsearch {engine.version.get('number')} is too old. We need 7.10 or later.")


def asks_for_vectors(engine: Engine) -> bool:
    """Whether a read has to say that it wants the whole source."""
    return is_elasticsearch(engine) and _release(engine.version) >= HIDES_VECTORS


def whole_source(engine: Engine) -> bool | dict[str, bool]:
    """The value of a request's `_source` that leaves nothing out."""
    return {"exclude_vectors": False} if asks_for_vectors(engine) else True


def vector_paths(mapping: Mapping[str, Any]) -> set[str]:
    """Where a source has embeddings. Elasticsearch shows those of semantic fields under `_inference_fields`."""
    kinds = VECTOR_TYPES | {"semantic_text"}
    return {path for path, field in mapped_fields(mapping) if field.get("type") in kinds} | {"_inference_fields"}


def reindexing_hazard(engine: Engine, mapping: Mapping[str, Any]) -> str | None:
    """What indexing a document again from its source would do to its embeddings."""
    types = {
        one.get("type") for _, field in mapped_fields(mapping) for one in (field, *field.get("fields", {}).values())
    }
    if types & SEMANTIC_TYPES:
        return "indexing a document again would run the model of its semantic field again"
    # We read the engine's version once, and it may have been upgraded since.
    unasked = types & VECTOR_TYPES and is_elasticsearch(engine) and not asks_for_vectors(engine)
    if unasked and _release(engine.request("GET", "/")["version"]) >= HIDES_VECTORS:
        return "the engine has been upgraded and may hide vectors from us until we are restarted"
    return None


def refuses_updates(reason: str) -> str | None:
    """Why an index takes no partial update at all, given the engine's reason for refusing one."""
    if "must be specified on an update request" in reason:
        return (
            "A semantic_text field in the format from before Elasticsearch 8.18 is fed by copy_to, which rules out "
            "partial updates. Reindex into a new index, or tag documents before they are indexed."
        )
    return None


def unwritable(settings: Mapping[str, Any]) -> str | None:
    """Why an index in one of either engine's special modes can take no write-back."""

    def setting(name: str) -> str:
        return str(settings.get(f"index.{name}", "")).lower()

    source_mode = setting("mapping.source.mode")
    if setting("append_only.enabled") == "true" or setting("mode") == "time_series":
        return "is append-only"
    if setting("xpack.ccr.following_index") == "true" or setting("plugins.replication.follower.leader_index"):
        return "is a follower, and takes writes only from its leader. Tag the leader, and the tags will follow"
    if setting("disable_sequence_numbers") == "true":
        return "has sequence numbers turned off, so changes cannot be found"
    if source_mode == "disabled":
        return "keeps no _source"
    rebuilt = source_mode == "synthetic" or (setting("mode") == "logsdb" and source_mode != "stored")
    if rebuilt or setting("mode") in ("columnar", "logsdb_columnar") or setting("derived_source.enabled") == "true":
        return "rebuilds _source from indexed values, and a write-back would store that approximation"
    return None
