"""Every label's weights, within a budget of time and memory however many labels there are."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from tagwright.tagging.categories.sparse.label_names import Names
from tagwright.tagging.categories.sparse.postings import Floats, Postings
from tagwright.tagging.categories.sparse.shortlist import Weights, shortlist
from tagwright.tagging.categories.sparse.solver import Solver
from tagwright.tagging.categories.sparse.term_vectors import Features, Rows
from tagwright.tagging.categories.sparse.terms import PHRASE, kinds

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

# For the machines, and again for the centroids. With the terms, that keeps a model under 100 MB.
MOST_WEIGHTS = 4_000_000
MOST_WEIGHTS_FOR_AN_EXAMPLE = 200
# A weight is dropped if it and its term's rarity multiply to less. Each label costs time, so more labels raise the bar.
FAINTEST_BY_LABELS = (2, 20, 100), (0.02, 0.05, 0.08)
# Past either limit, a label learns only against the documents that it could be mistaken for, and a few others.
MOST_LABELS_AGAINST_ALL = 200
MOST_WORK_AGAINST_ALL = 3e9
RIVALS_OF_A_DOCUMENT = 16
RANDOM_OTHERS = 30
DOCUMENTS_AT_ONCE = 2000

Column = tuple[NDArray[np.int32], Floats]


class Learner:
    def __init__(self, task: "Task", features: Features, rows: Rows, cost: float) -> None:
        self.task, self.features, self.rows, self.cost = task, features, rows, cost
        self.names = Names(task.labels, features, rows)
        self.is_phrase = kinds(features.keys) == PHRASE
        share = np.sqrt(task.examples)
        fair = np.ceil(MOST_WEIGHTS * share / share.sum()).astype(int)
        self.budget = np.minimum(fair, MOST_WEIGHTS_FOR_AN_EXAMPLE * task.examples)
        self.faintest = np.interp(len(task.labels), *FAINTEST_BY_LABELS)

    def weights(self, learn: NDArray[np.intp], progress: Callable[[int], None]) -> Weights:
        """From the documents `learn`. `progress` is told how many labels are done."""
        count = len(self.task.labels)
        solver = Solver(self.rows, learn, len(self.features), self.cost * self.task.weights)
        examples = by_label(self.task.targets[learn], learn)
        nothing = np.empty(0, np.int32), np.empty(0, np.float32)
        machines = [nothing] * count
        centroids = [self._centroid(solver, label, yes) for label, yes in enumerate(examples)]
        bias = np.array([0 if len(yes) else -np.inf for yes in examples], np.float32)
        names, traits = Postings.of(self.names.shares), self.names.traits(self.task.targets, learn)

        rivals = None
        if count > MOST_LABELS_AGAINST_ALL or count * solver.entries > MOST_WORK_AGAINST_ALL:
            rivals = self._rivals(learn, Weights(self._join(machines + centroids), names, bias, traits))
        random = np.random.default_rng(self.task.seed)
        for label, yes in enumerate(examples):
            if len(yes):
                others = learn
                if rivals is not None:
                    others = np.union1d(rivals[label], random.choice(learn, RANDOM_OTHERS + len(yes)))
                no = np.setdiff1d(others, yes, assume_unique=True)
                terms, weights, bias[label] = solver.machine(yes, no, int(random.integers(2**31)))
                machines[label] = self._strongest(label, terms, weights)
            progress(label + 1)
        return Weights(self._join(machines + centroids), names, bias, traits)

    def _centroid(self, solver: Solver, label: int, yes: NDArray[np.intp]) -> Column:
        terms, sums = solver.centroid(yes)
        terms, sums = terms[~self.is_phrase[terms]], sums[~self.is_phrase[terms]]
        return self._strongest(label, terms, sums / np.linalg.norm(sums))

    def _strongest(self, label: int, terms: NDArray[np.int32], weights: Floats) -> Column:
        effect = np.abs(weights) * self.features.rarity[terms]
        kept = np.flatnonzero(effect >= self.faintest)
        if len(kept) > self.budget[label]:
            kept = kept[np.argpartition(-effect[kept], self.budget[label])[: self.budget[label]]]
        return terms[kept], weights[kept]

    def _rivals(self, learn: NDArray[np.intp], weights: Weights) -> list[NDArray[np.intp]]:
        """For each label, the documents whose shortlist it makes by its centroid and its name."""
        parts = np.array_split(learn, len(learn) // DOCUMENTS_AT_ONCE + 1)
        labels = np.concatenate([shortlist(self.rows, part, weights, RIVALS_OF_A_DOCUMENT)[0] for part in parts])
        cells = np.nonzero(labels >= 0)
        listed = csr_array((np.ones(len(cells[0])), (cells[0], labels[cells])), (len(learn), len(weights.bias)))
        return by_label(listed, learn)

    def _join(self, columns: list[Column]) -> Postings:
        terms, weights = (np.concatenate(same) for same in zip(*columns, strict=True))
        first = np.cumsum([0, *(len(own) for own, _ in columns)], dtype=np.int32)
        return Postings.of(csc_array((weights, terms, first), (len(self.features), len(columns))).tocsr())


def by_label(table: csr_array, documents: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """For each column of `table` [documents, labels], the documents that have an entry in it."""
    columns = table.tocsc()
    return np.split(documents[columns.indices], columns.indptr[1:-1])
