"""One label's weights: a support vector machine, and the centroid of its documents.

The machine is solved by dual coordinate descent (Hsieh et al. 2008), on terms scaled by their naive Bayes log-count
ratios (Wang and Manning 2012).
"""

from typing import Final

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse.term_vectors import Rows

# A term is scaled by PLAIN_SHARE + |ratio|, and the ratio adds SMOOTHING to each count.
PLAIN_SHARE: Final = 0.5
SMOOTHING: Final = 0.3
BIAS_SHARE: Final = 0.3
PASSES: Final = 8
# After the second pass, a document this far beyond the margin is not looked at again.
SAFE_DISTANCE: Final = 0.25

Floats = NDArray[np.float32]


class Solver:
    """Holds the work space, so that a label costs only as much as the documents that it learns from."""

    def __init__(self, rows: Rows, learn: NDArray[np.intp], terms: int, cost: float | NDArray[np.float64]) -> None:
        """`cost` is that of an error: one for all documents, or one for each."""
        self.rows, self.costs = rows, np.full(len(rows.known), cost, np.float64)
        self.uses = np.zeros(terms, np.float32)
        _count_uses(rows.first, rows.column.view(np.uint32), learn, self.uses)
        self.entries = float(self.uses.sum(dtype=np.float64))
        self.space = np.zeros((terms, 2), np.float32)
        self.touched = np.empty(terms + 1, np.uint32)

    def machine(
        self, yes: NDArray[np.intp], no: NDArray[np.intp], seed: int
    ) -> tuple[NDArray[np.int32], Floats, float]:
        """Terms, their weights, and the bias."""
        first, column, value = self.rows.first, self.rows.column.view(np.uint32), self.rows.value
        documents = np.concatenate([yes, no])
        count = _scale(first, column, documents, len(yes), self.uses, self.entries, self.space, self.touched)
        bias = _descend(first, column, value, documents, len(yes), self.costs[documents], seed, self.space)
        return *_collect(self.space, self.touched[:count]), bias

    def centroid(self, yes: NDArray[np.intp]) -> tuple[NDArray[np.int32], Floats]:
        count = _add_up(self.rows.first, self.rows.column, self.rows.value, yes, self.space, self.touched)
        terms, sums = _collect(self.space, self.touched[:count])
        return terms, sums


# Reordered sums vectorise. Only training does them, so a model's tags stay exact.
loose = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)


@loose
def _count_uses(first: NDArray[np.int64], column: NDArray[np.uint32], learn: NDArray[np.intp], uses: Floats) -> None:
    for document in learn:
        for term in column[first[document] : first[document + 1]]:
            uses[term] += 1


@loose
def _add_up(
    first: NDArray[np.int64],
    column: NDArray[np.int32],
    value: Floats,
    yes: NDArray[np.intp],
    space: Floats,
    touched: NDArray[np.uint32],
) -> int:
    count = 0
    for document in yes:
        for entry in range(first[document], first[document + 1]):
            touched[count] = column[entry]
            count += space[column[entry], 0] == 0
            space[column[entry], 0] += value[entry]
    return count


@loose
def _scale(
    first: NDArray[np.int64],
    column: NDArray[np.uint32],
    documents: NDArray[np.intp],
    positives: int,
    uses: Floats,
    entries: float,
    space: Floats,
    touched: NDArray[np.uint32],
) -> int:
    """Put each term's squared scale in `space[:, 1]`, list the terms in `touched`, and return their number."""
    count = own_entries = 0
    for place, document in enumerate(documents):
        own = place < positives
        own_entries += own * (first[document + 1] - first[document])
        for term in column[first[document] : first[document + 1]]:
            touched[count] = term
            count += space[term, 1] == 0
            space[term, 0] += own
            space[term, 1] = 1
    smoothing = SMOOTHING * len(uses)
    sizes = (entries - own_entries + smoothing) / (own_entries + smoothing)
    for term in touched[:count]:
        ratio = np.log(np.float32((space[term, 0] + SMOOTHING) / (uses[term] - space[term, 0] + SMOOTHING) * sizes))
        space[term, 0], space[term, 1] = 0, (PLAIN_SHARE + abs(ratio)) ** 2
    return count


@loose
def _descend(
    first: NDArray[np.int64],
    column: NDArray[np.uint32],
    value: Floats,
    documents: NDArray[np.intp],
    positives: int,
    costs: NDArray[np.float64],
    seed: int,
    space: Floats,
) -> float:
    """Minimise the squared hinge loss. The weights, for unscaled terms, end up in `space[:, 0]`."""
    np.random.seed(seed)
    square, alpha = np.zeros(len(documents)), np.zeros(len(documents))
    for number, document in enumerate(documents):
        total = np.float32(0)
        for entry in range(np.uint64(first[document]), np.uint64(first[document + 1])):
            total += value[entry] * value[entry] * space[column[entry], 1]
        square[number] = total
    # Measured against the usual length of a scaled document, one `cost` suits every label and every collection.
    usual = max(square.mean(), 1e-6)
    slack, bias_square, bias = usual / (2 * costs), usual * BIAS_SHARE, 0.0
    active = np.arange(len(documents))
    for passes in range(PASSES):
        np.random.shuffle(active)
        kept = 0
        for place in active:
            begin, stop = np.uint64(first[documents[place]]), np.uint64(first[documents[place] + 1])
            sign, score = 1 if place < positives else -1, np.float32(0)
            for entry in range(begin, stop):
                score += value[entry] * space[column[entry], 0]
            gradient = sign * (score + bias) - 1 + slack[place] * alpha[place]
            if passes == 0 or alpha[place] > 0 or gradient < SAFE_DISTANCE:
                active[kept] = place
                kept += 1
            change = max(-gradient / (square[place] + bias_square + slack[place]), -alpha[place])
            if change != 0:
                alpha[place] += change
                step = np.float32(change * sign)
                bias += float(step) * bias_square
                for entry in range(begin, stop):
                    space[column[entry], 0] += step * value[entry] * space[column[entry], 1]
        active = active[:kept]
    return bias


@loose
def _collect(space: Floats, touched: NDArray[np.uint32]) -> tuple[NDArray[np.int32], Floats]:
    """Take the weights that are not zero out of `space`, and leave it clean."""
    terms, weights = np.empty(len(touched), np.int32), np.empty(len(touched), np.float32)
    count = 0
    for term in touched:
        terms[count], weights[count] = term, space[term, 0]
        count += space[term, 0] != 0
        space[term, 0] = space[term, 1] = 0
    return terms[:count], weights[:count]
