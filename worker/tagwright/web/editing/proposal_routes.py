"""GET /proposals: the blocks and merges that `tagwright learn` suggested, with what an editor needs to judge them."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from tagwright.engine.search import Choice, Hit, Searcher
from tagwright.indexing.curate.curation import Curation
from tagwright.web.facet_traits import Spelled
from tagwright.web.hits import Address, listed_hit
from tagwright.web.marks import Segment
from tagwright.web.problems import router
from tagwright.web.served_index import ServedIndex

PROPOSALS = 100
EXAMPLES = 2


class Occurrence(Address):
    snippet: list[Segment]


class Proposed(BaseModel):
    action: str
    tagger: str
    tag: str
    into: str | None
    reason: str
    count: int = Field(description="How many documents have the tag now.")
    examples: list[Occurrence]


class Proposals(Spelled):
    total: int
    proposals: list[Proposed] = Field(description=f"The {PROPOSALS} that bear on the most documents.")


def proposal_routes(served: ServedIndex) -> APIRouter:
    routes = router()

    @routes.get("/proposals")
    def proposals() -> Proposals:
        """Proposed blocks and merges, but for those whose tags are gone or have been corrected."""
        searcher = served.searcher()
        rules = [one for one in Curation(served.engine, served.target).corrections() if one.id is None]
        decided = {(rule.tagger, rule.tag) for rule in rules}
        undecided = {
            Choice(tagger, one.tag): one
            for tagger, advice in served.advice().items()
            for one in advice.proposals
            if tagger in searcher.taggers and decided.isdisjoint([(tagger, one.tag), (tagger, one.into)])
        }
        counts = searcher.totals(list(undecided))
        best = sorted(counts, key=lambda choice: (-counts[choice], choice))[:PROPOSALS]
        found = [
            Proposed(
                action=undecided[choice].action,
                tagger=choice.tagger,
                tag=choice.tag,
                into=undecided[choice].into or None,
                reason=undecided[choice].reason,
                count=counts[choice],
                examples=[_occurrence(searcher, hit, choice) for hit in hits],
            )
            for choice, hits in zip(best, searcher.examples(best, EXAMPLES), strict=True)
        ]
        tags = [(one.tagger, tag) for one in found for tag in (one.tag, one.into) if tag]
        return Proposals(total=len(counts), proposals=found, spellings=served.spellings(tags))

    return routes


def _occurrence(searcher: Searcher, hit: Hit, choice: Choice) -> Occurrence:
    listed = listed_hit(searcher, hit, (), [choice])
    snippet = listed.snippet if any(piece.marks for piece in listed.snippet) else listed.title or listed.snippet
    return Occurrence(index=hit.index, id=hit.id, routing=hit.routing, snippet=snippet)
