"""Yang Jian, "Keyword Extraction From Chinese Text Based On Multidimensional Weighted Features" (2016).

The numbers in comments are those of its equations.
"""

from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.keywords.support import cilin
from tagwright.tagging.keywords.support.corpus import Corpus, title_words
from tagwright.tagging.keywords.support.ranking import best_rows, best_tags
from tagwright.tagging.keywords.support.vector_options import VectorOptions, word_vectors
from tagwright.tagging.keywords.support.vector_training import VectorTraining, train_vectors
from tagwright.tagging.method import Method, Tag, Training
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import Phrases, content, owners, terms
from tagwright.tagging.text.phrases.roles import ALONE

# (2). The paper's 0.9 is for people's names; the lexicons do not tell those from other names.
_PART_OF_SPEECH = np.zeros(f.WORD_CLASSES)
_PART_OF_SPEECH[[f.NAME, f.NOUN, f.GERUND, f.VERB, f.PARTICIPLE, f.ADJECTIVE]] = 0.9, 0.7, 0.5, 0.5, 0.3, 0.3
# Table 1. Rows: the first or last paragraph, the second, the others. Columns: its first or last sentence, the others.
_POSITION, _TITLE = np.array([[0.1, 0.05], [0.085, 0.03], [0.045, 0.01]]), 0.2
_FEWEST_KEYWORDS, _MOST_KEYWORDS = 3, 8
# The full form compares every pair of words, so of a long text it takes those that the basic form likes best.
_MOST_COMPARED = 500


class WeightedFeaturesOptions(VectorOptions):
    form: Literal["full", "basic"] = Field("full", description="The full form adds similarity and co-occurrence.")
    weighted: bool = Field(
        True, description="Count a co-occurrence by the other word's basic score. The paper counts all alike."
    )
    thesaurus: Path | None = Field(None, description="Your copy of the extended Cilin. Without it, vectors serve.")
    thesaurus_encoding: str = Field("utf-8-sig", description="The encoding of that file.")
    number: Literal["top", "titles"] = Field(
        "top", description="How many tags: `top`, or as in the paper, the mean length of a title, from 3 to 8."
    )

    @property
    def uses_vectors(self) -> bool:
        return self.form == "full" and not self.thesaurus


