"""A phrase's one spelling as a tag: lower case, its head in the singular, and hyphens only where they belong."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters, string
from tagwright.tagging.text.hashing import lean_kernel
from tagwright.tagging.text.languages import ENGLISH, ITALIAN, RUSSIAN
from tagwright.tagging.text.lexicon import pair_bits, pairs
from tagwright.tagging.text.russian import agree
from tagwright.tagging.text.tokens import Tokens
from tagwright.tagging.text.word_classes import ABBREVIATION, CAPITALISED, SMALL
from tagwright.tagging.text.words import Words

_NOTHING, _SPACE, _HYPHEN, _APOSTROPHE, _DOT = 0, ord(" "), ord("-"), ord("'"), ord("·")


def spell(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    token: NDArray[np.int64],
    length: NDArray[np.int64],
    singular: bool = True,
) -> list[str]:
    """The tag for each span of tokens."""
    room = int((tokens.end[token + length - 1] - tokens.start[token] + length * f.ENTRY_COLUMNS).sum())
    out = np.empty(room, np.uint32)
    known = words.of_token, words.language, words.key, words.entry
    spans = token, length, singular
    used = _spell(
        points, characters().lower, tokens.start, tokens.end, tokens.flags, *known, cases, *pairs(), *spans, out
    )
    names = string(out[:used]).split("\n")[:-1]
    for row in ((words.language[words.of_token[token]] == RUSSIAN) & (length > 1)).nonzero()[0].tolist():
        names[row] = agree(names[row], words.entry[words.of_token[token[row] : token[row] + length[row]]])
    return names


@lean_kernel
def _separator(points: NDArray[np.uint32], gap: int, width: int, bits: int) -> int:
    """What goes between two words, where the text has `points[gap : gap + width]`."""
    mark = points[gap] if width == 1 else _SPACE
    if width == 0 or bits & f.CLOSED:
        return _NOTHING
    if mark == _DOT:
        return _DOT
    if mark == _APOSTROPHE or mark == ord("’"):
        return _APOSTROPHE
    return _HYPHEN if bits & f.HYPHENATED else _SPACE


@lean_kernel
def _spell(
    points: NDArray[np.uint32],
    lower: NDArray[np.uint32],
    start: NDArray[np.int32],
    end: NDArray[np.int32],
    flags: NDArray[np.uint16],
    word: NDArray[np.int32],
    languages: NDArray[np.int8],
    key: NDArray[np.uint64],
    entry: NDArray[np.uint16],
    cases: NDArray[np.uint8],
    pair_keys: NDArray[np.uint64],
    pair_slots: NDArray[np.int32],
    pair_values: NDArray[np.uint8],
    tokens: NDArray[np.int64],
    lengths: NDArray[np.int64],
    singular: bool,
    out: NDArray[np.uint32],
) -> int:
    used = 0
    for span in range(len(tokens)):
        first, last = tokens[span], tokens[span] + lengths[span] - 1
        language = languages[word[first]]
        # The head is the word before "of", or else the last. Russian puts what depends on a noun after it.
        head = first
        while head < last and not (entry[word[head + 1], f.TRAITS] & f.LINK and not flags[head + 1] & f.HYPHEN):
            if language == RUSSIAN and entry[word[head], f.CLASS] == f.NOUN and not flags[head + 1] & f.HYPHEN:
                break
            head += 1
        for token in range(first, last + 1):
            row, bits = word[token], 0
            english = languages[row] == ENGLISH
            if token > first:
                before = word[token - 1]
                bits = pair_bits(pair_keys, pair_slots, pair_values, key[before], key[row])
                left, prefix = end[token - 1] - start[token - 1], entry[before, f.TRAITS] & f.PREFIX
                if flags[token] & f.HYPHEN:
                    # "x-ray", "objective-c", "sars-cov-2"
                    numbered = (
                        flags[token] | (flags[token + 1] if token < last and flags[token + 1] & f.HYPHEN else 0)
                    ) & f.DIGITS
                    if not english or prefix or numbered or left == 1 or end[token] - start[token] == 1:
                        bits |= f.HYPHENATED
                elif prefix and left > 2:
                    bits |= f.HYPHENATED
                gap = np.int64(end[token - 1])
                mark = _separator(points, gap, start[token] - gap, bits)
                if bits & f.EPONYM:
                    out[used], out[used + 1] = _APOSTROPHE, ord("s")
                    used += 2
                if mark != _NOTHING:
                    out[used] = mark
                    used += 1
            if english:
                # Capitals within a sentence tell "Windows" and "Steve Jobs" from windows and jobs.
                traits = entry[row, f.TRAITS]
                in_name = token > first and cases[token - 1] != SMALL and not traits & f.TERM_HEAD
                named = cases[token] == CAPITALISED and (traits & f.OFTEN_NAME != 0 or in_name)
                # A capital S is no plural: "AWS", "MEMS".
                if points[end[token] - 1] == ord("S") and entry[row, f.CUT]:
                    named = entry[row, f.ZIPF] < 25 or (cases[token] == ABBREVIATION and end[token] - start[token] <= 4)
                inflects = (token == head and not bits & f.FIXED_PLURAL and not named) or entry[row, f.ENDING] == ord(
                    "."
                )
            else:
                hyphenated = flags[token] & f.HYPHEN or (token < last and flags[token + 1] & f.HYPHEN)
                named = flags[token] & f.CAPITAL != 0 and (
                    hyphenated or (language <= ITALIAN and cases[head] == CAPITALISED)
                )
                inflects = token <= head and not named
            inflects = inflects and singular
            for at in range(start[token], end[token] - (entry[row, f.CUT] if inflects else 0)):
                out[used] = _APOSTROPHE if points[at] == ord("’") else lower[points[at]]
                used += 1
            for column in range(f.ENDING, f.ENTRY_COLUMNS):
                if inflects and entry[row, column]:
                    out[used] = entry[row, column]
                    used += 1
        out[used] = 10
        used += 1
    return used
