"""Our field of a document: its tags, and what we need to know that they are still right."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from tagwright.tagging.documents import FIELD, DocumentError
from tagwright.tagging.method import Tag

FORMAT = 1

Tags = dict[str, list[Tag]]

_encode = msgspec.json.Encoder().encode


class _Tagger(msgspec.Struct, gc=False, omit_defaults=True):
    """`computed` holds the name, score and spelling of the method's own tags, where people have corrected them."""

    name: str
    scores: list[float]
    spellings: list[str]
    computed: list[tuple[str, float, str]] | None = None


class _Details(msgspec.Struct, gc=False):
    # `taggers` is a list because an update replaces lists, whereas it merges objects and never drops their keys.
    format: int
    config: str
    fingerprint: str
    taggers: list[_Tagger]


class Stored(msgspec.Struct, gc=False):
    """`tags` are `computed` after the `corrections` with these ids. Only `computed` enters the fingerprint."""

    tags: Tags = {}
    computed: Tags = {}
    corrections: Sequence[str] = ()
    config: str = ""
    fingerprint: str = ""

    def fits(self, inputs: Any) -> bool:
        """Whether these are the tags that the pipeline `config` gave to this text."""
        return bool(self.fingerprint) and self.fingerprint == fingerprint(inputs, self.config, self.computed)

    def same_tags(self, other: "Stored") -> bool:
        return (
            names(self.tags) == names(other.tags)
            and names(self.computed) == names(other.computed)
            and list(self.corrections) == list(other.corrections)
        )

    def value(self, earlier: "Stored") -> dict[str, Any]:
        """What to merge into the field. It empties the taggers that only `earlier` had."""
        value: dict[str, Any] = {name: [] for name in earlier.tags}
        taggers = []
        for name, tags in self.tags.items():
            value[name] = [tag.name for tag in tags]
            computed = self.computed.get(name, [])
            uncorrected = None if computed is tags else [(t.name, _rounded(t.score), t.spelling) for t in computed]
            taggers.append(_Tagger(name, [_rounded(t.score) for t in tags], [t.spelling for t in tags], uncorrected))
        if self.corrections or earlier.corrections:
            value["_corrections"] = list(self.corrections)
        value["_details"] = _Details(FORMAT, self.config, self.fingerprint, taggers)
        return value


NOTHING = Stored()


def _rounded(score: float) -> float:
    # With three decimals a score is also printed the same by Java, so that our next `update` alters no number.
    return int(score * 1000 + 0.5) / 1000


def names(tags: Tags) -> dict[str, list[str]]:
    return {name: [tag.name for tag in found] for name, found in tags.items() if found}


def fingerprint(inputs: Any, config: str, computed: Tags) -> str:
    return hashlib.sha256(_encode((config, inputs, sorted(names(computed).items())))).hexdigest()[:20]


def read_stored(source: Mapping[str, Any], field: str = FIELD) -> Stored:
    value = source.get(field)
    if not isinstance(value, dict) or not isinstance(raw := value.get("_details"), dict):
        return NOTHING
    if isinstance(found := raw.get("format"), int) and found > FORMAT:
        raise DocumentError(f"Its tags have format {found}, and this Tagwright reads {FORMAT}. Upgrade it.")
    try:
        details = msgspec.convert(raw, _Details)
    except msgspec.ValidationError:
        return NOTHING
    tags: Tags = {}
    computed: Tags = {}
    for tagger in details.taggers:
        held = _strings(value.get(tagger.name))
        # The lists differ in length where the application has edited the tags. The fingerprint then no longer fits.
        if len(held) == len(tagger.scores) == len(tagger.spellings):
            tags[tagger.name] = list(map(Tag, held, tagger.scores, tagger.spellings))
        else:
            tags[tagger.name] = [Tag(name, 1.0) for name in held]
        computed[tagger.name] = tags[tagger.name] if tagger.computed is None else [Tag(*t) for t in tagger.computed]
    return Stored(tags, computed, _strings(value.get("_corrections")), details.config, details.fingerprint)


def read_tags(source: Mapping[str, Any], field: str = FIELD) -> Tags:
    """Each tagger's tags in a document's source, with their scores where the source has those."""
    value = source.get(field)
    fields = value.items() if isinstance(value, dict) else ()
    bare = {name: [Tag(tag, 1.0) for tag in _strings(tags)] for name, tags in fields if not name.startswith("_")}
    return bare | read_stored(source, field).tags


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
