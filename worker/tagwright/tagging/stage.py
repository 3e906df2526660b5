"""One tagger at work: its method, then the user's own words, then `min_score` and `top`."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from tagwright.tagging.config.settings import TaggerSettings
from tagwright.tagging.documents import MAX_TAGS
from tagwright.tagging.method import Tag, label_key
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.translations import merged, parts_of

if TYPE_CHECKING:
    from tagwright.tagging.vocabulary.own_words import OwnWords

# So many more tags are asked for where some may be blocked or merged.
SPARE_TAGS = 10


Rows = list[list[Tag]]


class Stage:
    def __init__(self, name: str, settings: TaggerSettings) -> None:
        self.name, self.settings, self.fills = name, settings, settings.fills
        self.words: OwnWords | None = None
        if settings.has_words:
            from tagwright.tagging.vocabulary import own_words

            self.words = own_words.OwnWords(settings)
        self.stop_words = self.words.stop_words if self.words else frozenset()
        self.method = settings.build()
        # A document has one set of categories or topics, however many languages it comes in.
        self.reads_by_language = settings.kind not in ("categories", "topics")

    def tag(self, batch: Batch) -> dict[str, Rows]:
        """Each text's tags, for each field that this tagger fills."""
        return {field: self._with_parents(rows) for field, rows in self._tag(batch).items()}

    def tag_translations(self, texts: Sequence[Text]) -> dict[str, Rows]:
        """As `tag`, with each language of a text read by itself."""
        parts, columns = list(map(parts_of, texts)), {}
        for field, rows in self._tag(Batch([part for own in parts for part in own], self.stop_words)).items():
            each = iter(rows)
            columns[field] = self._with_parents(
                [merged(list(islice(each, len(own))), self.settings.options.top) for own in parts]
            )
        return columns

    def _with_parents(self, rows: Rows) -> Rows:
        return self.words.with_parents(rows) if self.words and self.settings.vocabulary_parents else rows

    def _tag(self, batch: Batch) -> dict[str, Rows]:
        count = self.settings.options.top + (SPARE_TAGS if self.words and self.words.drops else 0)
        return {field: self._finished(field, batch, rows, count) for field, rows in self._offer(batch, count).items()}

    def _offer(self, batch: Batch, count: int) -> dict[str, Rows]:
        rows = self.method.tag(batch, count)
        if not self.fills:
            return {self.name: rows}
        return {field: [[tag for tag in tags if tag.field == field] for tags in rows] for field in self.fills}

    def _finished(self, field: str, batch: Batch, offered: Rows, count: int) -> Rows:
        top, words = self.settings.options.top, self.words
        if words is None:
            return self._good_enough(offered)
        if not words.drops:
            return self._good_enough(words.renamed(batch, offered, top))
        rows, has_more = self._own(words, batch, offered, count)
        if short := [text for text, tags in enumerate(rows) if len(tags) < top and has_more[text]]:
            again, most = Batch([batch.texts[text] for text in short], batch.stop_words), MAX_TAGS + SPARE_TAGS
            for text, tags in zip(
                short, self._own(words, again, self._offer(again, most)[field], most)[0], strict=True
            ):
                rows[text] = tags
        return [tags[:top] for tags in rows]

    def _own(self, words: "OwnWords", batch: Batch, offered: Rows, count: int) -> tuple[Rows, list[bool]]:
        """The `count` tags offered for each text in the user's own words, and whether asking for more could help."""
        rows = self._good_enough(words.renamed(batch, offered, count))
        sources = rows if words.only and words.extracted else self._good_enough(offered)
        has_more = [count in (len(tags), len(source)) for tags, source in zip(rows, sources, strict=True)]
        return words.allowed(batch, rows), has_more

    def _good_enough(self, rows: Rows) -> Rows:
        least = self.settings.options.min_score
        return [[tag for tag in tags if tag.score >= least] for tags in rows] if least else rows

    def copy(self, texts: Sequence[Text], given: Sequence[Sequence[str]]) -> Rows:
        """People's own tags, written as predicted ones would be, so that both fall into one facet."""
        rows = [self.as_labels(names) for names in given]
        if self.words and rows:
            # Only the language is needed, and the start of a text shows it.
            starts = Batch([Text(text.title[:1000], text.body[:1000], text.language) for text in texts])
            return self._with_parents(self.words.apply_to_given(starts, rows))
        return rows

    def as_labels(self, names: Sequence[str]) -> list[Tag]:
        """In the letter case of the model's labels, and with their parents if the tagger writes those."""
        tags = [Tag(name, 1.0) for name in dict.fromkeys(map(self._label, names))]
        options = self.settings.options
        if getattr(options, "parents", False):
            from tagwright.tagging.categories.support.classifier import with_parents

            return with_parents(tags, getattr(options, "path_separator", "/"))[:MAX_TAGS]
        return tags

    def _label(self, name: str) -> str:
        return self._labels.get(name) or self._labels.get(label_key(name), name)

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = getattr(self.method, "labels", ()) if self.settings.kind != "keywords" else ()
        return {label_key(label): label for label in labels} | {label: label for label in labels}
