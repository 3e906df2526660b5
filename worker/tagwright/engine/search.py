"""Searches over a tagged index: hits, facets, related tags and completion.

Every request goes through the name that the user gave, so that an alias's filter and routing always apply. What people
type reaches the engine only as the text of a `multi_match`, the value of a `term`, or an escaped prefix.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tagwright.batching import batches
from tagwright.engine.reads import Query, any_of
from tagwright.engine.rest import Engine, EngineError, describe, quoted, refusal
from tagwright.engine.source import lenient
from tagwright.tagging.documents import FIELD

# Unicode keeps these two for a program's own use, so no text has a reason to hold them.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MATCHED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]+){_CLOSE}")
_HAN = re.compile("([\u3400-\u9fff]+)")
# Replicas break ties differently. A fixed preference keeps to one copy, so that pages do not overlap.
_PREFERENCE = "tagwright"


class Choice(NamedTuple):
    tagger: str
    tag: str


class Count(NamedTuple):
    tag: str
    documents: int


@dataclass(frozen=True)
class Selection:
    """The documents that hold every word of `text` and every tag in `wanted`, and no tag in `excluded`."""

    text: str = ""
    wanted: Sequence[Choice] = ()
    excluded: Sequence[Choice] = ()


@dataclass(frozen=True)
class Hit:
    """`matched` holds the words of the document that the engine's analyser took for those of the query."""

    index: str
    id: str
    routing: str | None
    source: dict[str, Any]
    matched: frozenset[str]


def query_words(text: str) -> list[str]:
    """Chinese is cut into words, because the standard analyser would match its characters anywhere and in any order."""
    words: list[str] = []
    for position, part in enumerate(_HAN.split(text)):
        if position % 2:
            import rjieba

            words += rjieba.cut(part, False)
        else:
            words += (word for word in part.split() if any(map(str.isalnum, word)))
    return words


class Searcher:
    def __init__(
        self, engine: Engine, target: str, fields: Sequence[str], taggers: Sequence[str], output: str = FIELD
    ) -> None:
        self._engine, self._target = engine, target
        self.output = output
        self.fields = fields
        self.taggers = taggers

    def page(
        self, selection: Selection, start: int, size: int, facet_size: int
    ) -> tuple[int, list[Hit], dict[str, list[Count]]]:
        """How many documents are selected, one page of them, and each tagger's commonest tags among them all."""
        query = self._query(selection)
        # Counts have a search of their own: the engine caches only those without hits, and every page shares them.
        facets = {name: _terms(self._path(name), facet_size) for name in self.taggers}
        counting = {"size": 0, "track_total_hits": True, "query": query, "aggs": facets}
        listing = {"from": start, "size": size, "track_total_hits": False, "query": query, "_source": self._source}
        highlight = {"fields": {name: {} for name in self.fields}, "pre_tags": [_OPEN], "post_tags": [_CLOSE]}
        counted, listed = self._search(counting, listing | ({"highlight": highlight} if selection.text else {}))
        if _failure(listed) and selection.text:
            # The engine will not highlight a field of over a million characters, and then drops the whole page.
            [listed] = self._search(listing)
        counts = _counts(_whole(counted))
        hits = [_hit(hit) for hit in _whole(listed)["hits"]["hits"]]
        return counted["hits"]["total"]["value"], hits, {name: counts.get(name, []) for name in self.taggers}

    def related(self, selection: Selection, facets: dict[str, list[Count]], size: int) -> list[tuple[str, Count]]:
        """Of the facets' tags, those most peculiar to the selection, by the cosine between the two sets of documents.

        `significant_terms` is no use here: its background is the whole index, whatever an alias hides.
        """
        candidates = {
            name: others
            for name, counts in facets.items()
            if (others := [count for count in counts if Choice(name, count.tag) not in selection.wanted])
        }
        if not candidates:
            return []
        tags = {name: [count.tag for count in counts] for name, counts in candidates.items()}
        query = {"bool": {"should": [{"terms": {self._path(name): tags[name]}} for name in tags]}}
        totals = {name: _terms(self._path(name), len(tags[name]), include=tags[name]) for name in tags}
        [reply] = self._search({"size": 0, "query": {"constant_score": {"filter": query}}, "aggs": totals})
        everywhere = {(name, tag): n for name, counts in _counts(_whole(reply)).items() for tag, n in counts}

        def closeness(candidate: tuple[str, Count]) -> tuple[bool, float]:
            name, (tag, here) = candidate
            # A tag that occurs once has a perfect score by chance.
            return here > 1, here * here / everywhere.get((name, tag), here)

        pairs = [(name, count) for name, counts in candidates.items() for count in counts]
        return sorted(pairs, key=closeness, reverse=True)[:size]

    def complete(self, selection: Selection, taggers: Sequence[str], prefix: str, size: int) -> dict[str, list[Count]]:
        """The commonest tags that begin with `prefix`, in any letter case, among the selected documents."""
        # In brackets, because OpenSearch 2.19's shortcut for a bare prefix fails where that sorts after every tag.
        pattern = f"({''.join(map(_either_case, prefix))}.*)"
        facets = {name: _terms(self._path(name), size, include=pattern) for name in taggers}
        [reply] = self._search({"size": 0, "query": self._query(selection), "aggs": facets})
        return _counts(_whole(reply))

    def spelled(self, choices: Sequence[Choice]) -> list[Choice]:
        """The tags that the index holds for these, in any letter case, the commonest spelling of each first."""
        found: list[Choice] = []
        for batch in batches(choices, 100):
            bodies = []
            for name, tag in batch:
                # The engine takes patterns of up to 1,000 characters.
                pattern = f"({''.join(map(_either_case, tag[:200]))}{'.*' * (len(tag) > 200)})"
                query = {"regexp": {self._path(name): pattern}}
                bodies.append(
                    {"size": 0, "query": query, "aggs": {name: _terms(self._path(name), 20, include=pattern)}}
                )
            for reply in self._search(*bodies):
                found += (Choice(name, tag) for name, counts in _counts(_whole(reply)).items() for tag, _ in counts)
        return found

    def document(self, index: str, id: str, routing: str | None) -> Hit | None:
        # A search, since a GET ignores an alias's filter. With custom routing, each shard can hold the same id.
        query = {"bool": {"filter": [{"ids": {"values": [id]}}, {"term": {"_index": index}}]}}
        [reply] = self._search({"size": 100, "query": query, "_source": self._source})
        hits = map(_hit, _whole(reply)["hits"]["hits"])
        return next((hit for hit in hits if hit.index == index and routing in (None, hit.routing)), None)

    def _path(self, tagger: str) -> str:
        return f"{self.output}.{tagger}"

    @property
    def _source(self) -> list[str]:
        return [*self.fields, self.output]

    def _query(self, selection: Selection) -> dict[str, Any]:
        clauses: dict[str, Any] = {
            "filter": [{"term": {self._path(name): tag}} for name, tag in sorted(selection.wanted)],
            "must_not": [{"term": {self._path(name): tag}} for name, tag in sorted(selection.excluded)],
        }
        if selection.text:
            clauses["must"] = self._words(selection.text)
        return {"bool": clauses} if any(clauses.values()) else {"match_all": {}}

    def _words(self, text: str) -> list[dict[str, Any]]:
        if not self.fields:
            return [{"match_none": {}}]
        title, *others = self.fields
        common = {"fields": [f"{title}^2", *others], "lenient": True}
        words = query_words(text)
        phrases = [word for word in words if _HAN.match(word)]
        rest = " ".join(word for word in words if not _HAN.match(word))
        clauses = [{"multi_match": {"query": phrase, "type": "phrase", **common}} for phrase in phrases]
        if rest or not phrases:
            clauses.append(
                {"multi_match": {"query": rest or text, "type": "cross_fields", "operator": "and", **common}}
            )
        return clauses

    def _search(self, *bodies: dict[str, Any]) -> list[dict[str, Any]]:
        """The engine runs them side by side."""
        reply = self._engine.multi_search(self._target, {"preference": _PREFERENCE}, bodies)
        return list(lenient(reply)["responses"])


