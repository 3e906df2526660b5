"""Where Thai and Japanese words begin: the likeliest way to cut a run of letters into words of the lexicon."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, find, with_character
from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.languages.lexicon import Lexicon, lexicon

_LONGEST_WORD = 24
# Costs are in tenths of a Zipf value below certainty. A letter in no listed word costs more than the rarest word.
_CERTAIN, _UNLISTED = 90, 100


def cut_by_lexicon(
    points: NDArray[np.uint32], usable: NDArray[np.bool_], language: int, cuts: NDArray[np.uint8]
) -> None:
    """Set `cuts` for the `usable` letters. Those that fit no word stay together, as a name would."""
    costs, lengths = np.zeros(len(points) + 1, np.int32), np.zeros(len(points), np.uint8)
    _cut(characters().folded.take(points), usable, lexicon(language), costs, lengths, cuts)


@lean_kernel
def _inside_loanword(points: NDArray[np.uint32], at: int) -> bool:
    """Whether there is katakana on both sides. Pieces of a foreign word are often listed, and mean nothing."""
    return bool(
        0 < at < len(points)
        and ord("ァ") <= min(points[at - 1], points[at])
        and max(points[at - 1], points[at]) <= ord("ー")
    )


@lean_kernel
def _cut(
    points: NDArray[np.uint32],
    usable: NDArray[np.bool_],
    known: Lexicon,
    costs: NDArray[np.int32],  # [points + 1] of the best cut of the rest of the run
    lengths: NDArray[np.uint8],  # [points] of that cut's first word, or 0
    cuts: NDArray[np.uint8],
) -> None:
    (keys, slots), entries = known
    for begin in range(len(points) - 1, -1, -1):
        if not usable[begin]:
            continue
        costs[begin] = costs[begin + 1] + _UNLISTED
        state, at = SEED, begin
        while at < min(len(points), begin + _LONGEST_WORD) and usable[at] and not _inside_loanword(points, begin):
            state = with_character(state, points[at])
            at += 1
            row = -1 if _inside_loanword(points, at) else find(keys, slots, state)
            if row >= 0 and costs[at] + _CERTAIN - entries[row, f.ZIPF] < costs[begin]:
                costs[begin], lengths[begin] = costs[at] + _CERTAIN - entries[row, f.ZIPF], at - begin
    at = 0
    while at < len(points) - 1:
        length = wide(lengths[at])
        if length:
            cuts[at] = cuts[at + length] = f.WORD_STARTS
        for inside in range(at + 1, at + length):
            cuts[inside] = f.WORD_GOES_ON
        at += max(length, 1)
