"""TF-IDF, as in section 2.1.1 of Shen's thesis on keyword tagging (Concordia University, 2021), over noun phrases."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.keywords.support.corpus import Corpus, count_corpus
from tagwright.tagging.keywords.support.ranking import PhraseOptions, best_tags
from tagwright.tagging.method import Method, Tag, Training, TrainingOptions
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import Phrases, noun_phrases


class TfIdfOptions(PhraseOptions):
    model: Path | None = Field(None, description="Your corpus's word counts. Without them, general frequencies serve.")


class CountTraining(TrainingOptions):
    pass


class TfIdf(Method[TfIdfOptions]):
    options_type = TfIdfOptions
    training_type = CountTraining
    learns_from_labels = False

    def __init__(self, options: TfIdfOptions) -> None:
        super().__init__(options)
        self._corpus = Corpus(options.model)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        phrases = noun_phrases(batch, self.options.min_words, self.options.max_words)
        return best_tags(batch, phrases, tf_idf(phrases, self._corpus.idf(batch)), top)

    @classmethod
    def train(cls, training: Training, options: CountTraining) -> dict[str, Any]:
        return count_corpus(training)


def tf_idf(phrases: Phrases, idf: NDArray[np.float64]) -> NDArray[np.float64]:
    """A phrase's IDF is the sum of its words', as it would be if they met by chance."""
    return phrases.uses * phrases.summed(idf)
