"""Texts as methods receive them."""

from collections.abc import Sequence

import msgspec


class Text(msgspec.Struct, frozen=True, gc=False):
    """One document's text as it was stored, markup and all. Without a `language` (ISO 639-1) it is detected."""

    title: str
    body: str
    language: str | None = None


class Batch:
    """Texts that are read and tokenised once, however many methods look at them."""

    def __init__(self, texts: Sequence[Text], stop_words: frozenset[str] = frozenset()) -> None:
        self.texts = texts
        self.stop_words = stop_words

    def __len__(self) -> int:
        return len(self.texts)
