"""A weighted blend of other methods. Ranks are blended as in Cormack, Clarke and Büttcher's reciprocal rank fusion."""

from operator import attrgetter
from typing import Literal, Self

from pydantic import Field, model_validator

from tagwright.tagging.config.settings import MethodSettings
from tagwright.tagging.method import Method, Options, Tag
from tagwright.tagging.text.batch import Batch, canonicals

# Each member offers this many tags for every one that is kept, so that those which all of them like can rise.
_DEPTH = 3
# A tag at this rank counts half as much as the first.
_HALF_RANK = 10


class Member(MethodSettings):
    weight: float = Field(1.0, gt=0, allow_inf_nan=False, description="Its share of the vote.")

    @model_validator(mode="after")
    def _fills_one_field(self) -> Self:
        if self.fills:
            raise ValueError(f"{self.method} fills several fields, and an ensemble one. Give it a tagger of its own")
        return self


class EnsembleOptions(Options):
    members: tuple[Member, ...] = Field(
        ({"method": "auto", "weight": 2}, "tfidf", "textrank"),
        min_length=1,
        validate_default=True,
        description="The methods, each a name or a table of its settings with a `weight`.",
    )
    blend: Literal["ranks", "scores"] = Field("ranks", description="What is averaged. Methods' scores differ in scale.")


class Ensemble(Method[EnsembleOptions]):
    options_type = EnsembleOptions

    def __init__(self, options: EnsembleOptions) -> None:
        super().__init__(options)
        self._methods = [member.build() for member in options.members]

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        members, by_score = self.options.members, self.options.blend == "scores"
        total, mixed = sum(member.weight for member in members), len({member.kind for member in members}) > 1
        blended: list[dict[str, Tag]] = [{} for _ in batch.texts]
        for member, method in zip(members, self._methods, strict=True):
            rows = method.tag(batch, max(top, _DEPTH * self.options.top))
            assigns, weight, least = member.kind != "keywords", member.weight, member.options.min_score
            concepts = _concepts(rows, batch.languages) if assigns and mixed else None
            for votes, tags, language in zip(blended, rows, batch.languages, strict=True):
                for rank, tag in enumerate([tag for tag in tags if tag.score >= least] if least else tags):
                    key = concepts[tag.name, language] if concepts else tag.name
                    vote = (tag.score if by_score else _HALF_RANK / (_HALF_RANK + rank)) * weight / total
                    if (merged := votes.get(key)) is None:
                        merged = votes[key] = Tag(tag.name, 0.0)
                    merged.score += vote
                    merged.spelling = merged.spelling or tag.spelling
                    if merged.score > 1:
                        merged.score = 1.0
                    if assigns:
                        merged.name = tag.name
        return [sorted(votes.values(), key=attrgetter("score"), reverse=True)[:top] for votes in blended]


def _concepts(rows: list[list[Tag]], languages: list[str]) -> dict[tuple[str, str], str]:
    """Each label as a keyword of its text's language: "Neural Networks" and "neural network" are one concept."""
    concepts: dict[tuple[str, str], str] = {}
    for language in set(languages):
        labels = list({tag.name for tags, own in zip(rows, languages, strict=True) if own == language for tag in tags})
        concepts |= {(old, language): new or old for old, new in zip(labels, canonicals(labels, language), strict=True)}
    return concepts
