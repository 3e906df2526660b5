"""The tags for documents on their way to the engine. A failure here never stops a write."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from tagwright.errors import TagwrightError
from tagwright.indexing.write.stamping import Incoming, Stamper

log = logging.getLogger("tagwright.inline")

QUIET_SECONDS = 60


class Write(NamedTuple):
    target: str
    document: Incoming
    ingest: str | None


class Stamp(NamedTuple):
    """What to put into a document, and under which key."""

    field: str
    value: dict[str, Any]


def write_of(target: object, id: object, source: object, ingest: object, routing: object) -> Write | None:
    """None for a write that we do not understand: the engine judges it, and the feed tags it if it is taken."""
    if not (isinstance(target, str) and isinstance(source, dict) and isinstance(id, str | int | None)):
        return None
    if not (isinstance(ingest, str | None) and isinstance(routing, str | int | None)):
        return None
    id, routing = (None if value is None else str(value) for value in (id, routing))
    return Write(target, Incoming(id, source, routing or None), ingest)


class Stamps:
    def __init__(self, stamper: Stamper) -> None:
        self.stamper = stamper
        self._quiet_until = 0.0

    def of(self, writes: Sequence[Write | None]) -> list[Stamp | None]:
        """The tags for each write, or None where it goes to the engine as it came."""
        by_target: defaultdict[tuple[str, str | None], dict[int, Write]] = defaultdict(dict)
        for position, write in enumerate(writes):
            if write:
                by_target[write.target, write.ingest][position] = write

        stamps: list[Stamp | None] = [None] * len(writes)
        for (target, ingest), its_writes in by_target.items():
            try:
                field = self.stamper.field(target, ingest)
                values = self.stamper.stamp(target, [write.document for write in its_writes.values()], ingest)
            except Exception as error:
                self._warn(target, error)
                continue
            for position, value in zip(its_writes, values, strict=True):
                stamps[position] = None if value is None else Stamp(field, value)
        return stamps

    def _warn(self, target: str, error: Exception) -> None:
        # The same fault would otherwise be logged for every request of a busy shipper.
        if time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        message = "Documents for %r go to the engine untagged. %s"
        log.warning(message, target, error, exc_info=not isinstance(error, TagwrightError))
