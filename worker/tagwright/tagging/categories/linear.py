"""The default classifier: sparse linear weights and labels' names make a shortlist, and a small network ranks it."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.categories.sparse import judge
from tagwright.tagging.categories.sparse.clusters import CLUSTERS_FILE
from tagwright.tagging.categories.sparse.postings import Floats, Postings
from tagwright.tagging.categories.sparse.shortlist import Weights, shortlist
from tagwright.tagging.categories.sparse.term_vectors import Features
from tagwright.tagging.categories.sparse.terms import BY_LONGEST_MATCH, PHRASE, kinds
from tagwright.tagging.categories.support.classifier import Classifier, ClassifierOptions, ClassifierTraining, Fit
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.model_arrays import Arrays, load_arrays, save_arrays
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

# Runs of three words ("not at all") help to tell a few labels of tone apart, and do nothing for topics.
MOST_LABELS_WITH_TRIPLES = 3
SHORTEST_LIST, LONGEST_LIST = 32, 256
# Where a document has one label, the right one is among far fewer.
LIST_FOR_ONE_LABEL = 12
# Cross-validation stops once it has scored this many documents.
ENOUGH_HELD_OUT = 10_000
MOST_CELLS_TO_JUDGE = 200_000


class LinearTraining(ClassifierTraining):
    held_out: float = Field(0.2, ge=0.01, le=0.5, description="The share of documents kept back in each test.")
    cost: float = Field(0.4, gt=0, description="Higher fits the examples more closely; lower suits noisy labels.")


class Linear(Classifier[ClassifierOptions]):
    training_type = LinearTraining
    data_files = (CLUSTERS_FILE,)

    def __init__(self, options: ClassifierOptions) -> None:
        super().__init__(options)
        arrays = load_arrays(options.model)
        self.features = Features.from_arrays(arrays)
        learned = Postings.from_arrays(arrays, "learned").filled_out(2 * self.columns)
        self.weights = Weights(learned, Postings.from_arrays(arrays, "names"), arrays["bias"], arrays["traits"])
        self.judge = judge.Judge(*(arrays[f"judge_{part}"] for part in judge.Judge._fields))
        self.length = int(arrays["shortlist"][0])

    def scores(self, batch: Batch) -> Scores:
        rows = self.features.rows(batch)
        labels, evidence = shortlist(rows, np.arange(len(batch)), self.weights, self.length)
        return Scores(self.judge.scores(evidence), rows.known, labels)

    @classmethod
    def fit(cls, task: "Task", options: LinearTraining) -> Fit:
        from tagwright.tagging.categories.sparse.label_names import name_keys
        from tagwright.tagging.categories.sparse.label_weights import Learner

        count = len(task.labels)
        names = name_keys(task.labels, BY_LONGEST_MATCH)
        features = Features.learn(task.texts, count <= MOST_LABELS_WITH_TRIPLES, names, BY_LONGEST_MATCH)
        rows = features.all_rows(task.texts, task.progress)
        learner = Learner(task, features, rows, options.cost)
        crowded = np.percentile(np.diff(task.targets.indptr), 99)
        length = min(count, int(np.clip(5 * crowded, SHORTEST_LIST, LONGEST_LIST)) if task.many else LIST_FOR_ONE_LABEL)

        folds = task.folds(round(1 / options.held_out))
        folds = folds[: np.searchsorted(np.cumsum([len(scored) for _, scored in folds]), ENOUGH_HELD_OUT) + 1]

        def progress(fold: int, labels: int) -> None:
            task.progress("Learning", fold * count + labels, (len(folds) + 1) * count)

        lists = [
            shortlist(rows, scored, learner.weights(learn, partial(progress, number)), length)
            for number, (learn, scored) in enumerate(folds)
        ]
        labels, evidence = (np.concatenate(same) for same in zip(*lists, strict=True))
        held_out = np.concatenate([scored for _, scored in folds])
        scores, judged = _judge(task, held_out, labels, evidence)

        weights = learner.weights(np.arange(len(task.texts)), partial(progress, len(folds)))
        save_arrays(task.out, _arrays(features, weights, judged) | {"shortlist": np.array([length])})
        return Fit(held_out, Scores(scores, rows.known[held_out], labels), {"cross_validated": True})


def _judge(
    task: "Task", held_out: NDArray[np.intp], labels: NDArray[np.int32], evidence: Floats
) -> tuple[Floats, judge.Judge]:
    """Each half of the documents trains a judge that scores the other half, so thresholds see no fitted score."""
    truth = task.truth(held_out, labels)
    side = task.groups[held_out] % 2
    scores, judges = np.empty(labels.shape, np.float32), []
    for half in (0, 1):
        task.progress("Weighing the evidence", half, 2)
        rows = np.random.default_rng(task.seed).permutation(np.flatnonzero(side == half))
        rows = rows[: MOST_CELLS_TO_JUDGE // labels.shape[1]]
        judges.append(judge.learn(evidence[rows], labels[rows] >= 0, truth[rows], task.many, task.seed + half))
        scores[side != half] = judges[-1].scores(evidence[side != half])
    task.progress("Weighing the evidence", 2, 2)
    return scores, judge.average(*judges)


def _arrays(features: Features, weights: Weights, judged: judge.Judge) -> Arrays:
    learned = weights.learned
    used = (np.diff(learned.first) > 0) | (kinds(features.keys) != PHRASE)
    used[: len(weights.names.first) - 1] = True
    return {
        **features.only(used).arrays(),
        **learned._replace(first=learned.first[np.append(used, True)]).arrays("learned"),
        **weights.names.arrays("names"),
        "bias": weights.bias,
        "traits": weights.traits,
        **{f"judge_{part}": array for part, array in judged._asdict().items()},
    }
