"""Build the tables of characters and the profiles of languages: python -m training.characters"""

import importlib.util
import math
import re
import sys
import unicodedata
from pathlib import Path

import numpy as np
import stopwordsiso
import wordfreq
from wordfreq.chinese import SIMPLIFIED_MAP

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.profiles import LANGUAGES, TRAITS

WORDFREQ_CODES = {"hr": "sh", "no": "nb", "tl": "fil"}
# A word rarer than this says nothing of a language.
FLOOR = 3.0


def kind_of(point: int) -> int:
    character = chr(point)
    category = unicodedata.category(character)
    if character in "\n\v\f\x85\u2028\u2029":
        return f.NEWLINE
    if character.isspace() or character == "\u200b":
        return f.SPACE
    if character in "!?" or (category == "So" and (0x2600 <= point < 0x27C0 or point >= 0x1F300)):
        return f.PICTURE
    if 0x3400 <= point < 0xA000 or 0xF900 <= point < 0xFB00 or 0x20000 <= point < 0x40000 or character in "々〇":
        return f.IDEOGRAPH
    if 0x3041 <= point <= 0x3096:
        return f.HIRAGANA
    if 0x30A1 <= point <= 0x30FA or character == "ー" or (0xE01 <= point <= 0xE4E and character not in "฿ๆฯ"):
        return f.KATAKANA
    if category == "Nd":
        return f.DIGIT
    if category in ("Lu", "Lt"):
        return f.BIG_LETTER
    is_variation_selector = 0xFE00 <= point <= 0xFE0F or point >= 0xE0000
    is_letter = category[0] == "L" or category in ("Mn", "Mc") or character == "\u200c"
    return f.SMALL_LETTER if is_letter and not is_variation_selector else f.PUNCTUATION


def build_characters() -> None:
    points = range(sys.maxunicode + 1)
    lower = {point: ord(chr(point).lower()[0]) for point in points if chr(point).lower() != chr(point)}
    folded = {point: ord(simple) for point, simple in SIMPLIFIED_MAP.items()}
    folded |= {ord(variant): ord(usual) for variant, usual in zip("’ςёЁ", "'σее", strict=True)}
    np.savez_compressed(
        DATA / "characters.npz",
        kind=np.array([kind_of(point) for point in points], np.uint8),
        lower=np.array(sorted(lower.items()), np.uint32).T,
        folded=np.array(sorted(folded.items()), np.uint32).T,
    )


def package_folder(name: str) -> Path:
    """For a package whose tables alone are read, since importing it would load models."""
    return Path(importlib.util.find_spec(name).origin).parent


def thai_frequencies() -> dict[str, float]:
    rows = (package_folder("pythainlp") / "corpus" / "tnc_freq.txt").read_text("utf-8-sig").splitlines()
    counts = {unicodedata.normalize("NFKC", word): int(count) for word, count in (row.split("\t") for row in rows)}
    total = sum(counts.values())
    words = (word for word, count in counts.items() if count >= 8 and re.fullmatch("[\u0e01-\u0e4e]{2,}", word))
    return {word: 9 + math.log10(counts[word] / total) for word in words}


def frequencies(code: str, most: int) -> dict[str, float]:
    """The Zipf values of a language's commonest words."""
    found: dict[str, float] = {}
    size = "large" if most > 20_000 else "small"
    for centibels, words in enumerate(wordfreq.get_frequency_list(WORDFREQ_CODES.get(code, code), size)):
        found |= {word: 9 - centibels / 100 for word in words if word[0].isalpha()}
        if len(found) >= most:
            break
    return found


def lines(words: list[str]) -> np.ndarray:
    return np.frombuffer("".join(word + "\n" for word in words).encode(), np.uint8)


def build_languages() -> None:
    known = {code: frequencies(code, 12_000) for code in LANGUAGES[1:] if code not in ("zh", "ja", "th")}
    listed = {
        word
        for code, zipfs in known.items()
        for word in list(zipfs)[: 12_000 if code == "en" else 2500 if TRAITS["lead"][LANGUAGES.index(code)] else 400]
    }
    words = sorted(listed - stopwordsiso.stopwords("zh"))
    weights = np.zeros((len(words), len(LANGUAGES)), np.uint8)
    for number, code in enumerate(LANGUAGES):
        if code in known:
            weights[:, number] = [round(10 * max(0, known[code].get(word, 0) - FLOOR)) for word in words]
    np.savez_compressed(DATA / "languages.npz", words=lines(words), weights=weights)


if __name__ == "__main__":
    build_characters()
    build_languages()
