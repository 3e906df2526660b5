"""Conditional bulk writes. Each holds only if the document is still as we read it, and none creates anything."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine, EngineError, describe, quoted

# Small Amazon domains take 10 MiB a request.
REQUEST_BYTES = 5 << 20

_encode = msgspec.json.Encoder().encode


class _Condition(msgspec.Struct, gc=False, omit_defaults=True, rename={"id": "_id"}):
    id: str
    if_seq_no: int
    if_primary_term: int
    routing: str | None = None


class Written(msgspec.Struct, gc=False, rename={"seq_no": "_seq_no"}):
    status: int
    seq_no: int = -1
    error: Any = None

    @property
    def overtaken(self) -> bool:
        """The application changed or deleted the document first."""
        return self.status == 409 or describe(self.error)[0] == "document_missing_exception"

    @property
    def rejected(self) -> bool:
        """The engine will never take this document, as opposed to taking no writes just now."""
        # An alias on several indices, which a restore under another name leaves behind, is reported as a bad request.
        return self.status in (400, 413) and not any(
            word in str(self.error) for word in ("index_closed", "write index")
        )


class _Reply(msgspec.Struct):
    items: list[dict[str, Written]]


_REPLY = msgspec.json.Decoder(_Reply)


def _condition(hit: Hit) -> bytes:
    return _encode(_Condition(hit.id, hit.seq_no, hit.primary_term, hit.routing))


def update(hit: Hit, field: str, value: Any) -> bytes:
    """Merges `value` into a field. Runs no ingest pipeline, but prints the source's numbers anew."""
    return b'{"update":%b}\n%b\n' % (_condition(hit), _encode({"doc": {field: value}, "detect_noop": False}))


def reindex(hit: Hit, source: bytes) -> bytes:
    """Replaces the source byte for byte. The index's final pipeline, if it has one, runs again."""
    return b'{"index":%b}\n%b\n' % (_condition(hit), source)


def _requests(actions: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    start = size = 0
    for end, action in enumerate(actions):
        if size and size + len(action) > REQUEST_BYTES:
            yield actions[start:end]
            start, size = end, 0
        size += len(action)
    if size:
        yield actions[start:]


def write(engine: Engine, name: str, actions: Sequence[bytes], *, is_alias: bool) -> list[Written]:
    """One result for each action."""
    results: list[Written] = []
    for request in _requests(actions):
        try:
            reply = engine.raw(
                "POST",
                f"/{quoted(name)}/_bulk",
                b"".join(request),
                require_alias=is_alias,
                pipeline="_none",
                # A by-query task that starts before our writes are searchable sees old versions, and aborts.
                refresh=True,
                timeout="10s",
                filter_path="items.*.status,items.*._seq_no,items.*.error",
            )
        except EngineError as error:
            if error.status != 413:
                raise
            if len(request) == 1:
                results.append(Written(413, error="The document is larger than a request to this engine may be."))
            else:
                for half in (request[: len(request) // 2], request[len(request) // 2 :]):
                    results += write(engine, name, half, is_alias=is_alias)
        else:
            results += [result for item in _REPLY.decode(reply).items for result in item.values()]
    return results


def futile_update(hit: Hit, field: str) -> bytes:
    """An update that the engine authorises like any other, and then finds overtaken: no document has this number."""
    return update(msgspec.structs.replace(hit, seq_no=2**62), field, {})
