"""From phrases and their scores to each text's tags."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from tagwright.tagging.method import Options, Tag
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import Phrases, owners

# Two phrases can turn out to be one tag, such as "data base" and "database".
_SPARE = 2


class PhraseOptions(Options):
    min_words: int = Field(1, ge=1, le=4, description="The fewest words in a tag.")
    max_words: int = Field(4, ge=1, le=4, description="The most words in a tag.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_words > self.max_words:
            raise ValueError(f"min_words is {self.min_words}, but max_words is only {self.max_words}")
        return self


class RepeatOptions(PhraseOptions):
    repeats: float = Field(
        1.0, ge=0, le=2, description="A phrase's score is multiplied by its uses to this power. The paper's is 0."
    )


def best_rows(phrases: Phrases, scores: NDArray[np.float64], most: int) -> NDArray[np.int64]:
    """Each text's `most` best phrases that score above 0, text by text. The earlier phrase wins a tie."""
    text = owners(phrases.first)
    order = np.lexsort((-scores, text))
    return order[(np.arange(len(order)) - phrases.first[text] < most) & (scores[order] > 0)]


def best_tags(
    batch: Batch, phrases: Phrases, scores: NDArray[np.float64], top: int, relative: bool = True
) -> list[list[Tag]]:
    """With `relative`, a tag's score is its share of the best one in its text."""
    rows = best_rows(phrases, scores, top + _SPARE)
    text = owners(phrases.first)[rows]
    first = np.searchsorted(text, np.arange(len(batch) + 1))
    chosen = scores[rows]
    if relative:
        chosen = chosen / chosen[first[text]]
    names, spellings = batch.spell(phrases.token[rows], phrases.length[rows])
    tags = list(map(Tag, names, chosen.tolist(), spellings))
    found = []
    for start, end in zip(first[:-1].tolist(), first[1:].tolist(), strict=True):
        own = tags[start:end]
        if len(set(names[start:end])) < len(own):
            own = [tag for at, tag in enumerate(own, start) if names.index(tag.name, start) == at]
        found.append(own[:top])
    return found
