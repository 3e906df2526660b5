"""Build the tables of characters: python -m training.characters"""

import sys
import unicodedata

import numpy as np
from wordfreq.chinese import SIMPLIFIED_MAP

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA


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


if __name__ == "__main__":
    build_characters()
