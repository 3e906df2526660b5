"""Where Chinese words begin."""

import re

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.characters import characters, string

_HAN = re.compile("[\u3400-\u9fff]")
_HIRAGANA = re.compile("[\u3041-\u3096]")
# Chinese quotes a few kana at most. Japanese cannot be written without them.
_JAPANESE_SHARE = 0.05
# rjieba makes a string of each word, so a long text is given to it in pieces.
_PIECE = 50_000


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) and len(_HIRAGANA.findall(text)) <= _JAPANESE_SHARE * len(text)


def cut_chinese(text: str, points: NDArray[np.uint32], cuts: NDArray[np.bool_]) -> None:
    """Set `cuts` where jieba's algorithm starts a word. Its dictionary is simplified, so it is given that form."""
    import rjieba

    begin = 0
    while begin < len(text):
        end = begin + _PIECE
        if end < len(text):
            end = text.rfind("。", begin + _PIECE // 2, end) + 1 or end
        words = rjieba.cut(string(characters().folded[points[begin:end]]))
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        cuts[begin:][lengths.cumsum() - lengths] = True
        begin = end
