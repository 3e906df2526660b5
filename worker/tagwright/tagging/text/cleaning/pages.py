"""What a printed page leaves in its text: headers and footers, glyphs without a letter, letter-spaced headings."""

import re
from collections import defaultdict
from itertools import pairwise

import re2

from tagwright.tagging.text.cleaning.rule import BLANK, LINES, Rule, spliced

_GLYPH = re.compile(r"\(cid:\d{1,6}\)(?:\(cid:\d{1,6}\))*+")
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏΆ-ӿ"
_CAPITAL = "A-ZÀ-ÖØ-ÞĀ-ɏΆ-ΩЀ-Я"
_SPACED = rf"\s[{_CAPITAL}] +[{_LETTER}] +[{_LETTER}] +[{_LETTER}] +[{_LETTER}]"
_LETTER_SPACED = re2.compile(rf"\s[{_CAPITAL}](?: {{1,3}}[{_LETTER}]){{4,}}[\s[:punct:]]".encode())
_SHORT_LINE = re.compile(r"\n[ \t\f]*+([^\W_a-z][^\n]{3,140}+)(?![^\n])")
_DIGITS_AND_SPACES = b"0123456789 \t\r"
_PUBLICATION = re.compile(r"\b(?:journal|proceedings|transactions|vol|page|et al|(?:19|20)\d\d)\b", re.IGNORECASE)
_MANUAL_HEADER = re.compile(r"\s*+[^\s(]{1,80}+\(\d\w{0,8}+\) [^\n]{1,200}+(?<=\))")
_MANUAL_SECTION = re.compile(
    r"\n(?:(?:AUTHORS?|COPYRIGHT|COLOPHON|REPORTING BUGS|LICEN[CS]E)(?:\n(?:[ \t].*+)?(?=\n|\Z))++"
    r"|(?:NAME|LIBRARY|SYNOPSIS|DESCRIPTION|OPTIONS|EXIT STATUS|RETURN VALUES?|ERRORS|ENVIRONMENT|FILES|ATTRIBUTES|"
    r"VERSIONS?|STANDARDS|CONFORMING TO|HISTORY|NOTES|CAVEATS|BUGS|EXAMPLES?|SEE ALSO|DIAGNOSTICS)(?=\n))"
)
# The fewest characters on a page, and the fewest pages that show a line to be a header.
_PAGE, _PAGES = 200, 3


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
    data, spans, at = f" {text} ".encode("utf-8", "replace"), [], 0
    while found := _LETTER_SPACED.search(data, at):
        spans.append((found.start() + 1, at := found.end() - 1))
    return spliced(data, spans, BLANK.encode()).decode()[1:-1]


def _without_running_headers(text: str) -> str:
    """A line that comes back page after page, but for its numbers, counts once, or not at all if it names a journal."""
    if len(text) < _PAGE * (_PAGES - 1) or (len(text) < 1500 and "\f" not in text and "Page " not in text):
        return text
    text = f"\n{text}"
    short_lines = "\n".join(_SHORT_LINE.findall(text)).encode("utf-8", "surrogatepass")
    wordings = short_lines.translate(None, _DIGITS_AND_SPACES).decode("utf-8", "surrogatepass").split("\n")
    if len(wordings) - len(set(wordings)) < (1 if "\f" in text else _PAGES - 1):
        return text[1:]
    alike: dict[str, list[re.Match[str]]] = defaultdict(list)
    for words, line in zip(wordings, _SHORT_LINE.finditer(text), strict=True):
        alike[words].append(line)
    dropped = []
    for words, lines in alike.items():
        if len(lines) < 2 or len(words) < 4 or lines[0][1][0].islower():
            continue
        opens_pages = all("\f" in line[0] for line in lines[1:])
        apart = sum(after.start() - before.end() >= _PAGE for before, after in pairwise(lines))
        if opens_pages or apart >= max(_PAGES - 1, len(lines) // 2):
            is_sentence = sum(word.islower() and len(word) > 3 for word in lines[0][1].split()) > 2
            dropped += lines if _PUBLICATION.search(lines[0][1]) and not is_sentence else lines[1:]
    return spliced(text, sorted(line.span(1) for line in dropped), "")[1:]


def _without_manual_furniture(text: str) -> str:
    """A manual page without its first and last line, the headings that all pages have, and its credits."""
    if not (header := _MANUAL_HEADER.match(text)):
        return text
    rest, _, last = text[header.end() :].rstrip().rpartition("\n")
    rest = rest if last.endswith(")") and "  " in last else f"{rest}\n{last}"
    return _MANUAL_SECTION.sub("\n", rest)


RULES = (
    Rule(r"\(\d\w*\)  ", _without_manual_furniture),
    Rule(r"\(cid:\d", _without_glyphs),
    Rule(_SPACED, _without_letter_spacing),
    Rule(LINES, _without_running_headers),
)
