"""Running each entrant over a sample, and scoring what it gives."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import tags_at
from tagwright.tagging.evaluation.category_scores import (
    AUC_LABELS,
    CategoryScores,
    Curve,
    category_scores,
    commonest,
    roc,
)
from tagwright.tagging.evaluation.entrants import Entrant
from tagwright.tagging.evaluation.facets import FacetHealth, FacetScores, facet_health, facet_scores
from tagwright.tagging.evaluation.keyword_scores import KeywordScores, keyword_scores, searchable_text
from tagwright.tagging.evaluation.overlap import share_seen
from tagwright.tagging.examples import Example, ExampleReader, is_empty_list
from tagwright.tagging.method import Progress
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.registry import method_type
from tagwright.tagging.tagger import Tagger
from tagwright.tagging.text.batch import BATCH_DOCUMENTS, Batch

# Where gold tags are looked for, in this order, when no field is named.
GOLD_FIELDS = {
    "keywords": ("keywords", "keyphrases", "tags"),
    "categories": ("labels", "categories", "label", "category", "tags"),
    "topics": ("labels", "categories", "label", "category", "tags", "keywords"),
}
# Keywords that have no gold phrases can still be judged as a facet, by how well they group the documents of a label.
SUBJECT_FIELD = "labels"
# Two files of one collection often have a few texts in common.
NOTABLE_OVERLAP = 0.1
WARM_UP_DOCUMENTS = 4
PROBABILITY_ROWS = 200


class Scores(msgspec.Struct, omit_defaults=True):
    """What `--json` prints for an entrant. `judged` documents had tags in the field `gold`.

    `trained_on` is the percentage of them that its model learned from, as far as can be told.
    """

    name: str
    method: str
    kind: str
    documents: int
    documents_per_second: float
    facets: FacetHealth
    facet_scores: FacetScores
    gold: str | None = None
    judged: int = 0
    trained_on: float = 0.0
    keywords: KeywordScores | None = None
    categories: CategoryScores | None = None

    @property
    def warning(self) -> str | None:
        if self.trained_on < 100 * NOTABLE_OVERLAP:
            return None
        return (
            f"{self.name} was trained on about {self.trained_on:.0f}% of these documents, so it looks better than it "
            "is. Judge it on others: a second file, or another --query."
        )


@dataclass
class Result:
    """`gold` and `predicted` have a list for every example."""

    scores: Scores
    gold: list[list[str]]
    predicted: list[list[str]]
    curves: dict[str, Curve] = field(default_factory=dict)
    history: list[dict[str, float]] = field(default_factory=list)


def gold_fields(entrant: Entrant) -> tuple[str, ...]:
    """A method that fills several fields is judged against documents' fields of the same names."""
    return (entrant.field,) if entrant.settings.fills else GOLD_FIELDS.get(entrant.settings.kind, (entrant.field,))


def reader_for(entrants: Sequence[Entrant], labels: str | None, separator: str | None) -> ExampleReader:
    first = entrants[0]
    pipeline = first.pipeline.with_fields(first.settings.fields or first.pipeline.fields)
    read = [name for entrant in entrants for name in entrant.pipeline.source_fields]
    named = [name for entrant in entrants for name in entrant.settings.fields or entrant.pipeline.fields]
    golds = [name for entrant in entrants for name in (*gold_fields(entrant), SUBJECT_FIELD) if name not in read]
    more = [name for name in read if name in named or name != labels]
    more_tags = () if labels else tuple(dict.fromkeys(golds))
    classifies = any(entrant.settings.kind == "categories" for entrant in entrants)
    return ExampleReader(pipeline, labels, separator, more, more_tags, negatives=classifies)


