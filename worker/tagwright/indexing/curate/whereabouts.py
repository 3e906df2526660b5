"""Keeping a document's corrections with it: through a rebuild of its index, and for a day after it is deleted.

A correction names one index, id and routing. It follows to a document with that id in another index only where that
index has taken the first one's place behind an alias, or where the text is the same and was no other's.
"""

import hashlib
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from os.path import commonprefix
from typing import Any

import msgspec

from tagwright.batching import batches
from tagwright.engine import reads
from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine
from tagwright.engine.source import read_source
from tagwright.engine.state import Store
from tagwright.indexing.curate.corrections import Place, place_of, places_of
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Correction, Job, Traits
from tagwright.indexing.write import failures
from tagwright.tagging.documents import DocumentError, read_text

# Applications re-index a document by deleting it first, and rebuild an index by deleting that.
GRACE_SECONDS = 24 * 3600.0
IDS_A_SEARCH = 50
# The names go into a request's path.
INDICES_A_SEARCH = 10

# By id, each document that has it: its hit, and a hash of its text.
_Namesakes = dict[str, list[tuple[Hit, str]]]


def text_hash(job: Job, source: Mapping[str, Any]) -> str:
    text = read_text(source, tuple(job.fields))
    return _hashed([text.title, text.body])


def note_traits(engine: Engine, job: Job, target: str, corrections: Iterable[Correction]) -> None:
    """Gives corrections of documents the traits by which those are known again."""
    if not (own := [correction for correction in corrections if correction.id is not None]):
        return
    members = cache(lambda name: ownership.index_uuids(engine, name).keys())
    namesakes = _namesakes(
        engine, job, {*members(target), *members(job.target), *(one.index or "" for one in own)}, own
    )
    for correction in own:
        through = job.target if target == correction.index else target
        # The index of a correction from release 0.1 may have been replaced already.
        at_home = correction.index in members(through)
        traits = correction.traits = Traits(through, _siblings(members(through) if at_home else (), correction.index))
        texts = [text for _, text in namesakes[correction.id or ""] if at_home]
        for hit, text in namesakes[correction.id or ""]:
            if _place(hit) == place_of(correction):
                traits.text, traits.seq_no = text if texts.count(text) < 2 else "", hit.seq_no


def keep_track(engine: Engine, job: Job, indices: dict[str, str]) -> None:
    """Brings the corrections' records up to date. `indices` has, by UUID, those to look in."""
    store, tracker = Store(engine), _Tracker(engine, job, indices)
    moved = False
    for batch in batches(one for one in store.find(Correction, job=job.key) if one.id is not None):
        before = [(places_of(one), msgspec.json.encode(one)) for one in batch]
        # Release 0.1 kept no traits, and gave a correction to every document with its id. Those get their tags back.
        earlier = [one for one in batch if one.traits is None]
        note_traits(engine, job, job.target, earlier)
        tracker.follow(batch)
        expired = [one for one in batch if one.missing_since and time.time() >= one.missing_since + GRACE_SECONDS]
        store.delete(expired)
        moved |= bool(earlier or expired)
        for correction, (places, encoded) in zip(batch, before, strict=True):
            if correction not in expired and msgspec.json.encode(correction) != encoded:
                moved |= store.save(correction) and places_of(correction) != places
    if moved:
        store.refresh()
        ownership.mark_corrected(engine, job.key)


