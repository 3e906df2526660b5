"""Reading documents, with their sources as the bytes that were stored."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from tagwright.engine import dialect
from tagwright.engine.rest import Engine, EngineError, describe, quoted
from tagwright.engine.source import decode_reply

Query = dict[str, Any]

# Shrinking merges shards, whose documents keep their numbers. An index has at most this many shards.
MOST_SHARING_A_NUMBER = 1024


class Hit(msgspec.Struct, gc=False, rename=lambda name: "matched_queries" if name == "matched" else f"_{name}"):
    index: str
    id: str
    seq_no: int
    primary_term: int
    version: int
    source: msgspec.Raw = msgspec.Raw(b"{}")
    routing: str | None = None
    matched: tuple[str, ...] = ()


class _Hits(msgspec.Struct):
    hits: list[Hit]


class _Reply(msgspec.Struct, rename={"shards": "_shards"}):
    timed_out: bool
    shards: dict[str, Any]
    hits: _Hits


class _Got(msgspec.Struct, gc=False, rename=lambda name: name if name in ("found", "error") else f"_{name}"):
    found: bool = False
    seq_no: int = -1
    primary_term: int = 0
    version: int = 0
    source: msgspec.Raw = msgspec.Raw(b"{}")
    error: Any = None


class _ManyGot(msgspec.Struct):
    docs: list[_Got]


def all_of(*queries: Query | None) -> Query:
    return {"bool": {"filter": [query for query in queries if query is not None]}}


def any_of(queries: Iterable[Query]) -> Query:
    clauses = list(queries)
    return {"bool": {"should": clauses, "minimum_should_match": 1}} if clauses else {"match_none": {}}


def named(name: str, query: Query) -> Query:
    """Each hit lists, under `matched`, the names of the queries that it matches."""
    return {"bool": {"filter": query, "_name": name}}


def having_any(paths: Iterable[str]) -> Query:
    return any_of({"exists": {"field": path}} for path in paths)


def numbered(spans: Iterable[tuple[int, int]]) -> Query:
    return any_of({"range": {"_seq_no": {"gte": low, "lte": high}}} for low, high in spans)


def _search(engine: Engine, target: str, body: dict[str, Any], **params: Any) -> _Reply:
    body = {"seq_no_primary_term": True, "version": True, "track_total_hits": False} | body
    if body["_source"] is True:
        body["_source"] = dialect.whole_source(engine)
    # No `filter_path` here: filtering a reply makes the engine parse the sources in it and print their numbers anew.
    raw = engine.raw("POST", f"/{quoted(target)}/_search", body, allow_partial_search_results=False, **params)
    reply = decode_reply(raw, _Reply)
    if reply.timed_out or reply.shards["failed"]:
        raise EngineError(f"A search of {target} was answered only in part.", 503, "partial_results")
    return reply


def search(engine: Engine, target: str, query: Query, size: int, *, source: bool = True, **params: Any) -> list[Hit]:
    return _search(engine, target, {"query": query, "size": size, "_source": source}, **params).hits.hits


def sample(engine: Engine, target: str, query: Query | None, size: int, *, source: bool = True) -> list[Hit]:
    """Some matching documents: fewer than `size` where an index has a small `max_result_window`."""
    try:
        return search(engine, target, query or {"match_all": {}}, size, source=source, ignore_unavailable=True)
    except EngineError as error:
        if size == 1 or "Result window" not in str(error):
            raise
        return sample(engine, target, query, size // 2, source=source)


def newest(engine: Engine, index: str, paths: list[str], most: int, size: int = 5000) -> Iterator[Hit]:
    """About `most` of the documents that were written last, with only these paths of their sources."""
    size = max(1, min(size, most))
    body: dict[str, Any] = {"size": size, "sort": [{"_seq_no": "desc"}], "_source": paths}
    for _ in range(min(-(-most // size), 200)):
        try:
            hits = _search(engine, index, body).hits.hits
        except EngineError as error:
            if size == 1 or "Result window" not in str(error):
                raise
            yield from newest(engine, index, paths, most, size // 2)
            return
        yield from hits
        if len(hits) < size:
            return
        # Each shard counts for itself, so the last number is read again, unless it filled the page.
        body["search_after"] = [hits[-1].seq_no + (hits[0].seq_no != hits[-1].seq_no)]


def _get(engine: Engine, index: str, documents: Sequence[tuple[str, str | None]], **params: Any) -> list[_Got]:
    docs = [{"_id": id, "routing": routing} if routing else {"_id": id} for id, routing in documents]
    found = (
        decode_reply(engine.raw("POST", f"/{quoted(index)}/_mget", {"docs": docs}, **params), _ManyGot).docs
        if docs
        else []
    )
    if error := next((doc.error for doc in found if doc.error), None):
        kind, reason = describe(error)
        raise EngineError(f"Cannot read from {index}: {reason}", 403 if kind == "security_exception" else 503, kind)
    return found


def current(engine: Engine, index: str, documents: Sequence[tuple[str, str | None]]) -> list[Hit]:
    """The documents with these ids and routings as they are right now, refreshed or not. Deleted ones are left out."""
    found = _get(engine, index, documents, _source_exclude_vectors=False if dialect.asks_for_vectors(engine) else None)
    return [
        Hit(index, id, doc.seq_no, doc.primary_term, doc.version, doc.source, routing)
        for (id, routing), doc in zip(documents, found, strict=True)
        if doc.found
    ]


def unchanged(engine: Engine, index: str, hits: Sequence[Hit]) -> list[bool]:
    """For each hit, whether it is right now the document's latest state."""
    found = _get(engine, index, [(hit.id, hit.routing) for hit in hits], _source=False)
    return [
        (doc.seq_no, doc.primary_term, doc.version) == (hit.seq_no, hit.primary_term, hit.version)
        for hit, doc in zip(hits, found, strict=True)
    ]


