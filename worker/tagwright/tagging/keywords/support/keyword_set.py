"""The keywords that `word-vectors` can assign, and texts read as those keywords and their other nouns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, find, table, with_word
from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import content, span_keys

_LONGEST = 8


class Reading(NamedTuple):
    first: NDArray[np.int64]  # [texts + 1] text i owns the terms first[i]:first[i + 1]
    key: NDArray[np.uint64]  # [terms]
    token: NDArray[np.int64]  # [terms]
    length: NDArray[np.int64]  # [terms] in tokens


def phrase_keys(phrases: Batch) -> NDArray[np.uint64]:
    """The key under which `read` finds each of these texts as a whole."""
    first, words = phrases.tokens.first, phrases.words
    keys: NDArray[np.uint64] = span_keys(words.key[words.of_token], first[:-1], np.diff(first))
    return keys


def read(batch: Batch, keywords: Sequence[int] | NDArray[np.uint64]) -> Reading:
    """A keyword of several words is one term, and the longest wins. Of the other words, only nouns are kept."""
    words, tokens = batch.words, batch.tokens
    usable = ~batch.aside & (tokens.flags & f.ADDRESS == 0) & (words.entry[words.of_token, f.TRAITS] & f.USER_STOP == 0)
    noun = content(batch) & np.isin(batch.word_classes, (f.NOUN, f.NAME, f.GERUND))
    key, length = np.empty(len(noun), np.uint64), np.zeros(len(noun), np.int64)
    known = table(np.asarray(keywords, np.uint64))
    _read(words.key[words.of_token], tokens.flags, usable, words.stop[words.of_token], noun, *known, key, length)
    token = length.nonzero()[0]
    return Reading(np.searchsorted(token, tokens.first), key[token], token, length[token])


@kernel
def _read(
    words: NDArray[np.uint64],
    flags: NDArray[np.uint16],
    usable: NDArray[np.bool_],
    stop: NDArray[np.bool_],
    noun: NDArray[np.bool_],
    known: NDArray[np.uint64],
    slots: NDArray[np.int32],
    key: NDArray[np.uint64],
    length: NDArray[np.int64],
) -> None:
    token = 0
    while token < len(words):
        state = SEED
        for last in range(token, min(token + _LONGEST, len(words))):
            if not usable[last] or (last > token and flags[last] & f.BREAK):
                break
            state = with_word(state, words[last])
            # The keyword "IT" is not every "it".
            alone = last == token and stop[token] and not flags[token] & f.UPPER
            if (last == token and noun[token]) or (not alone and find(known, slots, state) >= 0):
                key[token], length[token] = state, last - token + 1
        token += max(1, length[token])
