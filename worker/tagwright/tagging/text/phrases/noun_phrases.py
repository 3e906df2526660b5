"""The phrases and words of each text, as the methods that learn no ranking see them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, find_slot, table_size, with_word
from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.roles import INSIDE


def owners(first: NDArray[np.integer]) -> NDArray[np.int64]:
    """The text of each row, where text i owns the rows first[i]:first[i + 1]."""
    return np.repeat(np.arange(len(first) - 1), np.diff(first))


class Phrases(NamedTuple):
    first: NDArray[np.int64]  # [texts + 1] text i owns the phrases first[i]:first[i + 1]
    token: NDArray[np.int32]  # [phrases] where it first stands
    length: NDArray[np.int32]  # [phrases] in tokens
    uses: NDArray[np.int32]  # [phrases]
    source: NDArray[np.int64]  # [phrases] its row in the table that it was taken from

    def members(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The phrase and the token of each of the phrases' tokens."""
        phrase = np.repeat(np.arange(len(self.token)), self.length)
        return phrase, np.arange(len(phrase)) + (self.token - (np.cumsum(self.length) - self.length))[phrase]

    def summed(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        """Each phrase's sum of `values` [tokens]."""
        phrase, token = self.members()
        return np.bincount(phrase, values[token], len(self.token)).astype(np.float64)

    def where(self, keep: NDArray[np.bool_]) -> "Phrases":
        rows = keep.nonzero()[0]
        first = np.searchsorted(rows, self.first)
        return Phrases(first, self.token[rows], self.length[rows], self.uses[rows], self.source[rows])


def noun_phrases(batch: Batch, min_words: int, max_words: int) -> Phrases:
    """The candidates that stand by themselves somewhere in their text. Their `source` is in `batch.candidates`.

    Chinese has no spaces or inflection to show where a phrase ends. There a word always counts, and a run of
    words does once it is repeated, or where only runs are wanted.
    """
    found = batch.candidates
    flags = batch.tokens.flags
    chinese = ((flags[found.token] | flags[found.token + found.length - 1]) & f.HAN) > 0
    uses = np.where(chinese, found.count - ((found.length > 1) & (min_words == 1)), found.whole)
    words_before = np.concatenate([[0], np.cumsum(flags & f.HYPHEN == 0)])
    words = 1 + words_before[found.token + found.length] - words_before[found.token + 1]
    every = Phrases(found.first.astype(np.int64), found.token, found.length, uses, np.arange(len(uses)))
    return every.where((uses > 0) & (words >= min_words) & (words <= max_words))


def content(batch: Batch) -> NDArray[np.bool_]:  # [tokens]
    """Whether each token can be part of a noun phrase, and is no stop word."""
    return (batch.roles & INSIDE > 0) & ~batch.words.stop[batch.words.of_token]


def terms(batch: Batch, wanted: NDArray[np.bool_]) -> tuple[Phrases, NDArray[np.int32]]:
    """Each text's distinct words among the `wanted` tokens, and each token's row in them, or -1."""
    every = wanted.nonzero()[0].astype(np.int32)
    keys = batch.words.key[batch.words.of_token[every]]
    found, rows = distinct(np.searchsorted(every, batch.tokens.first), every, np.ones_like(every), keys)
    of_token = np.full(len(wanted), -1, np.int32)
    of_token[every] = rows
    return found, of_token


def distinct(
    first: NDArray[np.int64], token: NDArray[np.int32], length: NDArray[np.int32], keys: NDArray[np.uint64]
) -> tuple[Phrases, NDArray[np.int32]]:
    """Spans with the same key in one text as one phrase, and each span's row among those."""
    new_first, rows, source = np.empty_like(first), np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    _distinct(first, keys, new_first, rows, source)
    source = source[: new_first[-1]]
    uses = np.bincount(rows, minlength=len(source)).astype(np.int32)
    return Phrases(new_first, token[source], length[source], uses, source), rows


@kernel
def span_keys(keys: NDArray[np.uint64], token: NDArray[np.int32], length: NDArray[np.int32]) -> NDArray[np.uint64]:
    """The key of each span of tokens, from the `keys` [tokens] of their words."""
    found = np.empty(len(token), np.uint64)
    for span in range(len(token)):
        state = SEED
        for at in range(token[span], token[span] + length[span]):
            state = with_word(state, keys[at])
        found[span] = state
    return found


@kernel
def _distinct(
    first: NDArray[np.int64],
    keys: NDArray[np.uint64],
    new_first: NDArray[np.int64],
    rows: NDArray[np.int32],
    source: NDArray[np.int64],
) -> None:
    slots, count = np.empty(table_size(len(keys)), np.int32), 0
    for text in range(len(first) - 1):
        new_first[text] = count
        mask = table_size(first[text + 1] - first[text]) - 1
        for slot in range(mask + 1):
            slots[slot] = -1
        for span in range(first[text], first[text + 1]):
            slot = find_slot(keys, slots, mask, keys[span])
            if slots[slot] < 0:
                slots[slot], rows[span], source[count] = span, count, span
                count += 1
            rows[span] = rows[slots[slot]]
    new_first[len(first) - 1] = count
