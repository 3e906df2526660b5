"""Documents from JSON Lines, JSON, CSV, TSV, plain text, other tools' corpora or a folder, one at a time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import CONVENTIONAL, MAX_TEXT_CHARS, Document, DocumentError
from tagwright.tagging.formats.corpora import (
    LABELS,
    Found,
    annif_document,
    corpus_format,
    fasttext_document,
    without_actions,
)
from tagwright.tagging.formats.folders import MARKUP_ENDINGS, Folder, page_title, read_keys
from tagwright.tagging.formats.json_files import json_lines, json_values
from tagwright.tagging.formats.lines import (
    MAX_LINE_CHARS,
    NOT_UTF8,
    ending,
    is_utf8,
    not_utf8,
    read_lines,
    shown,
    whole,
)
from tagwright.tagging.formats.tables import (
    DELIMITERS,
    HEADER_WITHIN_LINES,
    column_key,
    find_header,
    is_table,
    read_rows,
    split_cell,
)

FORMATS = ("json", "csv", "tsv", "text", "lines", "fasttext", "annif")
ENDINGS = {".jsonl": "json", ".ndjson": "json", ".json": "json", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}
ID_KEYS = ("id", "_id", "ID", "Id")

_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{\s*("|$)|$))')

_LINE_READERS: dict[str, Callable[[str], Any]] = {
    "lines": str.strip,
    "fasttext": fasttext_document,
    "annif": annif_document,
}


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
    if str(path) != "-" and path.is_dir():
        yield from _folder(path, reading, on_error)
        return
    lines = read_lines(path, on_idle)
    blank, first = _first_line(lines, path)
    if not first:
        return
    kind = reading.format or _evident_format(path, first)
    head = [first]
    if kind is None:
        head += islice(lines, HEADER_WITHIN_LINES)
        kind = "csv" if is_table(head, (*reading.fields, *reading.tag_fields, "id")) else "text"
    lines = chain(head, lines)
    if kind == "text":
        yield Record(first_position if str(path) == "-" else str(path), _page(lines, path, reading), 1)
        return
    if kind in _LINE_READERS:
        found = _plain_lines(lines, blank, _LINE_READERS[kind], reading)
    elif kind != "json":
        found = _table(lines, blank, reading, ("\t", *DELIMITERS) if kind == "tsv" else DELIMITERS)
    elif first.lstrip().startswith("[") or first.strip() == "{":
        text = whole(lines, path, MAX_LINE_CHARS, "Convert it to JSON Lines: jq -c '.[]'")
        found = without_actions(json_values(text, blank))
    else:
        found = without_actions(json_lines(lines, blank))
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


def own_labels(path: Path, file_format: str | None = None) -> str | None:
    """The field that holds people's tags, for a format that has them but no names for its fields."""
    if str(path) != "-" and path.is_dir():
        folder = Folder(path)
        return LABELS if any(map(folder.key_file, folder.pages)) else None
    # A pipe can be read only once.
    if file_format is None and path.is_file():
        file_format = _evident_format(path, _first_line(read_lines(path), path)[1])
    return LABELS if file_format in ("fasttext", "annif") else None


def _first_line(lines: Iterator[str], path: Path) -> tuple[int, str]:
    """The number of blank lines before it, and the line."""
    blank, first = next(((blank, line) for blank, line in enumerate(lines) if not line.isspace()), (0, ""))
    if first.count("\0") * 4 > len(first) or first.startswith(("PK\3\4", "%PDF-", "\udcff\udcfe", "\udcfe\udcff")):
        raise not_utf8(path)
    return blank, first


def _evident_format(path: Path, first: str) -> str | None:
    if ending(path) in MARKUP_ENDINGS:
        return "text"
    named = ENDINGS.get(ending(path))
    if named == "json" or (not named and _JSON_START.match(first)):
        return "json"
    return (named != "csv" and corpus_format(first)) or named


def _folder(path: Path, reading: Reading, on_error: Callable[[DocumentError], None] | None) -> Iterator[Record]:
    if reading.format not in (None, "text"):
        raise TagwrightError(f"{path} is a folder, whose files are one document each. Leave out --format.")
    folder = Folder(path)
    for page in folder.pages:
        try:
            keys = folder.key_file(page) if reading.tag_fields else None
            document = _page(read_lines(page), page, reading, read_keys(keys) if keys else None, as_fields=True)
        except TagwrightError as error:
            if on_error is None:
                raise
            on_error(DocumentError(str(error)))
        else:
            yield Record(str(page), document, 1)


def _page(
    lines: Iterator[str], path: Path, reading: Reading, labels: list[str] | None = None, as_fields: bool = False
) -> Document:
    """A file as one document. A plain string is read whichever fields are named, so it is one where they are others."""
    text = whole(lines, path, MAX_TEXT_CHARS, "If each line is a document, give --format lines.")
    title = page_title(text, path)
    document = ({"title": title} if title else {}) | {"text": text}
    if labels is not None:
        return document | dict.fromkeys(reading.tag_fields[:1], labels)
    return document if (title or as_fields) and "text" in reading.fields else text


def _record(document: dict[str, Any], position: int, line: int) -> Record:
    own = position
    for key in ID_KEYS:
        if key in document and document[key] not in (None, ""):
            own = document[key]
            break
    if "_source" in document and isinstance(document["_source"], dict):  # A search hit, as export tools write it.
        document = document["_source"]
    return Record(own, document, line)


def _plain_lines(lines: Iterator[str], after: int, read: Callable[[str], Any], reading: Reading) -> Found:
    for number, line in enumerate(lines, after + 1):
        if not line.isspace():
            document = read(line) if is_utf8(line) else DocumentError(NOT_UTF8)
            if type(document) is dict and LABELS in document and reading.tag_fields:
                document[reading.tag_fields[0]] = document.pop(LABELS)
            yield number, document


def _table(lines: Iterator[str], after: int, reading: Reading, delimiters: tuple[str, ...]) -> Found:
    wanted = {column_key(name): name for name in ("id", *reading.fields, *reading.tag_fields)}
    head = list(islice(lines, HEADER_WITHIN_LINES))
    header = find_header(head, wanted, delimiters)
    names = [name if name in wanted.values() else wanted.get(column_key(name), name) for name in header.names]
    for number, cells in read_rows(
        chain(head[header.line :], lines), header.delimiter, after + header.line, len(names)
    ):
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
            raise DocumentError(NOT_UTF8)
        value = split_cell(cell, name, reading.separator) if name in reading.tag_fields else cell.strip()
        row[name] = [row[name], value] if name in row and name != "id" else row.get(name, value)
    row.pop("", None)
    return row
