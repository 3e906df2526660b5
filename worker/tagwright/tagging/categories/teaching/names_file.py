"""The labels that `train --names` is to teach: a list, or a table of labels and descriptions."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.config.validation import existing
from tagwright.tagging.documents import MAX_TAG_CHARS, DocumentError, clean
from tagwright.tagging.formats.lines import ending, read_lines, whole
from tagwright.tagging.formats.tables import DELIMITERS, HEADER_WITHIN_LINES, column_key, find_header, read_rows
from tagwright.tagging.method import label_key

MOST_NAMES = 2000
MOST_FILE_CHARS = 2_000_000
LABEL_HEADINGS = ("label", "labels", "category", "categories", "tag", "tags", "class", "topic", "name", "names")
DESCRIPTION_HEADINGS = ("description", "descriptions", "definition", "meaning")


def read_names(source: str) -> dict[str, str]:
    """Each label and its description, from a file or from names with commas between them."""
    path = existing(source, Path())
    if path is None and re.search("[,，]", source):
        return _checked(((name, "") for name in re.split("[,，]", source)), "--names")
    path = path or Path(source)
    text = unicodedata.normalize("NFC", clean(whole(read_lines(path), path, MOST_FILE_CHARS, "List only the labels.")))
    if text.lstrip().startswith(("{", '["', "[\n")) or ending(path) in (".json", ".jsonl", ".toml", ".yaml", ".yml"):
        raise TagwrightError(f"Write {path} as one label a line, or as CSV with the columns label and description.")
    lines = [f"{line}\n" for line in re.sub(r"^(#+([ \t].*)?|sep=.|```\w*)$", "", text, flags=re.M).split("\n")]
    header = find_header(lines[:HEADER_WITHIN_LINES], (*LABEL_HEADINGS, *DESCRIPTION_HEADINGS))
    headings = [column_key(name) for name in header.names]
    label, description = (
        next((headings.index(name) for name in names if name in headings), None)
        for names in (LABEL_HEADINGS, DESCRIPTION_HEADINGS)
    )
    # "Topic" or "Class" alone, further down a plain list, is a label.
    if label is not None and (len(headings) > 1 or header.line == 1 or not lines[header.line - 2].strip()):
        if description is None and "name" in headings and headings[label] != "name":
            description = headings.index("name")
        delimiter = header.delimiter if len(headings) > 1 else "\t"
        rows = [row for row in _rows(lines, header.line, delimiter, path) if [*map(column_key, row)] != headings]
        if description is not None and description == len(headings) - 1:
            rows = [[*row[:description], f"{delimiter} ".join(filter(None, row[description:]))] for row in rows]
        return _checked(((_cell(row, label), _cell(row, description)) for row in rows), str(path))
    return _checked(_without_header(lines, path), str(path))


def _without_header(lines: list[str], path: Path) -> list[tuple[str, str]]:
    """In a plain list a comma is part of a name, and a description follows a tab or a colon."""
    filled = [line for line in lines if line.strip()]
    if not filled:
        return []
    marks = DELIMITERS if ending(path) == ".csv" or len(filled) == 1 else ("\t",)
    delimiter = max(marks, key=lambda mark: sum(mark in line for line in filled))
    rows = _rows(lines, 0, delimiter, path)
    if len(rows) == 1:
        return [(name, "") for name in rows[0]]
    if all(len(row) == 1 and ": " in row[0] for row in rows):
        split = [row[0].split(": ", 1) for row in rows]
        rows = split if len({name for name, _ in split}) == len(rows) else rows
    return [(row[0], f"{delimiter} ".join(filter(None, row[1:]))) for row in rows]


def _rows(lines: list[str], after: int, delimiter: str, path: Path) -> list[list[str]]:
    rows = []
    for number, row in read_rows(iter(lines[after:]), delimiter, after):
        if isinstance(row, DocumentError):
            raise TagwrightError(f"{path}, line {number}: {row}")
        rows.append(row)
    return rows


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _checked(pairs: Iterable[tuple[str, str]], source: str) -> dict[str, str]:
    names: dict[str, tuple[str, str]] = {}
    for label, description in ((" ".join(label.split()), " ".join(words.split())) for label, words in pairs):
        if description and not label:
            raise TagwrightError(f"In {source}, the description {description!r:.60} has no label. Write one.")
        if len(label) > MAX_TAG_CHARS:
            raise TagwrightError(f"In {source}, {label!r:.60} is too long for a label: {MAX_TAG_CHARS} characters fit.")
        if label and names.setdefault(label_key(label), (label, description))[1] != description:
            raise TagwrightError(f"{source} describes {label!r} twice. Keep one.")
    if not 2 <= len(names) <= MOST_NAMES:
        raise TagwrightError(f"{source} names {len(names):,} labels. Give 2 to {MOST_NAMES:,}.")
    return dict(names.values())
