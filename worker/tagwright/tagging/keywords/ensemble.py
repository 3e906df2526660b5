"""A weighted blend of other methods. Ranks are blended as in Cormack, Clarke and Büttcher's reciprocal rank fusion."""

from typing import Literal

from pydantic import Field

from tagwright.tagging.method import Method, Options, Tag
from tagwright.tagging.settings import MethodSettings
from tagwright.tagging.text.batch import Batch, canonicals

# Each member offers this many tags for every one that is kept, so that those which all of them like can rise.
_DEPTH = 3
# A tag at this rank counts half as much as the first.
_HALF_RANK = 10


class Member(MethodSettings):
    weight: float = Field(1.0, gt=0, allow_inf_nan=False, description="Its share of the vote.")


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
        members = self.options.members
        total = sum(member.weight for member in members)
        blended: list[dict[str, Tag]] = [{} for _ in batch.texts]
        for member, method in zip(members, self._methods, strict=True):
            rows = method.tag(batch, max(top, _DEPTH * self.options.top))
            for text, (votes, tags) in enumerate(zip(blended, rows, strict=True)):
                kept = [tag for tag in tags if tag.score >= member.options.min_score]
                keys = [tag.name for tag in kept]
                if member.kind == "categories" and len({other.kind for other in members}) > 1:
                    # The label "Neural Networks" and the keyword "neural network" are one concept.
                    keys = [new or old for old, new in zip(keys, canonicals(keys, batch.languages[text]), strict=True)]
                for rank, (key, tag) in enumerate(zip(keys, kept, strict=True)):
                    vote = tag.score if self.options.blend == "scores" else _HALF_RANK / (_HALF_RANK + rank)
                    merged = votes.setdefault(key, Tag(tag.name, 0.0))
                    merged.score = min(1.0, merged.score + vote * member.weight / total)
                    merged.spelling = merged.spelling or tag.spelling
                    if member.kind == "categories":
                        merged.name = tag.name
        return [sorted(votes.values(), key=lambda tag: -tag.score)[:top] for votes in blended]
