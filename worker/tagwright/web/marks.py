"""Text cut into segments, so that a page can mark words in it without parsing anything."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel, Field

SNIPPET_CHARS = 220
# Past this many occurrences of one phrase, more would not change which snippet is best.
SNIPPET_CANDIDATES = 50

# Scripts that put no space between words have no word boundaries to respect.
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_LETTER = re.compile(rf"[^\W_{_UNSPACED}]")
_WIDE = re.compile("[\u3000-\u9fff]")
_GAP = re.compile(r"[\s\-‐‑–]+")

# The name of each mark, and the ways in which a text may spell it.
Phrases = Mapping[str, Iterable[str]]


class Segment(BaseModel):
    text: str
    marks: list[str] = Field(description="The tags or query words that this piece of the text spells.")


class Span(NamedTuple):
    start: int
    end: int
    mark: str


def segments(text: str, phrases: Phrases) -> list[Segment]:
    """Joined, they are `text`. Where phrases overlap, a segment has several marks."""
    return _cut(text, _spans(text, phrases), 0, len(text))


def snippet(text: str, phrases: Phrases) -> list[Segment]:
    """The two lines or so of `text` that hold the most distinct phrases, or else its beginning."""
    text = " ".join(text.split())
    width = SNIPPET_CHARS - min(len(_WIDE.findall(text, 0, SNIPPET_CHARS)), SNIPPET_CHARS // 2)
    spans = _spans(text, phrases)
    early = [span for mark in phrases for span in [its for its in spans if its.mark == mark][:SNIPPET_CANDIDATES]]

    def distinct(start: int) -> int:
        return len({span.mark for span in early if start <= span.start and span.end <= start + width})

    best = max(sorted({0, *(max(0, span.start - width // 4) for span in early)}), key=distinct)
    start = max(0, min(best, len(text) - width))
    end = min(len(text), start + width)
    if start and (space := text.find(" ", start - 1, start + 20)) >= 0:
        start = space + 1
    if end < len(text):
        space = text.find(" ", end, end + 20)
        end = space if space >= 0 else len(text) if len(text) - end < 20 else end
    before, after = ([Segment(text=dots, marks=[])] for dots in ("… ", " …"))
    return before * (start > 0) + _cut(text, spans, start, end) + after * (end < len(text))


def _spans(text: str, phrases: Phrases) -> list[Span]:
    folded = _folded(text) if phrases else ""
    spans = set()
    for mark, spellings in phrases.items():
        for pattern in {_pattern(spelling) for spelling in spellings if _GAP.sub("", _folded(spelling))}:
            spans |= {Span(*match.span(), mark) for match in pattern.finditer(folded)}
    return sorted(spans)


def _folded(text: str) -> str:
    """Lower case and without full-width forms, as tags are, but with every character still in its place."""
    if text.isascii():
        return text.lower()
    forms = ((character, unicodedata.normalize("NFKC", character).lower()) for character in set(text))
    return text.translate({ord(character): form for character, form in forms if len(form) == 1})


@lru_cache(maxsize=4096)
def _pattern(spelling: str) -> re.Pattern[str]:
    """The phrase as whole words, with spaces or hyphens between them, and in its English plural too."""
    words = [word for word in _GAP.split(_folded(spelling)) if word]
    first, last = words[0][0], words[-1][-1]
    pattern = _GAP.pattern.join(map(re.escape, words))
    if last.isascii() and last.isalpha() and len(words[-1]) > 2:
        pattern = f"{pattern[:-1]}(?:ys?|ies)" if last == "y" else f"{pattern}(?:e?s)?"
    if _LETTER.match(first):
        # Looking back from after the first letter lets the search skip ahead to that letter.
        pattern = f"{first}(?<!{_LETTER.pattern}.){pattern[1:]}"
    return re.compile(f"{pattern}(?!{_LETTER.pattern})" if _LETTER.match(last) else pattern)


def _cut(text: str, spans: Iterable[Span], start: int, end: int) -> list[Segment]:
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for span in spans:
        if span.start < end and span.end > start:
            changes[max(span.start, start)][span.mark] += 1
            changes[min(span.end, end)][span.mark] -= 1
    pieces = []
    inside: Counter[str] = Counter()
    for left, right in pairwise(sorted({start, end, *changes})):
        inside += changes[left]
        pieces.append(Segment(text=text[left:right], marks=sorted(inside)))
    return pieces
