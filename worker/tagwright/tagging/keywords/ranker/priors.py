"""How often people made a phrase or a word into a tag, in the documents that a ranker learned from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find
from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.keywords.ranker.evidence import Evidence
from tagwright.tagging.keywords.ranker.features import log1p
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.candidates import Candidates

# Columns, each a number of documents. A phrase was a candidate, was that and a tag, or was a tag at all.
# A word was in the text, and was anywhere in a tag, at the start of a longer one, or at its end.
SEEN, CHOSEN, TAGGED, INSIDE, OPENING, CLOSING = range(6)
COLUMNS = 6
# The features that a table adds. The first three are the phrase's SEEN, CHOSEN and TAGGED. A word's rate is how often
# it was in a tag, for the times that it was seen.
LOWEST_RATE, HIGHEST_RATE, MEAN_RATE, FIRST_SEEN, FIRST_OPENS, LAST_SEEN, LAST_CLOSES = range(3, 10)
PRIOR_FEATURES = 10
# Columns of `word_priors`.
_TIMES, _RATE, _OPENS, _CLOSES = range(4)


class Priors(NamedTuple):
    known: Table  # of candidates' keys and of words' keys
    counts: NDArray[np.uint16]  # [known, COLUMNS]


def word_priors(priors: Priors, batch: Batch) -> NDArray[np.float32]:  # [words, 4]
    rates = np.empty((len(batch.words.key), 4), np.float32)
    _word_priors(priors, batch.words.key, rates)
    return rates


def describe(
    priors: Priors,
    rates: NDArray[np.float32],
    batch: Batch,
    evidence: Evidence,
    rows: NDArray[np.int64],
    out: NDArray[np.float32],
) -> None:
    """Fill the first PRIOR_FEATURES rows of `out`. `rates` comes from `word_priors`."""
    _describe(priors, rates, batch.words.of_token, batch.candidates, evidence.candidate, rows, out)


@lean_kernel
def _word_priors(priors: Priors, words: NDArray[np.uint64], rates: NDArray[np.float32]) -> None:
    (keys, slots), counts = priors
    for word in range(len(words)):
        row = find(keys, slots, words[word])
        seen = wide(counts[row, SEEN]) if row >= 0 else 0
        rates[word, _TIMES] = log1p(seen)
        for column in range(INSIDE, COLUMNS):
            times = wide(counts[row, column]) if row >= 0 else 0
            rates[word, _RATE + column - INSIDE] = log1p(4 * times) - log1p(seen + 4)


@lean_kernel
def _describe(
    priors: Priors,
    rates: NDArray[np.float32],
    word: NDArray[np.int32],
    found: Candidates,
    candidates: NDArray[np.int32],
    rows: NDArray[np.int64],
    out: NDArray[np.float32],
) -> None:
    (keys, slots), counts = priors
    # Look-ups wait for memory. In a short loop of their own, several wait at once.
    for at in range(len(rows)):
        row = find(keys, slots, found.key[candidates[rows[at]]])
        for column in range(INSIDE):
            out[column, at] = log1p(wide(counts[row, column])) if row >= 0 else 0.0
    for at in range(len(rows)):
        candidate = candidates[rows[at]]
        first = found.token[candidate]
        last = first + found.length[candidate] - 1
        lowest, highest, total = np.float32(99), np.float32(-99), np.float32(0)
        for token in range(first, last + 1):
            rate = rates[word[token], _RATE]
            lowest, highest, total = min(lowest, rate), max(highest, rate), total + rate
        out[LOWEST_RATE, at], out[HIGHEST_RATE, at] = lowest, highest
        out[MEAN_RATE, at] = total / found.length[candidate]
        out[FIRST_SEEN, at], out[FIRST_OPENS, at] = rates[word[first], _TIMES], rates[word[first], _OPENS]
        out[LAST_SEEN, at], out[LAST_CLOSES, at] = rates[word[last], _TIMES], rates[word[last], _CLOSES]