class _Tracker:
    def __init__(self, engine: Engine, job: Job, indices: dict[str, str]) -> None:
        self.engine, self.job = engine, job
        self.uuids = {name: uuid for uuid, name in indices.items()}
        self.members = cache(lambda name: set(ownership.index_uuids(engine, name)))

    def follow(self, corrections: list[Correction]) -> None:
        numbers = failures.sequence_numbers(self.engine, filter(None, map(place_of, corrections)))
        # Indices of the job that its name does not stand for: rebuilt ones before the swap, and old ones after it.
        aside = self.uuids.keys() - self.members(self.job.target)
        edited, astray = [], []
        for correction, number in zip(corrections, numbers, strict=True):
            if (traits := correction.traits) is None or number is None:
                continue
            correction.missing_since = (correction.missing_since or time.time()) if number == -1 else None
            at_home = correction.index in self.members(traits.through)
            if at_home:
                traits.siblings = _siblings(self.members(traits.through), correction.index)
            if number not in (-1, traits.seq_no) and traits.text != "":
                edited.append(correction)
            if number == -1 or not at_home or aside - {place.index for place in places_of(correction)}:
                astray.append(correction)
        self._reread(edited)
        namesakes = _namesakes(self.engine, self.job, self.uuids, astray)
        for correction in astray:
            self._find(correction, namesakes[correction.id or ""], aside)

    def _reread(self, corrections: list[Correction]) -> None:
        namesakes = _namesakes(self.engine, self.job, {one.index or "" for one in corrections}, corrections)
        for correction in corrections:
            for hit, text in namesakes[correction.id or ""]:
                if correction.traits and _place(hit) == place_of(correction):
                    correction.traits.text, correction.traits.seq_no = text, hit.seq_no

    def _find(self, correction: Correction, namesakes: list[tuple[Hit, str]], aside: Collection[str]) -> None:
        """Records the document's copies, and makes one of them its home where the old home has been left."""
        if (traits := correction.traits) is None:
            return
        members, gone = self.members(traits.through), correction.missing_since is not None
        left = correction.index not in members
        for hit, text in namesakes:
            if hit.index == correction.index:
                continue
            alike = hit.routing == correction.routing
            in_its_place = left and _replaces(hit.index, correction.index or "", members, traits)
            same_text = text == traits.text or (traits.text is None and alike and hit.index in aside)
            known = (hit.index, hit.routing) in correction.copies
            if not (known or (in_its_place and alike) or (same_text and (gone or left or hit.index in aside))):
                continue
            if (gone and (left or not aside)) or (left and hit.index in members):
                stays = [] if gone else [(correction.index or "", correction.routing)]
                correction.copies = [copy for copy in correction.copies if copy[0] != hit.index] + stays
                correction.index, correction.routing, correction.uuid = hit.index, hit.routing, self.uuids[hit.index]
                correction.missing_since, traits.seq_no = None, -1
                return
            if not known:
                correction.copies.append((hit.index, hit.routing))


def _replaces(new: str, old: str, members: set[str], traits: Traits) -> bool:
    """Whether the index `new` has taken the place of `old`, which the name no longer stands for."""
    if new not in members or _siblings(members, new) != traits.siblings:
        return False
    if not (others := members - {new}):
        return "*" not in traits.through
    # Among tenants or days, one index can go as another comes. A rebuilt one is told by its name: acme-2 for acme-1.
    shared = {name: len(commonprefix([old, name])) for name in members}  # noqa: RUF071
    return all(shared[new] > shared[other] for other in others)


def _place(hit: Hit) -> Place:
    return Place(hit.index, hit.id, hit.routing)


def _siblings(members: Iterable[str], index: str | None) -> str:
    return _hashed(sorted(name for name in members if name != index))


def _hashed(parts: Sequence[str]) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def _namesakes(engine: Engine, job: Job, indices: Collection[str], corrections: Iterable[Correction]) -> _Namesakes:
    found: _Namesakes = defaultdict(list)
    for ids in batches({one.id for one in corrections}, IDS_A_SEARCH):
        for names in batches(indices, INDICES_A_SEARCH):
            for hit in reads.sample(engine, ",".join(names), {"ids": {"values": ids}}, 10_000):
                try:
                    text = text_hash(job, read_source(hit.source))
                except (DocumentError, msgspec.DecodeError, RecursionError):
                    continue
                bare = msgspec.structs.replace(hit, source=msgspec.Raw(b"{}"))
                found[hit.id].append((bare, text))
    return found
