"""The network that scores candidates.

It does not use BLAS, whose rounding varies with a matrix's shape. Here each candidate's sums are taken in one order,
so a document scores the same, to the bit, in any batch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.kernels import kernel

# Candidates taken at a time: their features fit the processor's nearest caches.
_STRIP = 256


class Network(NamedTuple):
    """Each layer is [units, inputs + 1], with the bias last. The inputs of each number a multiple of four."""

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    last: NDArray[np.float32]
    calibration: NDArray[np.float32]  # [3] a tag's log-odds from its logit, its text's log-sum-exp of logits, and 1


def logits(network: Network, features: NDArray[np.float32], count: int) -> NDArray[np.float32]:  # [count]
    """`features` is [inputs, at least count]."""
    lower = np.empty((len(network.first), features.shape[1]), np.float32)
    upper = np.empty((len(network.second), features.shape[1]), np.float32)
    out = np.empty((1, count), np.float32)
    _layer(network.first, features, lower, count, np.float32(0))
    _layer(network.second, lower, upper, count, np.float32(0))
    _layer(network.last, upper, out, count, np.float32(-np.inf))
    scores: NDArray[np.float32] = out[0]
    return scores


@kernel
def _layer(
    weights: NDArray[np.float32], inputs: NDArray[np.float32], out: NDArray[np.float32], count: int, floor: np.float32
) -> None:
    width = weights.shape[1] - 1
    sums = np.empty(_STRIP, np.float32)
    for begin in range(0, count, _STRIP):
        size = min(_STRIP, count - begin)
        for unit in range(len(weights)):
            for at in range(size):
                sums[at] = weights[unit, width]
            for i in range(0, width, 4):
                a, b, c, d = weights[unit, i], weights[unit, i + 1], weights[unit, i + 2], weights[unit, i + 3]
                p, q, r, s = inputs[i, begin:], inputs[i + 1, begin:], inputs[i + 2, begin:], inputs[i + 3, begin:]
                for at in range(size):
                    sums[at] += (a * p[at] + b * q[at]) + (c * r[at] + d * s[at])
            target = out[unit, begin:]
            for at in range(size):
                target[at] = max(sums[at], floor)
