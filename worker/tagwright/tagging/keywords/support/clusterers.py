"""The three clusterers of Shen's thesis, for the few dozen points of one document.

At that size scikit-learn's affinity propagation and mean shift spend nearly all their time in Python, so those two
are written out here. The tests compare them with scikit-learn's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import kernel

_DAMPING, _MOST_ROUNDS, _STEADY_ROUNDS = 0.7, 200, 15
_BISECTIONS = 10
Floats = NDArray[np.float64]


class Clusters(NamedTuple):
    labels: NDArray[np.int64]  # [points] each one's cluster
    exemplars: NDArray[np.int64]  # [clusters] the point nearest each centre


def squared_distances(points: Floats) -> Floats:  # [points, points]
    products = points @ points.T
    lengths = products.diagonal()
    distances: Floats = np.maximum(lengths[:, None] + lengths - 2 * products, 0)
    return distances


def affinity_propagation(distances: Floats, preference: Floats | None = None) -> Clusters:
    """A point's `preference` is its similarity to itself. The default is the median similarity, as in the thesis."""
    count = len(distances)
    similarity = -distances
    np.fill_diagonal(similarity, np.median(similarity) if preference is None else preference)
    # Between equal points the messages would swing for ever, so earlier ones are favoured a little.
    similarity -= np.arange(count) * (1e-7 * distances.max() + 1e-12)
    exemplars = _exemplars(similarity).nonzero()[0]
    if not len(exemplars):
        exemplars = similarity.sum(axis=0).argmax(keepdims=True)
    labels = distances[:, exemplars].argmin(axis=1)
    labels[exemplars] = np.arange(len(exemplars))
    return Clusters(labels, exemplars)


@kernel
def _exemplars(similarity: Floats) -> NDArray[np.bool_]:
    count = len(similarity)
    responsibility, availability = np.zeros((count, count)), np.zeros((count, count))
    support, chosen, steady = np.empty(count), np.zeros(count, np.bool_), 0
    for _ in range(_MOST_ROUNDS if count > 1 else 0):
        for k in range(count):
            support[k] = 0.0
        for i in range(count):
            best, highest, second = 0, -np.inf, -np.inf
            for k in range(count):
                value = availability[i, k] + similarity[i, k]
                if value > highest:
                    best, highest, second = k, value, highest
                elif value > second:
                    second = value
            for k in range(count):
                new = similarity[i, k] - (second if k == best else highest)
                responsibility[i, k] = _DAMPING * responsibility[i, k] + (1 - _DAMPING) * new
                support[k] += responsibility[i, k] if i == k else max(responsibility[i, k], 0.0)
        steady, clusters = steady + 1, 0
        for i in range(count):
            for k in range(count):
                own = responsibility[i, k]
                new = support[k] - own if i == k else min(support[k] - max(own, 0.0), 0.0)
                availability[i, k] = _DAMPING * availability[i, k] + (1 - _DAMPING) * new
            leads = availability[i, i] + responsibility[i, i] > 0
            clusters += leads
            if leads != chosen[i]:
                chosen[i], steady = leads, 0
        if clusters and steady >= _STEADY_ROUNDS:
            break
    return chosen


def k_means(points: Floats, clusters: int) -> Clusters:
    from sklearn.cluster import KMeans

    clusters = min(clusters, len({point.tobytes() for point in points.round(6) + 0.0}))
    fitted = KMeans(clusters, n_init=1, random_state=0).fit(points)
    return _nearest(fitted.transform(points).T)


def mean_shift(distances: Floats, bandwidth: float) -> Clusters:
    """With a flat kernel. A centre is a mean of points, so it is held as their weights, whatever the dimensions."""
    near = distances <= bandwidth**2
    for _ in range(_MOST_ROUNDS):
        weights = near / near.sum(axis=1, keepdims=True)  # [centres, points]
        mean_distance = weights @ distances
        spread = (mean_distance * weights).sum(axis=1) / 2
        to_points = mean_distance - spread[:, None]
        moved = to_points <= bandwidth**2 * (1 + 1e-9)
        if (moved == near).all():
            break
        near = moved
    apart = mean_distance @ weights.T - spread[:, None] - spread > bandwidth**2
    free, centres = np.ones(len(distances), np.bool_), []
    for centre in np.argsort(-near.sum(axis=1), kind="stable").tolist():
        if free[centre]:
            centres.append(centre)
            free &= apart[centre]
    return _nearest(to_points[centres])


def mean_shift_to(distances: Floats, clusters: int) -> Clusters:
    """The thesis tunes the bandwidth until it gives about as many clusters as affinity propagation does."""
    low, high, tried = 0.0, float(np.sqrt(distances.max())) + 1e-6, []
    for _ in range(_BISECTIONS):
        bandwidth = (low + high) / 2
        tried.append(found := mean_shift(distances, bandwidth))
        if len(found.exemplars) == clusters:
            break
        low, high = (bandwidth, high) if len(found.exemplars) > clusters else (low, bandwidth)
    return min(tried, key=lambda found: abs(len(found.exemplars) - clusters))


def _nearest(to_points: Floats) -> Clusters:
    """From the distance of each centre to each point."""
    used, labels = np.unique(to_points.argmin(axis=0), return_inverse=True)
    own = labels == np.arange(len(used))[:, None]
    # The two points of a pair are equally near their centre, and rounding would choose between them.
    return Clusters(labels, np.where(own, to_points[used].round(9), np.inf).argmin(axis=1))
