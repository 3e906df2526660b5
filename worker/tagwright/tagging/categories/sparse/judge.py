"""A small network, shared by all labels, that weighs the evidence for each. It is what lets rare labels be learned."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse import shortlist as e
from tagwright.tagging.categories.support.calibration import HOPELESS, sigmoid
from tagwright.tagging.compute.kernels import kernel

Floats = NDArray[np.float32]

HIDDEN_UNITS = 16
STEPS = 120
# The pull towards `starting_point`. It is fixed, so it decides with ten documents and hardly matters with thousands.
PULL = 4.0


class Judge(NamedTuple):
    direct: Floats  # [COLUMNS + 1] the last is a bias
    hidden: Floats  # [COLUMNS + 1, units]
    output: Floats  # [units]

    def scores(self, evidence: Floats) -> Floats:
        """[texts, length] from [texts, length, COLUMNS]."""
        scores = np.empty(evidence.shape[:2], np.float32)
        _forward(evidence.reshape(-1, e.COLUMNS), *self, scores.reshape(-1))
        return scores


def average(one: Judge, other: Judge) -> Judge:
    half = np.float32(0.5)
    output = np.concatenate([one.output, other.output]) * half
    return Judge((one.direct + other.direct) * half, np.hstack([one.hidden, other.hidden]), output)


def starting_point() -> Floats:
    """What to believe before seeing any held-out document."""
    direct = np.zeros(e.COLUMNS + 1, np.float32)
    direct[[e.MARGIN, e.MARGIN_LEAD, e.LIKENESS_LEAD, e.NAME_TRUST]] = 3, 0.5, 0.5, 1
    return direct


def learn(evidence: Floats, usable: NDArray[np.bool_], truth: NDArray[np.bool_], many: bool, seed: int) -> Judge:
    """`evidence` is about documents that the weights did not learn from."""
    from scipy.optimize import minimize

    if not many:
        # A softmax has nothing to learn from a shortlist that misses the answer.
        found = truth.any(axis=1)
        evidence, usable, truth = evidence[found], usable[found], truth[found]
    inputs = np.ones((truth.size, e.COLUMNS + 1), np.float32)
    inputs[:, :-1] = evidence.reshape(-1, e.COLUMNS)
    width = e.COLUMNS + 1
    centre = np.concatenate([starting_point(), np.zeros((width + 1) * HIDDEN_UNITS)])

    def unpack(flat: NDArray[np.float64]) -> Judge:
        direct, hidden, output = np.split(flat.astype(np.float32), [width, len(flat) - HIDDEN_UNITS])
        return Judge(direct, hidden.reshape(width, HIDDEN_UNITS), output)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        direct, hidden, output = unpack(flat)
        units = np.maximum(inputs @ hidden, 0)
        logits = np.where(usable, (inputs @ direct + units @ output).reshape(truth.shape), -HOPELESS).astype(float)
        if many:
            chances = sigmoid(logits)
            total = (np.maximum(logits, 0) - np.log(np.maximum(chances, 1 - chances))).sum() - logits[truth].sum()
        else:
            logits -= logits.max(axis=1, keepdims=True)
            chances = np.exp(np.maximum(logits, -60))
            total = np.log(chances.sum(axis=1)).sum() - logits[truth].sum()
            chances /= chances.sum(axis=1, keepdims=True)
        error = (chances - truth).astype(np.float32).ravel()
        by_output = error @ units
        np.multiply(units > 0, error[:, None], out=units)
        gradient = np.concatenate([error @ inputs, (inputs.T @ units * output).ravel(), by_output])
        return total + PULL / 2 * ((flat - centre) ** 2).sum(), gradient + PULL * (flat - centre)

    start = centre.copy()
    start[width:] = np.random.default_rng(seed).normal(0, 0.25, len(start) - width)
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": STEPS, "maxcor": 30}).x)


@kernel
def _forward(evidence: Floats, direct: Floats, hidden: Floats, output: Floats, scores: Floats) -> None:
    """Not a matrix product, whose last digits would depend on the rest of the batch."""
    units = np.empty(len(output), np.float32)
    for row in range(len(scores)):
        score = direct[-1]
        for unit in range(len(units)):
            units[unit] = hidden[-1, unit]
        for column in range(evidence.shape[1]):
            amount = evidence[row, column]
            if amount != 0:
                score += amount * direct[column]
                for unit in range(len(units)):
                    units[unit] += amount * hidden[column, unit]
        for unit in range(len(units)):
            score += max(units[unit], np.float32(0)) * output[unit]
        scores[row] = score
