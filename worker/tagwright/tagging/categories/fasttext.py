"""fastText's classifier (Joulin et al. 2017): a linear layer over the mean vector of a text's words and word pairs.

The library learns the vectors. It is given our terms by number, so it needs no hash buckets and segments no Chinese,
and the model is two plain matrices.
"""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.sparse.shortlist import best_first
from tagwright.tagging.categories.sparse.term_vectors import Features, Rows
from tagwright.tagging.categories.support.classifier import Classifier, ClassifierOptions, ClassifierTraining, Fit
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.compute.model_arrays import load_arrays, save_arrays
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

MOST_TERMS = 500_000
SHORTLIST = 256
# With more labels than this, each step learns against a sample of the others.
MOST_LABELS_AGAINST_ALL = 1000
# A small collection is read more often, since the vectors start from noise.
FEWEST_STEPS = 50_000
LABEL = "__label__"

Floats = NDArray[np.float32]


class FastTextTraining(ClassifierTraining):
    dimensions: int = Field(50, ge=2, le=1000, description="The length of each term's vector.")
    epochs: int | None = Field(
        None, ge=1, lt=2**31, description="Passes over the documents: 25, or more if they are few."
    )
    learning_rate: float = Field(1.0, gt=0, description="The size of the first steps.")


class FastText(Classifier[ClassifierOptions]):
    training_type = FastTextTraining

    def __init__(self, options: ClassifierOptions) -> None:
        super().__init__(options)
        arrays = load_arrays(options.model)
        self.features = Features.from_arrays(arrays)
        self.vectors, self.output = arrays["vectors"].astype(np.float32), arrays["output"]

    def scores(self, batch: Batch) -> Scores:
        return _scores(self.features.rows(batch), self.vectors, self.output)

    @classmethod
    def fit(cls, task: "Task", options: FastTextTraining) -> Fit:
        import fasttext

        learn = np.random.default_rng(options.seed).permutation(task.learn)
        texts = [task.texts[row] for row in learn]
        features = Features.learn(texts).commonest(MOST_TERMS, phrases=True)
        rows, targets = features.all_rows(texts, task.progress), task.targets[learn]
        task.progress("Learning", 0, 1)
        with tempfile.TemporaryDirectory() as scratch:
            with (path := Path(scratch, "examples.txt")).open("w", encoding="ascii") as file:
                own_labels = np.split(targets.indices, targets.indptr[1:-1])
                for labels, terms in zip(own_labels, np.split(rows.column, rows.first[1:-1]), strict=True):
                    file.write(" ".join([*(f"{LABEL}{label}" for label in labels), *map(str, terms.tolist())]) + "\n")
            try:
                model = fasttext.train_supervised(
                    str(path),
                    dim=options.dimensions,
                    epoch=options.epochs or max(25, FEWEST_STEPS // len(learn)),
                    lr=options.learning_rate,
                    loss="ns" if len(task.labels) > MOST_LABELS_AGAINST_ALL else "ova" if task.many else "softmax",
                    neg=20,
                    seed=options.seed % 2**31,
                    thread=1,  # Several threads race, and then the same seed gives another model.
                    verbose=0,
                )
            except RuntimeError as error:
                message = f"fastText failed ({error}) at learning_rate={options.learning_rate:g}. Try a lower one."
                raise TagwrightError(message) from error
        task.progress("Learning", 1, 1)

        # The last row is for the end of the line, which fastText counts as a word of every text.
        vectors = np.zeros((len(features) + 1, options.dimensions), np.float16)
        vectors[[-1 if word == "</s>" else int(word) for word in model.words]] = model.get_input_matrix()
        output = np.zeros((options.dimensions, len(task.labels)), np.float32)
        output[:, [int(label.removeprefix(LABEL)) for label in model.labels]] = model.get_output_matrix().T
        save_arrays(task.out, features.arrays() | {"vectors": vectors, "output": output})
        held_out = features.all_rows([task.texts[row] for row in task.held_out])
        return Fit(task.held_out, _scores(held_out, vectors.astype(np.float32), output))


def _scores(rows: Rows, vectors: Floats, output: Floats) -> Scores:
    labels = np.full((len(rows.known), min(SHORTLIST, output.shape[1])), -1, np.int32)
    logits = np.full(labels.shape, np.nan, np.float32)
    _forward(rows.first, rows.column, vectors, output, labels, logits)
    return Scores(logits, rows.known, labels)


@kernel
def _forward(
    first: NDArray[np.int64],
    column: NDArray[np.int32],
    vectors: Floats,
    output: Floats,
    labels: NDArray[np.int32],
    logits: Floats,
) -> None:
    for text in range(len(labels)):
        total = vectors[-1].copy()
        for term in column[first[text] : first[text + 1]]:
            for dimension in range(len(total)):
                total[dimension] += vectors[term, dimension]
        every = np.zeros(output.shape[1], np.float32)
        for dimension in range(len(total)):
            mean = total[dimension] / np.float32(first[text + 1] - first[text] + 1)
            for label in range(len(every)):
                every[label] += mean * output[dimension, label]
        for place in range(best_first(every, labels[text])):
            logits[text, place] = every[labels[text, place]]
