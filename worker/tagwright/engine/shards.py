"""What a target stands for: its concrete indices, and how far each shard has been written."""

import hashlib
from typing import Any

import msgspec

from tagwright.engine.indices import all_settings
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.engine.state import is_ours


class Shard(msgspec.Struct, frozen=True):
    """A primary. Every write up to `checkpoint` is on all copies; those between it and `highest` may have gaps."""

    node: str
    history: str
    checkpoint: int
    highest: int
    documents: int


class Scrolls(msgspec.Struct, frozen=True):
    """How many scrolls an index's shards have served. Each update or delete by query opens one."""

    begun: int = 0
    ended: int = 0


class IndexStats(msgspec.Struct, frozen=True):
    """`scrolls` and `deletes` count from when the shards started, so only a rise in them means something."""

    uuid: str
    shards: dict[int, Shard]
    scrolls: Scrolls = Scrolls()
    deletes: int = 0
    documents: int = 0


class View(msgspec.Struct, frozen=True):
    """The part of an index that a target shows: all of it, or what an alias's filter and routing leave."""

    filter: dict[str, Any] | None = None
    routing: tuple[str, ...] = ()
    shards: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        if self.filter is None and not self.routing:
            return "all"
        return hashlib.sha256(msgspec.json.encode([self.filter, self.routing], order="sorted")).hexdigest()[:16]


_COUNTERS = ",".join(
    f"indices.*.{path}"
    for path in (
        "uuid",
        "primaries.docs.count",
        "primaries.indexing.delete_total",
        "total.search.scroll_total",
        "total.search.scroll_current",
    )
)
_STATS = f"{_COUNTERS}," + ",".join(
    f"indices.*.shards.*.{path}"
    for path in ("routing.primary", "routing.node", "seq_no", "commit.user_data.history_uuid", "docs.count")
)

# A data stream's backing indices. Elasticsearch gives the second name to those that it has upgraded.
_BACKING = (".ds-", ".migrated-ds-")
_CLOSED = "index.verified_before_close"


def wanted(name: str, target: str) -> bool:
    """A pattern is not taken to mean the system's indices, or our own."""
    is_pattern = "*" in target or target == "_all"
    return not is_ours(name) and (not name.startswith(".") or name.startswith(_BACKING) or not is_pattern)


def shard_stats(engine: Engine, target: str) -> dict[str, IndexStats]:
    """By index name. Closed indices, and shards without an active primary, are left out."""
    path = f"/{quoted(target)}/_stats/docs,indexing,search"
    try:
        reply = engine.request("GET", path, level="shards", ignore_unavailable=True, filter_path=_STATS, wait=10)
    except EngineError as error:
        if error.kind in ("index_not_found_exception", "index_closed_exception"):
            return {}
        raise
    return {name: _stats(index) for name, index in reply.get("indices", {}).items() if wanted(name, target)}


def counters(engine: Engine, index: str) -> IndexStats:
    """One index's scrolls, deletes and size, without its shards."""
    reply = engine.request("GET", f"/{quoted(index)}/_stats/docs,indexing,search", filter_path=_COUNTERS, wait=10)
    return _stats(reply.get("indices", {}).get(index, {"uuid": ""}))


def _stats(index: dict[str, Any]) -> IndexStats:
    primaries = {
        int(number): Shard(
            copy["routing"]["node"],
            copy["commit"]["user_data"]["history_uuid"],
            copy["seq_no"]["global_checkpoint"],
            copy["seq_no"]["max_seq_no"],
            copy.get("docs", {}).get("count", 0),
        )
        for number, copies in index.get("shards", {}).items()
        for copy in copies
        if copy["routing"]["primary"] and "seq_no" in copy and "commit" in copy
    }
    search = index.get("total", {}).get("search", {})
    ended = search.get("scroll_total", 0)
    own = index.get("primaries", {})
    deletes, documents = own.get("indexing", {}).get("delete_total", 0), own.get("docs", {}).get("count", 0)
    return IndexStats(
        index["uuid"], primaries, Scrolls(ended + search.get("scroll_current", 0), ended), deletes, documents
    )


def views(engine: Engine, target: str) -> dict[str, View]:
    """For each open index. The engine resolves patterns, aliases and data streams, and joins aliases' filters."""
    reply = engine.optional("GET", f"/{quoted(target)}/_search_shards", ignore_unavailable=True) or {}
    # The reply leaves a closed index out only where a pattern stands for it.
    closed = {name for name, settings in all_settings(engine, target, _CLOSED).items() if _CLOSED in settings}
    indices = {n: index for n, index in reply.get("indices", {}).items() if wanted(n, target) and n not in closed}
    shards: dict[str, set[int]] = {name: set() for name in indices}
    for group in reply.get("shards", []):
        for copy in group:
            shards.get(copy["index"], set()).add(copy["shard"])
    aliases: dict[str, Any] = {}
    if any(index.get("aliases") for index in indices.values()):
        aliases = engine.optional("GET", f"/{quoted(target)}/_alias", ignore_unavailable=True) or {}
    found = {}
    for name, index in indices.items():
        defined = aliases.get(name, {}).get("aliases", {})
        routings = [defined.get(alias, {}).get("search_routing") for alias in index.get("aliases", [])]
        routing = tuple(sorted(routings)) if all(routings) else ()
        found[name] = View(index.get("filter"), routing, tuple(sorted(shards[name])) if routing else ())
    return found


def refresh(engine: Engine, index: str) -> None:
    reply = engine.request("POST", f"/{quoted(index)}/_refresh")
    if reply["_shards"]["failed"]:
        raise EngineError(f"A shard of {index} did not refresh.", 503, "refresh_failed")


def primary_terms(engine: Engine, index: str) -> dict[int, int]:
    path = f"/_cluster/state/metadata/{quoted(index)}"
    reply = engine.request("GET", path, filter_path="metadata.indices.*.primary_terms")
    terms = reply.get("metadata", {}).get("indices", {}).get(index, {}).get("primary_terms", {})
    return {int(shard): term for shard, term in terms.items()}
