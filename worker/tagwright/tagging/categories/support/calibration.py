"""From any classifier's scores to probabilities."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.support.scores import Scores

Floats = NDArray[np.float64]
# A cell this far below the text's best has no chance, and stays finite in the arithmetic.
HOPELESS = 1e4
# Each fit is pulled a little towards leaving the scores as they are, or one odd document among three would decide it.
UNCHANGED = np.array([1.0, 0.0, 0.0])


class Calibration(msgspec.Struct, frozen=True):
    """One label a document: a softmax of `scale` * score (Guo et al. 2017).

    Several: a sigmoid of `scale` * score + `rivalry` * (score - the text's best score) + `bias` (Platt 1999). The
    second term tells that most documents have some label, so a weak score counts for more where none is better.
    """

    many: bool
    scale: float = 1.0
    rivalry: float = 0.0
    bias: float = 0.0

    def probabilities(self, scores: Scores) -> NDArray[np.float32]:
        """[texts, columns], and 0 in the cells that are not usable."""
        values, behind = terms(scores)
        if self.many:
            chances = sigmoid(self.scale * values + self.rivalry * behind + self.bias)
        else:
            chances = np.exp(self.scale * behind)
            chances /= chances.sum(axis=1, keepdims=True)
        return (chances * scores.usable).astype(np.float32)

    @classmethod
    def fit(cls, scores: Scores, truth: NDArray[np.bool_], many: bool) -> "Calibration":
        """`scores` are of documents that the model did not learn from."""
        from scipy.optimize import minimize, minimize_scalar

        values, behind = terms(scores)
        usable = scores.usable
        found = (truth & usable).any(axis=1)
        if not found.any():
            return cls(many)
        if not many:
            # Smoothed targets keep a few well separated documents from claiming certainty.
            behind, usable, doubt = behind[found], usable[found], 1 / (found.sum() + 2)
            targets = truth[found] * (1 - doubt) + doubt * usable / usable.sum(axis=1, keepdims=True)
            wanted = (targets * behind).sum()

            def softmax_loss(log_scale: float) -> float:
                scale = np.exp(log_scale)
                return float(np.log(np.exp(scale * behind).sum(axis=1)).sum() - scale * wanted + log_scale**2 / 2)

            return cls(many, float(np.exp(minimize_scalar(softmax_loss, bounds=(-4, 6), method="bounded").x)))

        inputs = np.stack([values[usable], behind[usable], np.ones(usable.sum())], axis=1)
        right = truth[usable]
        targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))

        def sigmoid_loss(weights: Floats) -> tuple[float, Floats]:
            logits = inputs @ weights
            moved = weights - UNCHANGED
            loss = (np.logaddexp(0, logits) - targets * logits).sum() + moved @ moved / 2
            return float(loss), (sigmoid(logits) - targets) @ inputs + moved

        # The bounds keep the order of a text's labels.
        best = minimize(sigmoid_loss, UNCHANGED, jac=True, bounds=[(0.01, None), (0, None), (None, None)])
        return cls(many, *best.x.tolist())


def terms(scores: Scores) -> tuple[Floats, Floats]:
    values = np.where(scores.labels >= 0, scores.values.astype(np.float64), -HOPELESS)
    return values, values - values.max(axis=1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.maximum(logits, -60)))
    return chances
