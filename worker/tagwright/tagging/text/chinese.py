"""Where Chinese words begin."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.characters import characters, string

_HAN = re.compile("[\u3400-\u9fff]")
_HIRAGANA = re.compile("[\u3041-\u3096]")
# Chinese quotes a few kana at most. Japanese cannot be written without them.
_JAPANESE_SHARE = 0.05


def word_cuts(
    parts: Sequence[str], points: NDArray[np.uint32], edges: NDArray[np.int64]
) -> NDArray[np.bool_]:  # [points]
    """True where jieba's algorithm starts a word. Its dictionary is simplified, so that is the form it is given."""
    cuts = np.zeros(len(points), np.bool_)
    chinese = [number for number, part in enumerate(parts) if not part.isascii() and _is_chinese(part)]
    if not chinese:
        return cuts
    import rjieba

    folded = characters().folded
    for number in chinese:
        begin, end = edges[number], edges[number + 1]
        words = rjieba.cut(string(folded[points[begin:end]]))
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        cuts[begin:end][lengths[:-1].cumsum()] = True
    return cuts


def _is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) and len(_HIRAGANA.findall(text)) <= _JAPANESE_SHARE * len(text)
