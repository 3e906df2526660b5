"""Readers for the files of fastText, GloVe and word2vec. Each streams, since a file can be larger than memory."""

import gzip
import itertools
import re
import struct
from collections.abc import Iterator
from io import BufferedReader, FileIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_GZIP_MAGIC, _ZIP_MAGIC = b"\x1f\x8b", b"PK\x03\x04"
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_BUFFER = 1 << 20
# Room for a line of 4,096 numbers. A longer one means that the file is something else.
_LONGEST_LINE = 1 << 17

# A row with no word belongs to one of fastText's buckets of subwords. Those come after all the words.
Rows = Iterator[tuple[str | None, NDArray[np.float32]]]


class Subwords(NamedTuple):
    shortest: int
    longest: int
    buckets: int


def opened(path: Path) -> BufferedReader:
    with path.open("rb") as file:
        compressed = file.read(2) == _GZIP_MAGIC
    return BufferedReader(gzip.GzipFile(path) if compressed else FileIO(path), _BUFFER)


def read_vectors(file: BufferedReader) -> tuple[Rows, Subwords | None]:
    """The format is told from the content. Raises ValueError with the cause."""
    start = file.peek(_LONGEST_LINE)[:_LONGEST_LINE]
    if start.startswith(_FASTTEXT_MAGIC):
        return _fasttext(file)
    if start.startswith(_ZIP_MAGIC):
        raise ValueError("it is a zip archive, so unpack it first")
    first, _, rest = start.partition(b"\n")
    header = first.split()
    if len(header) == 2 and header[0].isdigit() and header[1].isdigit() and not _is_text(rest, int(header[1])):
        file.readline()
        return _word2vec(file, int(header[0]), int(header[1])), None
    return _text(file), None


def _is_text(rows: bytes, dimensions: int) -> bool:
    """Whether what follows the first word is written in digits."""
    numbers = rows.lstrip().split(maxsplit=1)[-1][:dimensions] if rows.strip() else b""
    return not numbers.translate(None, b"0123456789+-.eE \t\r\n")


def _text(file: BufferedReader) -> Rows:
    """GloVe's form, or with a line of counts above it, fastText's `.vec` and word2vec's `.txt`."""
    lines = TextIOWrapper(file, encoding="utf-8-sig", errors="replace")
    promised = found = dimensions = 0
    for number, line in enumerate(iter(lambda: lines.readline(_LONGEST_LINE), ""), 1):
        # Some words are or hold a no-break space, so only these two separate.
        parts = [part for part in line.rstrip("\n").replace("\t", " ").split(" ") if part]
        if not parts:
            continue
        if not dimensions and len(parts) == 2 and all(part.isdecimal() for part in parts):
            promised, dimensions = map(int, parts)
            continue
        dimensions = dimensions or len(parts) - 1
        try:
            vector = np.array(parts[-dimensions:], np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        # A few of GloVe's words hold spaces, but none ends in a number.
        surplus = len(parts) > dimensions + 1 and _NUMBER.fullmatch(parts[-dimensions - 1])
        wordless = len(parts) == dimensions and line[0] not in " \t"
        if dimensions < 2 or len(vector) != dimensions or surplus or wordless:
            raise ValueError(f"line {number} is not a word and its numbers, with spaces between: {line.strip()!r:.40}")
        found += 1
        yield " ".join(parts[:-dimensions]), vector
    if found < promised:
        raise ValueError(f"it is cut short, with {found:,} of its {promised:,} words")


def _word2vec(file: BufferedReader, words: int, dimensions: int) -> Rows:
    for _ in range(words):
        yield _word(file, b" ").lstrip("\n"), _vector(file, dimensions)


def _fasttext(file: BufferedReader) -> tuple[Rows, Subwords | None]:
    """The layout is that of `FastText::saveModel`: settings, the dictionary, then the input matrix."""
    _, _, dimensions, *_, buckets, shortest, longest, _, _ = struct.unpack("<2i12id", _bytes(file, 64))
    entries, words, _, _, pruned = struct.unpack("<3i2q", _bytes(file, 28))
    if pruned >= 0:
        raise ValueError("it is a quantised fastText model, so use the .bin or .vec that it was made from")
    names = []
    for _ in range(entries):
        names.append(_word(file, b"\0"))
        _bytes(file, 9)
    quantised, rows, columns = struct.unpack("<?2q", _bytes(file, 17))
    if quantised or columns != dimensions or rows != words + buckets:
        raise ValueError("it is a quantised or very old fastText model, so use its .vec file")
    subwords = Subwords(shortest, longest, buckets) if longest and buckets else None
    named = itertools.chain(names[:words], itertools.repeat(None, buckets if subwords else 0))
    return ((name, _vector(file, dimensions)) for name in named), subwords


def _word(file: BufferedReader, end: bytes) -> str:
    word = bytearray()
    while (byte := _bytes(file, 1)) != end:
        word += byte
    return word.decode(errors="replace")


def _vector(file: BufferedReader, dimensions: int) -> NDArray[np.float32]:
    if not 0 < dimensions <= _LONGEST_LINE:
        raise ValueError(f"it claims {dimensions:,} dimensions")
    return np.frombuffer(_bytes(file, 4 * dimensions), "<f4")


def _bytes(file: BufferedReader, count: int) -> bytes:
    if len(found := file.read(count)) < count:
        raise ValueError("it is cut short")
    return found
