"""Making, listing and undoing corrections."""

import secrets
import threading
import time
from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

from tagwright.engine import shards
from tagwright.engine.reads import Query, any_of
from tagwright.engine.rest import Engine
from tagwright.engine.search import Choice
from tagwright.engine.state import Store
from tagwright.indexing.curate.applying import apply_corrections
from tagwright.indexing.curate.corrections import Corrections, Place, corrections_of, meaning, scope_of
from tagwright.indexing.curate.objections import CorrectionError, check_consistent, checked_tag, made_before
from tagwright.indexing.curate.typed_tags import Naming, separator_of
from tagwright.indexing.curate.whereabouts import note_traits
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Correction, Job
from tagwright.indexing.write.stored import Tags

MOST_CORRECTIONS = 50_000

# Each correction is checked against those before it, so the editors of one server take turns.
_turn = threading.Lock()


class Wish(NamedTuple):
    """A correction as a person asks for it. `new` declares a category that the model does not have."""

    kind: Literal["block", "merge", "add", "remove", "confirm", "replace"]
    tagger: str
    tag: str = ""
    into: str | None = None
    tags: Sequence[str] = ()
    place: Place | None = None
    new: bool = False


class Curation:
    """Through a filtered alias, it reaches only the documents in it and shows only the corrections made there."""

    def __init__(self, engine: Engine, target: str) -> None:
        self.engine, self.store, self.target = engine, Store(engine), target

    def block(self, tagger: str, tag: str) -> Correction:
        return self.make(Wish("block", tagger, tag))

    def merge(self, tagger: str, tag: str, into: str, new: bool = False) -> Correction:
        return self.make(Wish("merge", tagger, tag, into, new=new))

    def add(self, index: str, id: str, routing: str | None, tagger: str, tag: str, new: bool = False) -> Correction:
        return self.make(Wish("add", tagger, tag, place=Place(index, id, routing), new=new))

    def remove(self, index: str, id: str, routing: str | None, tagger: str, tag: str) -> Correction:
        return self.make(Wish("remove", tagger, tag, place=Place(index, id, routing)))

    def confirm(self, index: str, id: str, routing: str | None, tagger: str, tags: Sequence[str]) -> Correction:
        return self.make(Wish("confirm", tagger, tags=tags, place=Place(index, id, routing)))

    def replace(
        self, index: str, id: str, routing: str | None, tagger: str, tags: Sequence[str], new: bool = False
    ) -> Correction:
        return self.make(Wish("replace", tagger, tags=tags, place=Place(index, id, routing), new=new))

    def make(self, wish: Wish) -> Correction:
        [made] = self.make_all([wish])
        if isinstance(made, CorrectionError):
            raise made
        return made

    def make_all(self, wishes: Sequence[Wish]) -> list[Correction | CorrectionError]:
        """For each wish in turn its correction, which may have been made before, or the reason for refusing it."""
        with _turn:
            job, within = self._job(), self._within()
            records = list(self.store.find(Correction, job=job.key))
            corrections = Corrections(records)
            typed = [Choice(w.tagger, t) for w in wishes for t in (w.tag, w.into, *w.tags) if t and _usable(job, w, t)]
            naming = Naming(self.engine, job, self.target, typed, (r for r in records if r.within in (None, within)))
            uuids = {index: self._uuids(job, index) for index in {w.place and w.place.index for w in wishes}}
            at = max([time.time(), *(record.at for record in records)])
            outcomes: list[Correction | CorrectionError] = []
            fresh: list[Correction] = []
            for wish in wishes:
                try:
                    # A microsecond apart, since their order decides between them.
                    new = _record(job, wish, naming, within, at := at + 1e-6)
                    if (made := made_before(corrections, new)) is None:
                        check_consistent(corrections, new)
                        _check_room(len(records) + len(fresh))
                        new.uuid = uuids[new.index].get(new.index or "")
                        corrections.append(made := new)
                        naming.learn(new)
                        fresh.append(new)
                    outcomes.append(made)
                except CorrectionError as error:
                    outcomes.append(error)
            note_traits(self.engine, job, self.target, fresh)
            self._save(job, fresh)
            return outcomes

    def corrections(self) -> list[Correction]:
        """Those in force, oldest first. Each one's `key` undoes it."""
        return self.listing()[0]

    def listing(self) -> tuple[list[Correction], list[Correction]]:
        """The corrections in force, and those that others have overruled."""
        in_force, overruled = self._sorted()
        return list({meaning(one): one for one in in_force}.values()), overruled

    def undo(self, keys: str | Collection[str]) -> int:
        """Returns how many it undid. One that has been undone already is passed over."""
        keys = {keys} if isinstance(keys, str) else set(keys)
        with _turn:
            in_force, overruled = self._sorted()
            # Two servers, or an earlier release, can have saved one correction twice.
            meant = {meaning(one) for one in in_force if one.key in keys}
            undone = [one for one in in_force if meaning(one) in meant] + [one for one in overruled if one.key in keys]
            now = time.time()
            self._save(self._job(), [Correction(key=one.key, job=one.job, kind="undone", at=now) for one in undone])
            return len(undone)

    def corrector(self) -> Callable[[Tags], Tags]:
        """Applies the blocks and merges, as they are now, to the tags of a text that is in no index."""
        job, scopes = ownership.find_job(self.engine, self.target), [scope_of(self._within())]
        corrections = corrections_of(self.engine, job) if job else Corrections([])
        return lambda tags: corrections.apply(tags, None, scopes, "", "").tags

    def apply(self, settle: float) -> None:
        """Rewrite the documents that the corrections bear on. It can take as long as a backfill of those."""
        apply_corrections(self.engine, self._job(), settle)

    def _sorted(self) -> tuple[list[Correction], list[Correction]]:
        job, within = ownership.find_job(self.engine, self.target), self._within()
        records = sorted(self.store.find(Correction, job=job.key) if job else (), key=lambda one: (one.at, one.key))
        corrections = Corrections(records)
        in_force: list[Correction] = []
        overruled: list[Correction] = []
        for record in records:
            if record.kind != "undone" and (within is None or record.within == within):
                (in_force if corrections.in_force(record) else overruled).append(record)
        return in_force, overruled

    def _job(self) -> Job:
        if (job := ownership.find_job(self.engine, self.target)) is None:
            raise CorrectionError(
                f"{self.target} has no job to keep corrections. Run `tagwright backfill` on it first."
            )
        return job

    def _within(self) -> Query | None:
        filters = {scope_of(view.filter): view.filter for view in shards.views(self.engine, self.target).values()}
        return any_of(filter or {} for _, filter in sorted(filters.items())) if filters and "" not in filters else None

    def _uuids(self, job: Job, index: str | None) -> dict[str, str]:
        """Of one index, or else of all the target's. Raises where one belongs to another job."""
        uuids = ownership.index_uuids(self.engine, index or self.target)
        for name, other in ownership.owning_jobs(self.engine, uuids).items():
            if other.key != job.key:
                raise CorrectionError(
                    f"{name} belongs to the job on {other.target!r}, which keeps its own corrections. "
                    "Serve one job's indices at a time."
                )
        return uuids

    def _save(self, job: Job, records: Sequence[Correction]) -> None:
        self.store.save_all(records)
        # Also with nothing new: this may repeat a call that was cut off between the two steps.
        ownership.mark_corrected(self.engine, job.key)


