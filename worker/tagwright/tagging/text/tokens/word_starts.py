"""Where words begin in the scripts that have no spaces."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.characters import characters, string
from tagwright.tagging.text.languages.profiles import THAI, USUAL

_THAI, _HIRAGANA, _HAN = (0x0E01, 0x0E4E), (0x3041, 0x3096), (0x3400, 0x9FFF)
# Chinese quotes a few kana at most. Japanese cannot be written without them.
_JAPANESE_SHARE = 0.05
# rjieba makes a string of each word, so it is given this many characters at a time.
_PIECE = 50_000


# From the code points of Chinese text to whether a word starts at each.
Segmenter = Callable[[NDArray[np.uint32]], NDArray[np.bool_]]


class Unspaced(NamedTuple):
    """Which titles and bodies need a segmenter."""

    chinese: NDArray[np.bool_]  # [parts]
    thai: NDArray[np.bool_]  # [parts]


def find_unspaced(points: NDArray[np.uint32], edges: NDArray[np.int64], gap: int) -> Unspaced:
    """`edges` is where each title and body starts. Each ends in `gap` line breaks."""
    if points.max(initial=0) < _THAI[0]:
        return Unspaced(*np.zeros((2, len(edges) - 1), np.bool_))
    thai, hiragana, han = (_count(points, edges, *block) for block in (_THAI, _HIRAGANA, _HAN))
    return Unspaced((han > 0) & (hiragana <= _JAPANESE_SHARE * (np.diff(edges) - gap)), thai > 0)


def _count(points: NDArray[np.uint32], edges: NDArray[np.int64], low: int, high: int) -> NDArray[np.intp]:  # [parts]
    return np.diff(((points >= low) & (points <= high)).nonzero()[0].searchsorted(edges))


def word_starts(
    points: NDArray[np.uint32], edges: NDArray[np.int64], unspaced: Unspaced, segmenter: Segmenter
) -> NDArray[np.uint8]:  # [points]
    starts = np.zeros(len(points), np.uint8)
    if unspaced.chinese.any():
        own = unspaced.chinese.repeat(np.diff(edges))
        starts[own] = segmenter(points[own])
    for part in unspaced.thai.nonzero()[0].tolist():
        from tagwright.tagging.text.tokens.unspaced import cut_by_lexicon

        span = slice(edges[part], edges[part + 1])
        cut_by_lexicon(
            points[span], (points[span] >= _THAI[0]) & (points[span] <= _THAI[1]), int(USUAL[THAI]), starts[span]
        )
    return starts


def by_jieba(points: NDArray[np.uint32]) -> NDArray[np.bool_]:  # [points]
    """Its dictionary is simplified, so it is given that form."""
    import rjieba

    text, starts = string(characters().folded.take(points)), np.zeros(len(points), np.bool_)
    begin = 0
    while begin < len(text):
        # No word runs across these marks, so a text is cut alike wherever in a batch it stands.
        end = max(text.rfind(mark, begin, begin + _PIECE) for mark in "。\n") + 1 or begin + _PIECE
        words = rjieba.cut(text[begin:end])
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        starts[begin:][lengths.cumsum() - lengths] = True
        begin = end
    return starts
