"""The network that scores candidates.

It does not use BLAS, whose rounding varies with a matrix's shape. Here each candidate's sums are taken in one order,
so a document scores the same, to the bit, in any batch.
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel

# Features are held as [strips, inputs, STRIP]: this many candidates side by side fit the processor's nearest cache.
# A kernel asserts that width, which lets the compiler treat it as a constant.
STRIP: Final = 128
# The floats in a cache line.
_LINE = 16


class Network(NamedTuple):
    """Each layer is [units, inputs + 1], with the bias last. The inputs of each number a multiple of four."""

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    last: NDArray[np.float32]
    calibration: NDArray[np.float32]  # [3] a tag's log-odds from its logit, its text's log-sum-exp of logits, and 1


def strips(inputs: int, count: int) -> NDArray[np.float32]:  # [strips, inputs, STRIP]
    """Zeros with room for `count` candidates. They start a cache line, so that no vector instruction reads two."""
    size = -(-count // STRIP) * inputs * STRIP
    flat = np.zeros(size + _LINE, np.float32)
    start = -(flat.__array_interface__["data"][0] // flat.itemsize) % _LINE
    return flat[start : start + size].reshape(-1, inputs, STRIP)


def by_candidate(features: NDArray[np.float32], count: int) -> NDArray[np.float32]:  # [count, inputs]
    return features.transpose(0, 2, 1).reshape(-1, features.shape[1])[:count]


def logits(network: Network, features: NDArray[np.float32], count: int) -> NDArray[np.float32]:  # [count]
    """`features` is [strips, inputs, STRIP]."""
    scores = np.empty(count, np.float32)
    _forward(network, features, strips(len(network.first) + len(network.second) + 2, 1)[0], scores)
    return scores


@lean_kernel
def _forward(
    network: Network, features: NDArray[np.float32], units: NDArray[np.float32], scores: NDArray[np.float32]
) -> None:
    """`units` is room for one strip's results in every layer."""
    first, second, last, _ = network
    lower, upper, out = units[: len(first)], units[len(first) : -2], units[-2:]
    for strip in range(-(-len(scores) // STRIP)):
        _layer(first, features[strip], lower, np.float32(0))
        _layer(second, lower, upper, np.float32(0))
        _layer(last, upper, out, np.float32(-np.inf))
        for at in range(min(STRIP, len(scores) - strip * STRIP)):
            scores[strip * STRIP + at] = out[0, at]


@lean_kernel
def _layer(
    weights: NDArray[np.float32], inputs: NDArray[np.float32], out: NDArray[np.float32], floor: np.float32
) -> None:
    """Two units at a time, which halves the reading of the inputs. An odd last unit is computed twice."""
    assert inputs.shape[1] == out.shape[1] == STRIP
    width = weights.shape[1] - 1
    for unit in range(0, len(weights), 2):
        v, w, sums = weights[unit], weights[min(unit + 1, len(weights) - 1)], out[unit : unit + 2]
        for at in range(STRIP):
            sums[0, at], sums[1, at] = v[width], w[width]
        for i in range(0, width, 4):
            a, b, c, d, e, f, g, h = v[i], v[i + 1], v[i + 2], v[i + 3], w[i], w[i + 1], w[i + 2], w[i + 3]
            for at in range(STRIP):
                p, q, r, s = inputs[i, at], inputs[i + 1, at], inputs[i + 2, at], inputs[i + 3, at]
                sums[0, at] += (a * p + b * q) + (c * r + d * s)
                sums[1, at] += (e * p + f * q) + (g * r + h * s)
        for at in range(STRIP):
            sums[0, at], sums[1, at] = max(sums[0, at], floor), max(sums[1, at], floor)
