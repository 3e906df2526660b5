"""Sums and lengths of the rows of a table of vectors."""

from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.tagging.compute.kernels import lean_kernel

FloatT = TypeVar("FloatT", np.float32, np.float64)


def summed_rows(table: NDArray[Any], rows: list[list[int]]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each list, the sum of its rows of `table` [lists, dimensions], and their number [lists, 1]."""
    counts, row = np.array(list(map(len, rows)), np.int64), np.fromiter(chain.from_iterable(rows), np.int64)
    if table.dtype != np.float32:  # Numba has no float16.
        table, row = table[row].astype(np.float32), np.arange(len(row))
    elif len(row) and row.max() >= len(table):  # Nor does it check bounds.
        raise TagwrightError(
            f"The word vectors have {len(table):,} rows, too few for their tokenizer. Copy them again."
        )
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    _add_rows(table, row, np.repeat(np.arange(len(rows)), counts), sums)
    return sums, counts.astype(np.float32)[:, None]


@lean_kernel
def _add_rows(
    table: NDArray[np.float32], row: NDArray[np.int64], owner: NDArray[np.int64], sums: NDArray[np.float32]
) -> None:
    for at in range(len(row)):
        added, total = table[row[at]], sums[owner[at]]
        for dimension in range(len(total)):
            total[dimension] += added[dimension]


def unit(vectors: NDArray[FloatT]) -> NDArray[FloatT]:
    """Each row at length 1. A row of zeros stays so."""
    scaled: NDArray[FloatT] = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
