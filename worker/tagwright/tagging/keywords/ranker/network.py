"""The network that scores candidates.

It does not use BLAS, whose rounding varies with a matrix's shape. Here each candidate's sums are taken in one order,
so a document scores the same, to the bit, in any batch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel

# Candidates taken at a time: their features fit the processor's nearest caches.
_STRIP = 256
# The floats in a cache line.
_LINE = 16


class Network(NamedTuple):
    """Each layer is [units, inputs + 1], with the bias last. The inputs of each number a multiple of four."""

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    last: NDArray[np.float32]
    calibration: NDArray[np.float32]  # [3] a tag's log-odds from its logit, its text's log-sum-exp of logits, and 1


def aligned(rows: int, columns: int) -> NDArray[np.float32]:  # [rows, at least columns]
    """Uninitialised. Each row starts a cache line, so that no vector instruction reads two."""
    columns += -columns % _LINE
    flat = np.empty(rows * columns + _LINE, np.float32)
    start = -(flat.ctypes.data // flat.itemsize) % _LINE
    return flat[start : start + rows * columns].reshape(rows, columns)


def logits(network: Network, features: NDArray[np.float32], count: int) -> NDArray[np.float32]:  # [count]
    """`features` is [inputs, at least count]."""
    lower, upper, out = (aligned(len(layer), features.shape[1]) for layer in network[:3])
    sums = aligned(2, _STRIP)
    _layer(network.first, features, sums, lower, count, np.float32(0))
    _layer(network.second, lower, sums, upper, count, np.float32(0))
    _layer(network.last, upper, sums, out, count, np.float32(-np.inf))
    scores: NDArray[np.float32] = out[0, :count]
    return scores


@lean_kernel
def _layer(
    weights: NDArray[np.float32],
    inputs: NDArray[np.float32],
    sums: NDArray[np.float32],
    out: NDArray[np.float32],
    count: int,
    floor: np.float32,
) -> None:
    """Two units at a time, which halves the reading of the inputs. An odd last unit is its own partner."""
    width = weights.shape[1] - 1
    for begin in range(0, count, _STRIP):
        size = min(_STRIP, count - begin)
        for unit in range(0, len(weights), 2):
            partner = min(unit + 1, len(weights) - 1)
            v, w, one, two = weights[unit], weights[partner], sums[0], sums[1]
            for at in range(size):
                one[at], two[at] = v[width], w[width]
            for i in range(0, width, 4):
                a, b, c, d, e, f, g, h = v[i], v[i + 1], v[i + 2], v[i + 3], w[i], w[i + 1], w[i + 2], w[i + 3]
                ps, qs, rs, ss = inputs[i, begin:], inputs[i + 1, begin:], inputs[i + 2, begin:], inputs[i + 3, begin:]
                for at in range(size):
                    p, q, r, s = ps[at], qs[at], rs[at], ss[at]
                    one[at] += (a * p + b * q) + (c * r + d * s)
                    two[at] += (e * p + f * q) + (g * r + h * s)
            for total, target in ((one, out[unit, begin:]), (two, out[partner, begin:])):
                for at in range(size):
                    target[at] = max(total[at], floor)
