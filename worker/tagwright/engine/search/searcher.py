"""The searches that the page makes."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from tagwright.batching import batches
from tagwright.engine.reads import Query, any_of, having_any
from tagwright.engine.rest import Engine
from tagwright.engine.search.search_query import Choice, Selection, any_case, tag_clauses, word_query
from tagwright.engine.search.search_replies import (
    CLOSE,
    OPEN,
    Count,
    Hit,
    Reply,
    counts_of,
    failure_of,
    hits_of,
    total_of,
)
from tagwright.engine.search.searchable import Searchable
from tagwright.engine.source import lenient
from tagwright.tagging.documents import FIELD

# A tree is counted whole, since a narrow tag is shown under its broad one however rare it is.
TREE_TAGS = 500
# Replicas break ties differently. A fixed preference keeps to one copy, so that pages do not overlap.
_PREFERENCE = "tagwright"

Body = dict[str, Any]


class Searcher:
    """`fields` are shown and searched. `mapped` tells how; without it they are taken to be of the type `text`."""

    def __init__(
        self,
        engine: Engine,
        target: str,
        fields: Sequence[str],
        taggers: Sequence[str],
        output: str = FIELD,
        mapped: Searchable | None = None,
    ) -> None:
        self._engine, self._target = engine, target
        self.fields, self.taggers, self.output = fields, taggers, output
        self._analysed, self._whole = mapped.ways(fields) if mapped else (list(fields), [])
        self._source = [*fields, output]
        self._patterns = True

    def page(
        self, selection: Selection, start: int, size: int, facet_size: int, trees: Collection[str] = ()
    ) -> tuple[int, list[Hit], dict[str, list[Count]]]:
        """How many documents are selected, one page of them, and each tagger's commonest tags among them all."""
        facets = {name: self._terms(name, TREE_TAGS if name in trees else facet_size) for name in self.taggers}
        apart = [name for name in facets if selection.widened(name) != selection]
        highlight = {"fields": {name: {} for name in self._analysed}, "pre_tags": [OPEN], "post_tags": [CLOSE]}

        def listing() -> Body:
            query = self._query(selection)
            if not selection.text and not selection.wanted:
                # In the index's own order those without tags would come first, since the others were written again.
                query = {"bool": {"filter": query, "should": self._tagged()}}
            return {"from": start, "size": size, "track_total_hits": False, "query": query, "_source": self._source}

        # Counts have searches of their own: the engine caches only those without hits, and every page shares them.
        listed, *counted = self._search(
            lambda: [
                listing() | ({"highlight": highlight} if selection.text else {}),
                self._counting(selection, {name: facets[name] for name in facets if name not in apart}),
                *(self._counting(selection.widened(name), {name: facets[name]}) for name in apart),
            ]
        )
        if failure_of(listed) and selection.text:
            # The engine will not highlight a field of over a million characters, and then drops the whole page.
            [listed] = self._search(lambda: [listing()])
        counts = {name: found for reply in counted for name, found in counts_of(reply).items()}
        return total_of(counted[0]), hits_of(listed), {name: counts.get(name, []) for name in self.taggers}

    def related(self, selection: Selection, facets: dict[str, list[Count]], size: int) -> list[tuple[str, Count]]:
        """Of the facets' tags, those most peculiar to the selection, by the cosine between the two sets of documents.

        `significant_terms` is no use here: its background is the whole index, whatever an alias hides.
        """
        pairs = [
            (name, count)
            for name, counts in facets.items()
            if selection.widened(name) == selection
            for count in counts
            if Choice(name, count.tag) not in selection.wanted
        ]
        everywhere = self.totals([Choice(name, count.tag) for name, count in pairs])

        def closeness(candidate: tuple[str, Count]) -> tuple[bool, float]:
            name, (tag, here) = candidate
            # A tag that occurs once has a perfect score by chance.
            return here > 1, here * here / everywhere.get(Choice(name, tag), here)

        return sorted(pairs, key=closeness, reverse=True)[:size]

    def totals(self, choices: Sequence[Choice]) -> dict[Choice, int]:
        """How many of all the documents have each tag. One that none has is left out."""
        tags = {name: [tag for tagger, tag in choices if tagger == name] for name in dict(choices)}
        if not tags:
            return {}
        query = {"constant_score": {"filter": any_of({"terms": {self._path(name): tags[name]}} for name in tags)}}
        totals = {name: self._terms(name, len(tags[name]), include=tags[name]) for name in tags}
        [reply] = self._search(lambda: [{"size": 0, "query": query, "aggs": totals}])
        return {Choice(name, tag): n for name, counts in counts_of(reply).items() for tag, n in counts}

    def complete(
        self, selection: Selection, taggers: Sequence[str], prefix: str, size: int, trees: Collection[str] = ()
    ) -> dict[str, list[Count]]:
        """The commonest tags that begin with `prefix`, in any letter case, among the selected documents.

        In `trees` it can stand anywhere in a tag. Those have few tags, so the engine can try them all.
        """
        # In brackets, because OpenSearch 2.19's shortcut for a bare prefix fails where that sorts after every tag.
        patterns = {name: f"({'.*' * (name in trees)}{any_case(prefix)}.*)" for name in taggers}
        among = selection.widened(taggers[0]) if len(taggers) == 1 else selection
        facets = {name: self._terms(name, size, include=patterns[name]) for name in taggers}
        [reply] = self._search(lambda: [self._counting(among, facets) | {"track_total_hits": False}])
        return counts_of(reply)

    def spelled(self, choices: Sequence[Choice]) -> list[Choice]:
        """The tags that the index holds for these, in any letter case, the commonest spelling of each first."""

        def body(choice: Choice) -> Body:
            name, pattern = choice.tagger, f"({any_case(choice.tag)})"
            query = {"regexp": {self._path(name): pattern}} if self._patterns else {"match_all": {}}
            return {"size": 0, "query": query, "aggs": {name: self._terms(name, 20, include=pattern)}}

        replies = self._search_each(choices, body)
        return [Choice(name, tag) for one in replies for name, counts in counts_of(one).items() for tag, _ in counts]

    def examples(self, choices: Sequence[Choice], size: int) -> list[list[Hit]]:
        """For each tag some documents that have it."""

        def body(choice: Choice) -> Body:
            return {"size": size, "query": self._query(Selection(wanted=[choice])), "_source": self._source}

        return list(map(hits_of, self._search_each(choices, body)))

    def tagged_sample(self, size: int) -> list[Hit]:
        """Some documents that have tags, with nothing but those."""
        body = {"size": size, "query": self._tagged(), "_source": [self.output], "track_total_hits": False}
        return hits_of(*self._search(lambda: [body]))

    def documents(
        self, addresses: Sequence[tuple[str, str, str | None]], fields: Sequence[str] | None = None
    ) -> list[Hit | None]:
        """By index, id and routing. With no routing, a routed document is found too, if it is the only one."""

        def body(address: tuple[str, str, str | None]) -> Body:
            # A search, since a GET ignores an alias's filter. With custom routing, each shard can hold the same id.
            query = {"bool": {"filter": [{"ids": {"values": [address[1]]}}, {"term": {"_index": address[0]}}]}}
            return {"size": 100, "query": query, "_source": self._source if fields is None else fields or False}

        found = []
        for (index, _, routing), reply in zip(addresses, self._search_each(addresses, body), strict=True):
            hits = [hit for hit in hits_of(reply) if hit.index == index]
            only = hits[0] if routing is None and len(hits) == 1 else None
            found.append(next((hit for hit in hits if hit.routing == routing), only))
        return found

    def _path(self, tagger: str) -> str:
        return f"{self.output}.{tagger}"

    def _tagged(self) -> Query:
        return {"constant_score": {"filter": having_any(map(self._path, self.taggers))}}

    def _terms(self, tagger: str, size: int, **options: Any) -> Body:
        # A tag is undercounted by each shard that leaves it off its list, so the lists are long.
        return {"terms": {"field": self._path(tagger), "size": size, "shard_size": 10 * size + 200, **options}}

    def _counting(self, selection: Selection, facets: dict[str, Body]) -> Body:
        return {"size": 0, "track_total_hits": True, "query": self._query(selection), "aggs": facets}

    def _query(self, selection: Selection) -> Query:
        clauses = tag_clauses(selection, self.output)
        if selection.text:
            clauses["must"] = [word_query(selection.text, self._analysed, self._whole, self._patterns)]
        return {"bool": clauses} if any(clauses.values()) else {"match_all": {}}

    def _search_each(self, items: Sequence[Any], body: Callable[[Any], Body]) -> list[Reply]:
        return [reply for batch in batches(items, 50) for reply in self._search(lambda: list(map(body, batch)))]  # noqa: B023

    def _search(self, bodies: Callable[[], list[Body]]) -> list[Reply]:
        """The engine runs them side by side. They are made anew, without patterns, where the cluster forbids those."""
        reply = self._engine.multi_search(self._target, {"preference": _PREFERENCE}, bodies())
        replies = list(lenient(reply)["responses"])
        if self._patterns and any("allow_expensive_queries" in str(one.get("error", "")) for one in replies):
            self._patterns = False
            return self._search(bodies)
        return replies