def searchable_fields(engine: Engine, target: str, output: str) -> tuple[list[str], list[str]]:
    """The text fields of `target`, and the taggers whose tags it can count."""
    fields = engine.request("GET", f"/{quoted(target)}/_field_caps", fields="*")["fields"]
    prefix = f"{output}."
    ours = {name.removeprefix(prefix): kinds for name, kinds in fields.items() if name.startswith(prefix)}
    texts = [name for name, kinds in fields.items() if not name.startswith(prefix) and any("text" in k for k in kinds)]
    taggers = [name for name, kinds in ours.items() if "keyword" in kinds and name[0] != "_" and "." not in name]
    return sorted(texts), sorted(taggers, key=lambda name: (name != "keywords", name))


def has_tags(taggers: Iterable[str]) -> Query:
    return any_of({"exists": {"field": f"{FIELD}.{name}"}} for name in taggers)


def _terms(path: str, size: int, **options: Any) -> dict[str, Any]:
    # A tag is undercounted by each shard that leaves it off its list, so the lists are long.
    return {"terms": {"field": path, "size": size, "shard_size": 10 * size + 200, **options}}


def _either_case(character: str) -> str:
    """As a Lucene regular expression. A backslash makes anything literal, but turns some letters into classes."""
    forms = sorted({form for form in (character, character.lower(), character.upper()) if len(form) == 1})
    if len(forms) > 1:
        return f"[{''.join(forms)}]"
    return character if character.isalnum() else f"\\{character}"


def _failure(reply: dict[str, Any]) -> EngineError | None:
    if "error" in reply:
        return refusal(reply.get("status", 500), reply, "POST", "_msearch")
    if failures := reply["_shards"].get("failures"):
        kind, reason = describe(failures[0].get("reason"))
        return EngineError(f"The search failed on a shard of {failures[0].get('index')}: {reason}", 500, kind)
    if reply["_shards"]["failed"] or reply.get("timed_out"):
        return EngineError("Some shards did not answer the search. Try again.", 503)
    return None


def _whole(reply: dict[str, Any]) -> dict[str, Any]:
    """Counts from only some of the shards would look right and be wrong."""
    if failure := _failure(reply):
        raise failure
    return reply


def _counts(reply: dict[str, Any]) -> dict[str, list[Count]]:
    return {
        name: [Count(bucket["key"], bucket["doc_count"]) for bucket in aggregation["buckets"]]
        for name, aggregation in reply.get("aggregations", {}).items()
    }


def _hit(hit: dict[str, Any]) -> Hit:
    fragments = [fragment for found in hit.get("highlight", {}).values() for fragment in found]
    matched = frozenset(
        word for fragment in fragments for word in _MATCHED.findall(fragment.replace(_CLOSE + _OPEN, ""))
    )
    return Hit(hit["_index"], hit["_id"], hit.get("_routing"), hit.get("_source", {}), matched)
