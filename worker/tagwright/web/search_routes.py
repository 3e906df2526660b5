"""GET /search, /complete and /document."""

import math
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from tagwright.engine.search import Choice, Count, Selection
from tagwright.engine.search.search_query import query_words
from tagwright.errors import TagwrightError
from tagwright.web.facet_traits import FacetInfo, Spelled
from tagwright.web.hits import DocumentView, ListedHit, document_view, listed_hit
from tagwright.web.problems import router
from tagwright.web.served_index import ServedIndex

# The engine's default for `index.max_result_window`.
MAX_RESULTS = 10_000
RELATED_TAGS = 10
ANY = "A tagger of whose required tags one is enough."

TagName = Annotated[str, Field(max_length=400)]


class TagCount(BaseModel):
    tag: str
    count: int = Field(description="How many of the selected documents have the tag.")


class TaggerCount(TagCount):
    tagger: str


class Results(Spelled):
    total: int
    pages: int = Field(description="How many pages can be fetched. The engine lists only the first 10,000 hits.")
    hits: list[ListedHit]
    facets: dict[str, list[TagCount]] = Field(description="For each tagger, its commonest tags.")
    taggers: dict[str, FacetInfo]
    related: list[TaggerCount] = Field(description="The tags that are most peculiar to the selection.")


class Completions(Spelled):
    tags: list[TaggerCount]


class OpenedDocument(DocumentView, Spelled):
    taggers: dict[str, FacetInfo]


async def _selection(
    q: Annotated[str, Query(max_length=200, description="Words that must all occur. There is no query syntax.")] = "",
    tag: Annotated[list[TagName], Query(max_length=50, description="TAGGER:TAG to require.")] = [],  # noqa: B006
    excluded: Annotated[list[TagName], Query(alias="not", max_length=50, description="TAGGER:TAG to exclude.")] = [],  # noqa: B006
    either: Annotated[list[TagName], Query(alias="any", max_length=50, description=ANY)] = [],  # noqa: B006
) -> Selection:
    return Selection(q.strip(), list(map(_choice, tag)), list(map(_choice, excluded)), either)


def _choice(name: str) -> Choice:
    tagger, _, tag = name.partition(":")
    if not tag:
        raise TagwrightError(f"{name!r:.80} is not TAGGER:TAG, such as keywords:heat pump.")
    return Choice(tagger, tag)


Selected = Annotated[Selection, Depends(_selection)]


def search_routes(served: ServedIndex) -> APIRouter:
    routes = router()

    @routes.get("/search")
    def search(
        selection: Selected,
        page: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 1,
        size: Annotated[int, Query(ge=0, le=100, description="Hits on a page.")] = 10,
        facet_size: Annotated[int, Query(ge=1, le=200, description="Tags in each facet.")] = 40,
    ) -> Results:
        """Hits with highlights, and the facets of all the documents that are selected."""
        if page * size > MAX_RESULTS:
            raise TagwrightError(f"Page {page:,} is past the first {MAX_RESULTS:,} hits. Narrow the search.")
        searcher = served.searcher(name for name, _ in (*selection.wanted, *selection.excluded))
        total, hits, facets = searcher.page(selection, (page - 1) * size, size, facet_size, served.trees())
        related = searcher.related(selection, facets, RELATED_TAGS) if selection.text or selection.wanted else []
        words = query_words(selection.text)
        listed = [listed_hit(searcher, hit, words, selection.wanted) for hit in hits]
        shown = [(name, tag) for hit in listed for name, tags in hit.tags.items() for tag in tags]
        shown += ((name, count.tag) for name, counts in facets.items() for count in counts)
        return Results(
            spellings=served.spellings([*shown, *selection.wanted, *selection.excluded]),
            taggers=served.known.facets,
            total=total,
            pages=min(math.ceil(total / size), MAX_RESULTS // size) if size else 0,
            hits=listed,
            facets={name: [TagCount(tag=tag, count=n) for tag, n in counts] for name, counts in facets.items()},
            related=[_counted(name, count) for name, count in related],
        )

    @routes.get("/complete")
    def complete(
        selection: Selected,
        prefix: Annotated[str, Query(max_length=200, description="In any letter case.")] = "",
        tagger: Annotated[str | None, Query(max_length=64, description="The default is all of them.")] = None,
        size: Annotated[int, Query(ge=1, le=200)] = 10,
    ) -> Completions:
        """The commonest tags that begin with `prefix`, among the documents that are selected."""
        named = [tagger] if tagger else []
        searcher = served.searcher([*named, *(name for name, _ in (*selection.wanted, *selection.excluded))])
        found = searcher.complete(selection, named or searcher.taggers, prefix, size, served.trees())
        tags = [_counted(name, count) for name, counts in found.items() for count in counts]
        best = sorted(tags, key=lambda tag: -tag.count)[:size]
        return Completions(tags=best, spellings=served.spellings((one.tagger, one.tag) for one in best))

    @routes.get("/document")
    def document(
        index: Annotated[str, Query(min_length=1, max_length=255, description="As a hit names it.")],
        id: Annotated[str, Query(min_length=1, max_length=512)],
        routing: Annotated[str | None, Query(max_length=512)] = None,
    ) -> OpenedDocument:
        """A document's text with each keyword marked, and its tags with their scores."""
        view = document_view(served.searcher(), served.document(index, id, routing))
        spellings = served.spellings((name, one.tag) for name, tags in view.tags.items() for one in tags)
        return OpenedDocument(**dict(view), taggers=served.known.facets, spellings=spellings)

    return routes


def _counted(tagger: str, count: Count) -> TaggerCount:
    return TaggerCount(tagger=tagger, tag=count.tag, count=count.documents)
