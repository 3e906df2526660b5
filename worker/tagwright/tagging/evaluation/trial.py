"""Running each entrant over a sample, and scoring what it gives."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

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
from tagwright.tagging.evaluation.facets import FacetHealth, facet_health
from tagwright.tagging.examples import Example, ExampleReader
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.tagger import BATCH_DOCUMENTS, Tagger
from tagwright.tagging.text.batch import Batch

# Where gold tags are looked for, in this order, when no field is named.
GOLD_FIELDS = {
    "keywords": ("keywords", "keyphrases", "tags"),
    "categories": ("labels", "categories", "label", "category", "tags"),
}
WARM_UP_DOCUMENTS = 4
PROBABILITY_ROWS = 200

Progress = Callable[[str, int, int], None]


class Scores(msgspec.Struct, omit_defaults=True):
    """What `--json` prints for an entrant. `judged` documents had tags in the field `gold`."""

    name: str
    method: str
    kind: str
    documents: int
    documents_per_second: float
    facets: FacetHealth
    gold: str | None = None
    judged: int = 0
    keywords: Any = None
    categories: CategoryScores | None = None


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
    golds = [name for entrant in entrants for name in gold_fields(entrant) if name not in read]
    more = [name for name in read if name in named or name != labels]
    return ExampleReader(pipeline, labels, separator, more, () if labels else tuple(dict.fromkeys(golds)))


class Trial:
    def __init__(self, examples: Sequence[Example], reader: ExampleReader, progress: Progress) -> None:
        self.examples, self.reader, self.progress = examples, reader, progress

    def run(self, entrant: Entrant) -> Result:
        self.progress(entrant.name, 0, len(self.examples))
        kind = entrant.settings.kind
        gold_field, gold = self._gold(gold_fields(entrant))
        tagger = Tagger(entrant.pipeline)
        predicted, rate = self._predict(entrant, tagger)
        scores = Scores(entrant.name, entrant.settings.method, kind, len(predicted), rate, facet_health(predicted))
        result = Result(scores, gold, predicted)
        if isinstance(model := getattr(entrant.settings.options, "model", None), Path):
            result.history = read_manifest(model).summary.get("history") or []
        if judged := [row for row, tags in enumerate(gold) if tags]:
            scores.gold, scores.judged = gold_field, len(judged)
            if kind == "keywords":
                self._score_keywords(result, judged)
            else:
                self._score_categories(result, judged, tagger, entrant.tagger)
        return result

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
        from tagwright.tagging.evaluation.keyword_scores import searchable_text

        return [searchable_text(example.text) for example in self.examples]

    def _score_keywords(self, result: Result, judged: list[int]) -> None:
        from tagwright.tagging.evaluation.keyword_scores import keyword_scores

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
