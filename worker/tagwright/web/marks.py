"""Text cut into segments, so that a page can mark words in it without parsing anything."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from pydantic import BaseModel, Field

SNIPPET_CHARS = 220
# Past this many occurrences of one phrase, more would not change which snippet is best.
SNIPPET_CANDIDATES = 50

# Scripts that put no space between words have no word boundaries to respect.
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u9fff"
_LETTER = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])")
# Tags are made without the first of these, which are invisible or mere signs. The others have a plainer twin.
_PLAINER = dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff™℠®", "") | {"’": "'", "İ": "i"}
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


def unbroken(pieces: list[Segment]) -> list[Segment]:
    """Marked Chinese words that follow one another become one segment, as they were one run in the query."""
    joined: list[Segment] = []
    for piece in pieces:
        if joined and joined[-1].marks and piece.marks and len(_WIDE.findall(joined[-1].text[-1] + piece.text[0])) == 2:
            before = joined.pop()
            piece = Segment(text=before.text + piece.text, marks=sorted({*before.marks, *piece.marks}))
        joined.append(piece)
    return joined


def _spans(text: str, phrases: Phrases) -> list[Span]:
    if not phrases:
        return []
    folded, forms = _folded(text), _forms(text)
    # Where each character of the text ends in `folded`, if not every one has kept its length.
    ends = list(accumulate(map(len, map(forms.__getitem__, text)))) if set(map(len, forms.values())) - {1} else None
    spans = set()
    for mark, spellings in phrases.items():
        for pattern in {_pattern(spelling) for spelling in spellings if _GAP.sub("", _folded(spelling))}:
            for start, end in (match.span() for match in pattern.finditer(folded)):
                if ends is None:
                    spans.add(Span(start, end, mark))
                elif ends[last := bisect_left(ends, end)] == end:
                    spans.add(Span(bisect_right(ends, start), last + 1, mark))
    return sorted(spans)


def _forms(text: str) -> dict[str, str]:
    """Each character in lower case, with accents and ligatures taken apart. Empty for ASCII."""
    characters = () if text.isascii() else set(text)
    return {one: _PLAINER.get(one, unicodedata.normalize("NFKD", one).casefold()) for one in characters}


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(str.maketrans(_forms(text)))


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
