"""Adds `autotags` to the bytes of a request, so that every other value stays as it was written, digit for digit."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from tagwright.engine.source import with_field
from tagwright.indexing.stored import FIELD
from tagwright.inline.stamps import BATCH, Stamps, Write, write_of

KEY = f'"{FIELD}":'.encode()
JSON_SPACE = b" \t\r\n"

_raw_fields = msgspec.json.Decoder(dict[str, msgspec.Raw])
_action = msgspec.json.Decoder(dict[str, dict[str, Any]])


class NotBulk(ValueError):
    """The lines do not pair up as actions and documents."""


def write_in(target: object, id: object, document: bytes) -> Write | None:
    try:
        return write_of(target, id, msgspec.json.decode(document))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def spliced(document: bytes, stamp: dict[str, Any]) -> bytes:
    """`document` is a valid JSON object. An `autotags` that it already holds is replaced."""
    fields = _raw_fields.decode(document)
    if FIELD not in fields:
        end = len(document.rstrip(JSON_SPACE)) - 1
        return b"".join((document[:end], b"," if fields else b"", KEY, msgspec.json.encode(stamp), document[end:]))
    # The engine refuses a repeated key, and writing the fields out again would hide it by dropping a value.
    if len(json.loads(document, object_pairs_hook=list, parse_int=str)) != len(fields):
        return document
    return with_field(document, FIELD, stamp)


def stamped_document(stamps: Stamps, body: bytes, index: str, id: str | None) -> bytes:
    [stamp] = stamps.of([write_in(index, id, body)])
    return body if stamp is None else spliced(body, stamp)


def stamped_bulk(stamps: Stamps, body: bytes, index: str | None) -> bytes:
    """Only the documents of `index` and `create` actions change. A malformed body is left for the engine to refuse."""
    lines = body.split(b"\n")
    try:
        documents = list(_documents(lines))
    except (NotBulk, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return body
    for start in range(0, len(documents), BATCH):
        batch = documents[start : start + BATCH]
        writes = [write_in(meta.get("_index") or index, meta.get("_id"), lines[number]) for number, meta in batch]
        for (number, _), stamp in zip(batch, stamps.of(writes), strict=True):
            if stamp is not None:
                lines[number] = spliced(lines[number], stamp)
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
