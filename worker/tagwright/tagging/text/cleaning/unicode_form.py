"""One way to write each character: Unicode's form NFKC, without invisible characters."""

import re
import unicodedata

# As an RE2 expression: the wide forms of ASCII letters, and the spaces that become ordinary ones.
WIDE_LETTERS = r"[Ａ-ｚ\x{a0}\x{2002}-\x{200a}]"
# As an RE2 expression: any but the commonest characters, which need nothing or only `narrowed`.
UNUSUAL = r"[^\x00-\x7f£«°±·»À-ÿΑ-ΡΣ-ωА-яё–—‘’“”•€、。《》「」【】一-\x{9fff}，：；（）！？\x{1f300}-\x{1f9ff}]"

# NFKC would glue "TM" to a name, and would leave invisible characters inside words.
_INVISIBLE = "\u00ad\u200d\u2060\ufeff™℠"
# Most Chinese is in NFKC already, but for these.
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


def narrowed(text: str) -> str:
    """As `normal`, and several times as quick, for a text in which `UNUSUAL` is not found."""
    if text.isascii():
        return text
    if len(text) > _HARMLESS_PILE and len(text) - len(text.encode("ascii", "ignore")) > _HARMLESS_PILE:
        text = _ACCENT_PILE.sub(r"\1", text)
    for mark, narrow in _WIDE_MARKS:
        if mark in text:
            text = text.replace(mark, narrow)
    return text


def _nfkc(text: str) -> str:
    if "，" not in text:
        return unicodedata.normalize("NFKC", text)
    # A clause that is in NFKC already passes far sooner, and no character combines with a comma.
    return ",".join([unicodedata.normalize("NFKC", clause) for clause in narrowed(text).split(",")])
