"""A change to our field in one document, and the bulk action that makes it and alters nothing else."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec

from tagwright.engine import writes
from tagwright.engine.reads import Hit
from tagwright.engine.source import survives_update, with_field, with_new_field
from tagwright.indexing.write.stored import dotted_keys


class Change(msgspec.Struct, gc=False):
    """`value` is merged into our field, and None takes the field out. `source` is the hit's, decoded.

    `failure` says why the document has no new tags, where the change only clears its old ones.
    """

    hit: Hit
    source: dict[str, Any]
    value: dict[str, Any] | None
    failure: str = ""


@dataclass(frozen=True)
class Technique:
    """How one index is written. `obstacle` says why its documents cannot be indexed again.

    `vectors` are the paths of its embeddings, whose numbers may be spelled anew: the engine keeps only their values.
    """

    field: str
    keeps_version: bool
    obstacle: str | None
    vectors: Collection[str]

    def action(self, change: Change) -> bytes | None:
        """None where no write would leave the rest of the document as it is."""
        hit, value = change.hit, change.value
        # The engine indexes a key such as "autotags.keywords" along with our object, so it has to go.
        strays = [
            key
            for key, part in dotted_keys(change.source, self.field).items()
            if value is None or part in value or part == "_corrections"
        ]
        if self.keeps_version:
            return writes.reindex_at_version(hit, self._source(change, strays))
        # An update cannot take a key out without a script, which many clusters forbid. A null indexes nothing.
        wants_update = self.obstacle is not None or (value is not None and not strays)
        if wants_update and survives_update(bytes(hit.source), self.vectors if self.obstacle else ()):
            return writes.update(hit, {self.field: self._replacing(change), **dict.fromkeys(strays)})
        return writes.reindex(hit, self._source(change, strays)) if self.obstacle is None else None

    def _replacing(self, change: Change) -> dict[str, Any] | None:
        """The value for an update, which would merge the new details with the old unless each old key is nulled."""
        earlier = change.source.get(self.field)
        old = earlier.get("_details") if isinstance(earlier, dict) else None
        if change.value is None or not isinstance(old, dict):
            return change.value
        return change.value | {"_details": dict.fromkeys(old) | change.value["_details"]}

    def _source(self, change: Change, strays: list[str]) -> bytes:
        raw, value, earlier = bytes(change.hit.source), change.value, change.source.get(self.field)
        if value is not None and change.source and self.field not in change.source and not strays:
            return with_new_field(raw, self.field, value)
        merged = earlier | value if value is not None and isinstance(earlier, dict) else value
        return with_field(raw, self.field, merged, dropping=strays)
