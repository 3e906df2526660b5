"""Adds our field to the bytes of a request, so that every other value stays as it was written, digit for digit."""

import json
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from tagwright.engine.source import with_field
from tagwright.inline.stamps import Stamp, Stamps, Write, write_of
from tagwright.threads import cores

JSON_SPACE = b" \t\r\n"
# A client that waits for each answer leaves the other cores idle, and much of tagging runs without the GIL.
THREADS = min(cores(), 4)
BATCH = 250

_encode = msgspec.json.Encoder().encode
_action = msgspec.json.Decoder(dict[str, dict[str, Any]])


class NotBulk(ValueError):
    """The lines do not pair up as actions and documents."""


def write_in(target: object, id: object, document: bytes, ingest: object, routing: object) -> Write | None:
    try:
        return write_of(target, id, msgspec.json.decode(document), ingest, routing)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def spliced(document: bytes, fields: Collection[str], stamp: Stamp) -> bytes:
    """`document` is a valid JSON object with these `fields`. Tags that it already holds are replaced."""
    if stamp.field not in fields:
        end = document.rindex(b"}")
        member = _encode({stamp.field: stamp.value})[1:-1]
        return b"".join((document[:end], b"," if fields else b"", member, document[end:]))
    # The engine refuses a repeated key, and writing the fields out again would hide it by dropping a value.
    if len(json.loads(document, object_pairs_hook=list, parse_int=str)) != len(fields):
        return document
    return with_field(document, *stamp)


def stamped_document(
    stamps: Stamps, body: bytes, index: str, id: str | None, ingest: str | None = None, routing: str | None = None
) -> bytes:
    [stamp] = stamps.of([write := write_in(index, id, body, ingest, routing)])
    return spliced(body, write.document.source, stamp) if write and stamp else body


def stamped_bulk(
    stamps: Stamps, body: bytes, index: str | None, ingest: str | None = None, routing: str | None = None
) -> bytes:
    """Only the documents of `index` and `create` actions change. A malformed body is left for the engine to refuse."""
    lines = body.split(b"\n")
    try:
        documents = list(_documents(lines))
    except (NotBulk, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return body

    def stamp_batch(start: int) -> None:
        batch = documents[start : start + BATCH]
        writes = [
            write_in(
                meta.get("_index") or index,
                meta.get("_id"),
                lines[number],
                meta.get("pipeline") or ingest,
                meta.get("routing", routing),
            )
            for number, meta in batch
        ]
        for (number, _), write, stamp in zip(batch, writes, stamps.of(writes), strict=True):
            if write and stamp:
                lines[number] = spliced(lines[number], write.document.source, stamp)

    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(stamp_batch, range(0, len(documents), BATCH)))
    return b"\n".join(lines)


def _documents(lines: list[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The line number of each whole document, and what its action says of it."""
    numbered = enumerate(lines)
    for _, line in numbered:
        # The engine skips an empty line where an action is due, but not where a document is.
        if not line.strip(JSON_SPACE):
            continue
        action = _action.decode(line)
        if len(action) != 1 or not action.keys() <= {"index", "create", "update", "delete"}:
            raise NotBulk
        [(operation, meta)] = action.items()
        if operation == "delete":
            continue
        if (following := next(numbered, None)) is None:
            raise NotBulk
        if operation != "update":
            yield following[0], meta
