"""Documents from JSON: one a line, or in an array."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from tagwright.tagging.documents import DocumentError
from tagwright.tagging.formats.corpora import Found
from tagwright.tagging.formats.lines import NOT_UTF8, is_utf8


def json_lines(lines: Iterator[str], after: int) -> Found:
    decode = msgspec.json.Decoder().decode
    for number, line in enumerate(lines, after + 1):
        try:
            yield number, decode(line)
        except (ValueError, RecursionError):
            # Files that were joined with `cat` have a byte order mark in the middle.
            if line := line.lstrip("\ufeff").strip():
                yield number, _lenient(line)


def _lenient(line: str) -> Any:
    """Python's own parser also reads what Python and JavaScript write: NaN, and half of a surrogate pair."""
    if not is_utf8(line):
        return DocumentError(NOT_UTF8)
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        return _not_json(error)


def _not_json(error: Exception) -> DocumentError:
    if isinstance(error, json.JSONDecodeError):
        return DocumentError(f"Not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}.")
    return DocumentError("The JSON nests too deeply, or holds a number of thousands of digits.")


def json_values(text: str, after: int) -> Found:
    """An array of documents, or documents that each take several lines, as `jq` prints them."""
    decode = json.JSONDecoder(strict=False).raw_decode
    between = re.compile(r"[\s,\[\]]*")
    line, start, end = after + 1, 0, 0
    while (gap := between.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decode(text, start)
        except (ValueError, RecursionError) as error:
            where = after + error.lineno if isinstance(error, json.JSONDecodeError) else line
            yield where, DocumentError(f"{_not_json(error)} Nothing after it can be read.")
            return
        yield line, value
