"""Labelled documents made ready for learning: numbered labels, and parts to hold out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.support.decisions import NONE
from tagwright.tagging.method import Training, label_key
from tagwright.tagging.text.batch import Text
from tagwright.tagging.training import WeightedTraining

REPLY_PREFIX = re.compile(r"^(?:\s*(?:re|fwd?|aw|回复|转发)\s*[:：])+")
# A title that more of the documents share is a stock phrase ("Review"), not a conversation.
LARGEST_THREAD_SHARE = 0.02

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Task:
    texts: Sequence[Text]
    labels: list[str]  # The last is NONE where some documents have an empty list of labels.
    targets: csr_array  # float32[texts, labels]: 1 where the text has the label. No row is empty.
    many: bool  # whether a document can have several labels
    learn: Rows
    held_out: Rows  # never empty, and every label has an example outside it
    groups: Rows  # [texts]: equal for copies and for replies to one another
    out: Path
    progress: Callable[[str, int, int], None]
    seed: int
    warnings: list[str]
    weights: NDArray[np.float64]  # [texts]

    @classmethod
    def of(cls, training: Training, held_out_share: float, seed: int, negatives: bool = True) -> "Task":
        """With `negatives`, an empty list of labels means "none of these". Without, its document is left out."""
        spelling, warnings = commonest_spellings(training.labels)
        given = [{spelling[label] for label in labels if label in spelling} for labels in training.labels]
        given = [own if labels or not negatives else {NONE} for own, labels in zip(given, training.labels, strict=True)]
        kept = [row for row, text in enumerate(training.texts) if given[row] and (text.title + text.body).strip()]
        labels = sorted({label for row in kept for label in given[row]}, key=lambda label: (label == NONE, label))
        if len(labels) < 2:
            found = f"only {labels[0]!r}" if any(labels) else "none"
            raise TagwrightError(
                f"A classifier needs two labels or more, and the documents with text have {found}. "
                "An empty list, [], counts as the label 'none of these'."
            )
        if len(kept) < len(given):
            warnings.append(f"{len(given) - len(kept)} documents have no text or no label, and were left out.")

        number = {label: column for column, label in enumerate(labels)}
        columns = np.array([number[label] for row in kept for label in sorted(given[row])], np.int32)
        starts = np.cumsum([0, *(len(given[row]) for row in kept)], dtype=np.int32)
        targets = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(kept), len(labels)))
        texts = [training.texts[row] for row in kept]
        groups = related_groups(texts)
        learn, held_out = split(targets, groups, held_out_share, seed)
        many = len(columns) > len(kept)
        worth = training.weights if isinstance(training, WeightedTraining) else ()
        weights = np.array(worth)[kept] if len(worth) else np.ones(len(kept))
        out, progress = training.out, training.progress
        return cls(texts, labels, targets, many, learn, held_out, groups, out, progress, seed, warnings, weights)

    @property
    def negative(self) -> NDArray[np.bool_]:
        """Whether each document is an example of "none of these"."""
        last: NDArray[np.bool_] = self.targets.indices[self.targets.indptr[:-1]] == len(self.labels) - 1
        return last & (self.labels[-1] == NONE)

    @property
    def examples(self) -> Rows:
        """How many documents have each label."""
        return np.bincount(self.targets.indices, minlength=len(self.labels))

    def limit_labels(self, method: str, most: int) -> None:
        if len(self.labels) > most:
            raise TagwrightError(
                f"The method {method} takes up to {most} labels, and these documents have {len(self.labels)}. "
                "Use the method linear, which takes any number."
            )

    def folds(self, count: int) -> list[tuple[Rows, Rows]]:
        """Rows to learn from and rows to score, for a method that is fast enough to cross-validate."""
        fold = places(self.targets, self.groups, self.seed) % count
        return [(np.flatnonzero(fold != one), np.flatnonzero(fold == one)) for one in np.unique(fold)]

    def truth(self, rows: Rows, labels: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Whether document `rows[i]` has the label `labels[i, j]`."""
        given = self.targets[rows].tocoo()
        width = len(self.labels)
        cells = np.arange(len(rows), dtype=np.int64)[:, None] * width + labels
        return np.isin(cells, given.row.astype(np.int64) * width + given.col) & (labels >= 0)


def commonest_spellings(given: Sequence[Sequence[str]]) -> tuple[dict[str, str], list[str]]:
    """Each label as most documents spell it."""
    by_key: dict[str, str] = {}
    spelling: dict[str, str] = {}
    merged = []
    counts = Counter(label for labels in given for label in labels)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        if key := label_key(label):
            spelling[label] = by_key.setdefault(key, label.strip())
            if spelling[label] != label.strip():
                merged.append(f"{label!r} as {spelling[label]!r}")
    examples = ", ".join(merged[:5])
    return spelling, [f"{len(merged)} labels were read as their commoner spelling: {examples}."] if merged else []


def related_groups(texts: Sequence[Text]) -> Rows:
    """A held-out reply that quotes a training document is easier than new documents will be, so they stay together."""
    titles = [REPLY_PREFIX.sub("", text.title.casefold()).strip() for text in texts]
    sizes = Counter(titles)
    largest = max(2, LARGEST_THREAD_SHARE * len(texts))
    number: dict[tuple[str, str], int] = defaultdict(lambda: len(number))
    keys = [
        (title, "" if title and sizes[title] <= largest else text.body.strip())
        for title, text in zip(titles, texts, strict=True)
    ]
    return np.array([number[key] for key in keys], np.intp)


def places(targets: csr_array, groups: Rows, seed: int) -> Rows:
    """Each document's group's place in a shuffle sorted by rarest label: every n-th place is a stratified sample."""
    rarity = np.bincount(targets.indices).argsort(kind="stable").argsort()
    rarest = np.minimum.reduceat(rarity[targets.indices], targets.indptr[:-1])
    of_group = np.full(groups.max() + 1, len(rarity))
    np.minimum.at(of_group, groups, rarest)
    order = np.lexsort((np.random.default_rng(seed).random(len(of_group)), of_group))
    return order.argsort()[groups]


def split(targets: csr_array, groups: Rows, share: float, seed: int) -> tuple[Rows, Rows]:
    place = places(targets, groups, seed)
    # Among very few documents the first choice can fall on nothing but sole examples, which are needed for learning.
    for shift in range(int(1 / share) + 1):
        held = np.floor((place + shift) * share) > np.floor((place + shift - 1) * share)
        unlearnable = targets[~held].sum(axis=0) == 0
        held &= ~np.isin(groups, groups[targets @ unlearnable > 0])
        if held.any():
            return np.flatnonzero(~held), np.flatnonzero(held)
    raise TagwrightError(
        f"Too few examples to test a classifier on: {targets.shape[0]} documents for {targets.shape[1]} labels. "
        "Give each label several different documents, or use the method zero-shot, which needs none."
    )
