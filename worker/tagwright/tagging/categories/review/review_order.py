"""The order in which to review documents, so that each review teaches a model the most."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.teaching.structure import Floats, Structure

# Likeness is a cosine to this power, so that a review speaks only for documents that are much like it.
LIKENESS_POWER = 3
DOUBT_POWER = 1.5
# The doubt about a text that gets no label at all. It may be a new subject, or just noise.
UNLABELLED_DOUBT = 0.5


def doubt(chances: Floats, many: bool) -> Floats:
    """From 0 to 1: how near the two best labels are, or with `many`, how near any label is to an even chance."""
    if many:
        unsure = 1 - 2 * np.abs(chances - 0.5).min(axis=1)
    else:
        best = np.sort(chances, axis=1)[:, -2:]
        unsure = 1 - (best[:, -1] - best[:, 0])
    return np.where(chances.any(axis=1), unsure, UNLABELLED_DOUBT).clip(0.01, 1).astype(np.float32)


def review_order(structure: Structure, doubts: Floats, reviewed: NDArray[np.bool_], count: int) -> list[int]:
    """Each next document is doubtful itself, and like many doubtful ones that no review speaks for yet.

    This is greedy facility location. Memory grows with the square of the documents, so give it a few thousand.
    """
    waiting = np.flatnonzero(~reviewed & structure.rows.known)
    vectors, weights = structure.smoothed[waiting], doubts[waiting] ** DOUBT_POWER
    likeness = (vectors @ vectors.T).clip(0) ** LIKENESS_POWER
    covered = (vectors @ structure.smoothed[reviewed].T).max(axis=1, initial=0) ** LIKENESS_POWER
    # A gain can only fall, so it is computed again only when its old value is the best.
    gains = np.maximum(likeness - covered, 0) @ weights * weights
    order: list[int] = []
    while len(order) < min(count, len(waiting)):
        best = int(gains.argmax())
        gains[best] = min(gains[best], np.maximum(likeness[best] - covered, 0) @ weights * weights[best])
        if gains.argmax() == best:
            order.append(int(waiting[best]))
            covered, gains[best] = np.maximum(covered, likeness[best]), -1
    return order
