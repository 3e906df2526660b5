"""Grouping document vectors: many small clusters, joined into narrow topics, and those into broad ones."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import kmeans_plusplus

from tagwright.tagging.topics.neighbours import Vectors, members, unit

Groups = NDArray[np.int64]
FEWEST = 5
# A broad topic needs this share of the documents. A smaller group is one thread or series rather than a subject.
_LEAST_BROAD_SHARE = 0.005
_NARROW_FOR_A_BROAD = 3
# Below this likeness to the rest of its broad topic, a narrow one leaves it.
_STRANGER = 0.25
# In joining, how much a group's size counts. At 1 it is Ward's method.
_SIZE_WEIGHT = 0.7


class Likeness(NamedTuple):
    """Groups that are less alike than `apart` are never joined, and those more alike than `same` always are."""

    apart: float
    same: float


_NARROW, _BROAD, _AS_ASKED = Likeness(0.2, 0.9), Likeness(0.15, 0.7), Likeness(-1e9, np.inf)


def group(vectors: Vectors, broad: int | None, seed: int) -> tuple[Groups, Groups]:
    """Each document's narrow topic, or -1, and each narrow topic's broad one. `broad` asks for that many."""
    size = len(vectors)
    most = round(min(size / 12, 1.5 * math.sqrt(size), max(82, 0.65 * math.sqrt(size))))
    most = max(most, min(2 * (broad or 1), size // FEWEST))
    clusters = _k_means(vectors, min(3 * most + 20, size // 3), seed)
    narrow = _joined(vectors, clusters, most, _NARROW, fewest=2 * (broad or 1))[clusters]
    # Stray clusters that fit nowhere can leave too many groups, and then the smallest are no topics.
    sizes = np.bincount(narrow)
    narrow = _keeping(narrow, (sizes >= FEWEST) & (np.argsort(np.argsort(-sizes, kind="stable")) < most))
    held = narrow >= 0
    if not held.any():
        return narrow, narrow[:0]
    if broad is not None:
        return narrow, _joined(vectors[held], narrow[held], broad, _AS_ASKED, fewest=broad)
    parents = _joined(vectors[held], narrow[held], round((narrow.max() + 1) / _NARROW_FOR_A_BROAD), _BROAD, fewest=3)
    parents = _without_strangers(vectors[held], narrow[held], parents)
    large = (np.bincount(parents[narrow[held]]) >= _LEAST_BROAD_SHARE * size)[parents]
    return _keeping(narrow, large), np.unique(parents[large], return_inverse=True)[1]


def _without_strangers(vectors: Vectors, narrow: Groups, parents: Groups) -> Groups:
    """A sizeable narrow topic that has little in common with the rest of its broad one becomes a broad one itself."""
    sums, parents = members(narrow, len(parents)) @ vectors, parents.copy()
    sizeable = np.bincount(narrow) >= 1.5 * _LEAST_BROAD_SHARE * len(narrow)
    unrelated = min(0.0, float(np.median(unit(sums) @ unit(sums).T)))
    for _ in parents:
        rest = (members(parents, parents.max() + 1) @ sums)[parents] - sums
        alike = np.where(sizeable & (np.bincount(parents)[parents] > 1), (unit(sums) * unit(rest)).sum(axis=1), np.inf)
        if alike.min() >= unrelated + (1 - unrelated) * _STRANGER:
            break
        parents[alike.argmin()] = parents.max() + 1
    return parents


def _keeping(groups: Groups, kept: NDArray[np.bool_]) -> Groups:
    """The groups numbered anew, with -1 for the members of all but the `kept` ones."""
    return np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[groups]


def _k_means(vectors: Vectors, count: int, seed: int) -> Groups:
    """On the sphere. A document moves its centre the less, the further it is from it."""
    centres = kmeans_plusplus(vectors[:: 1 + len(vectors) // 15_000], count, random_state=seed)[0]
    for _ in range(7):
        alike = vectors @ centres.T
        clusters = alike.argmax(axis=1)
        centres = unit(members(clusters, count) @ (vectors * alike.max(axis=1, keepdims=True).clip(0)))
    return np.unique(clusters, return_inverse=True)[1]


def _joined(vectors: Vectors, groups: Groups, count: int, likeness: Likeness, fewest: int) -> Groups:  # [groups]
    """Joins groups until `count` are left, as far as their `likeness` allows, and never to less than `fewest`.

    Small groups go first, as in Ward's method but less so, which lets a small and distinct topic survive.
    """
    sizes = np.bincount(groups).astype(np.float64)
    sums, joined = members(groups, len(sizes)) @ vectors, np.arange(len(sizes))
    alike = unit(sums) @ unit(sums).T
    # The vectors are centred, so a few unrelated groups have a cosine well below zero.
    unrelated = min(0.0, float(np.median(alike)))
    apart, same = (unrelated + (1 - unrelated) * limit for limit in likeness)
    np.fill_diagonal(alike, -np.inf)
    for left in range(len(sizes), fewest, -1):
        costs = (1 - alike) * (np.outer(sizes, sizes) / np.add.outer(sizes, sizes)) ** _SIZE_WEIGHT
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
