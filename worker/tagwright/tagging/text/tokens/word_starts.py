"""Where words begin in the scripts that have no spaces."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.characters import characters, string
from tagwright.tagging.text.languages.profiles import THAI, USUAL

_THAI, _HIRAGANA, _HAN = (0x0E01, 0x0E4E), (0x3041, 0x3096), (0x3400, 0x9FFF)
# Chinese quotes a few kana at most. Japanese cannot be written without them.
_JAPANESE_SHARE = 0.05
# rjieba makes a string of each word, so it is given this many characters at a time.
_PIECE = 50_000


def word_starts(points: NDArray[np.uint32], edges: NDArray[np.int64], gap: int) -> NDArray[np.uint8]:  # [points]
    """`edges` is where each title and body starts. Each ends in `gap` line breaks."""
    starts = np.zeros(len(points), np.uint8)
    far = (points >= _THAI[0]).nonzero()[0]
    if not len(far):
        return starts
    letters, lengths = points[far], np.diff(edges)
    thai, hiragana, han = (
        np.diff(far[(letters >= low) & (letters <= high)].searchsorted(edges)) for low, high in (_THAI, _HIRAGANA, _HAN)
    )
    if (chinese := (han > 0) & (hiragana <= _JAPANESE_SHARE * (lengths - gap))).any():
        own = chinese.repeat(lengths)
        starts[own] = _chinese_starts(points[own])
    for part in thai.nonzero()[0].tolist():
        from tagwright.tagging.text.tokens.unspaced import cut_by_lexicon

        span = slice(edges[part], edges[part + 1])
        cut_by_lexicon(
            points[span], (points[span] >= _THAI[0]) & (points[span] <= _THAI[1]), int(USUAL[THAI]), starts[span]
        )
    return starts


def _chinese_starts(points: NDArray[np.uint32]) -> NDArray[np.bool_]:  # [points]
    """By jieba's algorithm. Its dictionary is simplified, so it is given that form."""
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
