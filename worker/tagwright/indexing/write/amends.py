"""Taking back a write that kept `_version` and should not have landed.

Its only condition is that the version has not risen. So it can create a document that was deleted long ago, and it can
replace one that the application has just sent again at the same version.
"""

import contextlib
import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from tagwright.engine import writes
from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.source import one_line, read_source
from tagwright.engine.writes import Written
from tagwright.indexing.work import Halt

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 30.0

# A document as a write of ours took it to be, and that write's result.
Mishap = tuple[Hit, Written]


def is_mishap(hit: Hit, result: Written, field: str) -> bool:
    if result.status != 200 or result.replaced is None or result.replaced.seq_no == hit.seq_no:
        return result.created
    return _theirs(result.replaced.source, field) != _theirs(hit.source, field)


def take_back(
    engine: Engine, send: Callable[[Sequence[bytes]], list[Written]], mishaps: list[Mishap], field: str
) -> None:
    """`send` makes witnessed writes, since putting a document back can in turn replace a newer one."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while mishaps:
        if time.monotonic() > give_up:
            ids = ", ".join(repr(hit.id) for hit, _ in mishaps)
            message = (
                f"A write of ours to {mishaps[0][0].index} undid the application's last write or delete of {ids}, "
                "and could not be taken back. Send those again."
            )
            log.error("%s", message)
            raise Halt("refused", message)
        results = None
        with contextlib.suppress(EngineError):
            results = send([writes.witness(engine, hit) + _remedy(hit, result) for hit, result in mishaps])
        if results is None or any(result.error and not result.overtaken for result in results):
            time.sleep(0.5)
        if results:
            mishaps = [left for pair in zip(mishaps, results, strict=True) if (left := _left(*pair, field))]


def _remedy(hit: Hit, result: Written) -> bytes:
    if result.created or result.replaced is None:
        return writes.undo_creation(hit, result)
    return writes.reindex_at_version(hit, one_line(bytes(result.replaced.source)))


def _left(mishap: Mishap, remedy: Written, field: str) -> Mishap | None:
    hit, result = mishap
    if remedy.error:
        return None if remedy.overtaken else mishap
    expected = msgspec.structs.replace(hit, seq_no=result.seq_no)
    return (expected, remedy) if not result.created and is_mishap(expected, remedy, field) else None


def _theirs(source: msgspec.Raw, field: str) -> dict[str, Any]:
    return {key: value for key, value in read_source(source).items() if key.partition(".")[0] != field}
