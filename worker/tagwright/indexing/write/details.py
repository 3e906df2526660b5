"""`_details`: the part of our field that no search sees, with the tags' scores and spellings.

Format 1 lists them plainly. Format 2 takes half the room or less. It packs each tag into 16 bits: its score in
thousandths, and the rule that makes the text's spelling out of the tag. Only a spelling that no rule makes is listed.
"""

import struct
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from tagwright.tagging.documents import DocumentError
from tagwright.tagging.method import Tag

FORMAT = 2
FINGERPRINT_CHARS = 12

# A rule is 16 * plural + 4 * case + hyphens, or one of these two. Rules are stored, so their meaning can never change.
_UNSPELLED, _LISTED = 62, 63
_PLURAL, _TITLED = 16, 8
_CASES: tuple[Callable[[str], str], ...] = (str, lambda text: text[:1].upper() + text[1:], str.title, str.upper)


class _Plain(msgspec.Struct, gc=False):
    """A facet in format 1."""

    name: str
    scores: list[float]
    spellings: list[str]
    computed: list[tuple[str, float, str]] | None = None


class _Packed(msgspec.Struct, gc=False, array_like=True):
    """A facet in format 2. `computed` has the name, score and spelling of each tag before people corrected them."""

    name: str
    packed: str
    spellings: list[str] = []
    computed: list[tuple[str, float, str]] | None = None


class Facet(NamedTuple):
    """`tags` is None where the details do not fit the document's tags, which the application has edited."""

    tags: list[Tag] | None
    computed: list[Tag] | None


class Details(NamedTuple):
    config: str
    fingerprint: str
    facets: dict[str, Facet]


def encode(config: str, fingerprint: str, tags: Mapping[str, list[Tag]], computed: Mapping[str, list[Tag]]) -> Any:
    # `facets` is a list because an update replaces lists, whereas it merges objects and never drops their keys.
    # Format 1 called it `taggers`. Under one name, an index that maps it dynamically would reject one of the formats.
    facets = []
    for name, found in tags.items():
        packed, listed = _pack(found)
        entry: list[Any] = [name, packed, listed]
        if (before := computed.get(name, [])) is not found:
            entry.append([[tag.name, _thousandths(tag.score) / 1000, tag.spelling] for tag in before])
        facets.append(entry)
    return {"format": FORMAT, "config": config, "fingerprint": fingerprint[:FINGERPRINT_CHARS], "facets": facets}


def decode(raw: Any, held: Callable[[str], list[str]]) -> Details | None:
    """`held` gives the tags that the document holds in a facet. None where `raw` is not as we write it."""
    if not isinstance(raw, dict):
        return None
    if isinstance(found := raw.get("format"), int) and found > FORMAT:
        raise DocumentError(f"Its tags have format {found}, and this Tagwright reads {FORMAT}. Upgrade it.")
    try:
        config, fingerprint = msgspec.convert((raw.get("config"), raw.get("fingerprint")), tuple[str, str])
        entries: Sequence[_Plain | _Packed]
        if found == 1:
            entries = msgspec.convert(raw.get("taggers"), list[_Plain])
        else:
            entries = msgspec.convert(raw.get("facets"), list[_Packed])
    except msgspec.ValidationError:
        return None
    facets = {
        entry.name: Facet(
            _tags(entry, held(entry.name)), None if entry.computed is None else [Tag(*tag) for tag in entry.computed]
        )
        for entry in entries
    }
    return Details(config, fingerprint, facets)


def _thousandths(score: float) -> int:
    # With three decimals a score is also printed the same by Java, so that our next `update` alters no number.
    return int(score * 1000 + 0.5) if 0 <= score <= 1 else 1000 * (score > 1)


def _spelled(name: str, rule: int) -> str:
    """The two bits of `hyphens` stand for the first two spaces in the name."""
    if rule == _UNSPELLED:
        return ""
    plural, case, hyphens = rule >> 4, rule >> 2 & 3, rule & 3
    if hyphens:
        name = name.replace(" ", "-", 1 if hyphens == 1 else 2).replace("-", " ", hyphens == 2)
    if plural:
        name = f"{name}s" if plural == 1 else f"{name[:-1]}ies" if name.endswith("y") else f"{name}es"
    return _CASES[case](name)


def _rule(name: str, spelling: str) -> int:
    """Guesses the rule from the spelling's looks, and then checks it."""
    if not 0 <= (plural := len(spelling) - len(name)) <= 2:
        return _LISTED
    case = 0 if not spelling[0].isupper() else 1 if spelling[1:].islower() else 3 if spelling.isupper() else 2
    hyphens = 0
    if "-" in spelling and (first := name.find(" ")) > 0:
        second = name.find(" ", first + 1)
        hyphens = (spelling[first] == "-") + 2 * (second > 0 and spelling[second] == "-")
    rule = 16 * plural + 4 * case + hyphens
    return rule if _spelled(name, rule) == spelling else _LISTED


def _pack(tags: list[Tag]) -> tuple[str, list[str]]:
    codes, listed = [], []
    for tag in tags:
        name, spelling = tag.name, tag.spelling
        # This runs for every tag that is written, so the commonest cases come first and need no call.
        if spelling == name:
            rule = 0
        elif not spelling:
            rule = _UNSPELLED
        elif spelling == name + "s":
            rule = _PLURAL
        elif spelling == name.title():
            rule = _TITLED
        elif (rule := _rule(name, spelling)) == _LISTED:
            listed.append(spelling)
        codes.append(rule << 10 | _thousandths(tag.score))
    return b2a_base64(struct.pack(f">{len(codes)}H", *codes), newline=False).decode(), listed


def _tags(entry: _Plain | _Packed, names: list[str]) -> list[Tag] | None:
    if isinstance(entry, _Plain):
        fitting = len(names) == len(entry.scores) == len(entry.spellings)
        return list(map(Tag, names, entry.scores, entry.spellings)) if fitting else None
    listed = entry.spellings[::-1]
    try:
        codes = struct.unpack(f">{len(names)}H", a2b_base64(entry.packed))
        tags = [
            Tag(name, (code & 1023) / 1000, listed.pop() if code >> 10 == _LISTED else _spelled(name, code >> 10))
            for name, code in zip(names, codes, strict=True)
        ]
    except (struct.error, ValueError, IndexError):
        return None
    return None if listed else tags
