"""Which texts are foreign to a classifier, and so get none of its labels.

A text is foreign where its words are unfamiliar and the classifier is unsure, each beyond what is usual for the
model's own documents. The bar is set on held-out documents, so that it costs few right labels.
"""

from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse.term_vectors import CHARACTERS_AT_ONCE
from tagwright.tagging.categories.support.familiar_words import Familiarity, FamiliarWords, WordCounts
from tagwright.tagging.text.batch import batches_of

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Rows, Task

# The share of held-out documents that may lose a right label.
COST = 0.003
# The bar for a model with too few held-out documents to show its own. Larger models mostly find theirs near it.
USUAL_BAR = -3.0
CONFIDENCE_WEIGHT = 0.75
# The mean over this many words is half noise.
FEW_WORDS = 12.0
LENGTH_POWER = 0.75
# A text whose words are this much commoner in the training documents than elsewhere is never foreign.
SURELY_FAMILIAR = 1.0
# Documents made from one template would otherwise leave no room for any other.
LEAST_FAMILIARITY_SPREAD, LEAST_CONFIDENCE_SPREAD = 0.2, 1.0
FOLDS = 5
# A word of a label's name counts as a rare word that this many documents hold.
NAME_USES = 5.0

Floats = NDArray[np.float32]


class Usual(msgspec.Struct, frozen=True):
    """A measure's median and standard deviation among the model's own documents."""

    median: float
    spread: float

    @classmethod
    def of(cls, values: Floats, least_spread: float) -> "Usual":
        return cls(float(np.median(values)), max(float(values.std()), least_spread))

    def shortfall(self, values: Floats) -> Floats:
        """In standard deviations. It is 0 above the median, so that plenty of one measure hides no lack of another."""
        return np.minimum((values - self.median) / self.spread, 0)


class Gate(msgspec.Struct, frozen=True):
    familiarity: Usual
    confidence: Usual
    words: float  # in the median document
    bar: float = USUAL_BAR
    # False where the model's own documents often hold nothing but stop words and new words.
    needs_known_word: bool = True

    def admits(self, found: Familiarity, chances: Floats) -> NDArray[np.bool_]:
        """`chances` is [texts, columns]."""
        return (self._fit(found, chances) >= self.bar) & (found.any_known | (not self.needs_known_word))

    @property
    def _noise(self) -> float:
        """The share of noise in the familiarity of the median document."""
        return FEW_WORDS / (self.words + FEW_WORDS)

    def _fit(self, found: Familiarity, chances: Floats) -> Floats:
        trust = np.sqrt(found.words / (found.words + FEW_WORDS) * (self.words + FEW_WORDS) / self.words)
        # The spread among short documents is mostly noise, which a much longer text does not have.
        longer = (found.words / self.words) ** (LENGTH_POWER * self._noise)
        trust = np.where(found.words > self.words, np.maximum(trust, longer), trust)
        fit = trust * self.familiarity.shortfall(found.mean)
        fit += CONFIDENCE_WEIGHT * self.confidence.shortfall(_confidence(chances))
        return np.where(found.mean >= SURELY_FAMILIAR, 0, fit)

    @classmethod
    def learn(cls, found: Familiarity, chances: Floats, right: NDArray[np.bool_]) -> "Gate":
        """From held-out documents. `right` says of each whether its likeliest label is one of its own."""
        gate = cls(
            Usual.of(found.mean, LEAST_FAMILIARITY_SPREAD),
            Usual.of(_confidence(chances), LEAST_CONFIDENCE_SPREAD),
            max(float(np.median(found.words)), 1.0),
        )
        spare, bare = int(COST * len(right)), int((right & ~found.any_known).sum())
        needs_known_word = bare <= max(1, spare // 2)
        if needs_known_word:
            spare, right = spare - bare, right & found.any_known
        fits = np.sort(gate._fit(found, chances)[right])
        # A new document falls below the n-th lowest of these n times as often as it falls below all of them.
        bar = fits[min(spare, len(fits)) - 1] if spare > 0 and len(fits) else fits.min(initial=USUAL_BAR)
        # A few new words sway a short text, and tomorrow's texts have more new words than held-out ones do.
        highest = USUAL_BAR * (1 + gate._noise) / 2
        return msgspec.structs.replace(gate, bar=min(float(bar), highest), needs_known_word=needs_known_word)


def _confidence(chances: Floats) -> Floats:
    best = chances.max(axis=1).clip(0.01, 0.999)
    logits: Floats = np.log(best / (1 - best))
    return logits


def learn_words(task: "Task", held_out: "Rows") -> tuple[FamiliarWords, Familiarity]:
    """The words of the labelled documents, and how familiar each held-out one is without its own and its replies'."""
    from tagwright.tagging.categories.sparse.label_names import name_texts

    fold = task.groups % FOLDS
    names = WordCounts.of(name_texts(task.labels))
    names = names._replace(texts=np.full(len(names.texts), NAME_USES), zipf=np.zeros_like(names.zipf))
    rows = {number: np.flatnonzero(~task.negative & (fold == number)).tolist() for number in range(FOLDS)}
    counts = {number: WordCounts.of([task.texts[row] for row in own]) for number, own in rows.items() if len(own)}
    found = Familiarity.empty(len(held_out))
    for number in range(FOLDS):
        task.progress("Learning what is foreign", number, FOLDS)
        words = WordCounts.joined([names, *(own for other, own in counts.items() if other != number)]).familiar()
        places = np.flatnonzero(fold[held_out] == number)
        for start, batch in batches_of([task.texts[row] for row in held_out[places]], CHARACTERS_AT_ONCE):
            for whole, part in zip(found, words.of(batch), strict=True):
                whole[places[start : start + len(batch)]] = part
    return WordCounts.joined([names, *counts.values()]).familiar(), found
