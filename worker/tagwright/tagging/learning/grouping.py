"""Grouping document vectors: many small clusters, joined into narrow topics, and those into broad ones."""

import math

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import kmeans_plusplus

from tagwright.tagging.topics.neighbours import Vectors, members, unit

Groups = NDArray[np.int64]
# Groups whose centres have this cosine are one topic, and below the other they are never joined unasked.
SAME_NARROW, SAME_BROAD, UNRELATED = 0.9, 0.7, 0.15
FEWEST = 5
LINK, MOST, PER, NARROW_APART = 0.6, 76, 2.8, 0.35


def group(vectors: Vectors, broad: int | None, seed: int) -> tuple[Groups, Groups]:
    """Each document's narrow topic, or -1, and each narrow topic's broad one. `broad` asks for that many."""
    size = len(vectors)
    narrow = round(min(size / 12, 1.5 * math.sqrt(size), max(MOST, 0.65 * math.sqrt(size))))
    narrow = max(narrow, min(2 * (broad or 1), size // FEWEST))
    clusters = _k_means(vectors, min(3 * narrow + 20, size // 3), seed)
    topics = _joined(vectors, clusters, narrow, NARROW_APART, SAME_NARROW if broad is None else 0.97)[clusters]
    # Stray clusters that fit nowhere can leave too many groups, and then the smallest are no topics.
    sizes = np.bincount(topics)
    large = (sizes >= FEWEST) & (np.argsort(np.argsort(-sizes, kind="stable")) < narrow)
    topics = np.where(large, large.cumsum() - 1, -1)[topics]
    kept = topics >= 0
    if broad is not None:
        return topics, _joined(vectors[kept], topics[kept], broad, -1, np.inf)
    return topics, _joined(vectors[kept], topics[kept], max(2, round(narrow / PER)), UNRELATED, SAME_BROAD)


def _k_means(vectors: Vectors, count: int, seed: int) -> Groups:
    """On the sphere. A document moves its centre the less, the further it is from it."""
    centres = kmeans_plusplus(vectors[:: 1 + len(vectors) // 15_000], count, random_state=seed)[0]
    for _ in range(7):
        alike = vectors @ centres.T
        clusters = alike.argmax(axis=1)
        centres = unit(members(clusters, count) @ (vectors * alike.max(axis=1, keepdims=True).clip(0)))
    return np.unique(clusters, return_inverse=True)[1]


def _joined(vectors: Vectors, groups: Groups, count: int, apart: float, same: float) -> Groups:  # [groups]
    """Joins groups until `count` are left. None with a cosine below `apart` are joined, and all above `same` are.

    Small groups go first, as in Ward's method but less so, which lets a small and distinct topic survive.
    """
    sizes = np.bincount(groups).astype(np.float64)
    sums, joined = members(groups, len(sizes)) @ vectors, np.arange(len(sizes))
    alike = unit(sums) @ unit(sums).T
    np.fill_diagonal(alike, -np.inf)
    for left in range(len(sizes), 2 if apart > -1 else 1, -1):
        costs = (1 - alike) * (np.outer(sizes, sizes) / np.add.outer(sizes, sizes)) ** LINK
        costs[alike < (apart if left > count else same)] = np.inf
        if costs.min() == np.inf:
            break
        one, other = divmod(int(costs.argmin()), len(sizes))
        sums[one] += sums[other]
        sizes[one] += sizes[other]
        joined[joined == other] = one
        alike[one] = alike[:, one] = np.where(np.isfinite(alike[one]), unit(sums) @ unit(sums[[one]])[0], -np.inf)
        alike[other] = alike[:, other] = -np.inf
    return np.unique(joined, return_inverse=True)[1]
