"""Word similarity from the extended Tongyici Cilin thesaurus, by equations 8 to 10 of Yang's paper."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.tagging.text.word_hashes import hash_words

# A line is a code of five levels, a flag, and words: "Aa01A01= 人 士 人物". A spreadsheet may have put them in cells.
_LINE = re.compile(r'[\s"\ufeff]*([A-Za-z]{2}[0-9]{2}[A-Za-z][0-9]{2})[\s,;"]*([=#@])(.*)')
_LEVEL_ENDS = (1, 2, 4, 5, 7)
FARTHEST = 10.0
# By the number of levels that two codes share. Words on a line flagged # are related, and on other lines the same.
_DISTANCES = FARTHEST * np.array([1.0, 0.5, 0.25, 0.125, 0.06, 0.0])
_RELATED = FARTHEST * 0.03
_HALF_SIMILAR = 5.0


def similarity(distances: NDArray[np.floating]) -> NDArray[np.float64]:
    return _HALF_SIMILAR / (distances.astype(np.float64) + _HALF_SIMILAR)


class Cilin:
    def __init__(self, path: Path, encoding: str) -> None:
        try:
            # Texts are in this form too. It also turns the full-width marks of a Chinese keyboard into plain ones.
            lines = unicodedata.normalize("NFKC", path.read_text(encoding)).splitlines()
        except OSError as error:
            raise TagwrightError(f"Cannot read {path}: {error.strerror}.") from error
        except (UnicodeError, LookupError) as error:
            raise TagwrightError(
                f'Cannot read {path} as {encoding}. Set thesaurus_encoding = "gbk" for Cilin as it is published, '
                'or "utf-8" for a copy that was saved so.'
            ) from error
        senses: dict[int, list[int]] = defaultdict(list)
        numbers: dict[str, int] = {}
        # Row 0 stands for a word that is not listed.
        levels, related = [[-1] * len(_LEVEL_ENDS)], [False]
        for found in filter(None, map(_LINE.match, lines)):
            code, flag, words = found.groups()
            for word in hash_words(re.findall(r'[^\s,;、"]+', words)).tolist():
                senses[word].append(len(levels))
            levels.append([numbers.setdefault(code[:end].lower(), len(numbers)) for end in _LEVEL_ENDS])
            related.append(flag == "#")
        if not senses:
            raise TagwrightError(f"{path} is not a Cilin thesaurus. Its lines should read like 'Aa01A01= 人 士 人物'.")
        self._senses, self._levels, self._related = dict(senses), np.array(levels, np.int32), np.array(related)

    def distances(self, words: NDArray[np.uint64], others: NDArray[np.uint64]) -> NDArray[np.float64]:
        """[words, others], both given by their hashes. The nearest two senses count."""
        (left, left_first), (right, right_first) = self._senses_of(words), self._senses_of(others)
        shared = np.zeros((len(left), len(right)), np.uint8)
        for level in self._levels.T:
            shared += level[left][:, None] == level[right]
        shared[left == 0] = 0
        between = _DISTANCES[shared]
        between[(shared == len(_LEVEL_ENDS)) & self._related[left][:, None]] = _RELATED
        nearest = np.minimum.reduceat(np.minimum.reduceat(between, left_first, axis=0), right_first, axis=1)
        return np.where(words[:, None] == others, 0.0, nearest)

    def _senses_of(self, words: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """All the words' lines in a row, and where each word's begin."""
        lines = [self._senses.get(word, [0]) for word in words.tolist()]
        return np.array([line for own in lines for line in own]), np.cumsum([0, *map(len, lines[:-1])])
