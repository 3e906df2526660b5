"""Making and undoing corrections, and bringing the documents in line with them."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from tagwright.engine import shards
from tagwright.engine.reads import Hit, Query, all_of, any_of
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import Corrections, corrections_of, scope_of
from tagwright.indexing.curate.sweep import KEEP, Sweep
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Correction, Job
from tagwright.indexing.write.stored import Tags, read_stored
from tagwright.tagging.documents import FIELD, MAX_TAG_CHARS, clean

MOST_CORRECTIONS = 50_000


class CorrectionError(TagwrightError):
    """A correction that makes no sense, as opposed to trouble with the engine."""


class Curation:
    """Through a filtered alias, it reaches only the documents in it and shows only the corrections made there."""

    def __init__(self, engine: Engine, target: str) -> None:
        self.engine, self.store, self.target = engine, Store(engine), target

    def block(self, tagger: str, tag: str) -> Correction:
        return self._make(kind="block", tagger=tagger, tag=tag)

    def merge(self, tagger: str, tag: str, into: str) -> Correction:
        into = _checked(into.strip())
        if tag in corrections_of(self.engine, self._job()).chain(tagger, into, [scope_of(self._within())]):
            raise CorrectionError(f"{into!r} already leads to {tag!r}. Undo that merge first, or choose another tag.")
        return self._make(kind="merge", tagger=tagger, tag=tag, into=into)

    def add(self, index: str, id: str, routing: str | None, tagger: str, tag: str) -> Correction:
        return self._make(kind="add", tagger=tagger, tag=tag.strip(), index=index, id=id, routing=routing)

    def remove(self, index: str, id: str, routing: str | None, tagger: str, tag: str) -> Correction:
        return self._make(kind="remove", tagger=tagger, tag=tag, index=index, id=id, routing=routing)

    def corrections(self) -> list[Correction]:
        """Those in force, oldest first. Each one's `key` undoes it."""
        job, within = ownership.find_job(self.engine, self.target), self._within()
        found = self.store.find(Correction, job=job.key) if job else ()
        shown = (c for c in found if c.kind != "undone" and (within is None or c.within == within))
        return sorted(shown, key=lambda correction: correction.at)

    def undo(self, key: str) -> None:
        correction = next((correction for correction in self.corrections() if correction.key == key), None)
        if correction is None:
            raise CorrectionError(f"There is no correction {key!r}. It may have been undone already.")
        self._save(Correction(key=key, job=correction.job, kind="undone", at=time.time()))

    def corrector(self) -> Callable[[Tags], Tags]:
        """Applies the blocks and merges, as they are now, to the tags of a text that is in no index."""
        job, scopes = ownership.find_job(self.engine, self.target), [scope_of(self._within())]
        corrections = corrections_of(self.engine, job) if job else Corrections([])
        return lambda tags: corrections.apply(tags, None, scopes, "", "").tags

    def apply(self, settle: float) -> None:
        """Rewrite the documents that the corrections bear on. It can take as long as a backfill of those."""
        apply_corrections(self.engine, self._job(), settle)

    def _job(self) -> Job:
        if (job := ownership.find_job(self.engine, self.target)) is None:
            raise CorrectionError(
                f"{self.target} has no job to keep corrections. Run `tagwright backfill` on it first."
            )
        return job

    def _within(self) -> Query | None:
        filters = {scope_of(view.filter): view.filter for view in shards.views(self.engine, self.target).values()}
        return any_of(filter or {} for _, filter in sorted(filters.items())) if filters and "" not in filters else None

    def _make(self, **fields: Any) -> Correction:
        job = self._job()
        new = Correction(key=secrets.token_hex(8), job=job.key, at=time.time(), within=self._within(), **fields)
        _checked(new.tag)
        if new.tagger not in job.taggers:
            raise CorrectionError(f"There is no tagger {new.tagger!r}. Choose from: {', '.join(job.taggers)}.")
        if self.store.count(Correction, job=job.key) >= MOST_CORRECTIONS:
            raise CorrectionError(f"A job keeps {MOST_CORRECTIONS:,} corrections. Use a block list or aliases instead.")
        uuids = ownership.index_uuids(self.engine, new.index or self.target)
        for name, other in ownership.owning_jobs(self.engine, uuids).items():
            if other.key != job.key:
                raise CorrectionError(
                    f"{name} belongs to the job on {other.target!r}, which keeps its own corrections. "
                    "Serve one job's indices at a time."
                )
        if new.index:
            new.uuid = uuids.get(new.index)
        self._save(new)
        return new

    def _save(self, correction: Correction) -> None:
        self.store.save(correction, refresh=True, force=True)
        ownership.mark_corrected(self.engine, correction.job)


def _checked(tag: str) -> str:
    if not tag.strip() or len(tag) > MAX_TAG_CHARS or clean(tag) != tag:
        raise CorrectionError(f"{tag[:40]!r} cannot be a tag. Give 1 to {MAX_TAG_CHARS} characters of text.")
    return tag


def apply_corrections(engine: Engine, job: Job, settle: float) -> None:
    if job.applied == job.revision:
        return
    store = Store(engine)
    records = list(store.find(Correction, job=job.key))
    corrections = Corrections(records)

    def revise(hit: Hit, source: Mapping[str, Any]) -> dict[str, Any] | msgspec.UnsetType:
        earlier = read_stored(source)
        new = corrections.apply(earlier.computed, hit.id, hit.matched, earlier.config, earlier.fingerprint)
        return KEEP if new.same_tags(earlier) else new.value(earlier)

    sweep = Sweep(engine, job, revise, settle, tagging=True)
    query = corrections.marking_scopes(all_of(_borne_on(records)))
    owners, _ = ownership.owned_indices(engine, job.key)
    if left := sweep.run({owner.index: query for owner in owners}):
        raise TagwrightError(
            f"The corrections are saved, but have not reached every index. {next(iter(left.values()))}"
        )
    store.delete(record for record in records if record.kind == "undone")
    ownership.change_job(engine, job.key, lambda stored: setattr(stored, "applied", job.revision))


def _borne_on(records: list[Correction]) -> Query:
    """Documents that carry a blocked or merged tag, have corrections of their own, or were changed by a rule that has
    been undone or overruled."""
    rules = [record for record in records if record.kind in ("block", "merge")]
    tags = defaultdict(list)
    for rule in rules:
        tags[rule.tagger].append(rule.tag)
    uses = Counter((rule.tagger, rule.tag) for rule in rules)
    stale = [r.key for r in records if r.kind == "undone" or (r.id is None and uses[r.tagger, r.tag] > 1)]
    return any_of(
        [
            *({"terms": {f"{FIELD}.{tagger}": names}} for tagger, names in tags.items()),
            {"terms": {f"{FIELD}._corrections": stale}},
            {"ids": {"values": [record.id for record in records if record.id is not None]}},
        ]
    )
