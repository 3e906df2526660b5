"""The distinct words of a batch, each looked up once. Nothing is kept between batches, so memory stays level."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, Table, find, find_slot, table_size, with_character
from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.cleaning.unicode_form import normal
from tagwright.tagging.text.languages.lexicon import Lexicon, find_ending, lexicon
from tagwright.tagging.text.languages.profiles import HAN, KANA, LATIN, THAI, TRAITS, USUAL
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.word_hashes import hash_words

# Longer than any real word: a checksum, or a clause in a script that has no spaces.
_LONGEST_WORD = 40


class Words(NamedTuple):
    of_token: NDArray[np.int32]  # [tokens] each token's row in the other arrays
    token: NDArray[np.int32]  # [words] its first occurrence
    language: NDArray[np.int8]  # [words] the lexicon that it was looked up in
    hash: NDArray[np.uint64]  # [words] of the lower-case form
    key: NDArray[np.uint64]  # [words] of the singular
    entry: NDArray[np.uint16]  # [words, ENTRY_COLUMNS]
    traits: NDArray[np.void]  # [languages] of `profiles.Traits`

    @property
    def zipf(self) -> NDArray[np.float32]:
        """The logarithm of its uses in a billion words: 7.7 for "the", and 0 for a word that is not listed."""
        return (self.entry[:, f.ZIPF] / 10).astype(np.float32)

    @property
    def stop(self) -> NDArray[np.bool_]:
        """Also true for numbers and symbols."""
        return (self.entry[:, f.TRAITS] & f.STOP).astype(np.bool_)

    @property
    def word_class(self) -> NDArray[np.uint8]:
        """Its usual class. `Batch.word_classes` has the class of each token in its sentence."""
        return self.entry[:, f.CLASS].astype(np.uint8)


@lean_kernel
def traits_at(words: Words, token: int) -> Any:
    """The `profiles.Traits` of the language that a token was looked up in."""
    return words.traits[words.language[words.of_token[token]]]


def look_up(
    points: NDArray[np.uint32], tokens: Tokens, languages: NDArray[np.int8], stop_words: frozenset[str]
) -> Words:
    room = len(tokens.hash)
    of_token, token, language = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int8)
    seen = Table(np.empty(room, np.uint64), np.full(table_size(room), -1, np.int32))
    count = _gather(points, tokens, languages, TRAITS, USUAL, seen, (of_token, token, language))
    token, language = token[:count], language[:count]
    hashes = tokens.hash[token]
    key, entry = hashes.copy(), np.empty((count, f.ENTRY_COLUMNS), np.uint16)
    words = Words(of_token, token, language, hashes, key, entry, TRAITS)
    for number in np.bincount(language).nonzero()[0].tolist():
        _describe(points, characters().folded, tokens, number, lexicon(number), words)
    if stop_words:
        own = _hashed(stop_words)
        entry[np.isin(hashes, own) | np.isin(key, own), f.TRAITS] = f.STOP | f.USER_STOP
    return words


@lru_cache(maxsize=16)
def _hashed(stop_words: frozenset[str]) -> NDArray[np.uint64]:
    return hash_words([normal(word).strip() for word in stop_words])


@lean_kernel
def _gather(
    points: NDArray[np.uint32],
    tokens: Tokens,
    languages: NDArray[np.int8],
    traits: NDArray[np.void],
    usual: NDArray[np.int8],
    seen: Table,
    out: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int8]],
) -> int:
    """Number the distinct words, and choose a lexicon for each: its script's, or else its text's."""
    first, start, _, hashes, flags = tokens
    (keys, slots), (of_token, token_of, language_of) = seen, out
    count = 0
    for text in range(len(languages)):
        own = wide(languages[text])
        borrows = traits[own].borrows_latin
        of_han = wide(usual[KANA if own == usual[KANA] else HAN])
        for token in range(first[text], first[text + 1]):
            language = own
            if 0xE00 <= points[start[token]] < 0xE80:
                language = wide(usual[THAI])
            elif flags[token] & f.HAN:
                language = of_han
            elif borrows and points[start[token]] < 0x250:
                language = wide(usual[LATIN])
            key = hashes[token] + np.uint64(language)
            slot = find_slot(keys, slots, len(slots) - 1, key)
            if slots[slot] < 0:
                slots[slot], keys[count], token_of[count], language_of[count] = count, key, token, language
                count += 1
            of_token[token] = slots[slot]
    return count


@lean_kernel
def _describe(
    points: NDArray[np.uint32], folded: NDArray[np.uint32], tokens: Tokens, language: int, known: Lexicon, words: Words
) -> None:
    """Fill in the entry and the key of each word of one language."""
    _, start, end, hashes, flags = tokens
    (keys, slots), entries = known
    token_of, language_of, key, entry = words.token, words.language, words.key, words.entry
    for word in range(len(token_of)):
        if language_of[word] != language:
            continue
        token = token_of[word]
        begin, stop = wide(start[token]), wide(end[token])
        row = find(keys, slots, hashes[token])
        if row < 0:
            # The ending of "node.js" or "k8s" says nothing about it.
            letters = flags[token] & f.DIGITS == 0
            for at in range(begin, stop):
                letters &= folded[points[at]] >= ord("A")
            row = find_ending(points, folded, begin if letters else stop, stop, known)
        for column in range(f.ENTRY_COLUMNS):
            entry[word, column] = entries[row, column]
        # Japanese writes its particles and endings in hiragana.
        if (
            flags[token] & (f.NUMBER | f.SYMBOL)
            or stop - begin > _LONGEST_WORD
            or ord("ぁ") <= points[begin] <= ord("ゖ")
        ):
            entry[word, f.CLASS] = f.NUMERAL if flags[token] & f.NUMBER else f.FUNCTION
            entry[word, f.TRAITS], entry[word, f.KIND] = f.STOP, entry[word, f.CLASS]
        if entry[word, f.CUT] or entry[word, f.ENDING]:
            state = SEED
            for at in range(begin, stop - entry[word, f.CUT]):
                state = with_character(state, folded[points[at]])
            for column in range(f.ENDING, f.ENTRY_COLUMNS):
                if entry[word, column]:
                    state = with_character(state, folded[entry[word, column]])
            key[word] = state
            # The unlisted plural of a listed word is no name, and no rarer than the rest of its kind.
            singular = find(keys, slots, state) if entry[word, f.ZIPF] == 0 else -1
            if singular >= 0:
                entry[word, f.TRAITS] &= ~f.OFTEN_NAME
                entry[word, f.ZIPF] = entries[singular, f.ZIPF]
