"""What every trained classifier shares. A method adds `fit` and `scores`."""

from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.support import thresholds
from tagwright.tagging.categories.support.calibration import Calibration
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.categories.support.summary import summarise
from tagwright.tagging.method import Method, Options, Tag, Training, TrainingOptions
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

DECISIONS_FILE = "classifier.json"


class LabelOptions(Options):
    parents: bool = Field(False, description="With the label science/physics, also write science.")
    path_separator: str = Field("/", min_length=1, description="What separates the levels of a label, for `parents`.")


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


class Decisions(msgspec.Struct, frozen=True):
    labels: list[str]
    calibration: Calibration
    thresholds: list[float]


ClassifierOptionsT = TypeVar("ClassifierOptionsT", bound=ClassifierOptions)


class Classifier(Method[ClassifierOptionsT]):
    kind = "categories"
    reads_stop_words = False
    options_type: ClassVar[type[Options]] = ClassifierOptions
    training_type: ClassVar[type[TrainingOptions] | None] = ClassifierTraining

    def __init__(self, options: ClassifierOptionsT) -> None:
        super().__init__(options)
        try:
            decisions = msgspec.json.decode((options.model / DECISIONS_FILE).read_bytes(), type=Decisions)
        except (OSError, msgspec.DecodeError) as error:
            message = f"{options.model} holds no classifier ({error}). Make one with `tagwright train`."
            raise TagwrightError(message) from error
        self.labels = decisions.labels
        self.calibration = decisions.calibration
        self.many = decisions.calibration.many
        self.thresholds = np.array(decisions.thresholds)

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
        from tagwright.tagging.categories.support.task import Task

        task = Task.of(training, options.held_out, options.seed)
        task.out.mkdir(parents=True, exist_ok=True)
        fit = cls.fit(task, options)
        if not np.isfinite(fit.scores.values).all():
            raise TagwrightError("Training diverged: some scores are not numbers. Try a lower learning rate.")
        truth = task.truth(fit.rows, fit.scores.labels)
        calibration = Calibration.fit(fit.scores, truth, task.many)
        chances = calibration.probabilities(fit.scores)
        cells = likeliest_first(chances, thresholds.eligible(chances, task.many))
        wanted = np.bincount(task.targets[fit.rows].indices, minlength=len(task.labels))
        offers = thresholds.Offers(fit.scores.labels[cells], chances[cells], truth[cells], wanted)
        chosen, warnings = thresholds.choose(offers, task.many, options.precision)
        task.warnings.extend(warnings)
        decisions = Decisions(task.labels, calibration, chosen.tolist())
        (task.out / DECISIONS_FILE).write_bytes(msgspec.json.encode(decisions))
        return {**summarise(task, len(fit.rows), offers, chosen), **fit.details}

    def probabilities(self, batch: Batch) -> NDArray[np.float32]:
        """[texts, labels], before thresholds."""
        table = np.zeros((len(batch), len(self.labels)), np.float32)
        if len(batch):
            scores = self.scores(batch)
            rows, columns = np.nonzero(scores.usable)
            table[rows, scores.labels[rows, columns]] = self.calibration.probabilities(scores)[rows, columns]
        return table

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        if not len(batch):
            return []
        scores = self.scores(batch)
        chances = self.calibration.probabilities(scores)
        if self.options.threshold is None:
            given = thresholds.eligible(chances, self.many) & (chances >= self.thresholds[scores.labels])
        else:
            given = scores.usable & (chances >= self.options.threshold)
        cells = likeliest_first(chances, given)
        tags: list[list[Tag]] = [[] for _ in range(len(batch))]
        found = zip(cells[0].tolist(), scores.labels[cells].tolist(), chances[cells].tolist(), strict=True)
        for row, label, chance in found:
            if len(tags[row]) < top:
                tags[row].append(Tag(self.labels[label], chance))
        if self.options.parents:
            return [with_parents(own, self.options.path_separator)[:top] for own in tags]
        return tags


def likeliest_first(chances: NDArray[np.float32], wanted: NDArray[np.bool_]) -> tuple[NDArray[np.intp], ...]:
    rows, columns = np.nonzero(wanted)
    order = np.argsort(-chances[rows, columns], kind="stable")
    return rows[order], columns[order]


def with_parents(tags: list[Tag], separator: str) -> list[Tag]:
    """Each label followed by its parents, nearest first. A parent takes the score of its best child."""
    found: dict[str, Tag] = {}
    for tag in tags:
        path = tag.name
        while path:
            found.setdefault(path, Tag(path, tag.score))
            path = path.rpartition(separator)[0].rstrip()
    return list(found.values())
