"""Assigned labels against gold labels. Figures are in percent."""

from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

# AUC needs a score for every document and label, so it is taken over the commonest labels.
AUC_LABELS = 200
CONFUSION_LABELS = 20
CURVE_POINTS = 200
OTHER, NONE = "(other)", "(none)"

Curve = list[tuple[float, float]]


class LabelScores(msgspec.Struct):
    label: str
    examples: int
    precision: float
    recall: float
    f1: float
    auc: float | None


class Confusion(msgspec.Struct):
    """`counts[gold][given]`. A label that was missed counts under the best wrong label given, or under none."""

    gold: list[str]
    given: list[str]
    counts: list[list[int]]


class CategoryScores(msgspec.Struct):
    """Precision, recall and F1 are micro averages. `accuracy` is of the first label, and `exact` of the whole set."""

    precision: float
    recall: float
    f1: float
    macro_f1: float
    accuracy: float
    exact: float
    auc: float | None
    labels: list[LabelScores]
    confusion: Confusion


def commonest(gold: Sequence[Sequence[str]], most: int) -> list[str]:
    return [label for label, _ in Counter(label for labels in gold for label in labels).most_common(most)]


def category_scores(
    gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]], aucs: Mapping[str, float]
) -> CategoryScores:
    pairs = list(zip(gold, predicted, strict=True))
    wanted = Counter(label for labels in gold for label in labels)
    given = Counter(label for labels in predicted for label in labels)
    right = Counter(label for labels, got in pairs for label in set(labels).intersection(got))
    labels = [
        LabelScores(label, wanted[label], *_quality(right[label], given[label], wanted[label]), aucs.get(label))
        for label in sorted({*wanted, *given}, key=lambda label: (-wanted[label], label))
    ]
    return CategoryScores(
        *_quality(right.total(), given.total(), wanted.total()),
        macro_f1=sum(label.f1 for label in labels) / max(1, len(labels)),
        accuracy=100 * sum(got[0] in labels if got else not labels for labels, got in pairs) / len(pairs),
        exact=100 * sum(set(labels) == set(got) for labels, got in pairs) / len(pairs),
        auc=sum(aucs.values()) / len(aucs) if aucs else None,
        labels=labels,
        confusion=_confusion(pairs, sorted(commonest(gold, CONFUSION_LABELS))),
    )


def _quality(right: int, given: int, wanted: int) -> tuple[float, float, float]:
    return 100 * right / max(given, 1), 100 * right / max(wanted, 1), 200 * right / max(given + wanted, 1)


def _confusion(pairs: list[tuple[Sequence[str], Sequence[str]]], shown: list[str]) -> Confusion:
    counts = np.zeros((len(shown), len(shown) + 2), np.int64)
    place = {label: number for number, label in enumerate(shown)}
    for labels, got in pairs:
        wrong = next((place.get(label, -2) for label in got if label not in labels), -1)
        for label in labels:
            if label in place:
                counts[place[label], place[label] if label in got else wrong] += 1
    columns = [column for column in range(len(shown) + 2) if column < len(shown) or counts[:, column].any()]
    return Confusion(shown, [[*shown, OTHER, NONE][column] for column in columns], counts[:, columns].tolist())


def roc(
    gold: Sequence[Sequence[str]], labels: Sequence[str], chances: NDArray[np.float32]
) -> tuple[dict[str, float], dict[str, Curve]]:
    """Each label's AUC and ROC curve against the rest. `chances` is [documents, labels]."""
    from sklearn.metrics import auc, roc_curve

    sets = list(map(set, gold))
    areas, curves = {}, {}
    for column, label in enumerate(labels):
        truth = np.array([label in own for own in sets])
        if truth.any() and not truth.all():
            false, true, _ = roc_curve(truth, chances[:, column])
            areas[label] = 100 * float(auc(false, true))
            kept = np.unique(np.linspace(0, len(false) - 1, CURVE_POINTS).round().astype(int))
            curves[label] = list(zip(false[kept].tolist(), true[kept].tolist(), strict=True))
    return areas, curves
