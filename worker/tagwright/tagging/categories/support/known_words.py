"""The words that a model knows, by the hashes that the tokeniser gives them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.word_hashes import hash_words

Hashes = NDArray[np.uint64]

PADDING, UNKNOWN, FIRST_WORD = range(3)
TEXTS_AT_ONCE = 256


class KnownWords:
    def __init__(self, hashes: Hashes) -> None:
        """`hashes` are distinct and sorted. The word at place i has the id FIRST_WORD + i."""
        self.hashes = hashes
        self.telling = np.concatenate([np.zeros(FIRST_WORD, np.bool_), ~np.isin(hashes, hash_words(["!", "?"]))])

    def ids(self, words: Hashes) -> NDArray[np.int64]:
        """Never empty, as a network needs something to read."""
        if not len(words) or not len(self.hashes):
            return np.full(max(1, len(words)), UNKNOWN)
        places = np.searchsorted(self.hashes, words) % len(self.hashes)
        return np.where(self.hashes[places] == words, places + FIRST_WORD, UNKNOWN)

    def any_in(self, ids: NDArray[np.int64]) -> bool:
        return bool(self.telling[ids].any())


def in_batches(texts: Sequence[Text]) -> Iterator[Batch]:
    return (Batch(texts[start : start + TEXTS_AT_ONCE]) for start in range(0, len(texts), TEXTS_AT_ONCE))


def opening_words(batch: Batch, most: int) -> list[Hashes]:
    """The first `most` words of each text, its title's first."""
    first = batch.script_tokens.first.tolist()
    return [batch.script_tokens.hash[first[row] : first[row + 1]][:most].copy() for row in range(len(batch))]


def commonest_words(texts: Sequence[Hashes], rows: NDArray[np.intp]) -> tuple[Hashes, NDArray[np.intp]]:
    """The words of `texts[rows]`, commonest first, and the number of those texts that hold each."""
    words, counts = np.unique(np.concatenate([np.unique(texts[row]) for row in rows]), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return words[order], counts[order]