class WeightedFeatures(Method[WeightedFeaturesOptions]):
    options_type = WeightedFeaturesOptions
    training_type = VectorTraining
    learns_from_labels = False

    def __init__(self, options: WeightedFeaturesOptions) -> None:
        super().__init__(options)
        self._corpus = Corpus(options.model)
        self._vectors = options.opened() if options.uses_vectors else None
        self._cilin = cilin.Cilin(options.thesaurus, options.thesaurus_encoding) if options.thesaurus else None

    @classmethod
    def prepare(cls, options: WeightedFeaturesOptions) -> WeightedFeaturesOptions:
        return options.prepared() if options.uses_vectors else options

    @classmethod
    def train(cls, training: Training, options: VectorTraining) -> dict[str, Any]:
        return train_vectors(training, options)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        tokens = batch.tokens
        wanted = content(batch)
        words, word_of = terms(batch, wanted)
        letters = tokens.end - tokens.start
        features = _PART_OF_SPEECH[batch.word_classes] * position_weights(batch) * letters / (letters + 1)  # (3, 4)
        # (5) to (7). The frequency in TF-IDF cancels against the mean, and the norm of (6) changes no order.
        scores = self._corpus.idf(batch)[words.token] * np.bincount(word_of[wanted], features[wanted], len(words.uses))
        if self.options.form == "full":
            scores = scores * self._relations(batch, words, word_of, scores)
        # A modifier or a single character says too little as a tag.
        scores = scores * (np.bincount(word_of[wanted], batch.roles[wanted] & ALONE, len(scores)) > 0)
        found = best_tags(batch, words, scores, top)
        if self.options.number == "top":
            return found
        mean = (title_words(batch) + self._corpus.title_words) / (self._corpus.documents + 1)  # (14)
        numbers = np.clip(np.floor(mean + 0.5), _FEWEST_KEYWORDS, _MOST_KEYWORDS).astype(int)
        return [tags[:number] for tags, number in zip(found, numbers.tolist(), strict=True)]

    def _relations(
        self, batch: Batch, words: Phrases, word_of: NDArray[np.int32], scores: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Each word's mean similarity to its text's words (11), times the sum of its co-occurrences with them (13)."""
        compared = np.sort(best_rows(words, scores, _MOST_COMPARED))
        place = np.full(len(scores) + 1, -1)
        place[compared] = np.arange(len(compared))
        token = (place[word_of] >= 0).nonzero()[0]
        word, sentence = place[word_of[token]], np.cumsum(batch.tokens.flags & f.SENTENCE > 0, dtype=np.int64)[token]
        first_token = np.searchsorted(token, batch.tokens.first)
        hashes = batch.tokens.hash[words.token[compared]]
        if self._vectors:
            table, rows = word_vectors(self._vectors, batch, words.token[compared])

        factors = np.zeros(len(scores))
        for text, (low, high) in enumerate(pairwise(np.searchsorted(compared, words.first).tolist())):
            if low == high:
                continue
            if self._cilin:
                distances = self._cilin.distances(hashes[low:high], hashes[low:high])
            else:
                vectors = unit(table[rows[low:high]])
                distances = cilin.FARTHEST * (1 - np.clip(vectors @ vectors.T, 0, 1))
                np.fill_diagonal(distances, 0)
            own = slice(first_token[text], first_token[text + 1])
            together = co_occurrence(word[own] - low, sentence[own])
            if self.options.weighted:
                together = together * scores[compared[low:high]]
            factors[compared[low:high]] = cilin.similarity(distances).mean(axis=1) * together.sum(axis=1)
        return factors


def position_weights(batch: Batch) -> NDArray[np.float64]:  # [tokens]
    """A paragraph begins with a sentence that begins a line."""
    tokens = batch.tokens
    title, opens = tokens.flags & f.TITLE > 0, tokens.flags & f.SENTENCE > 0
    line = np.searchsorted((batch.points == ord("\n")).nonzero()[0], tokens.start)
    breaks = opens & (np.diff(line, prepend=-1) > 0) & ~title
    text, sentence, paragraph = owners(tokens.first), np.cumsum(opens), np.cumsum(breaks)
    before = np.concatenate([[0], paragraph])[tokens.first]
    number, last = paragraph - before[text], np.diff(before)[text]
    row = np.where((number == 1) | (number == last), 0, np.where(number == 2, 1, 2))

    part = np.cumsum(breaks | (title & opens)) - 1
    starts = np.diff(part, prepend=-1).nonzero()[0]
    ends = np.append(starts[1:], len(part)) - 1
    inner = (sentence != sentence[starts[part]]) & (sentence != sentence[ends[part]])
    return np.where(title, _TITLE, _POSITION[row, inner.astype(int)])


def co_occurrence(word: NDArray[np.int64], sentence: NDArray[np.int64]) -> NDArray[np.float64]:  # [words, words]
    """(12): of the sentences that hold either word, the share that hold both."""
    both = np.zeros((word.max() + 1, word.max() + 1))
    _count_pairs(word, sentence, both)
    either: NDArray[np.float64] = both.diagonal()[:, None] + both.diagonal() - both
    return both / either


@kernel
def _count_pairs(word: NDArray[np.int64], sentence: NDArray[np.int64], both: NDArray[np.float64]) -> None:
    """`word` and `sentence` are of the tokens, in the text's order."""
    last_sentence, held, count = np.full(len(both), -1), np.empty(len(both), np.int64), 0
    for token in range(len(word)):
        if token and sentence[token] != sentence[token - 1]:
            count = 0
        new = word[token]
        if last_sentence[new] != sentence[token]:
            for other in held[:count]:
                both[new, other] += 1
                both[other, new] += 1
            both[new, new] += 1
            last_sentence[new], held[count], count = sentence[token], new, count + 1
