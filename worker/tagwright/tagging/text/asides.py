"""The parts of a text that are not its subject: mail headers, greetings, signatures, bylines and code."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.tokens import Tokens

_HEADERS = (
    "from|to|cc|bcc|sent|date|reply-to|sender|organi[sz]ation|lines|newsgroups|path|references|distribution|expires|"
    "followup-to|in-reply-to|return-path|received|approved|originator|version|e-?mail|internet|bitnet|uucp|phone|tel|"
    r"fax|mobile|disclaimer|von|an|gesendet|de|envoyé|(?:x|nntp|content|mime|message|article|archive|last)-[\w.-]+"
)
_FAREWELLS = (
    r"(?:(?:best|kind|warm|many) )?(?:regards|wishes|thanks)|thank you|thanks in advance|cheers|sincerely|best|"
    r"yours(?: \w+)?|cordialement|mit freundlichen grüßen|viele grüße|saludos"
)
# Each pattern starts at a line's start and stays within a few lines, which keeps the search linear.
_LINE = re.compile(
    r"\n(?:"
    r"[ \t]*+(?:```|~~~)[^\n]*+(?:\n(?![ \t]*+(?:```|~~~))[^\n]*+)*+(?:\n[^\n]*+)?"
    r"|--[ \r]?(?=\n)(?:\n[^\n]{0,120}+(?=\n|\Z)){1,14}+\s*+(?:\Z|(?<=\n)(?=>))"
    r"|[ \t>|:#}]*+(?:"
    rf"(?:{_HEADERS}):[^\n]{{0,200}}+(?=\n|\Z)"
    r"|in (?:article|message|<)[^\n@]{0,120}+@[^\n]*+"
    r"|[^\n]{0,160}+(?=\n)(?:(?<=writes:)|(?<=wrote:)|(?<=wrote:\r)|(?<=écrit :)|(?<=schrieb:)|(?<=escribió:))"
    r"|(?:hi|hello|dear|hey)\b[^\n,.!?]{0,30}+[,!:]?\r?(?=\n)"
    rf"|(?:{_FAREWELLS})[,.!]?[ \r]*+(?:\n[^\n]{{0,72}}+(?=\n|\Z)){{1,8}}+"
    r"|sent from my [^\n]{0,40}+|-++ ?(?:original|forwarded) message[^\n]*+"
    r"))",
    re.IGNORECASE,
)
# A signature without the usual dashes: a short last paragraph with contact details or a drawn border.
_SIGNED = re.compile(r"\w@\w[\w-]*\.\w|[-=*_~#+]{12}|\d{3}[-) .]+\d{3}[- .]\d{4}|  \|| \|  ")
_SIGNATURE_LINES, _SIGNATURE_WIDTH = 9, 100
_BYLINE = re.compile(
    r"(?:来源|责任编辑|编辑|作者|摄影|通讯员|实习生)[: ][^\s,。()]{0,10}|(?:本报|中新网|新华网|新华社)[^\s,。()]{0,12}[讯电]"
    r"|(?:本报)?记者 ?[^\s,。()]{2,3}(?=[\s)]|\Z)"
)


def find_asides(bodies: Sequence[str], offsets: Sequence[int], tokens: Tokens) -> NDArray[np.bool_]:  # [tokens]
    """`offsets` is where each body starts among the batch's characters."""
    aside = np.zeros(len(tokens.start), np.bool_)
    spans = [
        (offset + begin, offset + end)
        for body, offset in zip(bodies, offsets, strict=True)
        if "\n" in body
        for begin, end in _spans(body)
    ]
    if spans:
        for begin, end in np.searchsorted(tokens.start, np.array(spans, np.int32)).tolist():
            aside[begin:end] = True
    return aside


def _spans(body: str) -> Iterator[tuple[int, int]]:
    for found in _LINE.finditer("\n" + body):
        yield found.start(), found.end() - 1
    if not body.isascii():
        yield from (found.span() for found in _BYLINE.finditer(body))
    text = body.rstrip()
    begin = text.rfind("\n\n")
    last = text[begin + 2 :]
    if 0 < len(last) < begin * 4 and _SIGNED.search(last[: _SIGNATURE_LINES * _SIGNATURE_WIDTH]):
        rows = last.split("\n")
        is_prose = last[0].isupper() and last[-1] in ".?!" and "  " not in last
        if len(rows) <= _SIGNATURE_LINES and max(map(len, rows)) <= _SIGNATURE_WIDTH and not is_prose:
            yield begin, len(text)
