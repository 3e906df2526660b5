"""English names that the grammar of noun phrases misses: "Food and Drug Administration", "De Beers", "R"."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.phrases.roles import ALONE, CLOSES, FOLLOWS, INSIDE, OPENS
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import CAPITALISED, FIRST
from tagwright.tagging.text.tokens.words import Words, traits_at
from tagwright.tagging.text.word_hashes import hash_words

_LONGEST_NAME = 4
# A word that has a capital this often, in percent, is a name by itself: "France and Germany" are two.
_OWN_NAME = 60
# So is a word rarer than this, in tenths of a Zipf value.
_COMMON = 30
# How many tokens away a word about computing may be from the letter that it explains.
_NEAR = 5


@cache
def _hashes() -> tuple[np.uint64, ...]:
    return tuple(hash_words(["and", "n", "c", "r"]))


def mark_names(
    points: NDArray[np.uint32], tokens: Tokens, words: Words, cases: NDArray[np.uint8], roles: NDArray[np.uint8]
) -> None:
    """Amend `roles`."""
    and_, n, c, r = _hashes()
    _join_names(points, tokens, words, cases, and_, n, roles)
    for letter in (c, r):
        if (words.hash == letter).any():
            _free_letter(tokens, words, letter, roles)


@lean_kernel
def has_ampersand(points: NDArray[np.uint32], gap: int, width: int) -> bool:
    return bool(width == 3 and points[gap + 1] == ord("&") and points[gap] == points[gap + 2] == ord(" "))


@lean_kernel
def _join_names(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    and_: np.uint64,
    n: np.uint64,
    roles: NDArray[np.uint8],
) -> None:
    """The words on both sides of "and", "&" or "n'" enter a phrase together or not at all."""
    _, start, end, hashes, flags = tokens
    word, entry = words.of_token, words.entry
    for right in range(1, len(flags)):
        if cases[right] != CAPITALISED or not traits_at(words, right).tagged or not roles[right] & OPENS:
            continue
        left, width = right - 1, start[right] - end[right - 1]
        if entry[word[left], f.CUE] == f.PARTICLE and not flags[right] & f.BREAK:
            _join_particles(flags, words, cases, right, roles)
            continue
        by_and = hashes[left] == and_ and not (flags[left] | flags[right]) & f.BREAK
        if by_and or (
            hashes[left] == n and width == 2 and points[end[left]] == ord("'") and not flags[left] & f.SENTENCE
        ):
            left -= 1
        elif not has_ampersand(points, end[left], width):
            continue
        if entry[word[left], f.TRAITS] & f.STOP or flags[left] & f.ADDRESS:
            continue
        if not (cases[left] == CAPITALISED or (cases[left] == FIRST and not by_and and roles[left] & INSIDE)):
            continue
        if by_and and max(entry[word[left], f.MARKED], entry[word[right], f.MARKED]) >= _OWN_NAME:
            continue
        if by_and and min(entry[word[left], f.ZIPF], entry[word[right], f.ZIPF]) < _COMMON:
            continue
        first, last = left, right
        while left - first < _LONGEST_NAME and roles[first] & FOLLOWS and roles[first - 1] & OPENS:
            if cases[first - 1] != CAPITALISED:
                break
            first -= 1
        while last - right < _LONGEST_NAME and last + 1 < len(flags) and cases[last + 1] == CAPITALISED:
            if not (roles[last + 1] & FOLLOWS and roles[last + 1] & INSIDE):
                break
            last += 1
        # After a comma, "and" ends a list.
        if last - first >= _LONGEST_NAME or (by_and and flags[first] & f.COMMA):
            continue
        roles[first] = INSIDE | OPENS | (roles[first] & FOLLOWS)
        for token in range(first + 1, last + 1):
            roles[token] = INSIDE | FOLLOWS
        roles[last] |= CLOSES


@lean_kernel
def _join_particles(
    flags: NDArray[np.uint16], words: Words, cases: NDArray[np.uint8], right: int, roles: NDArray[np.uint8]
) -> None:
    """Keep "De Beers" and "Rio de Janeiro" whole. The token before `right` is a particle."""
    first = right - 1
    if not flags[first] & f.BREAK and words.entry[words.of_token[first - 1], f.CUE] == f.PARTICLE:
        first -= 1
    if not flags[first] & (f.BREAK | f.CAPITAL) and cases[first - 1] in (FIRST, CAPITALISED):
        first -= 1
    if not flags[first] & f.CAPITAL or flags[first] & f.UPPER or not roles[first] & INSIDE:
        return
    roles[first] = INSIDE | (roles[first] & (OPENS | FOLLOWS))
    for token in range(first + 1, right + 1):
        roles[token] = INSIDE | FOLLOWS
    roles[right] |= CLOSES


@lean_kernel
def _free_letter(tokens: Tokens, words: Words, letter: np.uint64, roles: NDArray[np.uint8]) -> None:
    """Let a capital letter be a tag in the texts that use it as a programming language's name."""
    first, _, _, hashes, flags = tokens
    word, entry = words.of_token, words.entry
    for text in range(len(first) - 1):
        begin, stop, named = first[text], first[text + 1], False
        for token in range(begin, stop):
            if hashes[token] != letter or not _stands_free(flags, roles, token) or not traits_at(words, token).tagged:
                continue
            if token + 1 < stop and not flags[token + 1] & f.BREAK:
                named |= entry[word[token + 1], f.TRAITS] & f.COMPUTING != 0
            if not flags[token] & f.BREAK and entry[word[token - 1], f.CLASS] == f.PREPOSITION:
                for near in range(max(begin, token - _NEAR), min(stop, token + _NEAR + 1)):
                    named |= entry[word[near], f.TRAITS] & f.COMPUTING != 0
        for token in range(begin, stop if named else begin):
            if hashes[token] == letter and _stands_free(flags, roles, token):
                roles[token] |= OPENS | CLOSES | ALONE


@lean_kernel
def _stands_free(flags: NDArray[np.uint16], roles: NDArray[np.uint8], token: int) -> bool:
    """It is a capital, and not that of "vitamin C", "John C. Smith" or "R-squared"."""
    if not flags[token] & f.CAPITAL or not roles[token] & INSIDE:
        return False
    if token + 1 < len(flags) and flags[token + 1] & f.HYPHEN:
        return False
    return not (roles[token] & FOLLOWS and roles[token - 1] & INSIDE)
