"""The labels that a tagger can give, read without loading its model."""

import difflib
from pathlib import Path
from typing import NamedTuple

from tagwright.tagging.categories.support.classifier import LabelOptions, with_parents
from tagwright.tagging.categories.support.decisions import Decisions
from tagwright.tagging.config.settings import TaggerSettings
from tagwright.tagging.method import Tag, label_key


class LabelSet(NamedTuple):
    labels: list[str]
    many: bool  # whether a document can get several

    def spelled(self, label: str) -> str | None:
        """As the set writes it, whatever its letter case and spacing, or None if it is not in the set."""
        return label if label in self.labels else self._by_key().get(label_key(label))

    def nearest(self, label: str) -> str:
        """The label that is spelled most alike. The last level of a path counts as a spelling of it."""
        spellings = {key.rpartition("/")[2]: own for key, own in self._by_key().items()} | self._by_key()
        return spellings[difflib.get_close_matches(label_key(label), spellings, n=1, cutoff=0)[0]]

    def _by_key(self) -> dict[str, str]:
        return {label_key(label): label for label in self.labels}


def labels_of(settings: TaggerSettings) -> LabelSet | None:
    """None for a method with no fixed set. The set holds the labels as aliases and a vocabulary rename them too."""
    options = settings.options
    if not isinstance(options, LabelOptions):
        return None
    if isinstance(model := getattr(options, "model", None), Path):
        decisions = Decisions.read(model)
        labels, many = decisions.given, decisions.calibration.many
    else:
        labels, many = list(getattr(options, "labels", ())), False
    if options.parents:
        labels = [tag.name for tag in with_parents([Tag(label, 1.0) for label in labels], options.path_separator)]
    many = many or options.parents or getattr(options, "threshold", None) is not None
    return LabelSet(list(dict.fromkeys([*labels, *in_own_words(settings, labels)])), many and options.top > 1)


def in_own_words(settings: TaggerSettings, labels: list[str]) -> list[str]:
    """Each label as the tagger's aliases and vocabulary write it. One that they drop keeps its name."""
    if not settings.has_words:
        return labels
    from tagwright.tagging.text.batch import Batch, Text
    from tagwright.tagging.vocabulary.own_words import OwnWords

    batch = Batch([Text("", label) for label in labels])
    rows = OwnWords(settings).apply_to_given(batch, [[Tag(label, 1.0)] for label in labels])
    return [tags[0].name if tags else label for label, tags in zip(labels, rows, strict=True)]
