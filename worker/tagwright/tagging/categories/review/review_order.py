"""The order in which to review documents, so that each review teaches a model the most.

It does not ask the model what it is unsure of. Those documents are mostly odd ones, and reviewing them taught less
than reviewing random ones did.
"""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.teaching.structure import Structure

# Memory grows with the square of the documents to choose among.
CANDIDATES = 2000
# Likeness is a cosine to this power, so that a review speaks only for documents that are much like it.
LIKENESS_POWER = 3


def review_order(structure: Structure, reviewed: NDArray[np.bool_], count: int) -> list[int]:
    """Each next document is the one most like the others that no review speaks for yet: greedy facility location."""
    waiting = np.flatnonzero(~reviewed & structure.rows.known)
    vectors = structure.smoothed[waiting]
    likeness = (vectors @ vectors.T).clip(0) ** LIKENESS_POWER
    covered = (vectors @ structure.smoothed[reviewed].T).max(axis=1, initial=0) ** LIKENESS_POWER
    # A gain can only fall, so it is computed again only when its old value is the best.
    gains = np.maximum(likeness - covered, 0).sum(axis=1)
    order: list[int] = []
    while len(order) < min(count, len(waiting)):
        best = int(gains.argmax())
        gains[best] = min(gains[best], np.maximum(likeness[best] - covered, 0).sum())
        if gains.argmax() == best:
            order.append(int(waiting[best]))
            covered, gains[best] = np.maximum(covered, likeness[best]), -1
    return order
