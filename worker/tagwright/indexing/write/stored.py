"""Our field of a document: its tags, and what we need to know that they are still right."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec

from tagwright.indexing.write import details
from tagwright.tagging.documents import FIELD
from tagwright.tagging.method import Tag

Tags = dict[str, list[Tag]]

_encode = msgspec.json.Encoder().encode


class Stored(msgspec.Struct, gc=False):
    """`tags` are `computed` after the `corrections` with these ids. Only `computed` enters the fingerprint.

    `disturbed` says that the application has written the field back in part or in another shape, so that it may hold
    words which are not in `tags`.
    """

    tags: Tags = {}
    computed: Tags = {}
    corrections: Sequence[str] = ()
    config: str = ""
    fingerprint: str = ""
    disturbed: bool = False

    @property
    def has_words(self) -> bool:
        return self.disturbed or any(self.tags.values()) or any(self.computed.values())

    def fits(self, inputs: Any) -> bool:
        """Whether these are the tags that the pipeline `config` gave to this text."""
        mark = self.fingerprint[: details.FINGERPRINT_CHARS]
        return bool(mark) and mark == fingerprint(inputs, self.config, self.computed)

    def same_tags(self, other: "Stored") -> bool:
        return (
            names(self.tags) == names(other.tags)
            and names(self.computed) == names(other.computed)
            and list(self.corrections) == list(other.corrections)
        )

    def spellings(self) -> set[str]:
        return {tag.spelling for tags in (*self.tags.values(), *self.computed.values()) for tag in tags}

    def value(self, earlier: "Stored") -> dict[str, Any]:
        """What to merge into the field. It empties the facets that only `earlier` had."""
        value: dict[str, Any] = {name: [] for name in earlier.tags}
        for name, tags in self.tags.items():
            value[name] = [tag.name for tag in tags]
        if self.corrections or earlier.corrections:
            value["_corrections"] = list(self.corrections)
        value["_details"] = details.encode(self.config, self.fingerprint, self.tags, self.computed)
        return value


NOTHING = Stored()


def names(tags: Tags) -> dict[str, list[str]]:
    return {name: [tag.name for tag in found] for name, found in tags.items() if found}


def fingerprint(inputs: Any, config: str, computed: Tags) -> str:
    digest = hashlib.sha256(_encode((config, inputs, sorted(names(computed).items()))))
    return digest.hexdigest()[: details.FINGERPRINT_CHARS]


def dotted_keys(source: Mapping[str, Any], field: str) -> dict[str, str]:
    """The source's keys such as "autotags.keywords" that have a value, each with the key of our field that it means."""
    prefix = f"{field}."
    if prefix not in "".join(source):
        return {}
    return {key: key.split(".")[1] for key in source if key.startswith(prefix) and source[key] is not None}


def keys_held(source: Mapping[str, Any], field: str) -> set[str] | None:
    """The keys under `field` that have a value, in any shape that the engine indexes. None where it is no object."""
    keys = set(dotted_keys(source, field).values())
    for part in _listed(source.get(field)):
        if isinstance(part, dict):
            keys.update(key.partition(".")[0] for key, value in part.items() if value not in (None, []))
        elif part is not None:
            return None
    return keys


def read_stored(source: Mapping[str, Any], field: str = FIELD, facets: Collection[str] = ()) -> Stored:
    """Values under `facets` count as ours even where the details that we wrote with them are gone."""
    value = source.get(field)
    if value is None and not dotted_keys(source, field):
        return NOTHING
    held = value if isinstance(value, dict) else {}
    found = details.decode(held.get("_details"), lambda name: _strings(held.get(name)))
    stored = Stored({}, {}, _strings(held.get("_corrections")))
    if found:
        stored.config, stored.fingerprint = found.config, found.fingerprint
        for name, (tags, computed) in found.facets.items():
            stored.disturbed |= tags is None
            stored.tags[name] = _bare(held.get(name)) if tags is None else tags
            stored.computed[name] = stored.tags[name] if computed is None else computed
    if facets:
        dotted = dotted_keys(source, field).values()
        for key in (keys_held(source, field) or set()) & {*facets, *stored.tags, "_details"}:
            if key in dotted or not found or (key != "_details" and key not in found.facets):
                stored.disturbed = True
                if key != "_details":
                    stored.tags.setdefault(key, _bare(held.get(key)))
    return stored if found or stored.disturbed else NOTHING


def read_tags(source: Mapping[str, Any], field: str = FIELD) -> Tags:
    """Each facet's tags in a document's source, with their scores where the source has those."""
    value = source.get(field)
    held = value.items() if isinstance(value, dict) else ()
    return {name: _bare(tags) for name, tags in held if not name.startswith("_")} | read_stored(source, field).tags


def _bare(value: Any) -> list[Tag]:
    return [Tag(name, 1.0) for name in _strings(value)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _strings(value: Any) -> list[str]:
    return [item for item in _listed(value) if isinstance(item, str)]
