"""Documents with the tags that people gave them, to train on or to be judged against."""

import heapq
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import (
    FIELD,
    Document,
    DocumentError,
    check_fields,
    conventional_among,
    field_paths,
    has_field,
    language_of,
    listed,
    read_text,
    tags_at,
)
from tagwright.tagging.formats.document_files import Reading, at_line, read_documents
from tagwright.tagging.formats.lines import shown
from tagwright.tagging.formats.tables import split_tags
from tagwright.tagging.text.batch import Text
from tagwright.tagging.translations import language_in

MAX_SAMPLE_CHARS = 300_000_000
LOOKED_AT = 100


class Example(msgspec.Struct, gc=False):
    """`document` holds the fields that the pipeline reads, and never `labels`' own field."""

    id: Any
    document: Document
    text: Text
    labels: list[str]
    # True where people said that no label fits, as opposed to saying nothing.
    none_fits: bool = False
    # For a document of an index: whether people have corrected its tags, and where it is.
    corrected: bool = False
    index: str = ""
    routing: str | None = None

    @property
    def answered(self) -> bool:
        return bool(self.labels) or self.none_fits


@dataclass
class Sample:
    examples: list[Example]
    warnings: list[str] = field(default_factory=list)


class ExampleReader:
    """Reads a document's text as `pipeline` would, and its tags from the field `labels`, if there is one.

    `more_fields` and `more_tags` are kept in each example's document too, for other pipelines and other gold tags.
    With `negatives`, an empty list of tags is an answer. With `unlabelled`, documents without an answer are kept too.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        labels: str | None,
        separator: str | None = None,
        more_fields: Sequence[str] = (),
        more_tags: Sequence[str] = (),
        *,
        negatives: bool = False,
        unlabelled: bool = False,
    ) -> None:
        self.negatives, self.unlabelled = negatives, unlabelled or not labels
        self.pipeline, self.labels, self.separator = pipeline, labels, separator
        self.fields = (*pipeline.source_fields, *more_fields)
        self.tag_fields = (labels, *more_tags) if labels else tuple(more_tags)
        named = [*pipeline.fields, *more_fields]
        for name in filter(None, (labels, *named)):
            if name.partition(".")[0] in (FIELD, pipeline.output):
                raise TagwrightError(f"{name} is Tagwright's own output. Name a field that people filled.")
        if labels in named:
            raise TagwrightError(f"{labels} holds the answers, so it cannot also be read as text. Change --fields.")
        self.roots = {name.partition(".")[0].lower() for name in (*self.fields, *more_tags)}
        self.wildcards = [name for name in self.fields if name.endswith("*")]
        self.split = partial(split_tags, separator=separator) if separator else None
        self.first: list[Document] = []

    def example(self, own_id: Any, document: Document) -> Example:
        if len(self.first) < LOOKED_AT:
            self.first.append(document)
        labels = tags_at(document, self.labels, self.split) if self.labels else []
        none_fits = self.negatives and not labels and self.labels is not None and is_empty_list(document, self.labels)
        if isinstance(document, Mapping):
            document = {key: value for key, value in document.items() if key != self.labels and self._is_read(key)}
        language = language_of(document, self.pipeline.language_field, self.pipeline.language)
        return Example(own_id, document, read_text(document, self.pipeline.fields, language), labels, none_fits)

    def _is_read(self, key: str) -> bool:
        return key.partition(".")[0].lower() in self.roots or any(language_in(key, name) for name in self.wildcards)

    def checked(self, sample: Sample, source: str) -> Sample:
        """Stops where a field's name must be wrong, or tags look like lists that were not split."""
        if not self.first:
            raise TagwrightError(f"There are no documents in {source}.")
        if not sample.examples or (self.labels and not any(example.labels for example in sample.examples)):
            found = listed(field_paths(self.first))
            raise TagwrightError(f"No document in {source} has tags in {self.labels!r}. Fields found: {found}.")
        documents = [example.document for example in sample.examples]
        if not self.pipeline.fields and not any(isinstance(one, str) or conventional_among(one) for one in documents):
            check_fields([_without(document, self.labels) for document in self.first])
        if not any(example.text.title.strip() or example.text.body.strip() for example in sample.examples):
            read = ", ".join(self.pipeline.fields) or "the conventional fields"
            raise TagwrightError(f"No document has text in {read}. Fields found: {listed(field_paths(self.first))}.")
        if self.labels:
            self.check_split(self.labels, [example.labels for example in sample.examples])
        return sample

    def check_named(self, sample: Sample, source: str) -> None:
        """Stops where one of the fields that were named is in no document, though the others are."""
        for name in self.pipeline.fields:
            if not any(has_field(example.document, name) for example in sample.examples):
                raise TagwrightError(f"No document read from {source} has the field {name!r}. Change --fields.")

    def check_split(self, field: str, given: Sequence[Sequence[str]]) -> None:
        joined = [tags[0] for tags in given if tags and re.search("[,;|，；]", tags[0])]
        if self.separator is None and max(map(len, given)) == 1 and 2 * len(joined) > sum(map(len, given)):
            raise TagwrightError(
                f"{field} mostly holds values like {joined[0]!r:.60}, which could be one tag or several. "
                "Give --separator with the character to split at, or --separator none to keep them whole."
            )


def is_empty_list(value: Any, path: str) -> bool:
    if not isinstance(value, Mapping):
        return False
    if path in value:
        return isinstance(value[path], list | tuple) and not value[path]
    return any(is_empty_list(value[key], path[len(key) + 1 :]) for key in value if path.startswith(f"{key}."))


def _without(document: Document, name: str | None) -> Document:
    return document if isinstance(document, str) else {key: document[key] for key in document if key != name}


def file_sample(path: Path, reader: ExampleReader, most: int, file_format: str | None = None) -> Sample:
    """The file's labelled documents, in order: all of them, or a seeded random `most`."""
    reading = Reading(reader.fields, reader.tag_fields, file_format, reader.separator)
    unlabelled = 0

    def labelled() -> Iterator[Example]:
        nonlocal unlabelled
        for record in read_documents(path, reading):
            try:
                example = reader.example(record.id, record.document)
            except DocumentError as error:
                raise at_line(path, record.line, error) from None
            if example.answered or reader.unlabelled:
                yield example
            else:
                unlabelled += 1

    examples, total = _reservoir(labelled(), most)
    sample = Sample(examples)
    if unlabelled:
        sample.warnings.append(f"{unlabelled:,} documents have no tags in {reader.labels!r}, and were left out.")
    if len(examples) < total:
        limit = "--sample sets the number" if len(examples) == most else f"a sample has {MAX_SAMPLE_CHARS:,} characters"
        sample.warnings.append(f"A random {len(examples):,} of {total:,} documents were used: {limit}.")
    return reader.checked(sample, shown(path))


def size(example: Example) -> int:
    return len(example.text.title) + len(example.text.body)


def _reservoir(examples: Iterable[Example], most: int) -> tuple[list[Example], int]:
    """Documents that people have answered for are the last to be dropped."""
    lots = random.Random(0)
    kept: list[tuple[float, int, Example]] = []
    total = chars = 0
    for total, example in enumerate(examples, 1):
        heapq.heappush(kept, (lots.random() + example.answered, total, example))
        chars += size(example)
        while len(kept) > most or chars > MAX_SAMPLE_CHARS:
            chars -= size(heapq.heappop(kept)[2])
    return [example for _, _, example in sorted(kept, key=lambda entry: entry[1])], total
