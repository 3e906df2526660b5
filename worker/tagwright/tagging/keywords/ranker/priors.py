"""How often people made a phrase or a word into a tag, in the documents that a ranker learned from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find
from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.keywords.ranker.evidence import Evidence
from tagwright.tagging.keywords.ranker.features import log1p
from tagwright.tagging.text.batch import Batch

# Columns, each a number of documents. A phrase was a candidate, was that and a tag, or was a tag at all.
# A word was in the text, and was anywhere in a tag, at the start of a longer one, or at its end.
SEEN, CHOSEN, TAGGED, INSIDE, OPENING, CLOSING = range(6)
COLUMNS = 6
PRIOR_FEATURES = 10


class Priors(NamedTuple):
    known: Table  # of candidates' keys and of words' keys
    counts: NDArray[np.uint16]  # [known, COLUMNS]


def word_priors(priors: Priors, batch: Batch) -> NDArray[np.float32]:  # [words, 4]
    rates = np.empty((len(batch.words.key), 4), np.float32)
    _word_priors(*priors.known, priors.counts, batch.words.key, rates)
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
    found = batch.candidates
    spans = found.token, found.length, found.key
    _describe(*priors.known, priors.counts, rates, batch.words.of_token, *spans, evidence.candidate, rows, out)


@lean_kernel
def _word_priors(
    keys: NDArray[np.uint64],
    slots: NDArray[np.int32],
    counts: NDArray[np.uint16],
    words: NDArray[np.uint64],
    rates: NDArray[np.float32],
) -> None:
    for word in range(len(words)):
        row = find(keys, slots, words[word])
        seen = wide(counts[row, SEEN]) if row >= 0 else 0
        rates[word, 0] = log1p(seen)
        for column in range(INSIDE, COLUMNS):
            times = wide(counts[row, column]) if row >= 0 else 0
            rates[word, 1 + column - INSIDE] = log1p(4 * times) - log1p(seen + 4)


@lean_kernel
def _describe(
    keys: NDArray[np.uint64],
    slots: NDArray[np.int32],
    counts: NDArray[np.uint16],
    rates: NDArray[np.float32],
    word: NDArray[np.int32],
    tokens: NDArray[np.int32],
    lengths: NDArray[np.int32],
    phrases: NDArray[np.uint64],
    candidates: NDArray[np.int32],
    rows: NDArray[np.int64],
    out: NDArray[np.float32],
) -> None:
    for at in range(len(rows)):
        candidate = candidates[rows[at]]
        row = find(keys, slots, phrases[candidate])
        for column in range(INSIDE):
            out[column, at] = log1p(wide(counts[row, column])) if row >= 0 else 0.0
        first = tokens[candidate]
        last = first + lengths[candidate] - 1
        lowest, highest, total = np.float32(99), np.float32(-99), np.float32(0)
        for token in range(first, last + 1):
            rate = rates[word[token], 1]
            lowest, highest, total = min(lowest, rate), max(highest, rate), total + rate
        out[3, at], out[4, at], out[5, at] = lowest, highest, total / lengths[candidate]
        out[6, at], out[7, at] = rates[word[first], 0], rates[word[first], 2]
        out[8, at], out[9, at] = rates[word[last], 0], rates[word[last], 3]
