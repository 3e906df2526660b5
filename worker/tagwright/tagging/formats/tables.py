"""CSV and TSV as spreadsheets and scripts write them: any common separator, and the header wherever it stands."""

import ast
import contextlib
import csv
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tagwright.tagging.documents import MAX_TEXT_CHARS, DocumentError

DELIMITERS = (",", ";", "\t", "|")
# A header may follow a title, a date and some notes.
HEADER_WITHIN_LINES = 30


class Header(NamedTuple):
    """`line` counts from 1, and `matches` is the number of columns that were looked for."""

    line: int
    delimiter: str
    names: list[str]
    matches: int


def column_key(name: str) -> str:
    """The same for `Main Text`, `main_text` and `main-text `."""
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip(" \ufeff\u200b")


def find_header(head: Sequence[str], wanted: Collection[str], delimiters: Sequence[str] = DELIMITERS) -> Header:
    """The first line that names most of the wanted columns, or else the first of the widest."""
    keys = {column_key(name) for name in wanted}
    headers = [Header(0, delimiters[0], [], 0)]
    for number, line in enumerate(head, 1):
        for delimiter in delimiters:
            with contextlib.suppress(csv.Error):
                cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
                names = [cell.strip() for cell in cells]
                headers.append(Header(number, delimiter, names, len(keys & set(map(column_key, names)))))
    best = max(headers, key=lambda header: header.matches)
    if best.matches:
        # A sheet's own title can be a wanted name, such as "Abstract", alone on its line.
        wider = [header for header in headers if header.matches == best.matches and _width(header) > 1]
        return best if _width(best) > 1 or not wider else wider[0]
    return max(headers, key=lambda header: sum(0 < len(name) <= 40 and name.count(" ") < 3 for name in header.names))


def is_table(head: Sequence[str], wanted: Collection[str]) -> bool:
    """Whether a file's first lines are headings and rows. Prose can begin "Subject, verb, object" too."""
    header = find_header(head[:1], wanted)
    if len(header.names) < 2 or not header.matches or any(len(name.split()) > 3 for name in header.names):
        return False
    rows = [row for _, row in read_rows(iter(head[1:]), header.delimiter, 0, len(header.names))]
    fitting = sum(isinstance(row, list) and len(row) == len(header.names) for row in rows)
    # Programs put no space after a separator, and people always do.
    if f"{header.delimiter} " in head[0]:
        return 5 * fitting > 4 * len(rows) and not head[1].isspace() and not head[0].rstrip().endswith(".")
    return 2 * fitting >= len(rows) or '"' in "".join(head)


def _width(header: Header) -> int:
    return sum(map(bool, header.names))


def read_rows(
    lines: Iterator[str], delimiter: str, after: int, width: int = 0
) -> Iterator[tuple[int, list[str] | DocumentError]]:
    """Each row that is not blank, with its line number. A stray quote costs its own line, and not those after it.

    `width` is the number of columns, if that is not the first row's.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARS + 1))
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    number = after + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                width = width or len(cells)
                if delimiter == "\t" and _swallowed(taken, cells, width):
                    rows = enumerate(taken, number)
                    yield from ((own, line.rstrip("\n").split("\t")) for own, line in rows if not line.isspace())
                # A table that was copied out of Markdown ends with a code fence.
                elif any(map(str.strip, cells)) and cells != ["```"]:
                    yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if "field limit" in str(error) and len(taken) == 1:
                yield number, DocumentError(f"A cell has more than {MAX_TEXT_CHARS:,} characters. Split it.")
            elif delimiter == "\t":
                # Most programs write TSV without quoting, and then a quote is part of the text.
                yield number, taken[0].rstrip("\n").split("\t")
            else:
                yield number, DocumentError('A quote is out of place. Quote the whole cell, and write " in it as "".')
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()


def _swallowed(lines: list[str], cells: list[str], width: int) -> bool:
    """Whether quotes in unquoted TSV, as in `"Big` and `27"`, made one cell of what are several cells or rows."""
    if len(lines) == 1:
        return len(cells) < width == lines[0].count("\t") + 1
    rows = [line for line in lines if not line.isspace()]
    # A program that quotes cells doubles the quotes inside them.
    if len(rows) < 2 or width < 2 or any('"' in cell for cell in cells):
        return False
    tabs = [row.count("\t") for row in rows]
    if set(tabs) == {width - 1}:
        return not any(row.startswith("\t") for row in rows[1:]) or width > 2
    # Rows can lack their last cells, but each still has a tab after its first.
    is_ragged = tabs[0] == tabs[-1] and min(tabs) > 0 and max(tabs) < width and all(row[0] != "\t" for row in rows)
    return is_ragged and sum(cell.count("\t") for cell in cells) >= len(rows) - 1


def split_cell(cell: str, column: str, separator: str | None) -> list[str]:
    """The tags in one cell: a list as JSON or Python prints it, or names between separators."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]") and len(cell) < 1_000_000:
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(values := ast.literal_eval(cell), list):
                return values
    if separator is not None:
        return split_tags(cell, separator)
    if len(parts := re.split(r"[;|；\n]", cell)) == 1 and re.search("[,，]", cell):
        raise DocumentError(
            f"{column} holds {cell!r:.60}, which could be one tag or several. "
            "Give --separator , to split at commas, or --separator none to keep them."
        )
    return parts


def split_tags(value: str, separator: str) -> list[str]:
    if separator in ("none", ""):
        return [value]
    return re.split("[,，]", value) if separator == "," else value.split(separator)
