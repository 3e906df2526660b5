"""TextRank: Mihalcea and Tarau, "TextRank: Bringing Order into Texts" (EMNLP 2004), with weighted edges as in
section 2.1.1 of Shen's thesis (Concordia University, 2021).
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.keywords.support.ranking import RepeatOptions, best_tags
from tagwright.tagging.method import Method, Tag
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import content, noun_phrases, terms

_TOLERANCE, _MOST_ROUNDS = 1e-4, 100


class TextRankOptions(RepeatOptions):
    window: int = Field(3, ge=2, le=50, description="Words are linked when they lie within a span of this many.")
    damping: float = Field(0.85, gt=0, lt=1, description="The share of a word's score that comes from its links.")


class TextRank(Method[TextRankOptions]):
    options_type = TextRankOptions

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        phrases = noun_phrases(batch, self.options.min_words, self.options.max_words)
        scores = phrases.summed(self.word_scores(batch))
        return best_tags(batch, phrases, scores * phrases.uses**self.options.repeats, top)

    def word_scores(self, batch: Batch) -> NDArray[np.float64]:  # [tokens]
        words, of_token = terms(batch, content(batch))
        token = (of_token >= 0).nonzero()[0]
        first = np.searchsorted(token, batch.tokens.first)
        # The last entry is for the tokens that are no vertex.
        scores = np.zeros(len(words.token) + 1)
        _rank(first, token, of_token[token], words.first, self.options.window, self.options.damping, scores)
        return scores[of_token]


@kernel
def _rank(
    first: NDArray[np.int64],
    token: NDArray[np.int64],
    vertex: NDArray[np.int32],
    first_vertex: NDArray[np.int64],
    window: int,
    damping: float,
    scores: NDArray[np.float64],
) -> None:
    """`token` and `vertex` list the words of the graph in order. Edges are walked in the text, and never stored."""
    degree, share, received = np.zeros(len(scores)), np.ones(len(scores)), np.zeros(len(scores))
    for text in range(len(first) - 1):
        _vote(first[text], first[text + 1], token, vertex, window, share, degree)
        for word in range(first_vertex[text], first_vertex[text + 1]):
            scores[word] = 1.0
        for _ in range(_MOST_ROUNDS):
            for word in range(first_vertex[text], first_vertex[text + 1]):
                share[word], received[word] = scores[word] / max(degree[word], 1.0), 0.0
            _vote(first[text], first[text + 1], token, vertex, window, share, received)
            change = 0.0
            for word in range(first_vertex[text], first_vertex[text + 1]):
                score = 1 - damping + damping * received[word]
                change, scores[word] = max(change, abs(score - scores[word]) / score), score
            if change < _TOLERANCE:
                break


@kernel
def _vote(
    start: int,
    end: int,
    token: NDArray[np.int64],
    vertex: NDArray[np.int32],
    window: int,
    share: NDArray[np.float64],
    received: NDArray[np.float64],
) -> None:
    for left in range(start, end):
        for right in range(left + 1, end):
            if token[right] - token[left] >= window:
                break
            if vertex[left] != vertex[right]:
                received[vertex[left]] += share[vertex[right]]
                received[vertex[right]] += share[vertex[left]]
