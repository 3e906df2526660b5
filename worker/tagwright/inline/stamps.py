"""The tags for documents on their way to the engine. A failure here never stops a write."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from tagwright.errors import TagwrightError
from tagwright.indexing.write.stamping import Stamper
from tagwright.tagging.documents import FIELD

log = logging.getLogger("tagwright.inline")

QUIET_SECONDS = 60


class Write(NamedTuple):
    target: str
    id: str | None
    source: dict[str, Any]
    ingest: str | None


def write_of(target: object, id: object, source: object, ingest: object) -> Write | None:
    """None for a write that we do not understand: the engine judges it, and the feed tags it if it is taken."""
    if not (isinstance(target, str) and isinstance(source, dict) and isinstance(id, str | int | None)):
        return None
    if not isinstance(ingest, str | None):
        return None
    # A flattened `"autotags.keywords"` key would be merged with our object, not replaced by it.
    if any(key.startswith(f"{FIELD}.") for key in source):
        return None
    return Write(target, None if id is None else str(id), source, ingest)


class Stamps:
    def __init__(self, stamper: Stamper) -> None:
        self.stamper = stamper
        self._quiet_until = 0.0

    def of(self, writes: Sequence[Write | None]) -> list[dict[str, Any] | None]:
        """The value of `autotags` for each write, or None where it goes to the engine as it came."""
        by_target: defaultdict[tuple[str, str | None], dict[int, Write]] = defaultdict(dict)
        for position, write in enumerate(writes):
            if write:
                by_target[write.target, write.ingest][position] = write

        stamps: list[dict[str, Any] | None] = [None] * len(writes)
        for (target, ingest), its_writes in by_target.items():
            try:
                values = self.stamper.stamp(target, [(write.id, write.source) for write in its_writes.values()], ingest)
            except Exception as error:
                self._warn(target, error)
                continue
            for position, value in zip(its_writes, values, strict=True):
                stamps[position] = value
        return stamps

    def _warn(self, target: str, error: Exception) -> None:
        # The same fault would otherwise be logged for every request of a busy shipper.
        if time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        message = "Documents for %r go to the engine untagged. %s"
        log.warning(message, target, error, exc_info=not isinstance(error, TagwrightError))
