"""A phrase's one spelling as a tag: lower case, its head in the singular, and hyphens only where they belong."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters, string
from tagwright.tagging.text.languages.lexicon import Pairs, pair_bits, pairs
from tagwright.tagging.text.languages.russian import agree
from tagwright.tagging.text.phrases.names import has_ampersand
from tagwright.tagging.text.tokens.joiners import is_apostrophe, is_initials
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import CAPITALISED, SMALL
from tagwright.tagging.text.tokens.words import Words, traits_at

# In tenths of a Zipf value. The lexicon knows which of the commoner words ending in s are abbreviations.
_RARE = 25
# A word that has a capital this often, in percent, is taken for a name where its place would give it one anyway.
_OFTEN_CAPITALISED = 40
_NOTHING, _SPACE, _HYPHEN, _APOSTROPHE, _DOT = 0, ord(" "), ord("-"), ord("'"), ord("·")
# English texts use these without ever defining them.
_IN_FULL = {
    "us": "united states",
    "usa": "united states",
    "united states of america": "united states",
    "uk": "united kingdom",
    "un": "united nations",
    "eu": "european union",
}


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
    used = _spell(points, characters().lower, tokens, words, cases, pairs(), (token, length), singular, out)
    names = string(out[:used]).split("\n")[:-1]
    traits = words.traits[words.language[words.of_token[token]]]
    for row in (traits["agrees"] & (length > 1)).nonzero()[0].tolist():
        names[row] = agree(names[row], words.entry[words.of_token[token[row] : token[row] + length[row]]])
    if singular and not _IN_FULL.keys().isdisjoint(names):
        english = traits["tagged"].tolist()
        names = [_IN_FULL.get(name, name) if own else name for name, own in zip(names, english, strict=True)]
    return names


@lean_kernel
def _head(
    flags: NDArray[np.uint16], word: NDArray[np.int32], entry: NDArray[np.uint16], first: int, last: int, genitive: bool
) -> int:
    """The word before "of", or else the last. Where a `genitive` follows its noun, the first noun."""
    head = first
    while head < last:
        ends = entry[word[head + 1], f.TRAITS] & f.LINK != 0 or (genitive and entry[word[head], f.CLASS] == f.NOUN)
        if ends and not flags[head + 1] & f.HYPHEN:
            break
        head += 1
    return head


@lean_kernel
def _keeps_hyphen(
    start: NDArray[np.int32], end: NDArray[np.int32], flags: NDArray[np.uint16], token: int, last: int
) -> bool:
    """Whether the hyphen before an English word is part of a name: "objective-c", "sars-cov-2"."""
    if flags[token] & f.DIGITS or (token < last and flags[token + 1] & f.HYPHEN and flags[token + 1] & f.DIGITS):
        return True
    return bool(end[token] - start[token] == 1)


@lean_kernel
def _separator(points: NDArray[np.uint32], gap: int, width: int, bits: int) -> int:
    """What goes between two words, where the text has `points[gap : gap + width]`."""
    if width == 0 or bits & f.CLOSED:
        return _NOTHING
    if width == 1 and points[gap] == _DOT:
        return _DOT
    if width == 1 and is_apostrophe(points[gap]):
        return _APOSTROPHE
    return _HYPHEN if bits & f.HYPHENATED else _SPACE


@lean_kernel
def _opens_name(
    flags: NDArray[np.uint16],
    cases: NDArray[np.uint8],
    word: NDArray[np.int32],
    entry: NDArray[np.uint16],
    first: int,
    head: int,
) -> bool:
    """Whether the words before `head` start a name, as in "the Red Wings" and "Texas Instruments".

    Capitals alone do not show it, since people also write "for sale: Floppy Drives".
    """
    if entry[word[head - 1], f.CLASS] == f.FUNCTION and not flags[head] & f.HYPHEN:
        # Only a name has "and" in it: "Hotels and Resorts".
        return True
    named = not flags[first] & f.BREAK and entry[word[first - 1], f.CLASS] == f.DETERMINER
    for token in range(first, head):
        named |= entry[word[token], f.MARKED] >= _OFTEN_CAPITALISED
    return bool(named and cases[head - 1] != SMALL)


@lean_kernel
def _is_name(entry: NDArray[np.uint16], row: int, case: int, written: NDArray[np.uint32], in_name: bool) -> bool:
    """Whether an English word that looks like a plural is a name: "Windows", "Red Wings", "MEMS"."""
    often_name = entry[row, f.TRAITS] & f.OFTEN_NAME != 0
    if written[len(written) - 1] == ord("S"):
        return bool((entry[row, f.ZIPF] == 0 and often_name) or (len(written) <= 4 and entry[row, f.ZIPF] < _RARE))
    if case == CAPITALISED:
        return bool(often_name or (in_name and not entry[row, f.TRAITS] & f.TERM_HEAD))
    is_abbreviation = len(written) > 1 and written[1] <= ord("Z")
    return bool(case != SMALL and often_name and not is_abbreviation and entry[row, f.MARKED] >= _OFTEN_CAPITALISED)


@lean_kernel
def _spell(
    points: NDArray[np.uint32],
    lower: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    known_pairs: Pairs,
    spans: tuple[NDArray[np.int64], NDArray[np.int64]],
    singular: bool,
    out: NDArray[np.uint32],
) -> int:
    _, start, end, _, flags = tokens
    firsts, lengths = spans
    word, key, entry = words.of_token, words.key, words.entry
    used = 0
    for span in range(len(firsts)):
        first, last = firsts[span], firsts[span] + lengths[span] - 1
        head = _head(flags, word, entry, first, last, traits_at(words, first).genitive_follows)
        for token in range(first, last + 1):
            row, bits = word[token], 0
            language = traits_at(words, token)
            if token > first:
                before = word[token - 1]
                bits = pair_bits(known_pairs, key[before], key[row])
                prefix = entry[before, f.TRAITS] & f.PREFIX
                if flags[token] & f.HYPHEN:
                    if not language.open_compounds or prefix or _keeps_hyphen(start, end, flags, token, last):
                        bits |= f.HYPHENATED
                # The shortest prefixes are also words: "UN troops", "de Gaulle".
                elif prefix and end[token - 1] - start[token - 1] > 2:
                    bits |= f.HYPHENATED
                if bits & f.EPONYM:
                    out[used], out[used + 1] = _APOSTROPHE, ord("s")
                    used += 2
                if has_ampersand(points, end[token - 1], start[token] - end[token - 1]):
                    out[used], out[used + 1] = _SPACE, ord("&")
                    used, bits = used + 2, 0
                out[used] = _separator(points, end[token - 1], start[token] - end[token - 1], bits)
                used += out[used] != _NOTHING

            undotted = singular and is_initials(points, start[token], end[token])
            if not singular or undotted:
                inflects = False
            elif not language.open_compounds:
                hyphenated = flags[token] & f.HYPHEN or (token < last and flags[token + 1] & f.HYPHEN)
                in_name = hyphenated != 0 or (language.head_first and cases[head] == CAPITALISED)
                inflects = token <= head and not (in_name and flags[token] & f.CAPITAL)
            elif token == head and entry[row, f.CUT] and not bits & f.FIXED_PLURAL:
                in_name = (
                    token > first and not bits & f.COMPOUND and _opens_name(flags, cases, word, entry, first, token)
                )
                inflects = not _is_name(entry, row, cases[token], points[start[token] : end[token]], in_name)
                if token + 1 < len(flags) and flags[token + 1] & (f.BREAK | f.CAPITAL) == f.CAPITAL and token > first:
                    inflects &= not entry[word[token + 1], f.TRAITS] & f.COMPANY
            else:
                inflects = not entry[row, f.CUT] and token == head

            for at in range(start[token], end[token] - (entry[row, f.CUT] if inflects else 0)):
                out[used] = _APOSTROPHE if is_apostrophe(points[at]) else lower[points[at]]
                used += not (undotted and points[at] == ord("."))
            for column in range(f.ENDING, f.ENTRY_COLUMNS):
                if inflects and entry[row, column]:
                    out[used] = entry[row, column]
                    used += 1
        out[used] = ord("\n")
        used += 1
    return used
