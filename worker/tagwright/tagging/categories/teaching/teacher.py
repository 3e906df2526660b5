"""What every teacher of labels does."""

import re
from abc import ABC, abstractmethod

import numpy as np

from tagwright.tagging.categories.teaching.structure import Floats, Numbers, Structure, scaled, softmax

# A label that was only inferred from the teacher's counts for this much of one that it gave.
INFERRED_WORTH = 0.6
PROPORTION_ROUNDS = 20


class Teacher(ABC):
    """`labels` may end with NONE. `descriptions` say in words what some of them mean."""

    def __init__(self, name: str, labels: list[str], descriptions: dict[str, str], many: bool = False) -> None:
        self.name, self.labels, self.descriptions, self.many = name, labels, descriptions, many
        self.warnings: list[str] = []
        # The number of documents that it has labelled itself.
        self.taught = 0

    @abstractmethod
    def chances(self, structure: Structure) -> Floats:
        """[documents, labels]. A row is zeros where the teacher has no opinion."""


def sampled(structure: Structure, most: int) -> Numbers:
    """A seeded choice of documents. A larger `most` keeps those of a smaller one."""
    shuffled = np.random.default_rng(structure.seed).permutation(len(structure.texts))
    return shuffled[structure.rows.known[shuffled]][:most]


def extended(structure: Structure, rows: Numbers, chances: Floats) -> Floats:
    """For all documents, from the `chances` of the documents `rows`."""
    every = np.zeros((len(structure.texts), chances.shape[1]), np.float32)
    every[rows] = chances
    if len(others := np.setdiff1d(np.flatnonzero(structure.rows.known), rows)):
        margins = structure.margins(rows, chances.argmax(axis=1), chances.shape[1], others)
        every[others] = INFERRED_WORTH * in_proportion(margins, chances.argmax(axis=1))
    return every


def in_proportion(margins: Floats, given: Numbers) -> Floats:
    """Chances that give each label its share of `given`. With few examples, machines favour the commonest label."""
    wanted = np.bincount(given, minlength=margins.shape[1]) / len(given)
    chances = softmax(scaled(margins), 3.0) + np.float32(1e-9)
    for _ in range(PROPORTION_ROUNDS):
        chances *= wanted / np.maximum(chances.mean(axis=0), 1e-12)
        chances /= chances.sum(axis=1, keepdims=True)
    return chances


def in_words(label: str, description: str) -> str:
    """`sci.space/black_holes` is read as "sci space black holes"."""
    name = " ".join(re.sub(r"[/_>]|(?<=\w)\.(?=\w)", " ", label).split())
    return f"{name}: {description}" if description else name
