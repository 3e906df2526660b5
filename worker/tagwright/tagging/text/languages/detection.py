"""Tell each text's language from its script and its commonest words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, Table, find, first_slot, table, with_character
from tagwright.tagging.compute.kernels import lean_kernel, prefetch, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA, characters
from tagwright.tagging.text.languages.profiles import (
    ARABIC,
    CYRILLIC,
    GREEK,
    HAN,
    HANGUL,
    HEBREW,
    KANA,
    LANGUAGES,
    LATIN,
    OTHER_SCRIPT,
    SCRIPTS,
    THAI,
    TRAITS,
    USUAL,
)
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.word_hashes import hash_lines

_ALIASES = {
    **{"eng": "en", "english": "en", "zho": "zh", "chi": "zh", "cmn": "zh", "cn": "zh", "chinese": "zh"},
    **{"fra": "fr", "fre": "fr", "french": "fr", "spa": "es", "spanish": "es", "por": "pt", "portuguese": "pt"},
    **{"ita": "it", "italian": "it", "deu": "de", "ger": "de", "german": "de", "nld": "nl", "dut": "nl", "dutch": "nl"},
    **{"rus": "ru", "russian": "ru", "jpn": "ja", "japanese": "ja", "nb": "no", "nn": "no", "sr": "hr", "bs": "hr"},
}
_NUMBERS = {code: number for number, code in enumerate(LANGUAGES)}
_NUMBERS |= {alias: _NUMBERS[code] for alias, code in _ALIASES.items()}
# Words read from each text, in this many stretches spread over it.
_SAMPLE, _STRETCHES = 36, 3
_STRETCH = _SAMPLE // _STRETCHES
# What a script's usual language gains in a text that is not in Latin letters, in tenths of a power of ten.
_SCRIPT_LEAD = 8
# Among the common words, this mark and a letter stand for any unlisted word with that letter: "~ł".
LETTER_MARK = "~"
_LETTER_MARK = np.uint32(ord(LETTER_MARK))
_BLOCKS = {
    LATIN: (0, 0x250),
    GREEK: (0x370, 0x400),
    CYRILLIC: (0x400, 0x500),
    HEBREW: (0x590, 0x600),
    ARABIC: (0x600, 0x700),
    THAI: (0xE00, 0xE80),
    KANA: (0x3041, 0x3100),
    HANGUL: (0xAC00, 0xD7A4),
}
_SCRIPT_RANGES = np.array([(script, *block) for script, block in _BLOCKS.items()], np.int64)
_SCRIPT_COUNT = len(SCRIPTS)
# One for each language, and more up to a number that vectorises.
_COLUMNS = -(-len(LANGUAGES) // 16) * 16
_LEADS = np.pad(TRAITS["lead"].astype(np.int32), (0, _COLUMNS - len(LANGUAGES)))


class _CommonWords(NamedTuple):
    words: Table
    weights: NDArray[np.uint8]  # [words, _COLUMNS] how much commoner than a word off the language's list


@cache
def _common_words() -> _CommonWords:
    with np.load(DATA / "languages.npz") as stored:
        weights = np.pad(stored["weights"], ((0, 0), (0, _COLUMNS - len(LANGUAGES))))
        return _CommonWords(table(hash_lines(stored["words"].tobytes().decode())), weights)


def language_number(code: str | None) -> int:
    """Takes "pt-BR", "PT" and "por" alike. -1 stands for a language that has no profile."""
    return _NUMBERS.get(code.strip().lower().replace("_", "-").partition("-")[0], -1) if code else -1


def detect(points: NDArray[np.uint32], tokens: Tokens, given: Sequence[str | None]) -> NDArray[np.int8]:  # [texts]
    """A language that is `given` is obeyed. One that has no profile is read as "und"."""
    languages = np.array([max(language_number(code), 0) if code else -1 for code in given], np.int8)
    # The last text that had each common word, the score of each language, and the words in each script.
    counted = np.zeros(len(_common_words().weights), np.int32)
    tallies = counted, np.zeros(_COLUMNS, np.int32), np.empty(_SCRIPT_COUNT, np.int32)
    _detect(points, characters().lower, tokens, _common_words(), _LEADS, USUAL, tallies, languages)
    return languages


@lean_kernel
def _script(point: int) -> int:
    for block in range(len(_SCRIPT_RANGES)):
        if _SCRIPT_RANGES[block, 1] <= point < _SCRIPT_RANGES[block, 2]:
            return int(_SCRIPT_RANGES[block, 0])
    return OTHER_SCRIPT


@lean_kernel
def _count(
    common: _CommonWords, key: np.uint64, text: int, counted: NDArray[np.int32], scores: NDArray[np.int32]
) -> bool:
    """Add a word's weights to `scores`, and return whether it is listed."""
    row = find(common.words.keys, common.words.slots, key)
    # Each word counts once, or a table that repeats "net" and "vs" would pass for Dutch.
    if row >= 0 and counted[row] <= text:
        counted[row] = text + 1
        weights = common.weights[row]
        for language in range(len(weights)):
            scores[language] += weights[language]
    return bool(row >= 0)


