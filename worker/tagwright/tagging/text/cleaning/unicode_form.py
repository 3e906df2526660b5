"""One way to write each character: Unicode's form NFKC, without invisible characters."""

import re
import unicodedata

# As an RE2 expression: the wide forms of ASCII letters, and the spaces that become ordinary ones.
WIDE_LETTERS = r"[Ａ-ｚ\x{a0}\x{2002}-\x{200a}]"

# NFKC would glue "TM" to a name, and would leave invisible characters inside words.
_INVISIBLE = "\u00ad\u200d\u2060\ufeff™℠"
# A text that is in NFKC already passes through it far sooner, and most Chinese is, but for these.
_WIDE_MARKS = [(mark, unicodedata.normalize("NFKC", mark)) for mark in "，：；（）！？"]
# Normalising a run of accents takes time that grows with its square.
_HARMLESS_PILE = 1000
_ACCENT_PILE = re.compile(r"([^\w\s\x00-\u02ff]{32})[^\w\s\x00-\u02ff]+")


def normal(text: str) -> str:
    if text.isascii():
        return text
    for character in _INVISIBLE:
        if character in text:
            text = text.replace(character, "")
    if len(text) > _HARMLESS_PILE:
        if len(text) - len(text.encode("ascii", "ignore")) <= _HARMLESS_PILE:
            # Most sentences of such a text need nothing, and no character combines with a full stop.
            return ".".join([part if part.isascii() else _nfkc(part) for part in text.split(".")])
        text = _ACCENT_PILE.sub(r"\1", text)
    return _nfkc(text)


def _nfkc(text: str) -> str:
    if "，" in text:
        for mark, narrow in _WIDE_MARKS:
            text = text.replace(mark, narrow)
    return unicodedata.normalize("NFKC", text)
