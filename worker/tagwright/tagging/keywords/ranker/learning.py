"""Fit a network to examples, in NumPy: Adam on a softmax over each document's candidates."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.keywords.ranker.lessons import Example
from tagwright.tagging.keywords.ranker.network import Network

Matrix = NDArray[np.float32]
UNITS = (32, 16, 1)
_DOCUMENTS_A_STEP = 16


def fit(
    examples: Sequence[Example],
    start: Network | None,
    epochs: int,
    seed: int,
    rate: float = 0.004,
    decay: float = 0.1,
    progress: Callable[[int], None] = lambda epoch: None,
) -> Network:
    """Weights decay towards those of `start`, so that a few documents adjust a ranker without spoiling it."""
    random = np.random.default_rng(seed)
    examples = [example for example in examples if example.targets.any()]
    sample = np.concatenate([example.features[:200] for example in examples[:: 1 + len(examples) // 2000]])
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    # An input that never varies here keeps its first weight: there is nothing to learn it from.
    varies, spread = spread > 1e-4, np.maximum(spread, 0.1)
    if start is None:
        sizes = zip(UNITS, (len(mean), *UNITS), strict=False)
        layers = [random.normal(0, inputs**-0.5, (units, inputs + 1)).astype(np.float32) for units, inputs in sizes]
        layers[0][:, :-1] *= varies
        anchors = [np.zeros_like(layer) for layer in layers]
    else:
        anchors = [_rescaled(start.first, -mean / spread, 1 / spread), start.second, start.last]
        layers = [anchor.copy() for anchor in anchors]
    momenta, energies = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = epochs * -(-len(examples) // _DOCUMENTS_A_STEP)
    step = 0
    for epoch in range(epochs):
        order = random.permutation(len(examples))
        for begin in range(0, len(order), _DOCUMENTS_A_STEP):
            chosen = [examples[number] for number in order[begin : begin + _DOCUMENTS_A_STEP]]
            inputs = (np.concatenate([example.features for example in chosen]) - mean) * (varies / spread)
            step += 1
            pace = rate * min(step / 30, 1) * (1 - step / (steps + 1))
            for place, gradient in enumerate(gradients(layers, inputs, chosen)):
                momenta[place] += 0.1 * (gradient - momenta[place])
                energies[place] += 0.01 * (gradient**2 - energies[place])
                direction = momenta[place] / (np.sqrt(energies[place] / (1 - 0.99**step)) + 1e-8)
                layers[place] -= pace * (direction + decay * (layers[place] - anchors[place]))
        progress(epoch + 1)
    layers[0] = _rescaled(layers[0], mean, spread)
    return Network(layers[0], layers[1], layers[2], calibration(layers, examples))


def _rescaled(layer: Matrix, mean: Matrix, spread: Matrix) -> Matrix:
    """The layer that gives for x what `layer` gives for (x - mean) / spread."""
    weights = layer[:, :-1] / spread
    return np.column_stack([weights, layer[:, -1] - weights @ mean]).astype(np.float32)


def forward(layers: Sequence[Matrix], inputs: Matrix) -> list[Matrix]:
    """The inputs, and each layer's outputs."""
    values = [inputs]
    for layer in layers:
        sums = values[-1] @ layer[:, :-1].T + layer[:, -1]
        values.append(sums if layer is layers[-1] else np.maximum(sums, 0))
    return values


def gradients(layers: Sequence[Matrix], inputs: Matrix, examples: Sequence[Example]) -> list[Matrix]:
    values = forward(layers, inputs)
    sizes = np.array([len(example.targets) for example in examples])
    starts = sizes.cumsum() - sizes
    logits = values[-1][:, 0]
    chances = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes))
    chances /= np.repeat(np.add.reduceat(chances, starts), sizes)
    wanted = np.concatenate([example.targets / example.targets.sum() for example in examples])
    weights = np.array([example.weight for example in examples], np.float32)
    error = ((chances - wanted) * np.repeat(weights / len(examples), sizes))[:, None]
    found = []
    for layer, below in zip(layers[::-1], values[-2::-1], strict=True):
        found.append(np.column_stack([error.T @ below, error.sum(axis=0)]))
        if below is not inputs:
            error = (error @ layer[:, :-1]) * (below > 0)
    return found[::-1]


def calibration(layers: Sequence[Matrix], examples: Sequence[Example]) -> Matrix:  # [3]
    """A logistic regression for the chance that one of a document's leading candidates is among its tags."""
    from sklearn.linear_model import LogisticRegression

    # One made-up tag and one miss keep the fit defined where every candidate was a tag.
    rows, hits = [np.array([[1.0, 1.0], [-9.0, 1.0]])], [np.array([True, False])]
    for example in examples:
        logits = forward(layers, example.features)[-1][:, 0].astype(np.float64)
        leading = np.argsort(-logits)[:20]
        rows.append(np.column_stack([logits[leading], np.full(len(leading), np.logaddexp.reduce(logits))]))
        hits.append(example.targets[leading] > 0)
    fitted = LogisticRegression(max_iter=500).fit(np.concatenate(rows), np.concatenate(hits))
    slope, by_total = fitted.coef_[0]
    return np.array([max(slope, 0.1), by_total, fitted.intercept_[0]], np.float32)
