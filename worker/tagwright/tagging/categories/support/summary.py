"""How good a classifier was on held-out documents, for each label and overall."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.support.decisions import NONE
from tagwright.tagging.categories.support.thresholds import Offers

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

ENOUGH_EXAMPLES = 10
ENOUGH_HELD_OUT = 100
NAMED_IN_WARNING = 10


def quality(right: int, given: int, wanted: int) -> dict[str, float]:
    return {
        "precision": round(right / max(given, 1), 4),
        "recall": round(right / max(wanted, 1), 4),
        "f1": round(2 * right / max(given + wanted, 1), 4),
    }


def summarise(task: "Task", held_out: int, offers: Offers, thresholds: NDArray[np.float64]) -> dict[str, Any]:
    reached = offers.reaching(thresholds)
    given = np.bincount(offers.labels[reached], minlength=len(task.labels)).tolist()
    right = np.bincount(offers.labels[reached & offers.right], minlength=len(task.labels)).tolist()
    wanted, examples = offers.wanted.tolist(), task.examples.tolist()
    real = [label for label, name in enumerate(task.labels) if name != NONE]
    order = sorted(real, key=lambda label: -examples[label])
    return {
        "documents": len(task.texts),
        "held_out": held_out,
        "many_labels": task.many,
        "negative_examples": int(task.negative.sum()),
        **quality(*(sum(counts[: len(real)]) for counts in (right, given, wanted))),
        "labels": [
            {
                "label": task.labels[label],
                "examples": examples[label],
                **quality(right[label], given[label], wanted[label]),
                "threshold": round(float(thresholds[label]), 4),
            }
            for label in order
        ],
        "warnings": [*task.warnings, *too_few(held_out, {task.labels[label]: examples[label] for label in order})],
    }


def too_few(held_out: int, examples: dict[str, int]) -> list[str]:
    warnings = []
    if rare := [f"{label} ({count})" for label, count in examples.items() if count < ENOUGH_EXAMPLES]:
        more = f" and {len(rare) - NAMED_IN_WARNING} more" if len(rare) > NAMED_IN_WARNING else ""
        warnings.append(
            f"Too few examples (under {ENOUGH_EXAMPLES}) for {len(rare)} of {len(examples)} labels: "
            f"{', '.join(rare[:NAMED_IN_WARNING])}{more}. Label more documents with them, or merge them into others."
        )
    if held_out < ENOUGH_HELD_OUT:
        warnings.append(f"Only {held_out} documents could be held out, so the scores and these figures are rough.")
    return warnings
