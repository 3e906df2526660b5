"""Split a whole batch into words, in one pass over its code points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, with_character
from tagwright.tagging.compute.kernels import lean_kernel, unsigned
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import Characters, characters
from tagwright.tagging.text.tokens.joiners import is_apostrophe, is_possessive, joins, trailing_signs

# The fewest digits in a phone or account number, and the most in a name such as "rtx4090".
_ACCOUNT_DIGITS, _NAME_DIGITS = 7, 4
_NEW_SENTENCE = f.BREAK | f.SENTENCE


class Tokens(NamedTuple):
    first: NDArray[np.int32]  # [texts + 1] text i owns the tokens first[i]:first[i + 1], its title's first
    start: NDArray[np.int32]  # [tokens] into Batch.joined
    end: NDArray[np.int32]  # [tokens]
    hash: NDArray[np.uint64]  # [tokens] of the lower-case form
    flags: NDArray[np.uint16]  # [tokens]


def tokenise(points: NDArray[np.uint32], edges: NDArray[np.int64], cuts: NDArray[np.uint8]) -> Tokens:
    """`edges` [2 * texts + 1] is where each title and each body starts. `cuts` [points] is a segmenter's verdict."""
    room = len(points)
    first = np.empty(len(edges) // 2 + 1, np.int32)
    found = Tokens(first, *(np.empty(room, kind) for kind in (np.int32, np.int32, np.uint64, np.uint16)))  # type: ignore[arg-type]
    digits = np.empty(room, np.uint8)  # [tokens] how many each holds
    count = _scan(points, edges, cuts, characters(), found, digits)
    tokens = Tokens(first, found.start[:count], found.end[:count], found.hash[:count], found.flags[:count])
    _mark_accounts(tokens, digits)
    return tokens


@lean_kernel
def _punctuation(points: NDArray[np.uint32], kind: NDArray[np.uint8], at: int, word_length: int) -> int:
    """The flags that the mark at `at` gives the next token. `word_length` is that of a word that ends here, or 0."""
    mark, opens = points[at], kind[points[at + 1]] >= f.IDEOGRAPH
    if mark == ord(","):
        return f.BREAK | f.COMMA
    if mark == ord("."):
        # An initial is part of its name, and "U.S. exports" is one phrase.
        if word_length and kind[points[at - 1]] == f.BIG_LETTER and word_length > 2 and points[at - 2] == ord("."):
            return 0 if kind[points[at + 2]] == f.SMALL_LETTER else f.BREAK
        return _NEW_SENTENCE
    if mark == ord("-") or mark == ord("‐"):
        return f.HYPHEN if word_length and opens else f.BREAK
    if mark == ord("–") and word_length and opens:
        return f.HYPHEN if kind[points[at - 1]] > f.DIGIT else f.BREAK
    if mark == ord("(") or mark == ord("["):
        return f.BREAK | f.BRACKET
    if mark == ord("。") or mark == ord("।") or mark == ord("؟"):
        return _NEW_SENTENCE
    if mark == ord("、"):
        return f.BREAK | f.COMMA
    if word_length and opens and (is_apostrophe(mark) or mark == ord("·")):
        return 0
    quotes = mark == ord('"') or mark == ord("“") or mark == ord("«") or mark == ord("《") or mark == ord("#")
    return f.BREAK | f.QUOTE if quotes and opens else f.BREAK


@lean_kernel
def _starts_address(points: NDArray[np.uint32], kind: NDArray[np.uint8], at: int) -> bool:
    if points[at] == ord("@"):
        return bool(kind[points[at + 1]] >= f.DIGIT)
    if points[at] == ord(":"):
        return bool(points[at + 1] == ord("/") and points[at + 2] == ord("/"))
    if points[at] == ord("/"):
        # A path after a host's name: "example.com/docs". Two names such as "node.js/deno" end otherwise.
        letters = kind[points[at - 1]] == kind[points[at - 2]] == kind[points[at - 3]] == f.SMALL_LETTER
        return bool(letters and points[at - 4] == ord("."))
    if points[at] != ord(".") or kind[points[at + 1]] < f.DIGIT:
        return False
    return bool(points[at - 1] | 32 == points[at - 2] | 32 == points[at - 3] | 32 == ord("w"))


@lean_kernel
def _scan(
    points: NDArray[np.uint32],
    edges: NDArray[np.int64],
    cuts: NDArray[np.uint8],
    table: Characters,
    out: Tokens,
    digits: NDArray[np.uint8],
) -> int:
    kind, _, folded = table
    first, start, end, hashes, flags = out
    count = 0
    for part in range(len(edges) - 1):
        if part % 2 == 0:
            first[part // 2] = count
        title = f.TITLE if part % 2 == 0 else 0
        at = edges[part]
        pending, word_end, word_length = _NEW_SENTENCE, -1, 0
        # An address takes in all that is written without a space: the tokens from `unspaced` on, and those to come.
        unspaced, address = count, 0
        while at < edges[part + 1]:
            point = points[unsigned(at)]
            this = kind[point]
            if this <= f.NEWLINE:
                if this == f.NEWLINE:
                    pending |= _NEW_SENTENCE
                elif point == 9:
                    pending |= f.BREAK
                unspaced, address = count, 0
                at += 1
                continue

            begin, state, own, numerals = at, SEED, 0, 0
            dotted = point == ord(".") and kind[points[at + 1]] > f.DIGIT and kind[points[at - 1]] <= f.NEWLINE
            if this >= f.DIGIT or (dotted and not _runs_on(points, kind, at + 1)):
                capitals, piece = 0, at
                while True:
                    state = with_character(state, folded[points[unsigned(at)]])
                    capitals += this == f.BIG_LETTER
                    numerals += this == f.DIGIT
                    at += 1
                    this = kind[points[unsigned(at)]]
                    if this < f.DIGIT:
                        if this != f.PUNCTUATION or kind[points[at + 1]] < f.DIGIT:
                            break
                        if _starts_address(points, kind, at) or not joins(points, kind, piece, at):
                            break
                        piece = at + 1
                if this == f.PUNCTUATION:
                    for _ in range(trailing_signs(points, kind, begin, at)):
                        state = with_character(state, points[at])
                        at += 1
                if capitals:
                    own = f.CAPITAL | f.UPPER if capitals > 1 and 2 * capitals > at - begin else f.CAPITAL
                if numerals:
                    own |= f.DIGITS
                    if numerals > _NAME_DIGITS or _is_quantity(points, kind, begin, at):
                        own |= f.NUMBER
            elif this >= f.IDEOGRAPH:
                while at == begin or cuts[at] == f.WORD_GOES_ON or (kind[points[at]] == this and not cuts[at]):
                    state = with_character(state, folded[points[at]])
                    at += 1
                own, unspaced, address = f.HAN, count + 1, 0
            elif this == f.PICTURE:
                state, own = with_character(state, point), f.SYMBOL | f.BREAK
                at += 1
            else:
                if not address and _starts_address(points, kind, at):
                    address = f.ADDRESS
                    for earlier in range(unspaced, count):
                        flags[earlier] |= f.ADDRESS
                pending |= _punctuation(points, kind, at, word_length if at == word_end else 0)
                at += 1
                continue

            token = unsigned(count)
            start[token], end[token], hashes[token], digits[token] = begin, at, state, min(numerals, 255)
            word_end, word_length = at, at - begin
            own |= pending | title | address
            pending = 0
            if own & f.SYMBOL:
                pending = _NEW_SENTENCE
            elif this == f.PUNCTUATION and is_possessive(points, kind, at):
                own |= f.POSSESSIVE
                at += 2
            flags[token] = own
            count += 1
            # One space follows most words, and is passed here without another round.
            spaced = points[unsigned(at)] == ord(" ")
            at, unspaced, address = at + spaced, count if spaced else unspaced, 0 if spaced else address
    first[len(first) - 1] = count
    return count


@lean_kernel
def _runs_on(points: NDArray[np.uint32], kind: NDArray[np.uint8], at: int) -> bool:
    """Whether the word after a stray full stop is too long for a name like ".NET", or starts a sentence."""
    length = 0
    while length < 4 and kind[points[at + length]] >= f.DIGIT:
        length += 1
    if length != 3:
        return True
    is_net = points[at] | 32 == ord("n") and points[at + 1] | 32 == ord("e") and points[at + 2] | 32 == ord("t")
    return bool(kind[points[at]] != kind[points[at + 1]] and not is_net)


@lean_kernel
def _is_quantity(points: NDArray[np.uint32], kind: NDArray[np.uint8], begin: int, end: int) -> bool:
    """A number, alone or with a unit or ending: "3rd", "5pm", "1990s", "250mg". But "3d" and "401k" are names."""
    at = begin
    while at < end and kind[points[at]] <= f.DIGIT:
        at += 1
    if at in (begin, end) or end - at > 3:
        return at == end
    last = points[end - 1] | 32
    if at - begin > 1:
        return bool(end - at > 1 or last == ord("s"))
    return end - at == 2 and (last == ord("t") or last == ord("d") or last == ord("h") or last == ord("m"))


@lean_kernel
def _mark_accounts(tokens: Tokens, digits: NDArray[np.uint8]) -> None:
    """Flag groups that together hold a long number, with the letters among them: "GB29 NWBK 6016 1331"."""
    _, start, end, _, flags = tokens
    token = 0
    while token < len(flags):
        stop, last, total = token, token, 0
        while stop < len(flags) and (digits[stop] or (stop == last + 1 and flags[stop] & (f.UPPER | f.HYPHEN))):
            if stop > token and (start[stop] - end[stop - 1] > 1 or flags[stop] & f.COMMA):
                break
            if digits[stop]:
                last, total = stop, total + digits[stop]
            stop += 1
            if flags[token] & f.HYPHEN and stop < len(flags) and not flags[stop] & f.HYPHEN:
                break
        if total >= _ACCOUNT_DIGITS:
            for member in range(token, last + 1):
                flags[member] |= f.ADDRESS
        token = last + 1
