"""The distinct words of a batch, each looked up once. Nothing is kept between batches, so memory stays level."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find, find_slot, table_size
from tagwright.tagging.compute.kernels import AHEAD, lean_kernel, prefetch, unsigned, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.cleaning.unicode_form import normal
from tagwright.tagging.text.languages.guessing import (
    by_beginning,
    by_ending,
    by_last_part,
    copy_entry,
    dictionary_key,
    ends_in_plural,
)
from tagwright.tagging.text.languages.letters import letters_of
from tagwright.tagging.text.languages.lexicon import Lexicon, lexicon
from tagwright.tagging.text.languages.profiles import HAN, KANA, LATIN, THAI, TRAITS, USUAL
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.word_hashes import hash_words

# Longer than any real word: a checksum, or a clause in a script that has no spaces.
_LONGEST_WORD = 40
# An English word that has a capital this often, in percent, is a name.
_MOSTLY_CAPITALISED = 50


class Words(NamedTuple):
    of_token: NDArray[np.int32]  # [tokens] each token's row in the other arrays
    token: NDArray[np.int32]  # [words] its first occurrence
    language: NDArray[np.int8]  # [words] the lexicon that it was looked up in
    hash: NDArray[np.uint64]  # [words] of the lower-case form
    key: NDArray[np.uint64]  # [words] of the dictionary form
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


@lean_kernel
def looks_like_name(words: Words, token: int) -> bool:
    """Whether the lexicon takes a token for a name, wherever it stands. It takes any unlisted word for one."""
    row, entry = words.of_token[token], words.entry
    if entry[row, f.ZIPF] == 0 or entry[row, f.TRAITS] & f.OFTEN_NAME:
        return True
    return bool(
        entry[row, f.MARKED] >= _MOSTLY_CAPITALISED if traits_at(words, token).tagged else entry[row, f.CLASS] == f.NAME
    )


def look_up(
    points: NDArray[np.uint32], tokens: Tokens, languages: NDArray[np.int8], stop_words: frozenset[str]
) -> Words:
    room = len(tokens.hash)
    of_token, token, language = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int8)
    seen = Table(np.empty(room, np.uint64), np.full(table_size(room), -1, np.int32))
    count = _gather(points, tokens, languages, TRAITS, USUAL, seen, (of_token, token, language))
    token, language = token[:count], language[:count]
    hashes = tokens.hash[token]
    key, entry = hashes.copy(), np.zeros((count, f.ENTRY_COLUMNS), np.uint16)
    words = Words(of_token, token, language, hashes, key, entry, TRAITS)
    for number in np.bincount(language).nonzero()[0].tolist():
        known, own = lexicon(number), (language == number).nonzero()[0]
        rows, letters = known.words.rows(hashes[own]), np.empty(_LONGEST_WORD, np.uint32)
        _describe(points, letters_of(number).folded, tokens, number, known, (own, rows), letters, words)
        if stop_words:
            stops = _hashed(stop_words, number)
            entry[(language == number) & (np.isin(hashes, stops) | np.isin(key, stops)), f.TRAITS] = (
                f.STOP | f.USER_STOP
            )
    return words


@lru_cache(maxsize=64)
def _hashed(stop_words: frozenset[str], language: int) -> NDArray[np.uint64]:
    return hash_words([normal(word).strip() for word in stop_words], letters_of(language))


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
            at, language = unsigned(token), own
            if 0xE00 <= points[unsigned(start[at])] < 0xE80:
                language = wide(usual[THAI])
            elif flags[at] & f.HAN:
                language = of_han
            elif borrows and points[start[at]] < 0x250:
                language = wide(usual[LATIN])
            key = hashes[at] + np.uint64(language)
            slot = unsigned(find_slot(keys, slots, len(slots) - 1, key))
            if slots[slot] < 0:
                slots[slot], keys[count], token_of[count], language_of[count] = count, key, token, language
                count += 1
            of_token[at] = slots[slot]
    return count


@lean_kernel
def _describe(
    points: NDArray[np.uint32],
    folded: NDArray[np.uint32],
    tokens: Tokens,
    language: int,
    known: Lexicon,
    found: tuple[NDArray[np.intp], NDArray[np.int32]],
    letters: NDArray[np.uint32],
    words: Words,
) -> None:
    """Fill in the entry and key of one language's words, `found` with their rows in `known`. `letters` is scratch."""
    (_, start, end, _, flags), (own, rows) = tokens, found
    (keys, slots), entries = known
    traits = words.traits[language]
    for number in range(len(own)):
        prefetch(entries, rows[min(number + AHEAD, len(own) - 1)])
        word, row = unsigned(own[number]), rows[number]
        token, entry = unsigned(words.token[word]), words.entry[word]
        if row >= 0:
            copy_entry(known, row, entry)
            if not (
                entry[f.CUT] or entry[f.ENDING] or entry[f.TRAITS] & f.UNSURE or flags[token] & (f.NUMBER | f.SYMBOL)
            ):
                continue
        size, only_letters = 0, flags[token] & f.DIGITS == 0
        for at in range(start[token], end[token]):
            letter = folded[points[at]]
            if letter:
                letters[min(size, _LONGEST_WORD - 1)] = letter
                only_letters &= letter >= ord("A") and letter != ord("_")
                size += 1
        # Japanese writes its particles and endings in hiragana.
        is_ending = row < 0 and ord("ぁ") <= points[start[token]] <= ord("ゖ")
        if flags[token] & (f.NUMBER | f.SYMBOL) or size > _LONGEST_WORD or is_ending:
            for column in range(len(entry)):
                entry[column] = 0
            entry[f.TRAITS] = f.STOP
            entry[f.CLASS] = entry[f.KIND] = f.NUMERAL if flags[token] & f.NUMBER else f.FUNCTION
            continue
        if row < 0 or entry[f.TRAITS] & f.UNSURE:
            # The ending of "node.js", "k8s" or "max_items" says nothing about it.
            usable, zipf = size if only_letters else 0, entry[f.ZIPF]
            if not (traits.closed_compounds and by_last_part(letters, usable, known, entry)) and not (
                traits.proclitics and by_beginning(letters, usable, known, entry)
            ):
                by_ending(letters, usable, wide(traits.longest_ending), folded, known, entry)
            entry[f.ZIPF] = max(zipf, entry[f.ZIPF])
        if entry[f.CUT] or entry[f.ENDING]:
            words.key[word] = dictionary_key(letters, size, folded, entry)
            # The unlisted plural of a listed word is no name, and no rarer than the rest of its kind.
            singular = find(keys, slots, words.key[word]) if entry[f.ZIPF] == 0 else -1
            if singular >= 0:
                entry[f.TRAITS] &= ~f.OFTEN_NAME
                entry[f.ZIPF] = entries[singular, f.ZIPF]
                if traits.particles:
                    entry[f.CLASS], entry[f.TRAITS] = entries[singular, f.CLASS], entries[singular, f.TRAITS]
            elif row < 0 and entry[f.TRAITS] & f.OFTEN_NAME and not ends_in_plural(letters, size, known):
                entry[f.TRAITS] |= f.UNSURE
