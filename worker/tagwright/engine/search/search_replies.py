"""Reading the engine's answers to the page's searches."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from tagwright.engine.rest import EngineError, describe, refusal
from tagwright.engine.search.search_query import UNSPACED

# Unicode keeps these two for a program's own use, so no text has a reason to hold them.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
_MATCHED = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]+){CLOSE}")

Reply = dict[str, Any]


class Count(NamedTuple):
    tag: str
    documents: int


@dataclass(frozen=True)
class Hit:
    """`matched` holds the words of the document that the engine's analyser took for those of the query."""

    index: str
    id: str
    routing: str | None
    source: dict[str, Any]
    matched: frozenset[str]


def failure_of(reply: Reply) -> EngineError | None:
    if "error" in reply:
        return refusal(reply.get("status", 500), reply, "POST", "_msearch")
    if failures := reply["_shards"].get("failures"):
        kind, reason = describe(failures[0].get("reason"))
        return EngineError(f"The search failed on a shard of {failures[0].get('index')}: {reason}", 500, kind)
    if reply["_shards"]["failed"] or reply.get("timed_out"):
        return EngineError("Some shards did not answer the search. Try again.", 503)
    return None


def _whole(reply: Reply) -> Reply:
    """Counts from only some of the shards would look right and be wrong."""
    if failure := failure_of(reply):
        raise failure
    return reply


def total_of(reply: Reply) -> int:
    return int(_whole(reply)["hits"]["total"]["value"])


def counts_of(reply: Reply) -> dict[str, list[Count]]:
    return {
        name: [Count(bucket["key"], bucket["doc_count"]) for bucket in aggregation["buckets"]]
        for name, aggregation in _whole(reply).get("aggregations", {}).items()
    }


def hits_of(reply: Reply) -> list[Hit]:
    return list(map(_hit, _whole(reply)["hits"]["hits"]))


def _hit(hit: dict[str, Any]) -> Hit:
    fragments = [fragment for found in hit.get("highlight", {}).values() for fragment in found]
    # Chinese is marked a character at a time, and the query's own words say more.
    matched = frozenset(word for part in fragments for word in _MATCHED.findall(part) if not UNSPACED.match(word))
    return Hit(hit["_index"], hit["_id"], hit.get("_routing"), hit.get("_source", {}), matched)
