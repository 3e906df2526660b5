"""Documents from JSON Lines, JSON, CSV, TSV or plain text, one at a time."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import CONVENTIONAL, MAX_TEXT_CHARS, Document, DocumentError
from tagwright.tagging.formats.lines import MAX_LINE_CHARS, ending, is_utf8, not_utf8, read_lines, shown, whole
from tagwright.tagging.formats.tables import (
    DELIMITERS,
    HEADER_WITHIN_LINES,
    column_key,
    find_header,
    read_rows,
    split_cell,
)

FORMATS = ("json", "csv", "tsv", "text", "lines")
ENDINGS = {".jsonl": "json", ".ndjson": "json", ".json": "json", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}
ID_KEYS = ("id", "_id", "ID", "Id")

_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{\s*("|$)|$))')
_NOT_UTF8 = "The text is not UTF-8. Save the file as UTF-8."

# What a reader yields: a line number, and the document there or what is wrong with it.
Found = Iterator[tuple[int, Any]]


class Record(msgspec.Struct, gc=False):
    """`id` is the document's own, or else its position from 1, or a text file's name."""

    id: Any
    document: Document
    line: int


@dataclass(frozen=True)
class Reading:
    """`fields` are those that will be read, and `tag_fields` those of them whose CSV cells hold lists."""

    fields: tuple[str, ...] = CONVENTIONAL
    tag_fields: tuple[str, ...] = ()
    format: str | None = None
    separator: str | None = None


def at_line(path: Path, line: int, error: Exception) -> DocumentError:
    return DocumentError(f"{shown(path)}, line {line}: {error}")


def read_documents(
    path: Path,
    reading: Reading | None = None,
    on_error: Callable[[DocumentError], None] | None = None,
    on_idle: Callable[[], None] | None = None,
    first_position: int = 1,
) -> Iterator[Record]:
    """`-` is standard input. A line that cannot be read goes to `on_error`, and without one it is raised."""
    reading = reading or Reading()
    if reading.format in ("jsonl", "ndjson"):
        reading = replace(reading, format="json")
    if reading.format not in (None, *FORMATS):
        raise TagwrightError(f"Unknown format {reading.format!r}. Choose from: {', '.join(FORMATS)}.")
    lines = read_lines(path, on_idle)
    blank, first = next(((blank, line) for blank, line in enumerate(lines) if not line.isspace()), (0, ""))
    if not first:
        return
    if first.count("\0") * 4 > len(first) or first.startswith(("PK\3\4", "%PDF-", "\udcff\udcfe", "\udcfe\udcff")):
        raise not_utf8(path)
    lines = chain([first], lines)
    kind = reading.format or ENDINGS.get(ending(path)) or _sniff(first, reading)
    if kind == "text":
        advice = "If each line is a document, give --format lines."
        yield Record(first_position if str(path) == "-" else str(path), whole(lines, path, MAX_TEXT_CHARS, advice), 1)
        return
    if kind == "lines":
        found = _plain_lines(lines, blank)
    elif kind != "json":
        found = _table(lines, blank, reading, ("\t", *DELIMITERS) if kind == "tsv" else DELIMITERS)
    elif first.lstrip().startswith("[") or first.strip() == "{":
        found = _json_values(whole(lines, path, MAX_LINE_CHARS, "Convert it to JSON Lines: jq -c '.[]'"), blank)
    else:
        found = _json_lines(lines, blank)
    for position, (line, document) in enumerate(found, first_position):
        if type(document) is dict:
            yield _record(document, position, line)
        elif type(document) is str:
            yield Record(position, document, line)
        else:
            problem = document if isinstance(document, DocumentError) else f"{document!r:.40} is not a JSON object."
            error = at_line(path, line, DocumentError(problem))
            if on_error is None:
                raise error
            on_error(error)


def _sniff(first: str, reading: Reading) -> str:
    if _JSON_START.match(first):
        return "json"
    header = find_header([first], (*reading.fields, *reading.tag_fields, "id"))
    named = len(header.names) > 1 and all(len(name.split()) <= 3 for name in header.names)
    return "csv" if named and header.matches else "text"


def _record(document: dict[str, Any], position: int, line: int) -> Record:
    own = document.get("id")
    if own is None or own == "":
        own = next((document[key] for key in ID_KEYS if document.get(key) not in (None, "")), position)
    if "_source" in document and isinstance(document["_source"], dict):  # A search hit, as export tools write it.
        document = document["_source"]
    return Record(own, document, line)


def _plain_lines(lines: Iterator[str], after: int) -> Found:
    for number, line in enumerate(lines, after + 1):
        if not line.isspace():
            yield number, line.strip() if is_utf8(line) else DocumentError(_NOT_UTF8)


def _json_lines(lines: Iterator[str], after: int) -> Found:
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
        return DocumentError(_NOT_UTF8)
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        return _not_json(error)


def _not_json(error: Exception) -> DocumentError:
    if isinstance(error, json.JSONDecodeError):
        return DocumentError(f"Not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}.")
    return DocumentError("The JSON nests too deeply, or holds a number of thousands of digits.")


def _json_values(text: str, after: int) -> Found:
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


def _table(lines: Iterator[str], after: int, reading: Reading, delimiters: tuple[str, ...]) -> Found:
    wanted = {column_key(name): name for name in ("id", *reading.fields, *reading.tag_fields)}
    head = list(islice(lines, HEADER_WITHIN_LINES))
    header = find_header(head, wanted, delimiters)
    names = [name if name in wanted.values() else wanted.get(column_key(name), name) for name in header.names]
    for number, cells in read_rows(chain(head[header.line :], lines), header.delimiter, after + header.line):
        if isinstance(cells, DocumentError):
            yield number, cells
        elif len(names) == 1 or cells != header.names:
            try:
                yield number, _row(names, [header.delimiter.join(cells)] if len(names) == 1 else cells, reading)
            except DocumentError as error:
                yield number, error


def _row(names: list[str], cells: list[str], reading: Reading) -> dict[str, Any]:
    if any(map(str.strip, cells[len(names) :])):
        raise DocumentError(f"{len(cells)} cells stand under {len(names)} headings. Quote cells that hold a separator.")
    row: dict[str, Any] = {}
    for name, cell in zip(names, cells, strict=False):
        if not is_utf8(cell):
            raise DocumentError(_NOT_UTF8)
        value = split_cell(cell, name, reading.separator) if name in reading.tag_fields else cell.strip()
        row[name] = [row[name], value] if name in row and name != "id" else row.get(name, value)
    row.pop("", None)
    return row
