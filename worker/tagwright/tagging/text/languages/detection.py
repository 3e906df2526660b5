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
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.word_hashes import hash_lines

# A language's number is its place here. The first is for a text in none of the others.
# fmt: off
LANGUAGES = (
    "und", "en", "zh", "ja", "fr", "es", "pt", "it", "de", "nl", "ru",
    "ar", "bg", "bn", "ca", "cs", "da", "el", "fa", "fi", "he", "hi", "hr", "hu", "id", "is", "ko", "lt", "lv", "mk",
    "no", "pl", "ro", "sk", "sl", "sv", "ta", "tl", "tr", "uk", "ur", "vi", "th",
)
# fmt: on
UNKNOWN, ENGLISH, CHINESE, JAPANESE, FRENCH, SPANISH, PORTUGUESE, ITALIAN, GERMAN, DUTCH, RUSSIAN = range(11)
KOREAN, THAI = LANGUAGES.index("ko"), LANGUAGES.index("th")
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
# In the weights' unit, tenths of a power of ten: how far English, and the other full lexicons, start ahead.
_ENGLISH_LEAD, _MAJOR_LEAD = 22, 8


class _Profiles(NamedTuple):
    words: Table
    weights: NDArray[np.uint8]  # [words, languages] how much commoner than a word off the language's list


@cache
def _profiles() -> _Profiles:
    with np.load(DATA / "languages.npz") as stored:
        return _Profiles(table(hash_lines(stored["words"].tobytes().decode())), stored["weights"])


def language_number(code: str | None) -> int:
    """Takes "pt-BR", "PT" and "por" alike. -1 stands for a language that is left to detection."""
    return _NUMBERS.get(code.strip().lower().replace("_", "-").partition("-")[0], -1) if code else -1


def detect(points: NDArray[np.uint32], tokens: Tokens, given: Sequence[str | None]) -> NDArray[np.int8]:  # [texts]
    languages = np.array([language_number(code) for code in given], np.int8)
    words, weights = _profiles()
    _detect(points, tokens, *words, weights, languages)
    return languages


@kernel
def _detect(
    points: NDArray[np.uint32],
    tokens: Tokens,
    keys: NDArray[np.uint64],
    slots: NDArray[np.int32],
    weights: NDArray[np.uint8],
    languages: NDArray[np.int8],
) -> None:
    first, start, end, hashes, flags = tokens
    scores, counted = np.empty(weights.shape[1], np.int32), np.zeros(len(keys), np.int32)
    for text in range(len(languages)):
        if languages[text] >= 0:
            continue
        for language in range(len(scores)):
            scores[language] = _MAJOR_LEAD if language <= RUSSIAN else 0
        scores[ENGLISH] = _ENGLISH_LEAD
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
        scores[ENGLISH] += words
        if 2 * latin < words:
            scores[ENGLISH] = 0
            scores[RUSSIAN if 2 * cyrillic > words else UNKNOWN] += _MAJOR_LEAD
        best = UNKNOWN
        for language in range(len(scores)):
            if scores[language] > scores[best]:
                best = language
        if 3 * max(hangul, thai) > words:
            best = KOREAN if hangul > thai else THAI
        elif 4 * (han - thai) > words:
            best = JAPANESE if 8 * kana > han else CHINESE
        languages[text] = best
