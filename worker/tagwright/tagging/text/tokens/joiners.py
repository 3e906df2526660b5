"""When punctuation belongs to a word: "node.js", "TCP/IP", "R&D", "C++", "don't"."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text.flags import BIG_LETTER, DIGIT, SMALL_LETTER

_OPENERS = (
    "the this that it its he she we they you my our his her what when why how who but and so if in is as at for "
    "not no now also yes can do does was are am im one some here just well even"
)
# Each word of up to four letters as a number, a byte a letter.
_PACKED_OPENERS = np.array([int.from_bytes(word.encode()) for word in _OPENERS.split()], np.int64)


@lean_kernel
def is_apostrophe(point: int) -> bool:
    return point == ord("'") or point == ord("’")


@lean_kernel
def is_possessive(points: NDArray[np.uint32], kind: NDArray[np.uint8], at: int) -> bool:
    return bool(is_apostrophe(points[at]) and points[at + 1] | 32 == ord("s") and kind[points[at + 2]] < DIGIT)


@lean_kernel
def is_elided(points: NDArray[np.uint32], start: int, at: int) -> bool:
    """Whether `points[start:at]` is an article or pronoun like those of "l'eau", "qu'il" and "dell'arte"."""
    last, before, after = points[at - 1] | 32, points[at - 2] | 32, points[at + 1] | 32
    if last == ord("n") and after == ord("t"):
        return False
    if at - start == 1:
        return bool(last != ord("i") and last != ord("o") and last != ord("y") and last <= ord("z"))
    if before == ord("u") and last == ord("n"):
        return at - start == 2
    return bool((before == ord("q") and last == ord("u")) or (before == ord("l") and last == ord("l")))


@lean_kernel
def _opens_sentence(points: NDArray[np.uint32], start: int, length: int) -> bool:
    packed = 0
    for at in range(start, start + length):
        packed = packed << 8 | min(points[at] | 32, 255)
    found = False
    for opener in _PACKED_OPENERS:
        found |= opener == packed
    return found


@lean_kernel
def is_initials(points: NDArray[np.uint32], start: int, end: int) -> bool:
    """Whether a word is single letters with full stops between them: "U.S.A"."""
    found = end - start > 2 and (end - start) % 2 == 1
    for at in range(start, end if found else start):
        found &= points[at] == ord(".") if (at - start) % 2 else points[at] >= ord("A")
    return found


@lean_kernel
def joins(points: NDArray[np.uint32], kind: NDArray[np.uint8], start: int, at: int) -> bool:
    """Whether the mark at `at` joins the letters or digits `points[start:at]` to those right after it."""
    mark, left = points[at], at - start
    before, after = kind[points[at - 1]], kind[points[at + 1]]
    right = small = 0
    while right < 6 and kind[points[at + 1 + right]] >= DIGIT:
        small += kind[points[at + 1 + right]] == SMALL_LETTER
        right += 1
    if mark == ord("_"):
        return True
    if is_apostrophe(mark):
        return not is_possessive(points, kind, at) and not is_elided(points, start, at)
    if before == DIGIT and after == DIGIT:
        return bool(mark == ord(".") or mark == ord(",") or mark == ord(":") or mark == ord("/"))
    if mark == ord("."):
        # A sentence that lacks the space after its full stop goes on with a capital and small letters.
        if right == 1:
            if left == 2 and points[start] == ord("P") and points[at - 1] == ord("h"):
                return bool(points[at + 1] == ord("D"))
            is_word = points[at + 1] == ord("a") or points[at + 1] == ord("i")
            return bool(after != DIGIT and (left == 1 or (after == SMALL_LETTER and not is_word)))
        if left > 2 and right <= 4 and _opens_sentence(points, at + 1, right):
            return False
        return bool(right <= 4 and after != DIGIT and (after == SMALL_LETTER or small == 0))
    if mark == ord("&"):
        return left <= 3 and right <= 3
    if mark == ord("/"):
        return bool((left <= 3 and right <= 3) or (left <= 4 and right <= 4 and before == BIG_LETTER and small == 0))
    return False


@lean_kernel
def trailing_signs(points: NDArray[np.uint32], kind: NDArray[np.uint8], start: int, at: int) -> int:
    """How many of the signs at `at` end the name `points[start:at]`, as in "C++" and "F#"."""
    if kind[points[at - 1]] == DIGIT:
        return 0
    if points[at] == ord("+") and points[at + 1] == ord("+"):
        return 2
    return int(points[at] == ord("#") and at - start == 1 and kind[points[at + 1]] < SMALL_LETTER)
