"""The classifier that a job uses now. It is the teacher of its successor, and the measure for it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tagwright.tagging.categories.review.known_labels import in_own_words
from tagwright.tagging.categories.support.classifier import LabelOptions, with_parents
from tagwright.tagging.categories.support.decisions import NONE
from tagwright.tagging.categories.support.known_words import in_batches
from tagwright.tagging.categories.teaching.structure import Floats, Structure
from tagwright.tagging.categories.teaching.teacher import Teacher
from tagwright.tagging.config.settings import TaggerSettings
from tagwright.tagging.method import Progress, Tag
from tagwright.tagging.registry import METHODS
from tagwright.tagging.text.batch import Text

# How many documents a model is asked to label, by whether it needs PyTorch.
MOST_DOCUMENTS, MOST_FOR_NEURAL = 20_000, 4000


def is_classifier(settings: TaggerSettings) -> bool:
    return isinstance(settings.options, LabelOptions)


class PresentModel(Teacher):
    """Its labels have the names that people see: after aliases, the vocabulary and `merged`."""

    def __init__(self, settings: TaggerSettings, merged: Callable[[str], str] = lambda label: label) -> None:
        method: Any = settings.prepared().build()
        self.method, options, own = method, method.options, method.labels
        self._names = {label: merged(name) for label, name in zip(own, in_own_words(settings, own), strict=True)}
        self._separator = options.path_separator if options.parents else ""
        labels = [*dict.fromkeys(self._names.values()), NONE]
        super().__init__(f"the job's {settings.method} model", labels, {}, getattr(self.method, "many", False))
        neural = settings.method in METHODS and METHODS[settings.method].extra == "torch"
        self.most = MOST_FOR_NEURAL if neural else MOST_DOCUMENTS

    def leaves(self, labels: list[str]) -> list[str]:
        """Without the parents that the tagger writes beside a path."""
        if not self._separator:
            return labels
        parents = {tag.name for label in labels for tag in with_parents([Tag(label, 1.0)], self._separator)[1:]}
        return [label for label in labels if label not in parents]

    def given(self, texts: Sequence[Text]) -> list[list[str]]:
        rows = (tags for batch in in_batches(texts) for tags in self.method.tag(batch, self.method.options.top))
        names = ([self._names[tag.name] for tag in tags if tag.name in self._names] for tags in rows)
        return [self.leaves(list(dict.fromkeys(own))) for own in names]

    def _probabilities(self, texts: Sequence[Text], progress: Progress) -> Floats:  # [texts, labels]
        table, done = np.zeros((len(texts), len(self.labels)), np.float32), 0
        number = {label: column for column, label in enumerate(self.labels)}
        columns = [number[name] for name in self._names.values()]
        for batch in in_batches(texts):
            progress("Asking the present model", done, len(table))
            np.add.at(table[done : done + len(batch)].T, columns, self.method.probabilities(batch).T)
            done += len(batch)
        return table

    def chances(self, structure: Structure) -> Floats:
        table = self._probabilities(structure.texts, structure.progress)
        self.taught = int(table.any(axis=1).sum())
        if self.many:
            # Each label is given from 0.5 on, whatever the model's own threshold.
            table *= 0.4
            number = {label: column for column, label in enumerate(self.labels)}
            for row, labels in enumerate(self.given(structure.texts)):
                table[row, [number[label] for label in labels]] += 0.6
        else:
            table[:, -1] = (1 - table.sum(axis=1)).clip(0) * table.any(axis=1)
        return table
