"""How often people made a phrase or a word into a tag, in the documents that a ranker learned from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table
from tagwright.tagging.compute.kernels import AHEAD, lean_kernel, prefetch, unsigned, wide
from tagwright.tagging.keywords.ranker.evidence import Evidence
from tagwright.tagging.keywords.ranker.features import log1p
from tagwright.tagging.keywords.ranker.network import STRIP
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
# Columns of `Known.rates`.
_TIMES, _RATE, _OPENS, _CLOSES = range(4)


class Priors(NamedTuple):
    known: Table  # of candidates' keys and of words' keys
    counts: NDArray[np.uint16]  # [known, COLUMNS]


class Known(NamedTuple):
    """What one table holds of a batch's words and candidates."""

    counts: NDArray[np.uint16]  # the table's
    rates: NDArray[np.float32]  # [words, 4]
    row: NDArray[np.int32]  # [candidates] of `counts`, or -1


def look_up(priors: Priors, batch: Batch) -> Known:
    rates = np.empty((len(batch.words.key), 4), np.float32)
    _word_rates(priors.counts, priors.known.rows(batch.words.key), rates)
    return Known(priors.counts, rates, priors.known.rows(batch.candidates.key))


def describe(
    known: Known, batch: Batch, evidence: Evidence, rows: NDArray[np.int64], out: NDArray[np.float32], offset: int
) -> None:
    """Fill PRIOR_FEATURES inputs of `out` [strips, inputs, STRIP], from `offset` on."""
    _describe(known, batch.words.of_token, batch.candidates, evidence.candidate[rows], out, offset)


@lean_kernel
def _word_rates(counts: NDArray[np.uint16], rows: NDArray[np.int32], rates: NDArray[np.float32]) -> None:
    for word in range(len(rows)):
        prefetch(counts, rows[min(word + AHEAD, len(rows) - 1)])
        row = rows[word]
        seen = wide(counts[unsigned(row), SEEN]) if row >= 0 else 0
        rates[word, _TIMES] = log1p(seen)
        for column in range(INSIDE, COLUMNS):
            times = wide(counts[unsigned(row), column]) if row >= 0 else 0
            rates[word, _RATE + column - INSIDE] = log1p(4 * times) - log1p(seen + 4)


@lean_kernel
def _describe(
    known: Known,
    word: NDArray[np.int32],
    found: Candidates,
    candidates: NDArray[np.int32],
    out: NDArray[np.float32],
    offset: int,
) -> None:
    assert out.shape[2] == STRIP
    for strip in range(-(-len(candidates) // STRIP)):
        _describe_strip(known, word, found, candidates[strip * STRIP : (strip + 1) * STRIP], out[strip, offset:])


@lean_kernel
def _describe_strip(
    known: Known, word: NDArray[np.int32], found: Candidates, candidates: NDArray[np.int32], out: NDArray[np.float32]
) -> None:
    counts, rates, row_of = known
    for at in range(len(candidates)):
        candidate = unsigned(candidates[at])
        prefetch(counts, row_of[candidate])
        first, length = found.token[candidate], found.length[candidate]
        opening, closing = rates[unsigned(word[unsigned(first)])], rates[unsigned(word[unsigned(first + length - 1)])]
        lowest, highest, total = np.float32(99), np.float32(-99), np.float32(0)
        for token in range(first, first + length):
            rate = rates[unsigned(word[unsigned(token)]), _RATE]
            lowest, highest, total = min(lowest, rate), max(highest, rate), total + rate
        out[LOWEST_RATE, at], out[HIGHEST_RATE, at], out[MEAN_RATE, at] = lowest, highest, total / length
        out[FIRST_SEEN, at], out[FIRST_OPENS, at] = opening[_TIMES], opening[_OPENS]
        out[LAST_SEEN, at], out[LAST_CLOSES, at] = closing[_TIMES], closing[_CLOSES]
    for at in range(len(candidates)):
        row = row_of[unsigned(candidates[at])]
        for column in range(INSIDE):
            out[column, at] = log1p(wide(counts[unsigned(row), column])) if row >= 0 else 0.0