def _usable(job: Job, wish: Wish, tag: str) -> bool:
    try:
        return wish.tagger in job.taggers and bool(checked_tag(tag))
    except CorrectionError:
        return False


def _check_room(held: int) -> None:
    if held >= MOST_CORRECTIONS:
        raise CorrectionError(f"A job keeps {MOST_CORRECTIONS:,} corrections. Use a block list or aliases instead.")


def _record(job: Job, wish: Wish, naming: Naming, within: Query | None, at: float) -> Correction:
    """The wish with each tag spelled as the index has it."""
    tagger = wish.tagger
    if tagger not in job.taggers:
        raise CorrectionError(f"There is no tagger {tagger!r}. Choose from: {', '.join(job.taggers)}.")
    new = Correction(key=secrets.token_hex(8), job=job.key, kind=wish.kind, at=at, tagger=tagger, within=within)
    new.separator = separator_of(job, tagger)
    if wish.place:
        new.index, new.id, new.routing = wish.place
    if wish.kind in ("confirm", "replace"):
        new.tags = list(dict.fromkeys(naming.given(tagger, checked_tag(tag), wish.new) for tag in wish.tags))
    elif wish.kind == "add":
        new.tag = naming.given(tagger, checked_tag(wish.tag), wish.new)
    else:
        new.tag = naming.existing(tagger, checked_tag(wish.tag)) or wish.tag
    if wish.into is not None:
        new.into = naming.given(tagger, checked_tag(wish.into), wish.new, other_than=new.tag)
    return new
