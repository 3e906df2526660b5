"""A document's source as bytes, read and changed without touching what is not ours."""

import json
import re
import secrets
from collections.abc import Collection
from decimal import Decimal
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_SOURCE = msgspec.json.Decoder(dict)
_NEGATIVE_ZERO = re.compile(rb"-0[\s,}\]]")

# Engines store and return three things that strict JSON parsers refuse: comments, a byte order mark, and half of a
# surrogate pair, which is what is left of an emoji when JavaScript cuts a string.
_STRING_OR_COMMENT = re.compile(rb'("(?:[^"\\]++|\\.)*+")|/\*.*?\*/|//[^\n]*+|\xef\xbb\xbf', re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|u(d[89a-f]\w\w)|.)", re.DOTALL | re.IGNORECASE)
_MASK = secrets.token_hex(16).encode()
_MASKED = re.compile(_MASK + rb"(\w{4})")


def _bare(text: bytes) -> bytes:
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or b" ", text)


def strict(text: bytes) -> bytes:
    """The same JSON as a strict parser takes it, with each lone surrogate masked. `unmasked` brings those back."""
    return _ESCAPE.sub(lambda match: _MASK + match[1] if match[1] else match[0], _bare(text))


def unmasked(text: bytes) -> bytes:
    return _MASKED.sub(rb"\\u\1", text) if _MASK in text else text


def lenient(reply: bytes) -> Any:
    """A reply that holds sources, decoded for showing or learning. Its strings can have lone surrogates."""
    try:
        return json.loads(reply, strict=False)
    except ValueError:
        return json.loads(_bare(reply), strict=False)


def decode_reply(reply: bytes, kind: type[T]) -> T:
    """A reply whose sources are kept as bytes, for `read_source` and for writing back."""
    try:
        return msgspec.json.decode(reply, type=kind)
    except msgspec.DecodeError:
        return msgspec.json.decode(strict(reply), type=kind)


def read_source(source: bytes | msgspec.Raw) -> dict[str, Any]:
    raw = bytes(source)
    decoded: dict[str, Any] = _SOURCE.decode(_MASKED.sub(rb"\\ufffd", raw) if _MASK in raw else raw)
    return decoded


def survives_update(raw: bytes, ignoring: Collection[str] = ()) -> bool:
    """Whether the engine's `update` keeps a source's numbers digit for digit, outside the paths in `ignoring`."""
    altered = []

    def judge(literal: str) -> type[float] | None:
        """Leaves a mark in the place of each number that would be altered."""
        if literal == as_java_writes(float(literal)):
            return None
        altered.append(literal)
        return float

    def holds_altered(value: Any, path: str) -> bool:
        if path in ignoring:
            return False
        if isinstance(value, dict):
            return any(holds_altered(inner, f"{path}.{key}" if path else key) for key, inner in value.items())
        return any(holds_altered(inner, path) for inner in value) if isinstance(value, list) else value is float

    marked = msgspec.json.Decoder(float_hook=judge).decode(raw)
    return not (altered and (not ignoring or holds_altered(marked, ""))) and not _has_negative_zero(raw)


def _has_negative_zero(raw: bytes) -> bool:
    """The integer -0 comes back as 0. The first search is quick, and the second tells it from a score of 3-0."""
    return bool(_NEGATIVE_ZERO.search(raw) and _NEGATIVE_ZERO.search(_STRING_OR_COMMENT.sub(b"", raw)))


def as_java_writes(number: float) -> str:
    """`update` parses each fraction into a double and prints it again, so 1.10 becomes 1.1 and 0.0001 1.0E-4."""
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    sign, digits, exponent = Decimal(repr(number)).normalize().as_tuple()
    # Before version 19, Java prints some very large and very small doubles with other digits than the shortest.
    if not isinstance(exponent, int) or not 1e-15 < abs(number) < 1e15:
        return ""
    rest = "".join(map(str, digits[1:])) or "0"
    return f"{'-' * sign}{digits[0]}.{rest}E{exponent + len(digits) - 1}"


def with_field(raw: bytes, name: str, value: Any, dropping: Collection[str] = ()) -> bytes:
    """The source on one line, without `dropping`, and with one top-level field set, or for None taken out."""
    try:
        fields: dict[str, Any] = _FIELDS.decode(raw)
    except msgspec.DecodeError:
        fields = _FIELDS.decode(strict(raw))
    if value is None:
        fields = {key: inner for key, inner in fields.items() if key.partition(".")[0] != name}
    else:
        fields[name] = value
    for key in dropping:
        fields.pop(key, None)
    return one_line(msgspec.json.encode(fields))


def with_new_field(raw: bytes, name: str, value: Any) -> bytes:
    """As `with_field`, but quicker, for a hit's source that has some fields and not this one."""
    return one_line(b'%b,"%b":%b}' % (raw[: raw.rindex(b"}")], name.encode(), msgspec.json.encode(value)))


def one_line(source: bytes) -> bytes:
    """A source for the bulk API, which reads a line break as its end. In JSON that can only be spacing."""
    return unmasked(source).replace(b"\n", b" ")
