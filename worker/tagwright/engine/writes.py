"""Bulk writes that hold only if the document is still as we read it."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec

from tagwright.engine import dialect
from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine, EngineError, describe, quoted
from tagwright.engine.source import decode_reply

# Small Amazon domains take 10 MiB a request.
REQUEST_BYTES = 5 << 20

_encode = msgspec.json.Encoder().encode


class _Condition(msgspec.Struct, gc=False, omit_defaults=True, rename={"id": "_id"}):
    id: str
    routing: str | None = None
    if_seq_no: int | None = None
    if_primary_term: int | None = None
    version: int | None = None
    version_type: str | None = None


class Seen(msgspec.Struct, gc=False, rename=lambda name: f"_{name}"):
    """A document as `witness` found it."""

    seq_no: int
    source: msgspec.Raw


class Written(
    msgspec.Struct, gc=False, rename={"seq_no": "_seq_no", "primary_term": "_primary_term", "replaced": "get"}
):
    """`replaced` is the document just before a witnessed write."""

    status: int
    seq_no: int = -1
    primary_term: int = 0
    error: Any = None
    replaced: Seen | None = None

    @property
    def created(self) -> bool:
        return self.status == 201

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


def _unchanged(hit: Hit) -> bytes:
    return _encode(_Condition(hit.id, hit.routing, hit.seq_no, hit.primary_term))


def update(hit: Hit, fields: dict[str, Any]) -> bytes:
    """Merges `fields` into the source. Runs no ingest pipeline, but prints the source's numbers anew."""
    return b'{"update":%b}\n%b\n' % (_unchanged(hit), _encode({"doc": fields, "detect_noop": False}))


def reindex(hit: Hit, source: bytes) -> bytes:
    """Replaces the source byte for byte. The index's final pipeline, if it has one, runs again."""
    return b'{"index":%b}\n%b\n' % (_unchanged(hit), source)


def reindex_at_version(hit: Hit, source: bytes) -> bytes:
    """As `reindex`, but `_version` stays, and the only condition is that it has not risen.

    The engine forgets a deleted document's version after `index.gc_deletes`. This then creates the document again.
    """
    condition = _Condition(hit.id, hit.routing, version=hit.version, version_type="external_gte")
    return b'{"index":%b}\n%b\n' % (_encode(condition), source)


def witness(engine: Engine, hit: Hit) -> bytes:
    """An update that changes nothing and returns the document. Put it before an action, to learn what that replaces.

    A shard carries out the actions of a request one after the other, so only microseconds lie between the two.
    """
    request = {"doc": {}, "_source": dialect.whole_source(engine)}
    return b'{"update":%b}\n%b\n' % (_encode(_Condition(hit.id, hit.routing)), _encode(request))


def undo_creation(hit: Hit, creation: Written) -> bytes:
    """Deletes the document, unless the application has written it since."""
    return b'{"delete":%b}\n' % _encode(_Condition(hit.id, hit.routing, creation.seq_no, creation.primary_term))


def futile_update(field: str) -> bytes:
    """An update that the engine authorises like any other, and then finds overtaken: no document has this number."""
    return update(Hit("", "tagwright", 2**62, 1, 1, routing="tagwright"), {field: {}})


def write(
    engine: Engine,
    name: str,
    actions: Sequence[bytes],
    *,
    is_alias: bool,
    deadline: float = math.inf,
    refresh: bool = True,
    witnessed: bool = False,
) -> list[Written]:
    """One result for each action. Nothing is sent after `deadline`, a time on the monotonic clock.

    With `witnessed`, each action begins with its `witness`.
    """
    body = b"".join(actions)
    if time.monotonic() > deadline:
        return [Written(408, error="Too long had passed since the document was last read.")] * len(actions)
    try:
        reply = engine.raw(
            "POST",
            f"/{quoted(name)}/_bulk",
            body,
            require_alias=is_alias,
            pipeline="_none",
            # A by-query task that starts before our writes are searchable sees old versions, and aborts.
            refresh=refresh,
            timeout="10s",
            # Filtering a reply makes the engine print the numbers in its sources anew.
            filter_path=None if witnessed else "items.*.status,items.*._seq_no,items.*._primary_term,items.*.error",
        )
    except EngineError as error:
        if error.status != 413:
            raise
        if len(actions) == 1:
            return [Written(413, error="The document is larger than a request to this engine may be.")]
        halves = actions[: len(actions) // 2], actions[len(actions) // 2 :]
        again = partial(write, engine, name, is_alias=is_alias, deadline=deadline, witnessed=witnessed)
        return [result for half in halves for result in again(half)]
    results = [result for item in decode_reply(reply, _Reply).items for result in item.values()]
    if not witnessed:
        return results
    for seen, result in zip(results[::2], results[1::2], strict=True):
        result.replaced = seen.replaced
    return results[1::2]
