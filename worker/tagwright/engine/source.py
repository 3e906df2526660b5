"""A document's source as bytes, read and changed without touching what is not ours."""

import re
import secrets
from decimal import Decimal
from typing import Any

import msgspec

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_NEGATIVE_ZERO = re.compile(rb"-0[\s,}\]]")

# Engines store and return two things that strict JSON parsers refuse: comments, and half of a surrogate pair, which is
# what is left of an emoji when JavaScript cuts a string.
_STRING_OR_COMMENT = re.compile(rb'("(?:[^"\\]++|\\.)*+")|/\*.*?\*/|//[^\n]*+', re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|u(d[89a-f]\w\w)|.)", re.DOTALL | re.IGNORECASE)
_MASK = secrets.token_hex(16).encode()
_MASKED = re.compile(_MASK + rb"(\w{4})")


def strict(json: bytes) -> bytes:
    """The same JSON without comments, and with each lone surrogate masked. `unmasked` brings those back."""
    bare = _STRING_OR_COMMENT.sub(lambda match: match[1] or b" ", json)
    return _ESCAPE.sub(lambda match: _MASK + match[1] if match[1] else match[0], bare)


def unmasked(json: bytes) -> bytes:
    return _MASKED.sub(rb"\\u\1", json)


class SourceReader:
    """Decodes sources, and tells which of them the engine's `update` would alter. One for each thread."""

    def __init__(self) -> None:
        self._literals: list[str] = []
        self._decode = msgspec.json.Decoder(dict, float_hook=self._float).decode

    def _float(self, literal: str) -> float:
        self._literals.append(literal)
        return float(literal)

    def read(self, raw: bytes) -> tuple[dict[str, Any], bool]:
        """The source, and whether an `update` keeps its numbers digit for digit."""
        self._literals.clear()
        source: dict[str, Any] = self._decode(_MASKED.sub(rb"\\ufffd", raw) if _MASK in raw else raw)
        kept = all(literal == as_java_writes(float(literal)) for literal in self._literals)
        return source, kept and not _has_negative_zero(raw)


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


def with_field(raw: bytes, name: str, value: Any) -> bytes:
    """The source on one line, with one top-level field set, or taken out where `value` is None."""
    try:
        fields: dict[str, Any] = _FIELDS.decode(raw)
    except msgspec.DecodeError:
        fields = _FIELDS.decode(strict(raw))
    if value is None:
        fields = {key: inner for key, inner in fields.items() if key.partition(".")[0] != name}
    else:
        fields[name] = value
    # In JSON a line break can only be spacing, and the bulk API reads it as the document's end.
    return unmasked(msgspec.json.encode(fields)).replace(b"\n", b" ")
