"""From what a person typed to the tag that they meant."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from tagwright.caching import Recent
from tagwright.engine.rest import Engine
from tagwright.engine.search import Choice, Searcher
from tagwright.indexing.curate.objections import UnknownLabel
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Correction, Job
from tagwright.tagging.method import label_key
from tagwright.tagging.registry import method_type

if TYPE_CHECKING:
    from tagwright.tagging.categories.review.known_labels import LabelSet

_label_sets: "Recent[tuple[str, str], LabelSet | None]" = Recent(16)


def tagger_table(job: Job, tagger: str) -> dict[str, Any]:
    """A tagger's settings as the job stores them. Empty for a field that one method fills among others."""
    return dict(job.pipeline["taggers"].get(tagger, {}))


def kind_of(job: Job, tagger: str) -> str:
    table = tagger_table(job, tagger)
    return method_type(table["method"]).kind if table else "entities"


def separator_of(job: Job, tagger: str) -> str:
    """What separates the levels of this tagger's tags. Empty where they are no paths."""
    table = tagger_table(job, tagger)
    return table.get("path_separator", "/") if table.get("parents") or table.get("method") == "topics" else ""


def model_labels(engine: Engine, job: Job, tagger: str) -> "LabelSet | None":
    """The fixed set that a classifier chooses from. None for other taggers."""
    if kind_of(job, tagger) != "categories":
        return None
    from tagwright.tagging.categories.review.known_labels import labels_of

    return _label_sets.get((job.config, tagger), lambda: labels_of(ownership.job_pipeline(engine, job).taggers[tagger]))


def _key(tag: str) -> str:
    return label_key(unicodedata.normalize("NFKC", tag))


class Naming:
    """Knows the tags that exist: in the index, in the corrections, and among a model's labels."""

    def __init__(self, engine: Engine, job: Job, target: str, typed: Iterable[Choice], made: Iterable[Correction]):
        self._known: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._labels: dict[str, LabelSet] = {}
        wanted = list(dict.fromkeys(Choice(tagger, _key(tag)) for tagger, tag in typed))
        for tagger in {tagger for tagger, _ in wanted}:
            if fixed := model_labels(engine, job, tagger):
                self._labels[tagger] = fixed
                self._learn(tagger, fixed.labels)
        for tagger, tag in Searcher(engine, target, (), job.taggers, job.output).spelled(wanted):
            self._learn(tagger, [tag])
        for correction in made:
            self.learn(correction)

    def _learn(self, tagger: str, tags: Iterable[str]) -> None:
        for tag in tags:
            if tag not in (known := self._known[tagger, _key(tag)]):
                known.append(tag)

    def learn(self, correction: Correction) -> None:
        # Blocking or removing a misspelt category does not make it one of the set.
        names_tag = correction.kind == "add" or correction.tagger not in self._labels
        self._learn(correction.tagger, filter(None, [correction.tag * names_tag, correction.into, *correction.tags]))

    def existing(self, tagger: str, typed: str, other_than: str = "") -> str | None:
        """The tag that differs from `typed` at most in letter case and spacing."""
        known = [tag for tag in self._known.get((tagger, _key(typed)), ()) if tag != other_than]
        return typed if typed in known else next(iter(known), None)

    def given(self, tagger: str, typed: str, new: bool, other_than: str = "") -> str:
        """A tag that documents are to get. A category has to exist, unless it is `new`."""
        if (found := self.existing(tagger, typed, other_than)) is not None:
            return found
        if (fixed := self._labels.get(tagger)) and not new and _key(typed) != _key(other_than):
            raise UnknownLabel(typed, fixed.nearest(typed))
        return " ".join(typed.split())
