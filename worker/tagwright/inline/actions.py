"""Tags for the actions that opensearch-py's and elasticsearch-py's bulk helpers take."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from tagwright.batching import batches
from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError
from tagwright.indexing.write.stamping import Stamper
from tagwright.inline.splicing import spliced, write_in
from tagwright.inline.stamps import Stamp, Stamps, Write


def tagged(
    client: Any, actions: Iterable[Any], *, index: str | None = None, pipeline: str | None = None, batch_size: int = 500
) -> Iterator[Any]:
    """The same actions in the same order, with our tags in each document that is indexed or created.

        helpers.bulk(client, tagged(client, actions))

    Give `index` and `pipeline` whatever you give the helper. Your own objects are not changed.
    """
    if batch_size < 1:
        raise TagwrightError(f"batch_size is {batch_size}. Give 1 or more.")
    return _tagged(_stamps_for(client), map(_snapshot, actions), index, pipeline, batch_size)


@lru_cache(maxsize=8)
def _stamps_for(client: Any) -> Stamps:
    # An application calls `tagged` for every few documents, and should load the job and its models once.
    return Stamps(Stamper(Engine.over(client)))


def _tagged(
    stamps: Stamps, actions: Iterator[Any], index: str | None, pipeline: str | None, batch_size: int
) -> Iterator[Any]:
    for batch in batches(actions, batch_size):
        writes = [_write(action, index, pipeline) for action in batch]
        for action, write, stamp in zip(batch, writes, stamps.of(writes), strict=True):
            yield _with_stamp(action, write, stamp) if write and stamp else action


def _snapshot(action: Any) -> Any:
    """A copy of every dict and list, as a generator may refill the same ones while we hold a batch back."""
    if isinstance(action, Mapping):
        return {key: _snapshot(value) for key, value in action.items()}
    if isinstance(action, list):
        # A vector is long and holds nothing to copy.
        return list(action) if action and isinstance(action[0], float) else [_snapshot(item) for item in action]
    return action


def _write(action: Any, index: str | None, pipeline: str | None) -> Write | None:
    if not isinstance(action, dict):
        action = {"_source": action}
    if action.get("_op_type", "index") not in ("index", "create"):
        return None
    target = action.get("_index", index)
    if target is None:
        raise TagwrightError("An action has no _index. Pass index=NAME to tagged(), as you do to the bulk helper.")
    try:
        # Through JSON and back, so that a tuple or a UUID is read as a worker will read it from the index.
        address = [action.get("_id"), action.get("_routing", action.get("routing"))]
        id, routing = msgspec.to_builtins(address, enc_hook=_plain)
        return write_in(target, id, _json(action.get("_source", action)), action.get("pipeline") or pipeline, routing)
    except (TypeError, ValueError, msgspec.MsgspecError):
        return None


def _json(source: Any) -> bytes:
    if isinstance(source, str):
        return source.encode()
    return source if isinstance(source, bytes) else msgspec.json.encode(source, enc_hook=_plain)


def _plain(value: Any) -> Any:
    # NumPy's and pandas' values, which the clients' serialisers also take.
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _with_stamp(action: Any, write: Write, stamp: Stamp) -> Any:
    if isinstance(action, str):
        return spliced(action.encode(), write.document.source, stamp).decode()
    if isinstance(action, bytes):
        return spliced(action, write.document.source, stamp)
    if "_source" in action:
        return action | {"_source": _with_stamp(action["_source"], write, stamp)}
    return action | {stamp.field: stamp.value}
