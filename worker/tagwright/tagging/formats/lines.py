"""A file or standard input as lines of text, whether or not it is compressed."""

import contextlib
import gzip
import io
import os
import select
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError

# Holds the longest text that we tag, even with every character written as \uXXXX.
MAX_LINE_CHARS = 100_000_000
IDLE_SECONDS = 0.05
NOT_UTF8 = "The text is not UTF-8. Save the file as UTF-8."


def shown(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def ending(path: Path) -> str:
    """`.csv` for both `a.csv` and `A.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path, on_idle: Callable[[], None] | None = None) -> Iterator[str]:
    """Lines with their ends as `\\n`. `on_idle` is called before waiting for a pipe that has nothing more for now.

    Bytes that are not UTF-8 become lone surrogates, so that one such line need not stop a file: see `is_utf8`.
    """
    with contextlib.ExitStack() as stack:
        try:
            raw: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb", buffering=0))
        except OSError as error:
            raise TagwrightError(f"Cannot read {path}: {error.strerror}.") from None
        stream: Any = io.BufferedReader(_Watched(raw, on_idle), 1 << 16)
        if stream.peek(1)[:1] == b"\x1f":
            stream = gzip.GzipFile(fileobj=stream)
        text = stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape"))
        try:
            while line := text.readline(MAX_LINE_CHARS):
                if len(line) == MAX_LINE_CHARS:
                    raise TagwrightError(f"{shown(path)} has a line of over {MAX_LINE_CHARS:,} characters. Split it.")
                yield line
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise TagwrightError(f"{shown(path)} is a damaged gzip file: {error}. Copy it again.") from None


def is_utf8(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def not_utf8(path: Path) -> TagwrightError:
    return TagwrightError(f"{shown(path)} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8).")


def whole(lines: Iterator[str], path: Path, most: int, advice: str) -> str:
    """All the lines as one text of at most `most` characters."""
    text = io.StringIO()
    for line in lines:
        if text.tell() + len(line) > most:
            raise TagwrightError(f"{shown(path)} has more than {most:,} characters, which is the limit. {advice}")
        if not is_utf8(line) or line.count("\0") * 4 > len(line) > 4:
            raise not_utf8(path)
        text.write(line)
    return text.getvalue()


class _Watched(io.RawIOBase):
    def __init__(self, source: Any, on_idle: Callable[[], None] | None) -> None:
        self.source = source
        self.on_idle = on_idle if os.name == "posix" and not source.seekable() else None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.on_idle and not select.select([self.source], [], [], IDLE_SECONDS)[0]:
            self.on_idle()
        return int(getattr(self.source, "readinto1", self.source.readinto)(buffer))
