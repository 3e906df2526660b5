"""What the corrections on an index say about the labels of a sample's documents."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from tagwright.indexing.curate.corrections import Corrections, Place
from tagwright.indexing.jobs.records import Correction
from tagwright.tagging.examples import Example
from tagwright.tagging.method import Tag

if TYPE_CHECKING:
    from tagwright.tagging.categories.review.present_model import PresentModel

# Corrections make a model give several labels only if this many documents, and this share of them, were given several.
FEWEST_WITH_SEVERAL, SHARE_WITH_SEVERAL = 5, 0.1


class CorrectedLabels:
    def __init__(self, made: Sequence[Correction], tagger: str) -> None:
        self.tagger = tagger
        self.corrections = Corrections(one for one in made if one.tagger == tagger)
        self.places, self.reviewed = self.corrections.places(tagger), self.corrections.reviewed(tagger)
        self.ids = sorted({place.id for place in self.places})
        self._own_have_several = False
        self._meant_several = 0

    def merged(self, label: str) -> str:
        return self.corrections.route(self.tagger, label, ()).end or label

    def correct(
        self, example: Example, place: Place, scopes: Collection[str], negatives: bool, present: "PresentModel | None"
    ) -> None:
        """Apply the corrections to the example's labels. With `negatives`, a review that leaves none is an answer."""
        own, example.corrected = example.labels, place in self.places
        self._own_have_several |= len(own) > 1
        # Who adds or removes one of several labels has let the others stand.
        if example.corrected and present and present.many and not own and place not in self.reviewed:
            own = present.given([example.text])[0]
        tags = {self.tagger: [Tag(label, 1.0) for label in own]}
        labels = [tag.name for tag in self.corrections.apply(tags, place, scopes, "", "").tags[self.tagger]]
        example.labels = present.leaves(labels) if present and example.corrected else labels
        example.none_fits = negatives and not labels and (example.none_fits or place in self.reviewed)
        # Where a document has one label, adding another is how people say that the first was wrong.
        self._meant_several += len(example.labels) > 1 and (place in self.reviewed or not (own or present))

    def keep_single(self, examples: Sequence[Example], present: "PresentModel | None") -> list[str]:
        """Leave each document its newest label, unless documents are meant to have several. Returns warnings."""
        corrected = sum(example.corrected for example in examples)
        meant = self._meant_several >= max(FEWEST_WITH_SEVERAL, SHARE_WITH_SEVERAL * corrected)
        several = [example for example in examples if len(example.labels) > 1]
        if meant or self._own_have_several or (present and present.many) or not several:
            return []
        for example in several:
            del example.labels[1:]
        return [
            f"{len(several):,} corrected documents have several labels, and the rest have one. Each kept its first."
        ]