def count(engine: Engine, target: str, query: Query, **params: Any) -> int:
    # Not `_count`, which always runs an index's default search pipeline.
    body = {"query": query, "size": 0, "track_total_hits": True}
    return int(engine.request("POST", f"/{quoted(target)}/_search", body, **params)["hits"]["total"]["value"])


class ShardReader:
    """Reads one shard in the order of its writes, from the node that held its primary when the checkpoint was read.

    A refresh passes over an unavailable shard without an error, so a replica that took over since may lack writes.
    """

    def __init__(self, engine: Engine, index: str, shard: int, node: str, settings: dict[str, Any]) -> None:
        self.engine, self.index, self.shard, self.node = engine, index, shard, node
        self.window = int(settings.get("index.max_result_window", 10_000))

    def first(self, query: Query, size: int, *, source: bool = True) -> list[Hit]:
        body = {"query": query, "size": min(size, self.window), "sort": ["_seq_no"], "_source": source}
        preference = f"_shards:{self.shard}|_only_nodes:{self.node}"
        try:
            reply = _search(self.engine, self.index, body, preference=preference)
        except EngineError as error:
            # A read that is pinned to a node which has lost the shard is answered as a bad request.
            if error.status == 400:
                self._confirm_primary()
            raise
        # A shard that does not exist answers with 200 and no hits.
        if reply.shards["successful"] != 1:
            raise EngineError(f"Shard {self.shard} of {self.index} did not answer.", 503, "shard_missing")
        self._confirm_primary()
        return reply.hits.hits

    def _confirm_primary(self) -> None:
        path = f"/{quoted(self.index)}/_search_shards"
        groups = self.engine.request("GET", path, preference=f"_shards:{self.shard}")["shards"]
        if not any(copy["primary"] and copy["node"] == self.node for group in groups for copy in group):
            raise EngineError(f"The primary of shard {self.shard} of {self.index} has moved.", 503, "primary_moved")

    def page(self, spans: Sequence[tuple[int, int]], query: Query | None, limit: int) -> tuple[list[Hit], int]:
        """About `limit` documents numbered within `spans`, and the number up to which none was left out."""
        size = min(limit + 1, self.window)
        hits = self.first(all_of(numbered(spans), query), size)
        if len(hits) < size:
            return hits, spans[-1][1]
        # After a shrink documents share numbers, so the page may hold only some of those with its last one.
        last = hits[-1].seq_no
        if whole := [hit for hit in hits if hit.seq_no < last]:
            return whole, last - 1
        return self.first(all_of(numbered([(last, last)]), query), MOST_SHARING_A_NUMBER), last
