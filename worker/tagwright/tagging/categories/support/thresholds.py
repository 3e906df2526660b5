"""The probability that a label must reach, chosen on documents that the model did not learn from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Fewer labels given than this say too little about their precision.
FEWEST_GIVEN = 20


@dataclass(frozen=True)
class Offers:
    """Every label that could be given to a held-out document, likeliest first."""

    labels: NDArray[np.int32]
    chances: NDArray[np.float32]
    right: NDArray[np.bool_]
    wanted: NDArray[np.intp]  # [labels]: how many of the documents have each

    def reaching(self, thresholds: NDArray[np.float64]) -> NDArray[np.bool_]:
        return self.chances >= thresholds[self.labels]


def eligible(chances: NDArray[np.float32], many: bool) -> NDArray[np.bool_]:
    """The cells that are given if they reach their threshold."""
    if many:
        return chances > 0
    best: NDArray[np.bool_] = np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]
    return best & (chances > 0)


def likeliest_first(chances: NDArray[np.float32], wanted: NDArray[np.bool_]) -> tuple[NDArray[np.intp], ...]:
    rows, columns = np.nonzero(wanted)
    order = np.argsort(-chances[rows, columns], kind="stable")
    return rows[order], columns[order]


def for_best_f1(offers: Offers) -> float:
    """Calibrated probabilities give the best F1 when cut at half of it (Lipton et al. 2014)."""
    given = np.arange(1, len(offers.right) + 1)
    best = (2 * offers.right.cumsum() / (given + offers.wanted.sum())).max(initial=0)
    return float(best / 2) or 0.5


def for_precision(chances: NDArray[np.float32], right: NDArray[np.bool_], precision: float, spare: int) -> float | None:
    """The lowest threshold at which `precision` holds with `spare` standard errors to spare, if there is one."""
    given = np.arange(1, len(right) + 1)
    # A threshold cannot part equal probabilities.
    possible = np.append(chances[1:] < chances[:-1], True)[: len(right)] & (given >= FEWEST_GIVEN)
    holds = np.flatnonzero(possible & (right.cumsum() / given - spare * standard_error(precision, given) >= precision))
    return float(chances[holds[-1]]) if len(holds) else None


def standard_error(precision: float, given: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.sqrt(precision * (1 - precision) / np.maximum(given, 1))


def choose(offers: Offers, many: bool, precision: float | None) -> tuple[NDArray[np.float64], list[str]]:
    """Each label's threshold, and warnings."""
    count = len(offers.wanted)
    if precision is None:
        return np.full(count, for_best_f1(offers) if many else 0.0), []
    shared = for_precision(offers.chances, offers.right, precision, spare=1)
    if shared is None:
        return np.full(count, precision), [
            f"The held-out documents do not show a precision of {precision:g} at any threshold, so only labels that "
            f"score {precision:g} or more are given. Add examples, or ask for less."
        ]
    thresholds = np.full(count, shared)
    # One threshold gives the most right labels overall, but would let a bad label hide behind good ones.
    reached = offers.reaching(thresholds)
    given = np.bincount(offers.labels[reached], minlength=count)
    right = np.bincount(offers.labels[reached & offers.right], minlength=count)
    clearly_short = (given >= FEWEST_GIVEN) & (right < given * (precision - 2 * standard_error(precision, given)))
    for label in np.flatnonzero(clearly_short):
        own = reached & (offers.labels == label)
        raised = for_precision(offers.chances[own], offers.right[own], precision, spare=0)
        thresholds[label] = raised or max(shared, precision)
    return thresholds, []
