"""Chinese words for the classifiers: from left to right, the longest that `clusters` lists.

That cuts more words wrongly than jieba does, but always in the same way, which is all that a classifier needs. It
takes a tenth of the time.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse.clusters import clusters
from tagwright.tagging.compute.hashing import SEED, Table, find, may_hold, sieve, with_character
from tagwright.tagging.compute.kernels import lean_kernel, unsigned
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.characters import Characters, characters
from tagwright.tagging.text.tokens.tokeniser import Tokens

_LONGEST = 4


def classifier_tokens(batch: Batch, matched: bool) -> Tokens:
    """A model has to be given the words that it learned: `matched` ones, or jieba's."""
    return batch.script_tokens_by(_by_longest_match) if matched else batch.script_tokens


def _by_longest_match(points: NDArray[np.uint32]) -> NDArray[np.bool_]:  # [points]
    starts, words = np.zeros(len(points), np.bool_), clusters(True)
    _cut(points, characters(), _sieve(), Table(words.keys, words.slots), np.zeros(len(points), np.uint8), starts)
    return starts


@cache
def _sieve() -> NDArray[np.uint8]:
    return sieve(clusters(True).keys)


@lean_kernel
def _cut(
    points: NDArray[np.uint32],
    table: Characters,
    bits: NDArray[np.uint8],
    words: Table,
    possible: NDArray[np.uint8],
    starts: NDArray[np.bool_],
) -> None:
    kind, _, folded = table
    # First each place by itself, without a branch: a bit for each length at which the sieve lets a word through.
    for at in range(len(points) - 1):
        state, lengths = with_character(SEED, folded[points[at]]), 0
        for length in range(2, _LONGEST + 1):
            state = with_character(state, folded[points[min(at + length, len(points)) - 1]])
            lengths |= may_hold(bits, state) << length
        possible[at] = lengths if kind[points[at]] == f.IDEOGRAPH else 0
    at = 0
    while at < len(points):
        starts[unsigned(at)], lengths, length = True, possible[unsigned(at)], _LONGEST
        while length > 1 and not (lengths >> length & 1 and _is_listed(points[at : at + length], folded, words)):
            length -= 1
        at += length


@lean_kernel
def _is_listed(word: NDArray[np.uint32], folded: NDArray[np.uint32], words: Table) -> bool:
    state = SEED
    for at in range(len(word)):
        state = with_character(state, folded[word[at]])
    return bool(find(words.keys, words.slots, state) >= 0)
