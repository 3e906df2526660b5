"""Lines that were broken only because they were full, joined again. Every line break that is left ends a phrase."""

import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import kernel, lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters, code_points, string
from tagwright.tagging.text.cleaning.rule import Rule

# Columns of a line's description. Its TEXT starts after the margin of spaces and quotation marks, and DEPTH counts
# those marks. SMALL counts the words without a capital, and LAST is where the last word starts. PAUSES counts commas
# and full stops. IN_PROSE says whether a sentence ends on this line or a later one of its paragraph.
START, TEXT, END, DEPTH, WORDS, SMALL, FIRST_END, LAST, PAUSES, IS_ROW, IN_PROSE = range(11)
_COLUMNS = 11
# Below the first width only a sentence's end shows that lines are prose. Nobody wraps lines outside the other two.
_SURELY_PROSE, _NARROWEST, _WIDEST = 50, 18, 200
_OPENERS = (
    "The This That These There A An It In If We You I He She They For To As On At When What How Der Die Das Le Il"
)
_PACKED_OPENERS = np.array([int.from_bytes(word.encode()) for word in _OPENERS.split()], np.int64)


def _unwrapped(text: str) -> str:
    points = code_points(text + "\n\n")
    lines = np.zeros((text.count("\n") + 2, _COLUMNS), np.int32)
    joined = _join(points, characters().kind, lines)
    return string(joined) if len(joined) else text


@lean_kernel
def _describe(points: NDArray[np.uint32], kind: NDArray[np.uint8], lines: NDArray[np.int32]) -> None:
    at = 0
    for line in range(len(lines)):
        lines[line, START] = at
        while kind[points[at]] == f.SPACE or points[at] == ord(">") or points[at] == 13:
            lines[line, DEPTH] += points[at] == ord(">")
            at += 1
        lines[line, TEXT] = end = at
        words = small = pauses = 0
        while points[at] != 10:
            if points[at] <= 32:
                lines[line, IS_ROW] |= points[at] == 9 or at - end > 3
                at += 1
                continue
            lines[line, LAST] = at
            words += 1
            small += kind[points[at]] == f.SMALL_LETTER
            while points[at] > 32:
                at += 1
            end, last = at, points[at - 1 - (kind[points[at - 1]] < f.DIGIT and points[at - 2] == ord("."))]
            if words == 1:
                lines[line, FIRST_END] = at
            if last == ord(".") or last == ord("?") or last == ord("!"):
                lines[line, IN_PROSE] = 1
            pauses += last == ord(",") or last == ord(".")
        lines[line, END], lines[line, WORDS], lines[line, SMALL], lines[line, PAUSES] = end, words, small, pauses
        at += 1
    for line in range(len(lines) - 2, -1, -1):
        if lines[line, WORDS]:
            lines[line, IN_PROSE] |= lines[line + 1, IN_PROSE]


@lean_kernel
def _is_item(points: NDArray[np.uint32], kind: NDArray[np.uint8], start: int, end: int) -> bool:
    """Whether a line's first word is a bullet, or a number such as "2.", "3.1" or "b)"."""
    if kind[points[start]] < f.IDEOGRAPH:
        return bool(end - start == 1 or (end - start <= 5 and points[end - 1] == ord(")")))
    if kind[points[start]] == f.DIGIT and end - start <= 3 and points[end - 1] == ord("."):
        return True
    return bool(end - start <= 3 and points[end - 1] == ord(")"))


@lean_kernel
def _opens_sentence(points: NDArray[np.uint32], start: int, end: int) -> bool:
    packed = 0
    for at in range(start, min(end, start + 7)):
        packed = packed << 8 | min(points[at], 255)
    found = False
    for opener in _PACKED_OPENERS:
        found |= opener == packed
    return found


