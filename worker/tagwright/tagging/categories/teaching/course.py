"""Training a classifier on what people said and what a teacher adds, and comparing it with the one that it replaces."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.tagging import training
from tagwright.tagging.categories.review.present_model import PresentModel
from tagwright.tagging.categories.support.decisions import NONE
from tagwright.tagging.categories.support.known_words import in_batches
from tagwright.tagging.categories.support.summary import NAMED_IN_WARNING, quality
from tagwright.tagging.categories.teaching.answers import Answer, lessons
from tagwright.tagging.categories.teaching.structure import Structure
from tagwright.tagging.categories.teaching.teacher import Teacher, in_words
from tagwright.tagging.examples import Example
from tagwright.tagging.method import Progress, TrainingOptions, label_key
from tagwright.tagging.model_folder import Manifest
from tagwright.tagging.registry import METHODS, method_type
from tagwright.tagging.text.batch import Text

FOLDS = 3
FEWEST_TO_COMPARE = 6
# A teacher's chances are a table of documents by labels.
MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Lessons:
    texts: list[Text]
    labels: list[list[str]]
    weights: list[float]


class Course:
    """The examples, and the labels that `teacher` gives to those that have none."""

    def __init__(
        self,
        examples: Sequence[Example],
        teacher: Teacher | None,
        method: str,
        options: TrainingOptions,
        progress: Progress = lambda step, done, total: None,
    ) -> None:
        self.teacher, self.method, self.options, self.progress = teacher, method, options, progress
        names = {label_key(label): label for label in (teacher.labels if teacher else ())}
        if teacher:
            room = MOST_CELLS // len(names) - sum(one.answered for one in examples)
            spare = set(np.random.default_rng(0).permutation(len(examples))[: max(room, 0)].tolist())
            examples = [one for row, one in enumerate(examples) if one.answered or row in spare]
        self.texts = [example.text for example in examples]
        self.corrected = [row for row, example in enumerate(examples) if example.corrected and example.answered]
        self.answers: list[Answer] = [
            [names.setdefault(label_key(label), label) for label in one.labels] if one.answered else None
            for one in examples
        ]
        if teacher:
            self.labels = list(dict.fromkeys([*names.values(), NONE]))
            self.structure = Structure(self.texts, options.seed % 2**32, progress)
            chances = teacher.chances(self.structure)
            self.chances = np.pad(chances, ((0, 0), (0, len(self.labels) - chances.shape[1])))
            self.many = teacher.many or any(len(answer or ()) > 1 for answer in self.answers)

    def train(self, out: Path, fields: Sequence[str] = (), present: PresentModel | None = None) -> Manifest:
        """With `present`, the summary compares the two models on the documents that people corrected."""
        taught = self._lessons(self.answers)

        def notes(summary: dict[str, Any]) -> dict[str, Any]:
            summary = summary | (self._teaching_notes(self.teacher, summary) if self.teacher else {})
            if present and len(self.corrected) >= FEWEST_TO_COMPARE:
                summary["comparison"] = self._comparison(present, summary["warnings"])
            return summary

        return self._train(taught, out, self.options, fields=fields, notes=notes)

    def _train(self, taught: Lessons, out: Path, options: TrainingOptions, **more: Any) -> Manifest:
        return training.train(
            self.method, taught.texts, taught.labels, out, options, self.progress, weights=taught.weights, **more
        )

    def _lessons(self, answers: Sequence[Answer]) -> Lessons:
        weights = np.ones(len(answers), np.float32)
        if self.teacher:
            answers, weights = lessons(self.structure, self.chances, self.labels, answers, self.many)
        rows = [row for row, answer in enumerate(answers) if answer is not None]
        taught = Lessons(
            [self.texts[row] for row in rows], [answers[row] or [] for row in rows], weights[rows].tolist()
        )
        uses = Counter(label for labels in taught.labels for label in labels)
        if self.teacher and len(uses) + (not all(taught.labels)) < 2:
            raise TagwrightError(
                f"The teacher gave every document the same answer, {next(iter(uses), 'none of these')!r}. "
                "Describe each label in a line, name a better teacher, or give documents of the other labels too."
            )
        # A name that no document got stays in the model, which learns it from its description.
        for label, description in self.teacher.descriptions.items() if self.teacher else ():
            if not uses[label]:
                taught.texts.append(Text("", in_words(label, description)))
                taught.labels.append([label])
                taught.weights.append(1.0)
        return taught

    def _teaching_notes(self, teacher: Teacher, summary: dict[str, Any]) -> dict[str, Any]:
        warnings = [*teacher.warnings, *summary.get("warnings", ())]
        if new := [label for label in self.labels if label not in (*teacher.labels, NONE)]:
            shown = ", ".join(new[:NAMED_IN_WARNING])
            warnings.append(f"People gave {len(new)} labels that the teacher lacks, and they are learned too: {shown}.")
        return {
            "teacher": teacher.name,
            "figures": "agreement with the teacher, not accuracy",
            "labelled_by_teacher": teacher.taught,
            "labelled_by_people": sum(answer is not None for answer in self.answers),
            "warnings": warnings,
        }

    def _comparison(self, present: PresentModel, warnings: list[str]) -> dict[str, Any] | None:
        """Each corrected document is labelled by a new model that knows nothing of its correction."""
        rows = np.random.default_rng(0).permutation(self.corrected).tolist()
        slow = self.method in METHODS and METHODS[self.method].extra == "torch"
        parts = [rows[fold::FOLDS] for fold in range(1 if slow else FOLDS)]
        try:
            after = [labels for part in parts for labels in self._given_without(part)]
        except TagwrightError as error:
            warnings.append(f"The models were not compared, as a part of the corrections makes no model: {error}")
            return None
        rows = [row for part in parts for row in part]
        wanted = [self.answers[row] or [] for row in rows]
        scores = {
            "before": _agreement(present.given([self.texts[row] for row in rows]), wanted),
            "after": _agreement(after, wanted),
        }
        if scores["after"]["f1"] < scores["before"]["f1"]:
            warnings.append(
                "On the reviewed documents, the new model is worse than the present one. "
                "If the present one learned from them, its score is too high. Otherwise keep it, and review more."
            )
        return {"reviewed": len(rows), **scores}

    def _given_without(self, rows: list[int]) -> list[list[str]]:
        hidden = set(rows)
        taught = self._lessons([None if row in hidden else answer for row, answer in enumerate(self.answers)])
        # `linear` trains once for each part that it holds out, and two parts are enough to set its thresholds.
        options = self.options.model_copy(update={"held_out": 0.5} if self.method == "linear" else {})
        with tempfile.TemporaryDirectory() as scratch:
            self._train(taught, model := Path(scratch, "model"), options)
            kind = method_type(self.method)
            method = kind(kind.options_type.model_validate({"model": model}))
            batches = in_batches([self.texts[row] for row in rows])
            return [[tag.name for tag in tags] for batch in batches for tags in method.tag(batch, method.options.top)]


def _agreement(given: Sequence[Sequence[str]], wanted: Sequence[Sequence[str]]) -> dict[str, float]:
    """Giving no label where none fits counts as one right label."""
    pairs = [({*map(label_key, got)}, {*map(label_key, own)}) for got, own in zip(given, wanted, strict=True)]
    pairs = [(got, own) if own else (got or {NONE}, {NONE}) for got, own in pairs]
    right = sum(len(got & own) for got, own in pairs)
    return quality(right, sum(len(got) for got, _ in pairs), sum(len(own) for _, own in pairs))