class Trial:
    def __init__(self, examples: Sequence[Example], reader: ExampleReader, progress: Progress) -> None:
        self.examples, self.reader, self.progress = examples, reader, progress

    def run(self, entrant: Entrant) -> Result:
        self.progress(entrant.name, 0, len(self.examples))
        kind = entrant.settings.kind
        gold_field, gold = self._gold(gold_fields(entrant))
        tagger = Tagger(entrant.pipeline)
        predicted, rate = self._predict(entrant, tagger)
        subjects_field, subjects = self._subjects() if kind == "keywords" and not gold_field else (gold_field, gold)
        as_facet = facet_health(predicted), facet_scores(predicted, subjects, subjects_field)
        scores = Scores(entrant.name, entrant.settings.method, kind, len(predicted), rate, *as_facet)
        result = Result(scores, gold, predicted)
        answered = (
            bool(tags) or (kind == "categories" and self._none_fits(row, gold_field)) for row, tags in enumerate(gold)
        )
        if judged := [row for row, has_answer in enumerate(answered) if has_answer]:
            scores.gold, scores.judged = gold_field, len(judged)
            if kind == "keywords":
                self._score_keywords(result, judged)
            # A topic's name is our own, so only its documents can be held against people's.
            elif kind != "topics":
                self._score_categories(result, judged, tagger, entrant.tagger)
        if isinstance(model := getattr(entrant.settings.options, "model", None), Path):
            manifest = read_manifest(model)
            result.history = manifest.summary.get("history") or []
            if manifest.seen and method_type(entrant.settings.method).learns_from_labels:
                texts = (tagger.inputs(self.examples[row].document)[0] for row in judged)
                scores.trained_on = 100 * share_seen(manifest.seen, texts)
        return result

    def _none_fits(self, row: int, field: str | None) -> bool:
        """Whether people gave the document an empty list, which says that no label fits it."""
        example = self.examples[row]
        return example.none_fits or (field is not None and is_empty_list(example.document, field))

    def _subjects(self) -> tuple[str | None, list[list[str]]]:
        # Nobody asked for this field, so one that cannot be read as tags is no error.
        with suppress(TagwrightError):
            return self._gold([SUBJECT_FIELD])
        return None, []

    def _gold(self, fields: Sequence[str]) -> tuple[str | None, list[list[str]]]:
        if self.reader.labels:
            return self.reader.labels, [example.labels for example in self.examples]
        for name in fields:
            if name in self.reader.tag_fields:
                gold = [tags_at(example.document, name, self.reader.split) for example in self.examples]
                if any(gold):
                    self.reader.check_split(name, gold)
                    return name, gold
        return None, [[] for _ in self.examples]

    def _predict(self, entrant: Entrant, tagger: Tagger) -> tuple[list[list[str]], float]:
        """The tags, and documents a second. Loading and compiling are left out of the time."""
        documents = [example.document for example in self.examples]
        tagger.scored_inputs([tagger.inputs(document) for document in documents[:WARM_UP_DOCUMENTS]])
        predicted: list[list[str]] = []
        seconds, step = 0.0, 32
        while chunk := documents[len(predicted) : len(predicted) + step]:
            started = time.perf_counter()
            rows = tagger.scored_inputs([tagger.inputs(document) for document in chunk])
            took = time.perf_counter() - started
            seconds += took
            predicted += [[tag.name for tag in row[entrant.field]] for row in rows]
            self.progress(entrant.name, len(predicted), len(documents))
            # Whole batches for a fast method, and a bar that still moves for a slow one.
            step = BATCH_DOCUMENTS if took < 0.2 else step
        return predicted, len(documents) / max(seconds, 1e-9)

    @cached_property
    def _searchable(self) -> list[str]:
        return [searchable_text(example.text) for example in self.examples]

    def _score_keywords(self, result: Result, judged: list[int]) -> None:
        result.scores.keywords = keyword_scores(
            [self._searchable[row] for row in judged],
            [result.gold[row] for row in judged],
            [result.predicted[row] for row in judged],
        )

    def _score_categories(self, result: Result, judged: list[int], tagger: Tagger, name: str) -> None:
        stage = tagger.stages[name]
        result.gold = [[tag.name for tag in stage.as_labels(labels)] for labels in result.gold]
        gold = [result.gold[row] for row in judged]
        method: Any = stage.method
        column_of = {label: column for column, label in enumerate(getattr(method, "labels", ()))}
        labels = commonest([[label for label in own if label in column_of] for own in gold], AUC_LABELS)
        areas: dict[str, float] = {}
        if labels and hasattr(method, "probabilities"):
            columns, parts = [column_of[label] for label in labels], []
            for start in range(0, len(judged), PROBABILITY_ROWS):
                rows = judged[start : start + PROBABILITY_ROWS]
                texts = [tagger.inputs(self.examples[row].document)[0] for row in rows]
                parts.append(method.probabilities(Batch(texts))[:, columns])
                self.progress(f"{result.scores.name}: AUC", start + len(texts), len(judged))
            areas, result.curves = roc(gold, labels, np.concatenate(parts))
        result.scores.categories = category_scores(gold, [result.predicted[row] for row in judged], areas)
