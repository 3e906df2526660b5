"""Tell each text's language from its script and its commonest words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find, table
from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.profiles import (
    CYRILLIC,
    HAN,
    HANGUL,
    KANA,
    LANGUAGES,
    LATIN,
    OTHER_SCRIPT,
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
# What a script's usual language gains in a text that is not in Latin letters, in tenths of a power of ten.
_SCRIPT_LEAD = 8


class _CommonWords(NamedTuple):
    words: Table
    weights: NDArray[np.uint8]  # [words, languages] how much commoner than a word off the language's list


@cache
def _common_words() -> _CommonWords:
    with np.load(DATA / "languages.npz") as stored:
        return _CommonWords(table(hash_lines(stored["words"].tobytes().decode())), stored["weights"])


def language_number(code: str | None) -> int:
    """Takes "pt-BR", "PT" and "por" alike. -1 stands for a language that is left to detection."""
    return _NUMBERS.get(code.strip().lower().replace("_", "-").partition("-")[0], -1) if code else -1


def detect(points: NDArray[np.uint32], tokens: Tokens, given: Sequence[str | None]) -> NDArray[np.int8]:  # [texts]
    languages = np.array([language_number(code) for code in given], np.int8)
    _detect(points, tokens, _common_words(), TRAITS, USUAL, languages)
    return languages


@kernel
def _detect(
    points: NDArray[np.uint32],
    tokens: Tokens,
    common: _CommonWords,
    traits: NDArray[np.void],
    usual: NDArray[np.int8],
    languages: NDArray[np.int8],
) -> None:
    (keys, slots), weights = common
    first, start, end, hashes, flags = tokens
    scores, counted = np.empty(weights.shape[1], np.int32), np.zeros(len(keys), np.int32)
    for text in range(len(languages)):
        if languages[text] >= 0:
            continue
        for language in range(len(scores)):
            scores[language] = traits[language].lead
        length = first[text + 1] - first[text]
        words = han = kana = latin = cyrillic = hangul = thai = 0
        for step in range(min(length, _SAMPLE)):
            stretch, within = divmod(step, _SAMPLE // _STRETCHES)
            token = first[text] + (step if length <= _SAMPLE else stretch * (length // _STRETCHES) + within)
            if flags[token] & (f.NUMBER | f.SYMBOL | f.ADDRESS):
                continue
            point = points[start[token]]
            words += 1
            han += flags[token] & f.HAN != 0
            kana += 0x3041 <= point < 0x3100
            latin += point < 0x250
            cyrillic += 0x400 <= point < 0x500
            thai += 0xE00 <= point < 0xE80
            hangul += 0xAC00 <= point < 0xD7A4
            # A lone letter is more often an initial or a variable than a word.
            row = (
                find(keys, slots, hashes[token])
                if end[token] - start[token] > 1 or not flags[token] & f.CAPITAL
                else -1
            )
            # Each word counts once, or a table that repeats "net" and "vs" would pass for Dutch.
            if row >= 0 and counted[row] <= text:
                counted[row] = text + 1
                for language in range(len(scores)):
                    scores[language] += weights[row, language]
        scores[usual[LATIN]] += words
        if 2 * latin < words:
            scores[usual[LATIN]] = 0
            scores[usual[CYRILLIC if 2 * cyrillic > words else OTHER_SCRIPT]] += _SCRIPT_LEAD
        best = 0
        for language in range(len(scores)):
            if scores[language] > scores[best]:
                best = language
        if 3 * max(hangul, thai) > words:
            best = usual[HANGUL if hangul > thai else THAI]
        elif 4 * (han - thai) > words:
            best = usual[KANA if 8 * kana > han else HAN]
        languages[text] = best
