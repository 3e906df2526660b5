"""Sparse weights, kept by term, so that a text costs only as much as its own terms."""

from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import AHEAD, kernel, lean_kernel, prefetch, unsigned
from tagwright.tagging.compute.model_arrays import Arrays

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]

# A term with weights in one of this many cells is quicker as a whole row.
FILLED_OUT_FROM = 6
# A whole row is a number of vectors of this many floats.
_LANES: Final = 16


class Postings(NamedTuple):
    """A sparse matrix by term. Terms past its end have no entries."""

    first: NDArray[np.uint32]  # [terms + 1]
    cell: NDArray[np.uint32]  # [entries]
    weight: Floats  # [entries]

    @classmethod
    def of(cls, by_term: "csr_array") -> "Postings":
        # Rounded as they will be stored.
        weight = by_term.data.astype(np.float16).astype(np.float32)
        return cls(by_term.indptr.astype(np.uint32), by_term.indices.astype(np.uint32), weight)

    def arrays(self, name: str) -> Arrays:
        return {
            f"{name}_first": self.first,
            f"{name}_cell": self.cell.astype(np.min_scalar_type(self.cell.max(initial=0))),
            f"{name}_weight": self.weight.astype(np.float16),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> "Postings":
        cell, weight = arrays[f"{name}_cell"].astype(np.uint32), arrays[f"{name}_weight"].astype(np.float32)
        return cls(arrays[f"{name}_first"], cell, weight)

    def filled_out(self, cells: int) -> "Postings":
        """The same matrix, with a common term's zeros written out: a whole row is added by vector instructions."""
        entries, cells = np.diff(self.first).astype(np.int64), row_length(cells)
        whole = entries * FILLED_OUT_FROM >= cells
        first = np.append(0, np.where(whole, cells, entries).cumsum()).astype(np.uint32)
        cell, weight = np.zeros(first[-1], np.uint32), np.zeros(first[-1], np.float32)
        _fill_out(*self, whole, first, cell, weight)
        return Postings(first, cell, weight)


@lean_kernel
def row_length(cells: int) -> int:
    return cells + -cells % _LANES


@lean_kernel
def multiply(terms: NDArray[np.int32], amounts: Floats, postings: Postings, sums: Floats) -> None:
    """`sums` has a `row_length`. `terms` goes on past the `amounts`, with those that will be asked for next."""
    first, cell, weight = postings
    for place in range(len(sums)):
        sums[place] = 0
    for entry in range(len(amounts)):
        prefetch(first, terms[min(entry + 2 * AHEAD, len(terms) - 1)])
        coming = first[unsigned(terms[min(entry + AHEAD, len(terms) - 1)])]
        prefetch(weight, coming)
        prefetch(cell, coming)
        term, amount = terms[entry], amounts[entry]
        begin, stop = first[unsigned(term)], first[unsigned(term + 1)]
        if stop - begin == len(sums):
            row = weight[begin:stop]
            for vector in range(len(sums) // _LANES):
                for lane in range(_LANES):
                    sums[unsigned(vector * _LANES + lane)] += amount * row[unsigned(vector * _LANES + lane)]
        else:
            for at in range(begin, stop):
                sums[cell[at]] += amount * weight[at]


@kernel
def _fill_out(
    old_first: NDArray[np.uint32],
    old_cell: NDArray[np.uint32],
    old_weight: Floats,
    whole: NDArray[np.bool_],
    first: NDArray[np.uint32],
    cell: NDArray[np.uint32],
    weight: Floats,
) -> None:
    for term in range(len(whole)):
        for place, old in enumerate(range(old_first[term], old_first[term + 1])):
            at = first[term] + (old_cell[old] if whole[term] else place)
            cell[at], weight[at] = old_cell[old], old_weight[old]