@lean_kernel
def _sampled(step: int, length: int) -> int:
    """The place of a word to read, in a text of `length` words."""
    return step if length <= _SAMPLE else step // _STRETCH * (length // _STRETCHES) + step % _STRETCH


@lean_kernel
def _highest(values: NDArray[np.int32]) -> int:
    """As `argmax`, for which Numba would import SciPy in every process."""
    best = 0
    for at in range(len(values)):
        best = max(best, wide(values[at]) << 8 | 255 - at)
    return 255 - (best & 255)


@lean_kernel
def _detect(
    points: NDArray[np.uint32],
    lower: NDArray[np.uint32],
    tokens: Tokens,
    common: _CommonWords,
    leads: NDArray[np.int32],
    usual: NDArray[np.int8],
    tallies: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]],
    languages: NDArray[np.int8],
) -> None:
    (first, start, end, hashes, flags), (counted, scores, written) = tokens, tallies
    for text in range(len(languages)):
        if languages[text] >= 0:
            continue
        for language in range(_COLUMNS):
            scores[language] = leads[language]
        for script in range(_SCRIPT_COUNT):
            written[script] = 0
        length = first[text + 1] - first[text]
        words = unspaced = 0
        keys, slots = common.words
        for step in range(min(length, _SAMPLE)):
            token = first[text] + _sampled(step, length)
            row = slots[first_slot(hashes[token], len(slots) - 1)]
            prefetch(points, start[token])
            prefetch(keys, row)
            prefetch(common.weights, row)
        for step in range(min(length, _SAMPLE)):
            token = first[text] + _sampled(step, length)
            if flags[token] & (f.NUMBER | f.SYMBOL | f.ADDRESS):
                continue
            words += 1
            unspaced += flags[token] & f.HAN != 0
            written[_script(points[start[token]])] += 1
            # A lone letter is more often an initial or a variable than a word.
            if end[token] - start[token] == 1 and flags[token] & f.CAPITAL:
                continue
            # A name's letters say nothing of the text around it.
            is_name = flags[token] & (f.CAPITAL | f.UPPER) == f.CAPITAL and points[start[token]] < 0x250
            if not _count(common, hashes[token], text, counted, scores) and not is_name and not flags[token] & f.HAN:
                for at in range(start[token], end[token]):
                    if points[at] > 127:
                        _count(
                            common,
                            with_character(with_character(SEED, _LETTER_MARK), lower[points[at]]),
                            text,
                            counted,
                            scores,
                        )
        scores[usual[LATIN]] += words
        if 2 * written[LATIN] < words:
            scores[usual[LATIN]] = 0
            written[LATIN] = 0
            scores[usual[_highest(written)]] += _SCRIPT_LEAD
        best = _highest(scores)
        if 3 * max(written[HANGUL], written[THAI]) > words:
            best = usual[HANGUL if written[HANGUL] > written[THAI] else THAI]
        elif 4 * (unspaced - written[THAI]) > words:
            best = usual[KANA if 8 * written[KANA] > unspaced else HAN]
        languages[text] = best
