"""People's corrections, applied to computed tags.

There is one rule of precedence. A document's own corrections say which tags it has, the newest having the last word.
Merges then rename those tags and blocks drop them, whenever they were made.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import msgspec

from tagwright.caching import Recent
from tagwright.engine.reads import Hit, Query, named
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.indexing.jobs.records import Correction, Job
from tagwright.indexing.write.stored import Stored, Tags
from tagwright.tagging.method import Tag

# The kinds that give all of a document's tags.
REVIEWS = ("confirm", "replace")


class Place(NamedTuple):
    """One document. Under an alias or with custom routing, an id alone can stand for several."""

    index: str  # type: ignore[assignment]
    id: str
    routing: str | None


class Route(NamedTuple):
    """The names that merges lead a tag through, itself first, and the rules on the way. A block ends it."""

    names: list[str]
    rules: list[Correction]

    @property
    def end(self) -> str | None:
        return None if self.rules and self.rules[-1].kind == "block" else self.names[-1]


class _Held(NamedTuple):
    """A tag of a document, and the correction that gave it, if one did."""

    tag: Tag
    route: Route
    giver: Correction | None


def scope_of(within: dict[str, Any] | None) -> str:
    return "" if within is None else hashlib.sha256(msgspec.json.encode(within, order="sorted")).hexdigest()[:16]


def place_of(correction: Correction) -> Place | None:
    return None if correction.id is None else Place(correction.index or "", correction.id, correction.routing)


def places_of(correction: Correction) -> list[Place]:
    """The corrected document, and its copies in rebuilt indices."""
    home = place_of(correction)
    return [home, *(Place(index, home.id, routing) for index, routing in correction.copies)] if home else []


def meaning(correction: Correction) -> tuple[Any, ...]:
    """Equal for two corrections that say the same."""
    where = place_of(correction) or scope_of(correction.within)
    return correction.kind, correction.tagger, correction.tag, correction.into, tuple(correction.tags), where


def lineage(name: str, separator: str) -> list[str]:
    """A path and those above it, broadest first: a, a/b, a/b/c."""
    parts = name.split(separator) if separator else [name]
    return [path for depth in range(1, len(parts) + 1) if (path := separator.join(parts[:depth]))]


class Corrections:
    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._rules: dict[tuple[str, str], list[tuple[str, Correction]]] = defaultdict(list)
        self._own: dict[Place, list[Correction]] = defaultdict(list)
        self._scopes: dict[str, Query] = {}
        self._separators: dict[str, str] = {}
        self._routed: set[str] = set()
        for correction in sorted(corrections, key=lambda correction: (correction.at, correction.key)):
            self.append(correction)

    def append(self, correction: Correction) -> None:
        """Adds one that is newer than all the others."""
        if correction.kind == "undone":
            return
        if correction.separator:
            self._separators[correction.tagger] = correction.separator
        for place in places_of(correction):
            self._own[place].append(correction)
            if place.routing is not None:
                self._routed.add(place.id)
        if correction.id is None:
            scope = scope_of(correction.within)
            self._rules[correction.tagger, correction.tag].append((scope, correction))
            if correction.within is not None:
                self._scopes[scope] = correction.within

    @property
    def scopes(self) -> Collection[str]:
        return self._scopes.keys()

    def marking_scopes(self, query: Query) -> Query:
        """The same query, whose hits also name the filtered aliases that they are in."""
        marks = [named(scope, within) for scope, within in self._scopes.items()]
        return {"bool": {"filter": query, "should": marks, "minimum_should_match": 0}} if marks else query

    def routed(self, id: str) -> bool:
        """Whether a corrected document with this id has custom routing."""
        return id in self._routed

    def own(self, place: Place, tagger: str) -> list[Correction]:
        """A document's own corrections, oldest first."""
        return [correction for correction in self._own.get(place, ()) if correction.tagger == tagger]

    def places(self, tagger: str) -> set[Place]:
        """The documents that have corrections of their own."""
        return {place for place in self._own if self.own(place, tagger)}

    def reviewed(self, tagger: str) -> set[Place]:
        """The documents whose tags a person has confirmed or replaced."""
        return {place for place in self._own if any(one.kind in REVIEWS for one in self.own(place, tagger))}

    def apply(
        self, computed: Tags, place: Place | Hit | None, scopes: Collection[str], config: str, fingerprint: str
    ) -> Stored:
        own = self._own.get(Place(place.index, place.id, place.routing), []) if place and self._own else []
        if not self._rules and not own:
            return Stored(computed, computed, (), config, fingerprint)
        tags = dict(computed)
        used = {correction.key for correction in own}
        for tagger in dict.fromkeys([*computed, *(correction.tagger for correction in own)]):
            found, its_own = computed.get(tagger, []), [one for one in own if one.tagger == tagger]
            if its_own or tagger in self._separators or any((tagger, tag.name) in self._rules for tag in found):
                held = self._held(tagger, found, its_own, scopes, used)
                tags[tagger] = _renamed(held, self._separators.get(tagger, ""))
        return Stored(tags, computed, sorted(used), config, fingerprint)

    def in_force(self, correction: Correction) -> bool:
        """False for one that another has overruled. It is in force again once the other is undone."""
        scopes, tagger = [scope_of(correction.within)], correction.tagger
        if (place := place_of(correction)) is None:
            return any(
                meaning(rule) == meaning(correction) for rule in self.route(tagger, correction.tag, scopes).rules
            )
        own = self.own(place, tagger)
        later = own[own.index(correction) + 1 :]
        if any(one.kind in REVIEWS for one in later):
            return False
        if correction.kind == "remove":
            added = self._held(tagger, [], later, scopes, set())
            return not any(one.route.end and self._bears(tagger, one.route, correction.tag) for one in added)
        held = self._held(tagger, [], own, scopes, set())
        return correction.kind in REVIEWS or any(one.giver is correction and one.route.end for one in held)

    def rules_on(self, tagger: str, tag: str) -> list[Correction]:
        """The blocks and merges that name this very tag, in any scope."""
        return [rule for _, rule in self._rules.get((tagger, tag), ())]

    def route(self, tagger: str, name: str, scopes: Collection[str]) -> Route:
        names, rules = [name], list[Correction]()
        while rule := self._rule(tagger, names[-1], scopes):
            if rule in rules:
                # Merges that were saved at the same moment can form a ring. The newest of them decides.
                newest = max(rules[rules.index(rule) :], key=lambda rule: (rule.at, rule.key))
                steps = names.index(names[rules.index(newest) + 1])
                return Route(names[: steps + 1], rules[:steps])
            rules.append(rule)
            if rule.into is None:
                break
            names.append(rule.into + names[-1].removeprefix(rule.tag))
        return Route(names, rules)

    def _rule(self, tagger: str, name: str, scopes: Collection[str]) -> Correction | None:
        """The newest rule on the tag, or else on the nearest path above it."""
        for path in reversed(lineage(name, self._separators.get(tagger, ""))):
            for scope, rule in reversed(self._rules.get((tagger, path), ())):
                if not scope or scope in scopes:
                    return rule
        return None

    def _bears(self, tagger: str, route: Route, name: str) -> bool:
        """Whether the tag has this name, or lies below it, at any step of its route."""
        return any(name in lineage(step, self._separators.get(tagger, "")) for step in route.names)

    def _held(
        self, tagger: str, found: list[Tag], own: list[Correction], scopes: Collection[str], used: set[str]
    ) -> list[_Held]:
        """The tags after the document's own corrections. Adds the keys of the rules that bear on them to `used`."""

        def hold(tag: Tag, giver: Correction | None) -> _Held:
            route = self.route(tagger, tag.name, scopes)
            used.update(rule.key for rule in route.rules)
            return _Held(tag, route, giver)

        held = [hold(tag, None) for tag in found]
        for correction in own:
            if correction.kind == "add":
                held.insert(0, hold(Tag(correction.tag, 1.0), correction))
            elif correction.kind == "remove":
                held = [one for one in held if not self._bears(tagger, one.route, correction.tag)]
            else:
                spellings = {tag.name: tag.spelling for tag in found}
                held = [hold(Tag(name, 1.0, spellings.get(name, "")), correction) for name in correction.tags]
        return held


def _renamed(held: list[_Held], separator: str) -> list[Tag]:
    """Each tag under its last name, once. A path that has moved takes the document along to its new parents."""
    left: set[str] = set()
    for tag, route, _ in held if separator else ():
        if route.end not in (None, tag.name):
            left.update(lineage(tag.name, separator)[:-1])
    kept: dict[str, Tag] = {}
    for tag, route, giver in held:
        if route.end is not None and (giver or tag.name not in left):
            for name in lineage(route.end, separator):
                kept.setdefault(name, Tag(name, tag.score, tag.spelling if name == route.end else ""))
    return list(kept.values())


_loaded: Recent[tuple[str, str], Corrections] = Recent(8)


def corrections_of(engine: Engine, job: Job) -> Corrections:
    if not job.revision:
        return Corrections([])
    return _loaded.get((job.key, job.revision), lambda: Corrections(Store(engine).find(Correction, job=job.key)))
