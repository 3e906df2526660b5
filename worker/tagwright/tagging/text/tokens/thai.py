"""Where Thai words begin: the likeliest way to cut a run of letters into words of the lexicon."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, find, with_character
from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.lexicon import Lexicon, lexicon
from tagwright.tagging.text.languages.profiles import THAI, USUAL

_LONGEST_WORD = 24
# Costs are in tenths of a Zipf value below certainty. A letter in no listed word costs more than the rarest word.
_CERTAIN, _UNLISTED = 90, 100


def cut_thai(points: NDArray[np.uint32], cuts: NDArray[np.bool_]) -> None:
    """Set `cuts` where a word starts. Letters that fit no word stay together, as a name would."""
    costs, lengths = np.zeros(len(points) + 1, np.int32), np.zeros(len(points), np.uint8)
    _cut(points, lexicon(int(USUAL[THAI])), costs, lengths, cuts)


@lean_kernel
def _cut(
    points: NDArray[np.uint32],
    known: Lexicon,
    costs: NDArray[np.int32],  # [points + 1] of the best cut of the rest of the run
    lengths: NDArray[np.uint8],  # [points] of that cut's first word, or 0
    cuts: NDArray[np.bool_],
) -> None:
    (keys, slots), entries = known
    for begin in range(len(points) - 1, -1, -1):
        state, at = SEED, begin
        while at < min(len(points), begin + _LONGEST_WORD) and 0xE00 <= points[at] < 0xE80:
            if at == begin:
                costs[begin] = costs[begin + 1] + _UNLISTED
            state = with_character(state, points[at])
            at += 1
            row = find(keys, slots, state)
            if row >= 0 and costs[at] + _CERTAIN - entries[row, f.ZIPF] < costs[begin]:
                costs[begin], lengths[begin] = costs[at] + _CERTAIN - entries[row, f.ZIPF], at - begin
    at = 0
    while at < len(points) - 1:
        length = wide(lengths[at])
        if length:
            cuts[at] = cuts[at + length] = True
        at += max(length, 1)
