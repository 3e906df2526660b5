"""Tables that we write, and that people edit in a spreadsheet or a text editor and save in any usual way."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.formats.lines import read_lines, whole
from tagwright.tagging.formats.tables import HEADER_WITHIN_LINES, column_key, find_header, read_rows

MAX_TABLE_CHARS = 50_000_000
# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
    # The byte order mark makes Excel read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in row] for row in rows)


def read_table(path: Path, columns: Sequence[str], needed: int) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, for messages, and its cells in the order of `columns`. The first `needed` must be there."""
    lines = io.StringIO(whole(read_lines(path), path, MAX_TABLE_CHARS, "Delete rows that you do not need.")).readlines()
    header = find_header(lines[:HEADER_WITHIN_LINES], columns)
    names = [column_key(name) for name in header.names]
    if missing := [column for column in columns[:needed] if column not in names]:
        raise TagwrightError(f"{path} has no column {missing[0]!r}. Its header should be: {', '.join(columns)}.")
    for line, cells in read_rows(iter(lines[header.line :]), header.delimiter, header.line):
        place = f"{path}, line {line}"
        if isinstance(cells, Exception):
            raise TagwrightError(f"{place}: {cells}")
        if any(map(str.strip, cells[len(names) :])):
            raise TagwrightError(f'{place} has more cells than the header. Put " around a cell that holds a separator.')
        found = dict(zip(names, cells, strict=False))
        yield place, [_as_typed(found.get(column, "")) for column in columns]


def _as_typed(cell: str) -> str:
    cell = " ".join(cell.split())
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def listed(cell: str) -> tuple[str, ...]:
    """The items of a cell that holds several."""
    return tuple(filter(None, (item.strip() for item in re.split("[;,|；，、]", cell))))


def whole_number(cell: str) -> int:
    """A count that is only for people to read, however a spreadsheet has grouped its digits."""
    return int(re.sub(r"[.,]0{1,2}$|[^0-9]", "", cell)[:12] or 0)
