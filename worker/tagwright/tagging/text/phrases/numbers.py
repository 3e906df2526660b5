"""Numbers that belong to a name, as in "Windows 11" and "type 2 diabetes", and units, which belong to a number."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.phrases.roles import ALONE, CLOSES, FOLLOWS, INSIDE, OPENS
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import ABBREVIATION, CAPITALISED, FIRST, SMALL
from tagwright.tagging.text.tokens.words import Words, looks_like_name, traits_at

# "802.11" and "22.04.3" are the longest that a name has.
_LONGEST_NUMBER = 7
# How many tokens away a repetition shows that a doubtful number belongs to its word.
_NEAR = 80


@lean_kernel
def mark_numbers(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    classes: NDArray[np.uint8],
    roles: NDArray[np.uint8],
) -> None:
    """Amend `roles`."""
    flags, word, entry = tokens.flags, words.of_token, words.entry
    for text in range(len(tokens.first) - 1):
        begin, stop = tokens.first[text], tokens.first[text + 1]
        for token in range(begin, stop):
            if classes[token] != f.NUMERAL:
                continue
            measures = _drop_units(points, tokens, words, cases, token, stop, roles)
            if measures or flags[token] & (f.NUMBER | f.BREAK | f.HYPHEN | f.ADDRESS) != f.NUMBER:
                continue
            if (
                not roles[token - 1] & INSIDE
                or flags[token - 1] & (f.POSSESSIVE | f.HAN)
                or not _is_plain(points, tokens, token)
            ):
                continue
            goes_on = token + 1 < stop and not flags[token + 1] & f.BREAK
            if goes_on and (flags[token + 1] & f.HYPHEN or classes[token + 1] == f.NUMERAL):
                continue
            if entry[word[token - 1], f.CUE] == f.GRADE:
                if tokens.end[token] - tokens.start[token] <= 2:
                    _join_grade(token, goes_on, roles)
            elif roles[token - 1] & ALONE and _numbers_name(points, tokens, words, cases, classes, token, begin, stop):
                roles[token - 1] &= ~(CLOSES | ALONE)
                roles[token] = INSIDE | CLOSES | FOLLOWS
                # Only more of the name comes after the number: "iPhone 15 Pro".
                if goes_on and (cases[token + 1] != CAPITALISED or traits_at(words, token).capital_nouns):
                    roles[token + 1] &= ~FOLLOWS


@lean_kernel
def _drop_units(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    number: int,
    stop: int,
    roles: NDArray[np.uint8],
) -> bool:
    """Take "mm Hg" or "mg/kg" after a number out of all phrases. Returns whether there was a unit."""
    token = number + 1
    while token < stop and tokens.start[token] - tokens.end[token - 1] == 1:
        gap = points[tokens.start[token] - 1]
        is_unit = words.entry[words.of_token[token], f.CUE] == f.UNIT or (gap == ord("/") and token > number + 1)
        for at in range(tokens.start[token], tokens.end[token] if cases[token] != ABBREVIATION else 0):
            is_unit |= points[at] == ord("/") and not tokens.flags[token] & f.NUMBER
        if not is_unit or gap == ord("\n"):
            break
        roles[token] = 0
        token += 1
    return token > number + 1


@lean_kernel
def _is_plain(points: NDArray[np.uint32], tokens: Tokens, token: int) -> bool:
    """It is digits and full stops after one space, and no percentage, time or range."""
    begin, end = tokens.start[token], tokens.end[token]
    plain = end - begin <= _LONGEST_NUMBER and begin - tokens.end[token - 1] == 1
    for at in range(begin, end if plain else begin):
        plain &= ord("0") <= points[at] <= ord("9") or points[at] == ord(".")
    after = points[end + 1] if points[end] == ord(" ") else points[end]
    return bool(plain and after not in (ord("%"), ord("°"), ord("€")) and points[end] != ord("–"))


@lean_kernel
def _join_grade(number: int, goes_on: bool, roles: NDArray[np.uint8]) -> None:
    """A grade belongs to the noun after it, or else to the one before: "diabète de type 2"."""
    if goes_on and roles[number + 1] & OPENS:
        roles[number - 1] = INSIDE | OPENS | (roles[number - 1] & FOLLOWS)
        roles[number] = INSIDE | FOLLOWS
        roles[number + 1] &= ~OPENS
    else:
        roles[number - 1] = INSIDE | (roles[number - 1] & FOLLOWS)
        roles[number] = INSIDE | CLOSES | FOLLOWS


@lean_kernel
def _numbers_name(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    classes: NDArray[np.uint8],
    number: int,
    begin: int,
    stop: int,
) -> bool:
    """Whether the word before a number is a name that it is part of. The text is the tokens `begin:stop`."""
    name, entry, word = number - 1, words.entry, words.of_token
    if not tokens.flags[name] & f.CAPITAL or entry[word[name], f.CUE] in (f.LABEL, f.UNIT):
        return False
    start, end = tokens.start[number], tokens.end[number]
    century = 10 * points[start] + points[start + 1] - 11 * ord("0")
    is_year = end - start == 4 and 18 <= century <= 20 and points[start + 2] != ord(".")
    counts = False
    if number + 1 < stop and not tokens.flags[number + 1] & f.BREAK:
        after = word[number + 1]
        # A month comes next, or what is counted: "in France 20 farmers".
        if entry[after, f.TRAITS] & f.VAGUE and (entry[after, f.CUT] or cases[number + 1] != SMALL):
            return False
        counts = classes[number + 1] == f.NOUN and entry[after, f.CUT] != 0 and end - start < 4
        counts &= not tokens.flags[name] & f.BREAK and classes[name - 1] in (f.PREPOSITION, f.VERB)
        counts &= not entry[word[name], f.TRAITS] & f.OFTEN_NAME
    if is_year and points[end] in (ord(")"), ord(";"), ord("]")):
        return False  # A citation.
    shown = cases[name] == CAPITALISED and not traits_at(words, name).capital_nouns
    # "Highway 101 is closed."
    shown |= cases[name] == FIRST and number + 1 < stop and classes[number + 1] in (f.AUXILIARY, f.VERB)
    if not counts and (cases[name] == ABBREVIATION or (not is_year and (shown or looks_like_name(words, name)))):
        return True
    for other in range(max(begin + 1, number - _NEAR), min(stop, number + _NEAR)):
        if (
            tokens.hash[other] == tokens.hash[number]
            and tokens.hash[other - 1] == tokens.hash[name]
            and other != number
        ):
            return True
    return False
