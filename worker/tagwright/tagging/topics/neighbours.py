"""Each document's nearest neighbours, found without comparing all pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from tagwright.tagging.embeddings.rows import unit as unit_rows

Vectors = NDArray[np.float32]
# A document is compared with about this many others, whatever the size of the collection.
_COMPARED = 4000
_CELL = 200


def unit(vectors: NDArray[Any]) -> Vectors:
    """Each row at length one, in single precision, in which all of a collection's vectors are kept."""
    return unit_rows(vectors).astype(np.float32, copy=False)


def members(groups: NDArray[np.integer], count: int) -> csr_matrix:  # [count, documents]
    """A matrix that adds up the rows of each group."""
    documents = len(groups)
    return csr_matrix((np.ones(documents, np.float32), (groups, np.arange(documents))), (count, documents))


def neighbour_graph(vectors: Vectors, k: int, seed: int) -> csr_matrix:  # [documents, documents]
    """Row i holds the `k` others with the greatest cosine to document i, weighted by it so that the row sums to one."""
    vectors, k = unit(vectors), min(k, len(vectors) - 1)
    nearest, weights = np.zeros((len(vectors), k), np.int64), np.zeros((len(vectors), k), np.float32)
    for rows, others in _searches(vectors, seed):
        alike = vectors[rows] @ vectors[others].T
        alike[rows[:, None] == others] = -1
        best = np.argpartition(alike, -k, axis=1)[:, len(others) - k :]
        nearest[rows], weights[rows] = others[best], np.take_along_axis(alike, best, axis=1).clip(0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return csr_matrix((weights.ravel(), nearest.ravel(), np.arange(len(vectors) + 1) * k), (len(vectors),) * 2)


def _searches(vectors: Vectors, seed: int) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Some documents, and those to compare them with: the members of the k-means cells that lie nearest to them."""
    count = len(vectors) // _CELL if len(vectors) > _COMPARED else 1
    centres = vectors[np.random.default_rng(seed).choice(len(vectors), count, replace=False)]
    for _ in range(4):
        cells = members((vectors @ centres.T).argmax(axis=1), count)
        centres = unit(cells @ vectors)
    held = np.split(cells.indices.astype(np.int64), cells.indptr[1:-1])
    for own, centre in zip(held, centres, strict=True):
        order = np.argsort(-(centres @ centre), kind="stable")
        enough = np.searchsorted(np.diff(cells.indptr)[order].cumsum(), _COMPARED) + 1
        others = np.concatenate([held[cell] for cell in order[:enough]])[: 2 * _COMPARED]
        for begin in range(0, len(own), _CELL):
            yield own[begin : begin + _CELL], others
