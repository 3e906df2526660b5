"""Acronyms that a text defines: "support vector machine (SVM)", or "SVM (support vector machine)"."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.tokens.tokeniser import Tokens

_LONGEST_ACRONYM, LONGEST_DEFINITION = 8, 8


def find_acronyms(points: NDArray[np.uint32], tokens: Tokens) -> NDArray[np.int32]:
    """[definitions, 3]: the acronym's token, and the first token and the length of what it stands for."""
    brackets = (tokens.flags & f.BRACKET).nonzero()[0]
    found = np.empty((len(brackets), 3), np.int32)
    return found[: _find(points, characters().lower, tokens, brackets, found)]


@lean_kernel
def _spelled_from(
    points: NDArray[np.uint32], lower: NDArray[np.uint32], tokens: Tokens, acronym: int, last: int
) -> int:
    """The token from which the words up to `last` spell the acronym, or -1.

    Initials are tried first, passing over short words. Then letters may come from inside a word, as in Schwartz and
    Hearst, "A simple algorithm for identifying abbreviation definitions in biomedical text" (2003).
    """
    _, start, end, _, flags = tokens
    begin, stop = start[acronym], end[acronym]
    if stop - begin > 2 and points[stop - 1] == ord("s") and points[end[last] - 1] | 32 == ord("s"):
        stop -= 1
    if not 2 <= stop - begin <= _LONGEST_ACRONYM or flags[acronym] & (f.NUMBER | f.HAN):
        return -1
    for inside in range(2 if flags[acronym] & f.UPPER else 1):
        letter, token = stop - 1, last
        while last - token < LONGEST_DEFINITION and not flags[token] & (f.HAN | f.ADDRESS | f.SYMBOL):
            at = end[token] - 1 if inside else start[token]
            while at > start[token] and letter > begin:
                letter -= lower[points[at]] == lower[points[letter]]
                at -= 1
            if lower[points[start[token]]] == lower[points[letter]]:
                if letter == begin:
                    return token if token < last and not flags[token] & f.HYPHEN else -1
                letter -= 1
            elif token == last or end[token] - start[token] > 3:
                break
            if flags[token] & f.BREAK:
                break
            token -= 1
    return -1


@lean_kernel
def _find(
    points: NDArray[np.uint32],
    lower: NDArray[np.uint32],
    tokens: Tokens,
    brackets: NDArray[np.int64],
    found: NDArray[np.int32],
) -> int:
    flags, count = tokens.flags, 0
    for opening in brackets:
        if flags[opening] & f.SENTENCE:
            continue
        closing = opening
        while closing + 1 < len(flags) and not flags[closing + 1] & f.BREAK:
            closing += 1
        acronym, last = (opening, opening - 1) if closing == opening else (opening - 1, closing)
        first = _spelled_from(points, lower, tokens, acronym, last)
        if first >= 0 and (closing == opening or first == opening):
            found[count, 0], found[count, 1], found[count, 2] = acronym, first, last - first + 1
            count += 1
    return count
