"""What a printed page leaves in its text: running headers, glyphs without a letter, and letter-spaced headings."""

import re
from collections import defaultdict
from itertools import pairwise

import re2

from tagwright.tagging.text.cleaning.rule import BLANK, LINES, Rule, spliced

_GLYPH = re.compile(r"\(cid:\d{1,6}\)(?:\(cid:\d{1,6}\))*+")
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΆ-ӿ"
_SPACED = rf"\s[{_LETTER}] +[{_LETTER}] +[{_LETTER}] +[{_LETTER}] +[{_LETTER}]"
_LETTER_SPACED = re2.compile(rf"(^|\s)(?:[{_LETTER}] {{1,3}}){{4,}}[{_LETTER}]($|[\s[:punct:]])".encode())
_SHORT_LINE = re.compile(r"\n[ \t\f]*+([^\W_a-z][^\n]{3,140}+)(?![^\n])")
_NO_DIGITS = dict.fromkeys(map(ord, "0123456789 \t\r"))
_PUBLICATION = re.compile(r"\b(?:journal|proceedings|transactions|vol|page|et al|(?:19|20)\d\d)\b", re.IGNORECASE)
# The fewest characters on a page, and the fewest pages that show a line to be a header.
_PAGE, _PAGES = 400, 3


def _without_glyphs(text: str) -> str:
    """pdfminer writes `(cid:127)` for a glyph that has no letter. Inside a word it is mostly a ligature."""

    def replaced(found: re.Match[str]) -> str:
        start, end = found.span()
        if text[end : end + 1].islower() or text[start - 1 : start].islower():
            return "\0"
        return BLANK if text[start - 1 : start] in ("", "\n") else "."

    # What is left of such a word is no word.
    return re.sub(r"(?<![\w\0])\w*+\0[\w\0]*+", BLANK, _GLYPH.sub(replaced, text))


def _without_letter_spacing(text: str) -> str:
    return str(_LETTER_SPACED.sub(rf"\1{BLANK}\2".encode(), text.encode("utf-8", "replace")).decode())


def _without_running_headers(text: str) -> str:
    """A line that comes back page after page, but for its numbers, counts once, or not at all if it names a journal."""
    if len(text) < _PAGE * (_PAGES - 1) or (len(text) < 3000 and "\f" not in text and "Page " not in text):
        return text
    text = f"\n{text}"
    alike: dict[str, list[re.Match[str]]] = defaultdict(list)
    for line in _SHORT_LINE.finditer(text):
        alike[line[1].translate(_NO_DIGITS)].append(line)
    dropped = []
    for words, lines in alike.items():
        if len(lines) < 2 or len(words) < 4 or lines[0][1][0].islower():
            continue
        opens_pages = all("\f" in line[0] for line in lines[1:])
        apart = sum(after.start() - before.end() >= _PAGE for before, after in pairwise(lines))
        if opens_pages or apart >= max(_PAGES - 1, len(lines) // 2):
            dropped += lines if _PUBLICATION.search(lines[0][1]) else lines[1:]
    return spliced(text, sorted(line.span(1) for line in dropped), "")[1:]


RULES = (
    Rule(r"\(cid:\d", _without_glyphs),
    Rule(_SPACED, _without_letter_spacing),
    Rule(LINES, _without_running_headers),
)
