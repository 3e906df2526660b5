"""The parts of a text that are not its subject: mail headers, greetings, signatures, bylines, references and code."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.cleaning.papers import paper_spans
from tagwright.tagging.text.cleaning.signatures import signature_start
from tagwright.tagging.text.tokens.tokeniser import Tokens

_HEADERS = (
    "from|to|cc|bcc|sent|date|reply-to|sender|organi[sz]ation|lines|newsgroups|path|references|distribution|expires|"
    "followup-to|in-reply-to|return-path|received|approved|originator|e-?mail|internet|bitnet|uucp|phone|tel|"
    r"fax|disclaimer|von|an|gesendet|de|envoyé|(?:x|nntp|content|mime|message|article|archive|last)-[\w.-]+"
)
# Each alternative starts at a line's start and never backtracks far, which keeps the search linear.
_LINE = re.compile(
    r"\n(?:"
    r"[ \t]*+(?:```|~~~(?!~))[^\n]*+(?:\n(?![ \t]*+(?:```|~~~))[^\n]*+)*+(?:\n[^\n]*+)?"
    r"|[ \t>|:}]*+(?:"
    rf"(?=[\w.-]{{2,30}}+:)(?:(?:{_HEADERS}):[^\n]{{0,200}}+(?![^\n])|(?:subject|keywords|summary):)"
    r"|in (?:article|message|<)[^\n@]{0,120}+@[^\n]*+"
    r"|[^\n]{0,160}+(?=\n)(?:(?<=writes:)|(?<=wrote:)|(?<=wrote:\r)|(?<=écrit :)|(?<=schrieb:)|(?<=escribió:))"
    r"|[^\n@ ]{0,40}+@[^\n]{0,120}+(?<=:)"
    r"|(?:hi|hello|dear|hey)\b[^\n,.!?]{0,30}+[,!:]?\r?(?=\n)"
    r"|(?:sent from my|copyright (?:\(c\) |© )?\d{4}|©) [^\n]{0,120}+(?![^\n])"
    r"|this (?:e-?mail|message)\b(?=[^\n]{0,120}?(?:confidential|intended (?:only|solely)))[^\n]*+"
    r"|(?:advertisement|sponsored|(?:read|learn|show) more|(?:share|print) this \w++|skip to [\w ]{4,20}+|back to top|"
    r"related (?:articles|posts|stories)|(?:sign|log) (?:in|up|out))[ .:\r]*+(?![^\n])"
    r"|(?:click here|we use cookies|this (?:web)?site uses cookies|(?:subscribe to|sign up for) our|follow us on)\b"
    r"[^\n]{0,160}+(?![^\n])"
    r"|source code: \S*+[ \r]*+(?![^\n])"
    r"|(?:permission is (?:hereby )?granted|this \w++ is (?:free software|distributed in the hope)|"
    r"you should have received a copy|licensed under the)\b[^\n]{0,600}+(?:(?<![.\n])\n[^\n]{1,600}+){0,8}+"
    r"|-{2,20}+ ?(?:original|forwarded) message[^\n]*+"
    r"))",
    re.IGNORECASE,
)
_LONGEST_ABSTRACT = 3000
_QUOTED = re.compile(r"\n>[^\n]*+(?:\n++>[^\n]*+)*+")
# A quotation, or prose with its lines wrapped.
_LOOKS_LIKE_MAIL = re.compile(r"\n(?:>|(?<=[^\n]{50}\n)[a-z])")
# Every byline holds one of these, which are far quicker to look for.
_BYLINE_MARKS = "者源辑影员生讯电"
_BYLINE = re.compile(
    r"(?:来源|责任编辑|编辑|作者|摄影|通讯员|实习生)[: ][^\s,。()]{0,10}"
    r"|(?:本报|中新网|新华网|新华社)[^\s,。()]{0,12}[讯电]"
    r"|(?:本报)?记者 ?[^\s,。()]{2,3}(?=[\s)]|\Z)"
)


def find_asides(bodies: Sequence[str], offsets: Sequence[int], tokens: Tokens) -> NDArray[np.bool_]:  # [tokens]
    """`offsets` is where each body starts among the batch's characters."""
    aside = np.zeros(len(tokens.start), np.bool_)
    spans = [
        (offset + begin, offset + end)
        for body, offset in zip(bodies, offsets, strict=True)
        if "\n" in body or len(body) > _LONGEST_ABSTRACT
        for begin, end in (_spans(body) if "\n" in body else paper_spans(body))
    ]
    if spans:
        for begin, end in np.searchsorted(tokens.start, np.array(spans, np.int32)).tolist():
            aside[begin:end] = True
    return aside


def _spans(body: str) -> Iterator[tuple[int, int]]:
    for found in _LINE.finditer("\n" + body):
        yield found.start(), found.end() - 1
    yield from paper_spans(body)
    if not body.isascii() and any(mark in body for mark in _BYLINE_MARKS):
        yield from (found.span() for found in _BYLINE.finditer(body))
    is_mail, begin = bool(_LOOKS_LIKE_MAIL.search(body)), 0
    for quoted in _QUOTED.finditer(body):
        if quoted[0].count("\n") > 2:
            yield quoted.start() + signature_start(quoted[0], True), quoted.end()
        # A reply written above "Ann wrote:" is signed there.
        if (above := body[begin : quoted.start()].rstrip()).endswith(":"):
            reply = above.rpartition("\n")[0]
            yield begin + signature_start(reply, True), begin + len(reply)
        begin = quoted.end()
    last = body[begin:]
    # The first line after a quotation is the reply, however short.
    last = last if last.lstrip().startswith("--") else last.lstrip()
    yield len(body) - len(last) + signature_start(last, is_mail), len(body)
