"""A support vector machine with an RBF kernel on TF-IDF vectors: a baseline of Shen's thesis (2021)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import csr_array

from tagwright.tagging.categories.sparse.clusters import CLUSTERS_FILE
from tagwright.tagging.categories.sparse.term_vectors import Features
from tagwright.tagging.categories.support.classifier import Classifier, ClassifierOptions, ClassifierTraining, Fit
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.model_arrays import Arrays, load_arrays, save_arrays
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

MOST_LABELS = 200
MOST_TERMS = 100_000
TEXTS_AT_ONCE = 256


class SvmTraining(ClassifierTraining):
    cost: float = Field(3.0, gt=0, description="Higher fits the examples more closely; lower suits noisy labels.")
    gamma: float = Field(
        0.5, gt=0, allow_inf_nan=False, description="How fast the kernel falls with the distance between two texts."
    )
    most_documents: int = Field(
        10_000, ge=10, le=50_000, description="Learn from a sample of this many. Memory grows with its square."
    )


class Svm(Classifier[ClassifierOptions]):
    training_type = SvmTraining
    data_files = (CLUSTERS_FILE,)

    def __init__(self, options: ClassifierOptions) -> None:
        super().__init__(options)
        arrays = load_arrays(options.model)
        self.features = Features.from_arrays(arrays)
        self.machine = Machine(arrays)

    def scores(self, batch: Batch) -> Scores:
        rows = self.features.rows(batch)
        return Scores(self.machine.margins(rows.matrix(len(self.features))), rows.known)

    @classmethod
    def fit(cls, task: "Task", options: SvmTraining) -> Fit:
        from sklearn.svm import SVC

        task.limit_labels("svm", MOST_LABELS)
        learn = np.random.default_rng(options.seed).permutation(task.learn)[: options.most_documents]
        if len(learn) < len(task.learn):
            task.warnings.append(f"Learned from {len(learn)} of {len(task.learn)} documents: see most_documents.")
        features = Features.learn([task.texts[row] for row in learn]).commonest(MOST_TERMS, phrases=False)
        rows = features.all_rows(task.texts, task.progress)
        vectors = rows.matrix(len(features))
        examples = vectors[learn]
        # One kernel matrix serves every label.
        similar = np.empty((len(learn), len(learn)))
        for part, block in kernel_blocks(examples, examples.T.tocsr(), options.gamma):
            similar[part] = block
            task.progress("Comparing documents", min(part.stop, len(learn)), len(learn))

        targets = task.targets[learn].toarray().T
        coefficients, bias = np.zeros(targets.shape, np.float32), np.empty(len(targets), np.float32)
        for label, given in enumerate(targets):
            bias[label] = 2 * given[0] - 1
            if given.min() < given.max():
                machine = SVC(C=options.cost, kernel="precomputed").fit(similar, given)
                coefficients[label, machine.support_], bias[label] = machine.dual_coef_[0], machine.intercept_[0]
            task.progress("Learning", label + 1, len(targets))

        supporting = np.flatnonzero(coefficients.any(axis=0))
        support = examples[supporting].T.tocsr()
        arrays = {
            **features.arrays(),
            "support_value": support.data,
            "support_index": support.indices,
            "support_first": support.indptr,
            "coefficients": coefficients[:, supporting],
            "bias": bias,
            "gamma": np.array([options.gamma]),
        }
        save_arrays(task.out, arrays)
        return Fit(task.held_out, Scores(Machine(arrays).margins(vectors[task.held_out]), rows.known[task.held_out]))


class Machine:
    def __init__(self, arrays: Arrays) -> None:
        # Sparse products add in a fixed order, so a text's margins do not depend on its batch.
        self.coefficients = csr_array(arrays["coefficients"])  # [labels, support vectors]
        parts = arrays["support_value"], arrays["support_index"], arrays["support_first"]
        self.support = csr_array(parts, shape=(len(arrays["term_keys"]), self.coefficients.shape[1]))
        self.bias, self.gamma = arrays["bias"], float(arrays["gamma"][0])

    def margins(self, vectors: csr_array) -> NDArray[np.float32]:
        margins = np.empty((vectors.shape[0], len(self.bias)), np.float32)
        for part, block in kernel_blocks(vectors, self.support, self.gamma):
            margins[part] = (self.coefficients @ block.T).T + self.bias
        return margins


def kernel_blocks(vectors: csr_array, by_term: csr_array, gamma: float) -> Iterator[tuple[slice, NDArray[np.float32]]]:
    """exp(-gamma * squared distance), for a few of `vectors` at a time. With its unknown words, each has length 1."""
    for start in range(0, vectors.shape[0], TEXTS_AT_ONCE):
        part = slice(start, start + TEXTS_AT_ONCE)
        yield part, np.exp(2 * gamma * ((vectors[part] @ by_term).toarray() - 1))
