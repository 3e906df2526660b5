"""What every trained classifier shares. A method adds `fit` and `scores`."""

from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.categories.support import thresholds
from tagwright.tagging.categories.support.decisions import WORDS_FILE, Decisions
from tagwright.tagging.categories.support.familiar_words import FamiliarWords
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.model_arrays import load_arrays
from tagwright.tagging.method import Method, Options, Tag, Training, TrainingOptions
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task


class LabelOptions(Options):
    parents: bool = Field(False, description="With the label science/physics, also write science.")
    path_separator: str = Field("/", min_length=1, description="What separates the levels of a label, for `parents`.")
    label_foreign: bool = Field(False, description="Give a label even to a text that has nothing to do with any.")


class ClassifierOptions(LabelOptions):
    model: Path = Field(description="A folder made by `tagwright train`.")
    threshold: float | None = Field(
        None, ge=0, le=1, description="Give every label that scores this much, in place of what training chose."
    )


class ClassifierTraining(TrainingOptions):
    precision: float | None = Field(
        None, gt=0, lt=1, description="Choose thresholds so that this share of the labels given is right."
    )
    held_out: float = Field(0.1, ge=0.01, le=0.5, description="The share of documents kept back to test the model.")


@dataclass(frozen=True)
class Fit:
    """Scores of the documents `rows` of the task, each by a model that did not learn from it."""

    rows: NDArray[np.intp]
    scores: Scores
    # Joins the summary: `history`, for one.
    details: dict[str, Any] = field(default_factory=dict)


ClassifierOptionsT = TypeVar("ClassifierOptionsT", bound=ClassifierOptions)


class Classifier(Method[ClassifierOptionsT]):
    kind = "categories"
    reads_stop_words = False
    options_type: ClassVar[type[Options]] = ClassifierOptions
    training_type: ClassVar[type[TrainingOptions] | None] = ClassifierTraining

    def __init__(self, options: ClassifierOptionsT) -> None:
        super().__init__(options)
        decisions = Decisions.read(options.model)
        self.labels = decisions.given
        # What `scores` tells apart: the labels, and then NONE if the model learned it.
        self.columns = len(decisions.labels)
        self.calibration = decisions.calibration
        self.many = decisions.calibration.many
        self.thresholds = np.array(decisions.thresholds)
        self.gate = None if options.label_foreign else decisions.gate
        if self.gate:
            self.familiar = FamiliarWords.from_arrays(load_arrays(options.model, WORDS_FILE))

    @classmethod
    @abstractmethod
    def fit(cls, task: "Task", options: Any) -> Fit:
        """Learn, write the method's own files to `task.out`, and score held-out documents."""

    @abstractmethod
    def scores(self, batch: Batch) -> Scores:
        """On the scale of the scores that `fit` returned. The batch is never empty."""

    @classmethod
    def train(cls, training: Training, options: Any) -> dict[str, Any]:
        # Tagging starts sooner without SciPy, which only training needs.
        from tagwright.tagging.categories.support.settling import means_none, settle
        from tagwright.tagging.categories.support.task import Task

        training.out.mkdir(parents=True, exist_ok=True)
        task = Task.of(training, options.held_out, options.seed)
        fit = cls.fit(task, options)
        if not means_none(task, fit):
            empty = int(task.negative.sum())
            task = Task.of(training, options.held_out, options.seed, negatives=False)
            task.warnings.append(
                f"The {empty:,} documents with an empty list of labels read like the labelled ones, "
                "so they were taken as not labelled yet."
            )
            fit = cls.fit(task, options)
        return settle(task, fit, options.precision)

    def chances(self, batch: Batch) -> tuple[Scores, NDArray[np.float32]]:
        """The scores of a batch that is not empty, and each cell's probability: 0 throughout for a foreign text."""
        scores = self.scores(batch)
        chances = self.calibration.probabilities(scores)
        if self.gate:
            chances *= self.gate.admits(self.familiar.of(batch), chances)[:, None]
        return scores, chances

    def probabilities(self, batch: Batch) -> NDArray[np.float32]:
        """[texts, labels], before thresholds."""
        table = np.zeros((len(batch), self.columns), np.float32)
        if len(batch):
            scores, chances = self.chances(batch)
            rows, columns = np.nonzero(scores.usable)
            table[rows, scores.labels[rows, columns]] = chances[rows, columns]
        return table[:, : len(self.labels)]

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        if not len(batch):
            return []
        scores, chances = self.chances(batch)
        if self.options.threshold is None:
            given = thresholds.eligible(chances, self.many) & (chances >= self.thresholds[scores.labels])
        else:
            given = scores.usable & chances.any(axis=1, keepdims=True) & (chances >= self.options.threshold)
        if self.columns > len(self.labels):
            given &= scores.labels < len(self.labels)
        cells = thresholds.likeliest_first(chances, given)
        tags: list[list[Tag]] = [[] for _ in range(len(batch))]
        found = zip(cells[0].tolist(), scores.labels[cells].tolist(), chances[cells].tolist(), strict=True)
        for row, label, chance in found:
            if len(tags[row]) < top:
                tags[row].append(Tag(self.labels[label], chance))
        if self.options.parents:
            return [with_parents(own, self.options.path_separator)[:top] for own in tags]
        return tags


def with_parents(tags: list[Tag], separator: str) -> list[Tag]:
    """Each label followed by its parents, nearest first. A parent takes the score of its best child."""
    found: dict[str, Tag] = {}
    for tag in tags:
        path = tag.name
        while path:
            found.setdefault(path, Tag(path, tag.score))
            path = path.rpartition(separator)[0].rstrip()
    return list(found.values())
