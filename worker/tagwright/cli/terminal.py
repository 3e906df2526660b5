"""Results, progress and warnings on a terminal, where users' text must stay text."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

LOG_SECONDS = 10

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With control characters escaped, so that a document cannot move the cursor or recolour the screen."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def print_json(value: Any) -> None:
    import msgspec

    print(msgspec.json.encode(value).decode(), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column holds names, and the others figures. No cell is ever cut short."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        print("  ".join(gaps[n] + cell if n else cell + gaps[n] for n, cell in enumerate(row)).rstrip())


def now_and_then() -> Callable[[], bool]:
    """A function that is true once in `LOG_SECONDS`, for progress where no bar can be drawn."""
    last = time.monotonic()

    def due() -> bool:
        nonlocal last
        if time.monotonic() < last + LOG_SECONDS:
            return False
        last = time.monotonic()
        return True

    return due


@contextmanager
def steps(as_json: bool) -> Iterator[Callable[[str, int, int], None]]:
    """A `progress(step, done, total)` that draws a bar on a terminal, and elsewhere logs a line now and then."""
    if as_json or not sys.stderr.isatty():
        due = now_and_then()

        def log(step: str, done: int, total: int) -> None:
            if due():
                tell(f"{step}: {done:,} of {total:,}" if total else f"{step}: {done:,}", as_json, "info")

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def draw(step: str, done: int, total: int) -> None:
            nonlocal task
            if step != bar.tasks[0].description:
                bar.remove_task(task)
                task = bar.add_task(step, total=total or None)
            bar.update(task, completed=done)

        yield draw


def plain_line(level: str, message: str) -> str:
    return printable(message if level == "info" else f"{level}: {message}")


def tell(message: str, as_json: bool, level: str = "warning") -> None:
    """One line on standard error."""
    print(json.dumps({"level": level, "message": message}) if as_json else plain_line(level, message), file=sys.stderr)


def tell_error(message: str, as_json: bool) -> None:
    """It keeps its line breaks, since it may end with part of a log."""
    if as_json:
        tell(message, as_json, "error")
    else:
        print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
