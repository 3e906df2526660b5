"""Documents in, tags out: what the command line, the workers and the HTTP API all call."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import (
    Document,
    DocumentError,
    check_fields,
    language_of,
    read_text,
    tags_at,
)
from tagwright.tagging.method import Tag
from tagwright.tagging.stage import Rows, Stage
from tagwright.tagging.text.batch import BATCH_CHARS, BATCH_DOCUMENTS, Batch, Text
from tagwright.tagging.translations import Translations

# A Text for each distinct list of fields and language, then people's tags for each distinct `prefer` field.
Inputs = tuple[Any, ...]


class Tagger:
    """Loads a pipeline's models once. `config` is a Pipeline, a dictionary, a file or a ready pipeline's name."""

    def __init__(
        self,
        config: Pipeline | Mapping[str, Any] | str | Path | None = None,
        *,
        fields: str | Iterable[str] | None = None,
        method: str | None = None,
        model: str | Path | None = None,
        top: int | None = None,
        vocabulary: str | Path | None = None,
    ) -> None:
        self.pipeline = Pipeline.from_options(config, fields, method, model, top, vocabulary).prepared()
        taggers = self.pipeline.taggers
        self.stages = {name: Stage(name, settings) for name, settings in taggers.items()}
        self._readings = list(dict.fromkeys(map(self._reading, self.stages.values())))
        for stage in self.stages.values():
            if not stage.method.reads_stop_words:
                alike = (other for other in self.stages.values() if self._reading(other) == self._reading(stage))
                stage.stop_words = next((other.stop_words for other in alike if other.stop_words), frozenset())
        self._preferred = list(dict.fromkeys(tagger.prefer for tagger in taggers.values() if tagger.prefer))
        # The usual pipeline reads every document in one way, and on short texts each step that is left out shows.
        (fields, language), plain = self._readings[0], not (self._preferred or self.pipeline.language_field)
        self._only_reading = (
            (fields, language or self.pipeline.language) if plain and len(self._readings) == 1 else None
        )

    def _reading(self, stage: Stage) -> tuple[tuple[str, ...], str | None]:
        """The fields that a tagger reads, and the language that it sets for them."""
        return stage.settings.fields or self.pipeline.fields, stage.settings.language

    def warm_up(self) -> None:
        """Load the compiled code and lazily read tables, for which the first text would otherwise wait."""
        self.scored(["The first document loads the models."])

    def tag(self, documents: Iterable[Document]) -> list[dict[str, list[str]]]:
        """For each document, each facet's tags, best first. A document is a mapping or a plain string."""
        rows: list[dict[str, Any]] = self.scored(documents)
        for name in self.pipeline.facets:
            for row in rows:
                row[name] = [tag.name for tag in row[name]]
        return rows

    def scored(self, documents: Iterable[Document]) -> list[dict[str, list[Tag]]]:
        """As `tag`, with each tag's score and the text's own spelling."""
        if isinstance(documents, str | Mapping):
            raise TagwrightError("Give a list of documents, even for one: tag([document]).")
        if hasattr(documents, "columns"):  # Iterating would tag the columns' names.
            raise TagwrightError('Give a data frame as a list of its rows: frame.to_dict("records").')
        documents = list(documents)
        if not any(fields for fields, _ in self._readings) and not self._preferred:
            check_fields(documents)
        return self.scored_inputs(list(map(self.inputs, documents)))

    def inputs(self, document: Document) -> Inputs:
        """All that a document's tags depend on. Raises DocumentError for one that is past a limit."""
        if type(document) is not dict and not isinstance(document, str | Mapping):
            raise DocumentError(f"A document is an object or a string, not {document!r:.40}.")
        if self._only_reading:
            return (read_text(document, *self._only_reading),)
        language = language_of(document, self.pipeline.language_field, self.pipeline.language)
        inputs: Inputs = ()
        for fields, own in self._readings:
            inputs += (read_text(document, fields, own or language),)
        for field in self._preferred:
            inputs += (tags_at(document, field),)
        return inputs

    def scored_inputs(self, inputs: Sequence[Inputs]) -> list[dict[str, list[Tag]]]:
        """As `scored`, for a caller that already has each document's `inputs`."""
        rows: list[dict[str, list[Tag]]] = []
        for part in self._parts(inputs):
            batches: dict[tuple[int, frozenset[str]], Batch] = {}
            filled: list[dict[str, list[Tag]]] = [{} for _ in part]
            for stage in self.stages.values():
                for name, column in self._columns(stage, part, batches).items():
                    for row, tags in zip(filled, column, strict=True):
                        row[name] = tags
            rows += filled
        return rows

    def size(self, inputs: Inputs) -> int:
        """The characters of text in a document's `inputs`."""
        size = 0
        for text in inputs[: len(self._readings)]:
            size += len(text.title) + len(text.body)
        return size

    def _parts(self, inputs: Sequence[Inputs]) -> Iterator[Sequence[Inputs]]:
        before, start = [0, *accumulate(map(self.size, inputs))], 0
        while start < len(inputs):
            fitting = bisect_right(before, before[start] + BATCH_CHARS) - 1 - start
            end = start + min(max(fitting, 1), BATCH_DOCUMENTS)
            yield inputs[start:end]
            start = end

    def _columns(
        self, stage: Stage, inputs: Sequence[Inputs], batches: dict[tuple[int, frozenset[str]], Batch]
    ) -> dict[str, Rows]:
        """One tagger's tags, by facet. `batches` holds the texts that the taggers before it have tokenised."""
        slot = self._readings.index(self._reading(stage))
        texts: list[Text] = [row[slot] for row in inputs]
        key = (slot, stage.stop_words)
        if stage.reads_by_language and Translations in map(type, texts):
            return self._with_given(stage, inputs, texts, stage.tag_translations)
        if not stage.settings.prefer:
            if key not in batches:
                batches[key] = Batch(texts, stage.stop_words)
            return stage.tag(batches[key])
        return self._with_given(
            stage, inputs, texts, lambda some: stage.tag(Batch(some, stage.stop_words)), batches.get(key)
        )

    def _with_given(
        self,
        stage: Stage,
        inputs: Sequence[Inputs],
        texts: list[Text],
        predict: Callable[[list[Text]], dict[str, Rows]],
        tokenised: Batch | None = None,
    ) -> dict[str, Rows]:
        """People's own tags where the tagger prefers them and a document has any, and predicted ones elsewhere."""
        if not stage.settings.prefer:
            return predict(texts)
        given = [row[len(self._readings) + self._preferred.index(stage.settings.prefer)] for row in inputs]
        untagged = [text for text, tags in zip(texts, given, strict=True) if not tags]
        if tokenised is not None:
            rows = stage.tag(tokenised)[stage.name]
            predicted = iter([found for found, tags in zip(rows, given, strict=True) if not tags])
        else:
            predicted = iter(predict(untagged)[stage.name] if untagged else [])
        tagged = [text for text, tags in zip(texts, given, strict=True) if tags]
        copied = iter(stage.copy(tagged, [tags for tags in given if tags]))
        return {stage.name: [next(copied if tags else predicted) for tags in given]}
