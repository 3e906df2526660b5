"""From a text's mentions to its entities: short forms join the full name, and the most prominent come first."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tagwright.tagging.entities.mentions import ORGANISATIONS, PEOPLE, PLACES
from tagwright.tagging.entities.name_forms import name_key, unshouted
from tagwright.tagging.method import Tag

TITLE_WEIGHT = 2.0
# A first mention at the very start adds 1 to the count, and one this many characters in adds a half.
EARLY_CHARACTERS = 300
# An entity of this weight scores 0.5.
HALF_WEIGHT = 2.0
# A name that no mention is this sure of is left out.
LEAST_CONFIDENCE = 0.6
SUFFIXES = ("jr", "sr", "ii", "iii")


class Named(NamedTuple):
    """A mention, tidied."""

    name: str
    field: str
    start: int
    in_title: bool
    confidence: float


Key = tuple[str, str]  # a field and a `name_key`


def entities(mentions: Iterable[Named]) -> list[Tag]:
    """The tags of all fields, best first. `mentions` are in the text's order."""
    by_key: dict[str, list[Named]] = defaultdict(list)
    for mention in mentions:
        by_key[name_key(mention.name)].append(mention)
    joined = _with_short_forms({(_likeliest_field(own), key): own for key, own in by_key.items()})
    tags = [_tag(key, own) for key, own in joined.items() if max(one.confidence for one in own) >= LEAST_CONFIDENCE]
    return sorted(tags, key=lambda tag: -tag.score)


def _with_short_forms(by_name: dict[Key, list[Named]]) -> dict[Key, list[Named]]:
    """A short form goes to the full name that it can stand for. Of several, it takes the last one before it."""
    joined: dict[Key, list[Named]] = {}
    # For each short form, where each mention of a full name that it fits starts.
    fits: dict[Key, list[tuple[int, Key]]] = defaultdict(list)
    home: dict[Key, Key] = {}
    for key in sorted(by_name, key=lambda key: (-key[1].count(" "), -len(key[1]))):
        own, full_names = by_name[key], sorted(fits.get(key, ()))
        if key[0] == ORGANISATIONS and not own[0].name.isupper():
            # "Google" before "Google DeepMind" is another company. After "Goldman Sachs", "Goldman" is the same.
            first = next((one.start for one in own if not one.in_title), math.inf)
            full_names = [(start, name) for start, name in full_names if start < first]
        for mention in own:
            before = bisect_left(full_names, (mention.start,))
            home[key] = full_names[max(before - 1, 0)][1] if full_names else key
            joined.setdefault(home[key], []).append(mention)
        for short in set(_short_forms(own[0].name, key)):
            fits[short] += [(mention.start, home[key]) for mention in own]
    return joined


def _short_forms(name: str, key: Key) -> Iterator[Key]:
    field, words = key[0], key[1].split()
    if field == PEOPLE and len(words) > 1:
        words = words[:-1] if words[-1] in SUFFIXES else words
        first, last = words[0], words[-1]
        endings = (" ".join(words[start:]) for start in range(len(words)))
        initials = "".join(word[0] for word in words[:-1])
        forms = {first, f"{first} {last}", f"{first[0]} {last}", f"{initials} {last}", *endings}
        yield from ((field, form) for form in forms if form != key[1])
    elif field in (ORGANISATIONS, PLACES) and len(words) > 1:
        capitals = "".join(word[0] for word in name.replace("-", " ").split() if word[0].isupper()).casefold()
        for acronym in {capitals, "".join(word[0] for word in words)}:
            yield from ((either, acronym) for either in (ORGANISATIONS, PLACES))
        if field == ORGANISATIONS and "of" not in words:
            yield from ((field, " ".join(words[:end])) for end in range(1, len(words)))


def _likeliest_field(mentions: list[Named]) -> str:
    """A recogniser often changes its mind about a name's type within one text. The majority decides."""
    votes: dict[str, float] = defaultdict(float)
    for one in mentions:
        votes[one.field] += one.confidence
    return max(votes, key=lambda field: votes[field])


def _tag(key: Key, mentions: list[Named]) -> Tag:
    field, full = key[0], [one for one in mentions if name_key(one.name) == key[1]] or mentions
    spellings = Counter(one.name for one in full)
    spelling = max(spellings, key=lambda name: (name != name.lower(), not name.isupper(), spellings[name]))
    weight = sum(one.confidence * (TITLE_WEIGHT if one.in_title else 1) for one in mentions)
    weight += 1 / (1 + min(one.start for one in mentions) / EARLY_CHARACTERS)
    return Tag(unshouted(spelling, field), weight / (weight + HALF_WEIGHT), spelling, field)
