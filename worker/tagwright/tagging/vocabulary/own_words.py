"""All of a tagger's own words, in the order in which they apply: aliases, vocabulary, block list."""

from functools import lru_cache
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.config.settings import TaggerSettings
from tagwright.tagging.documents import MAX_TAGS
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.vocabulary.concepts import tidy
from tagwright.tagging.vocabulary.rules import Aliases, BlockList, final_aliases
from tagwright.tagging.vocabulary.term_finder import Vocabulary
from tagwright.tagging.vocabulary.word_lists import read_aliases, read_words


class OwnWords:
    """Extracted keywords are phrases, and rules reach inside them. Labels are names, and are matched whole."""

    def __init__(self, settings: TaggerSettings) -> None:
        self.extracted = settings.kind == "keywords"
        self.only = settings.vocabulary_only
        stop_words = _entries(settings.stop_words)
        self.stop_words = frozenset(word.lower() for word in stop_words if self.extracted)
        pairs = final_aliases(read_aliases(own) if isinstance(own := settings.aliases, Path) else own)
        self.aliases = Aliases(pairs) if pairs else None
        path = settings.vocabulary
        # No text holds a whole path, but a classifier's labels can be paths.
        split_paths = self.extracted or settings.vocabulary_parents
        self.vocabulary = Vocabulary(path, settings.vocabulary_language, pairs, split_paths) if path else None
        if settings.vocabulary_parents and self.vocabulary and not self.vocabulary.has_parents:
            raise TagwrightError(
                f"vocabulary_parents is set, and no term in {path} has a parent. "
                "Write terms as paths such as Pets > Dogs, add a column `broader`, or use skos:broader."
            )
        self._ancestors = lru_cache(maxsize=1 << 16)(self._allowed_ancestors)
        # Stop words keep most tags from being formed. This catches the rest: phrases, and tags that a model assigns.
        blocked = [*_entries(settings.block), *stop_words]
        self.block = BlockList(blocked, settings.block_patterns) if blocked or settings.block_patterns else None
        self._targets = set(pairs.values())
        # Whether tags can be lost or merged, so that more than `top` must be asked for.
        self.drops = bool(self.aliases or self.block or (self.only and not self.extracted))

    def renamed(self, batch: Batch, rows: list[list[Tag]], top: int) -> list[list[Tag]]:
        if self.aliases:
            rows = self.aliases.apply(rows, batch, self.extracted)
        if self.vocabulary and self.extracted:
            rows = self.vocabulary.merge(batch, rows, self.only, top)
        elif self.vocabulary:
            rows = self.vocabulary.rename(batch, rows, self.only)
        return rows

    def allowed(self, batch: Batch, rows: list[list[Tag]]) -> list[list[Tag]]:
        return self.block.apply(rows, batch.languages, self.extracted, self._is_term) if self.block else rows

    def with_parents(self, rows: list[list[Tag]]) -> list[list[Tag]]:
        """Each term followed by its broader terms, which take the score of their best child."""
        grown = []
        for tags in rows:
            found: dict[str, Tag] = {}
            for tag in tags:
                found[tag.name] = Tag(tag.name, found[tag.name].score, tag.spelling) if tag.name in found else tag
                for name in self._ancestors(tag.name):
                    found.setdefault(name, Tag(name, tag.score))
            grown.append(list(found.values())[:MAX_TAGS])
        return grown

    def _allowed_ancestors(self, name: str) -> list[str]:
        tags = [Tag(own, 1.0) for own in self.vocabulary.ancestors(name)] if self.vocabulary else []
        if self.block and tags:
            [tags] = self.block.apply([tags], ["und"], False, self._is_term)
        return [tag.name for tag in tags]

    def _is_term(self, name: str) -> bool:
        return name in self._targets or (self.vocabulary is not None and name in self.vocabulary.names)

    def apply_to_given(self, batch: Batch, rows: list[list[Tag]]) -> list[list[Tag]]:
        """People's own tags are respelled and blocked as labels are."""
        if self.aliases:
            rows = self.aliases.apply(rows, batch, False)
        if self.vocabulary:
            rows = self.vocabulary.rename(batch, rows, self.only)
        return self.block.apply(rows, batch.languages, False, self._is_term) if self.block else rows


def _entries(source: tuple[str, ...] | Path) -> list[str]:
    return read_words(source) if isinstance(source, Path) else [word for entry in source if (word := tidy(entry))]