@lean_kernel
def _runs_on(
    points: NDArray[np.uint32], kind: NDArray[np.uint8], lines: NDArray[np.int32], line: int, continues: bool
) -> bool:
    """Whether `line` goes on in the next. `continues` says that the line before went on in this one."""
    after = line + 1
    start, end, opening, opening_end = lines[line, TEXT], lines[line, END], lines[after, TEXT], lines[after, FIRST_END]
    if not lines[line, WORDS] or not lines[after, WORDS] or lines[line, DEPTH] != lines[after, DEPTH]:
        return False
    if (
        kind[points[end - 1]] < f.DIGIT
        or kind[points[opening]] < f.DIGIT
        or _is_item(points, kind, opening, opening_end)
    ):
        return False
    width, first = end - lines[line, START], points[start]
    if not _NARROWEST <= width <= _WIDEST or lines[line, IS_ROW] or first == ord("#") or first == ord("|"):
        return False
    # A line is full if the next word would not have fitted on it.
    filled = (width + 1 + opening_end - opening) / (lines[after, END] - lines[after, START])
    goes_on_small = kind[points[opening]] == f.SMALL_LETTER
    # An item goes on in a line that is indented further. After a short line of another kind, that starts a new thing.
    hangs = opening - lines[after, START] > start - lines[line, START]
    if _is_item(points, kind, start, lines[line, FIRST_END]):
        if not hangs and not (goes_on_small and width >= _SURELY_PROSE and filled >= 0.9):
            return False
    elif hangs and width < _SURELY_PROSE and not continues:
        return False
    # Lines that a person broke by hand are uneven, so a line that is surely part of a sentence need not be full.
    mid_sentence = continues or kind[first] == f.SMALL_LETTER or lines[line, PAUSES] > 0
    if goes_on_small:
        least = 0.35 if lines[after, IN_PROSE] and (continues or lines[line, SMALL] >= 5) else 0.7
        return bool(filled >= least and lines[line, SMALL] and (width >= _SURELY_PROSE or lines[after, IN_PROSE]))
    # Before a capital, the line could be a heading, or a field of a form or a mail.
    if not lines[after, IN_PROSE] or 3 * lines[line, SMALL] < max(lines[line, WORDS], 6):
        return False
    if points[opening_end - 1] == ord(":") or _opens_sentence(points, opening, opening_end):
        return False
    if filled < (0.55 if mid_sentence and lines[line, SMALL] >= 4 else 0.8):
        return False
    if mid_sentence:
        return True
    last = lines[line, LAST]
    is_field = points[lines[line, FIRST_END] - 1] == ord(":")
    return bool(not is_field and (kind[points[last]] == f.BIG_LETTER or end - last <= 3))


@kernel
def _join(points: NDArray[np.uint32], kind: NDArray[np.uint8], lines: NDArray[np.int32]) -> NDArray[np.uint32]:
    """The text with its wrapped lines joined, or an empty array if it has none."""
    _describe(points, kind, lines)
    joined = np.empty(len(points), np.uint32)
    size = copied = 0
    continues = False
    for line in range(len(lines) - 1):
        continues = _runs_on(points, kind, lines, line, continues)
        if continues:
            for at in range(copied, lines[line, END]):
                joined[size] = points[at]
                size += 1
            joined[size] = ord(" ")
            size, copied = size + 1, lines[line + 1, TEXT]
    for at in range(copied, len(points) - 2 if size else 0):
        joined[size] = points[at]
        size += 1
    return joined[:size]


_UNSPACED = "ぁ-ヿ㐀-鿿々"
_GAP = re.compile(rf" (?<=[{_UNSPACED}] )(?=[{_UNSPACED}])")
_LONE_CHARACTER = re.compile(rf" [{_UNSPACED}](?= )")
# A line break that was turned into a space has a line's worth of characters on each side.
_FORMER_BREAK = re.compile(rf" (?<=[^\s(:]{{11}}[{_UNSPACED}] )(?=[{_UNSPACED}](?:\S{{11}}|\S*。))")
_ENDS_UNSPACED = re.compile(rf"[{_UNSPACED}]\Z")
_GOES_ON_UNSPACED = re.compile(rf"(?![一二三四五六七八九十]++[、.]|第.{{1,4}}[章节節条條]|・)[{_UNSPACED}]")
_NARROWEST_UNSPACED = 10


def _closed_up(text: str) -> str:
    """Chinese and Japanese without the spaces and line breaks that a scanner or a page put between characters."""
    lines = [_without_spaces(line.strip()) if " " in line else line.strip() for line in text.split("\n")]
    in_prose = [False] * (len(lines) + 1)
    for number in reversed(range(len(lines))):
        in_prose[number] = bool(lines[number]) and ("。" in lines[number] or in_prose[number + 1])
    parts, continues = [lines[0]], False
    for number, (line, after) in enumerate(pairwise(lines), 1):
        is_full = 4 * len(line) >= 3 * len(after) and (continues or _could_be_wrapped(line, after))
        continues = is_full and in_prose[number] and bool(_ENDS_UNSPACED.match(line[-1:]))
        continues = continues and bool(_GOES_ON_UNSPACED.match(after))
        parts.append(after if continues else f"\n{after}")
    return "".join(parts)


def _could_be_wrapped(line: str, after: str) -> bool:
    """Headings and captions have no punctuation, nor does the line under them."""
    has_pause = "," in line or "。" in line or "、" in line or (" " not in line and ("。" in after or "," in after))
    return has_pause and _NARROWEST_UNSPACED <= len(line) <= _WIDEST // 2


def _without_spaces(line: str) -> str:
    """A few spaces part a headline or a list. Scanned text has one after every character or two."""
    spaces = line.count(" ")
    if 4 * spaces > len(line) and (5 * len(_LONE_CHARACTER.findall(line)) >= spaces or "。" in line):
        return _GAP.sub("", line)
    return _FORMER_BREAK.sub("", line) if "。" in line else line


WRAPPED = Rule(r"[^\n\0.]\n[^\n]", _unwrapped)
UNSPACED_SCRIPTS = Rule(rf"[{_UNSPACED}][ \r\n\x{{3000}}]+[{_UNSPACED}]", _closed_up)
