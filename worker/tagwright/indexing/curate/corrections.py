"""People's corrections, applied to computed tags."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from tagwright.engine.reads import Query, named
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.indexing.jobs.records import Correction, Job
from tagwright.indexing.write.stored import Stored, Tags
from tagwright.tagging.method import Tag


def scope_of(within: dict[str, Any] | None) -> str:
    return "" if within is None else hashlib.sha256(msgspec.json.encode(within, order="sorted")).hexdigest()[:16]


class Corrections:
    """Blocks and merges come first, and then a document's own additions and removals, oldest first."""

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self._rules: dict[tuple[str, str], list[tuple[str, Correction]]] = defaultdict(list)
        self._by_document: dict[str, list[Correction]] = defaultdict(list)
        self._scopes: dict[str, Query] = {}
        for correction in sorted(corrections, key=lambda correction: correction.at):
            if correction.id is not None:
                self._by_document[correction.id].append(correction)
            elif correction.kind != "undone":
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

    def apply(self, computed: Tags, id: str | None, scopes: Collection[str], config: str, fingerprint: str) -> Stored:
        own = self._by_document.get(id) if id is not None else None
        if not self._rules and not own:
            return Stored(computed, computed, (), config, fingerprint)
        tags = dict(computed)
        used: set[str] = set()
        for tagger, found in computed.items():
            if any((tagger, tag.name) in self._rules for tag in found):
                kept: dict[str, Tag] = {}
                for tag in found:
                    if (name := self._follow(tagger, tag.name, scopes, used)) is not None:
                        kept.setdefault(name, Tag(name, tag.score, tag.spelling))
                tags[tagger] = list(kept.values())
        for correction in own or ():
            used.add(correction.key)
            tagger, name = correction.tagger, correction.tag
            # A tag that was added or removed by hand follows a later merge, or the facet would keep both spellings.
            merged = self._follow(tagger, name, scopes, used, after=correction.at)
            others = [tag for tag in tags.get(tagger, []) if tag.name not in (name, merged)]
            tags[tagger] = [Tag(merged, 1.0), *others] if correction.kind == "add" and merged is not None else others
        return Stored(tags, computed, sorted(used), config, fingerprint)

    def chain(self, tagger: str, name: str, scopes: Collection[str], after: float = 0) -> dict[str, Correction | None]:
        """The names that merges lead through, from `name` on, each with the rule that applies to it."""
        steps: dict[str, Correction | None] = {}
        while True:
            rules = self._rules.get((tagger, name), ())
            rule = next((r for scope, r in reversed(rules) if r.at > after and (not scope or scope in scopes)), None)
            steps[name] = None if rule and rule.into in steps else rule
            if rule is None or rule.into is None or rule.into in steps:
                return steps
            name = rule.into

    def _follow(self, tagger: str, name: str, scopes: Collection[str], used: set[str], after: float = 0) -> str | None:
        """The name at the end of the chain, or None where that is blocked. Adds the rules' keys to `used`."""
        steps = self.chain(tagger, name, scopes, after)
        used.update(rule.key for rule in steps.values() if rule)
        last, rule = steps.popitem()
        return None if rule else last


_loaded: dict[str, tuple[str, Corrections]] = {}
_NONE = Corrections([])


def corrections_of(engine: Engine, job: Job) -> Corrections:
    if not job.revision:
        return _NONE
    revision, corrections = _loaded.get(job.key, ("", _NONE))
    if revision != job.revision:
        corrections = Corrections(Store(engine).find(Correction, job=job.key))
        _loaded[job.key] = (job.revision, corrections)
    return corrections
