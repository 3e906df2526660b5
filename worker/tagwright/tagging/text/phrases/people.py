"""People's names. A full name stays whole, a title is no part of it, and the surname alone counts for it."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find, find_slot, table, table_size
from tagwright.tagging.compute.kernels import kernel, lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.phrases.roles import ALONE, CLOSES, FOLLOWS, INSIDE, OPENS
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import CAPITALISED, FIRST
from tagwright.tagging.text.tokens.words import Words, looks_like_name, traits_at
from tagwright.tagging.text.word_hashes import hash_lines

_LONGEST_NAME = 4
# In tenths of a Zipf value. Two names that are rarer are taken for a person's, though the first is not listed as given.
_RARE = 30
_NEAR = 1000
# In place of a surname's lone use: none was seen yet, or it cannot stand for one person in this text.
_UNUSED, _AMBIGUOUS = -1, -2


class _Reading(NamedTuple):
    tokens: Tokens
    words: Words
    cases: NDArray[np.uint8]
    points: NDArray[np.uint32]
    roles: NDArray[np.uint8]


@cache
def _given_names() -> Table:
    with np.load(DATA / "given-names.npz") as stored:
        return table(hash_lines(stored["words"].tobytes().decode()))


def mark_people(
    points: NDArray[np.uint32], tokens: Tokens, words: Words, cases: NDArray[np.uint8], roles: NDArray[np.uint8]
) -> NDArray[np.int32]:
    """Amend `roles`. Returns [surnames, 3]: a lone surname's token, and its full name's first token and length."""
    capitals = ((cases == FIRST) | (cases == CAPITALISED)).nonzero()[0]
    found: NDArray[np.int32] = _mark(_Reading(tokens, words, cases, points, roles), _given_names(), capitals)
    return found


@kernel
def _mark(reading: _Reading, given: Table, capitals: NDArray[np.int64]) -> NDArray[np.int32]:
    tokens, words, cases, _, roles = reading
    room = len(capitals) // 2 + 1
    found, surnames, slots = (
        np.empty((room, 3), np.int32),
        np.empty(room, np.uint64),
        np.empty(table_size(room), np.int32),
    )
    sure = np.empty(room, np.bool_)
    count = high = 0
    for text in range(len(tokens.first) - 1):
        low, own, last = high, count, -1
        while high < len(capitals) and capitals[high] < tokens.first[text + 1]:
            high += 1
        mask = table_size((high - low) // 2) - 1
        slots[: mask + 1] = -1
        for place in range(low, high):
            first = capitals[place]
            if first <= last:
                continue
            last, is_person = _full_name(reading, given, first)
            if last == first:
                continue
            surname = words.key[words.of_token[last]]
            slot = find_slot(surnames, slots, mask, surname)
            if slots[slot] < 0:
                slots[slot], surnames[count], sure[count] = count, surname, is_person
                found[count, 0], found[count, 1], found[count, 2] = _UNUSED, first, last - first + 1
                count += 1
            elif words.key[words.of_token[found[slots[slot], 1]]] != words.key[words.of_token[first]]:
                if is_person == sure[slots[slot]]:
                    found[slots[slot], 0] = _AMBIGUOUS
                elif is_person:
                    found[slots[slot], 0], found[slots[slot], 1] = _UNUSED, first
                    found[slots[slot], 2], sure[slots[slot]] = last - first + 1, True
            if is_person:
                _keep_whole(reading, first, last)
        for place in range(low, high):
            token = capitals[place]
            row = slots[find_slot(surnames, slots, mask, words.key[words.of_token[token]])] if count > own else -1
            titled = _has_title(reading, token)
            if titled and (row >= 0 or looks_like_name(words, token) or roles[token] & (OPENS | CLOSES) == OPENS):
                roles[token - 1] = 0
            if row < 0 or found[row, 0] != _UNUSED or not roles[token] & OPENS:
                continue
            is_name = cases[token] == CAPITALISED or looks_like_name(words, token)
            if titled or (sure[row] and is_name and _stands_alone(reading, token)):
                found[row, 0] = token
                roles[token] |= CLOSES | ALONE
                _keep_whole(reading, found[row, 1], found[row, 1] + found[row, 2] - 1)
        for row in range(own, count):
            if found[row, 0] >= 0 and _is_also_word(reading, text, found[row, 0]):
                found[row, 0] = _AMBIGUOUS
    return found[:count][found[:count, 0] >= 0]


@lean_kernel
def _full_name(reading: _Reading, given: Table, first: int) -> tuple[int, bool]:
    """The last token of the name that starts here, or else `first`, and whether it is surely a person's.

    Any other name of two words is one only if its surname comes with a title somewhere.
    """
    (_, start, end, hashes, flags), words, cases, _, roles = reading
    last, entry, word = first, words.entry, words.of_token
    if not roles[first] & OPENS or end[first] - start[first] == 1 or entry[word[first], f.CUE] == f.HONORIFIC:
        return first, False
    for token in range(first + 1, min(first + _LONGEST_NAME + 1, len(flags))):
        after_initial = (
            end[token - 1] - start[token - 1] == 1 and flags[token - 1] & f.CAPITAL and _after_full_stop(reading, token)
        )
        if (flags[token] & f.BREAK and not after_initial) or flags[token - 1] & f.POSSESSIVE:
            break
        if cases[token] in (CAPITALISED, FIRST) and roles[token] & INSIDE:
            last = token
        elif entry[word[token], f.CUE] != f.PARTICLE:
            break
    if last == first or last - first >= _LONGEST_NAME or end[last] - start[last] == 1 or flags[first] & f.HYPHEN:
        return first, False
    is_pair = last == first + 1
    if find(given.keys, given.slots, hashes[first]) >= 0 or (
        _has_title(reading, first) and looks_like_name(words, first)
    ):
        # "Victoria Station" may pass, but not "Victoria Bus Station".
        return (last, True) if is_pair or looks_like_name(words, last) else (first, False)
    if not is_pair or flags[last] & f.HYPHEN:
        return first, False
    rare = max(entry[word[first], f.ZIPF], entry[word[last], f.ZIPF]) < _RARE
    opens = not (roles[first] & FOLLOWS and flags[first - 1] & f.CAPITAL and roles[first - 1] & INSIDE)
    return last, bool(rare and opens and looks_like_name(words, first) and looks_like_name(words, last))


@lean_kernel
def _keep_whole(reading: _Reading, first: int, last: int) -> None:
    roles = reading.roles
    roles[first] = INSIDE | OPENS | (roles[first] & FOLLOWS)
    for token in range(first + 1, last + 1):
        roles[token] = INSIDE | FOLLOWS
    roles[last] |= CLOSES


@lean_kernel
def _has_title(reading: _Reading, token: int) -> bool:
    """Whether "Miss" or "Dr." comes before it."""
    (_, start, end, _, flags), words = reading.tokens, reading.words
    if token == 0 or words.entry[words.of_token[token - 1], f.CUE] != f.HONORIFIC:
        return False
    is_short = end[token - 1] - start[token - 1] <= 4 and flags[token - 1] & f.CAPITAL
    return bool(not flags[token] & f.BREAK or (is_short and _after_full_stop(reading, token)))


@lean_kernel
def _after_full_stop(reading: _Reading, token: int) -> bool:
    gap, points = reading.tokens.end[token - 1], reading.points
    return bool(reading.tokens.start[token] == gap + 2 and points[gap] == ord(".") and points[gap + 1] == ord(" "))


@lean_kernel
def _stands_alone(reading: _Reading, token: int) -> bool:
    """It is in no other name, and has no article, as "the Station" has."""
    flags, words, roles = reading.tokens.flags, reading.words, reading.roles
    if not flags[token] & f.BREAK:
        if words.entry[words.of_token[token - 1], f.CLASS] == f.DETERMINER:
            return False
        if (
            reading.cases[token - 1] == CAPITALISED
            and roles[token - 1] & INSIDE
            and not traits_at(words, token).capital_nouns
        ):
            return False
    return not (token + 1 < len(flags) and reading.cases[token + 1] == CAPITALISED and roles[token + 1] & FOLLOWS)


@lean_kernel
def _is_also_word(reading: _Reading, text: int, surname: int) -> bool:
    """Whether the text has "baker" near "Baker". Reading all of it for each name would take too long."""
    tokens, words = reading.tokens, reading.words
    key = words.key[words.of_token[surname]]
    for token in range(max(tokens.first[text], surname - _NEAR), min(tokens.first[text + 1], surname + _NEAR)):
        if words.key[words.of_token[token]] == key and not tokens.flags[token] & (f.CAPITAL | f.ADDRESS):
            return True
    return False
