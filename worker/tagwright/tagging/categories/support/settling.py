"""The last step of training any classifier: from held-out scores to probabilities, the gate and thresholds."""

from typing import Any

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.support import thresholds
from tagwright.tagging.categories.support.calibration import Calibration, terms
from tagwright.tagging.categories.support.classifier import Fit
from tagwright.tagging.categories.support.decisions import NONE, WORDS_FILE, Decisions
from tagwright.tagging.categories.support.gate import Gate, learn_words
from tagwright.tagging.categories.support.summary import summarise
from tagwright.tagging.categories.support.task import Task
from tagwright.tagging.compute.model_arrays import save_arrays

# Negative examples must be told from the rest at least this well, as the area under the ROC curve. Chance is 0.5.
LEAST_SEPARATION = 0.62
FEWEST_TO_JUDGE = 20


def means_none(task: Task, fit: Fit) -> bool:
    """False where the documents with an empty list are like the others: many applications store [] for "not yet"."""
    negative = task.negative[fit.rows]
    if min(negative.sum(), (~negative).sum()) < FEWEST_TO_JUDGE or len(task.labels) == 2:
        return True
    from sklearn.metrics import roc_auc_score

    values, is_none = terms(fit.scores)[0], fit.scores.labels == len(task.labels) - 1
    lowest = values.min()
    lead = np.where(is_none, values, lowest).max(axis=1) - np.where(is_none, lowest, values).max(axis=1)
    return bool(roc_auc_score(negative, np.nan_to_num(lead)) >= LEAST_SEPARATION)


def settle(task: Task, fit: Fit, precision: float | None) -> dict[str, Any]:
    """Write the model's decisions, and return its summary."""
    if not np.isfinite(fit.scores.values).all():
        raise TagwrightError("Training diverged: some scores are not numbers. Try a lower learning rate.")
    truth = task.truth(fit.rows, fit.scores.labels)
    calibration = Calibration.fit(fit.scores, truth, task.many)
    chances = calibration.probabilities(fit.scores)

    words, found = learn_words(task, fit.rows)
    save_arrays(task.out, words.arrays(), WORDS_FILE)
    negative = task.negative[fit.rows]
    own = ~negative | negative.all()
    right = truth[np.arange(len(truth)), chances.argmax(axis=1)] & chances.any(axis=1)
    gate = Gate.learn(found.only(own), chances[own], right[own])
    chances *= gate.admits(found, chances)[:, None]

    real = len(task.labels) - (task.labels[-1] == NONE)
    cells = thresholds.likeliest_first(chances, thresholds.eligible(chances, task.many) & (fit.scores.labels < real))
    wanted = np.bincount(task.targets[fit.rows].indices, minlength=len(task.labels))
    wanted[real:] = 0
    offers = thresholds.Offers(fit.scores.labels[cells], chances[cells], truth[cells], wanted)
    chosen, warnings = thresholds.choose(offers, task.many, precision)
    task.warnings.extend(warnings)
    Decisions(task.labels, calibration, chosen.tolist(), gate).write(task.out)
    return {**summarise(task, len(fit.rows), offers, chosen), **fit.details}
