"""Bringing the documents in line with the corrections."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import msgspec

from tagwright.engine.reads import Hit, Query, all_of, any_of
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import Corrections
from tagwright.indexing.curate.sweep import KEEP, Sweep
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.records import Correction, Job
from tagwright.indexing.write.stored import read_stored


def apply_corrections(engine: Engine, job: Job, settle: float) -> None:
    if job.applied == job.revision:
        return
    store = Store(engine)
    records = list(store.find(Correction, job=job.key))
    corrections = Corrections(records)

    def revise(hit: Hit, source: Mapping[str, Any]) -> dict[str, Any] | msgspec.UnsetType:
        earlier = read_stored(source, job.output)
        new = corrections.apply(earlier.computed, hit, hit.matched, earlier.config, earlier.fingerprint)
        return KEEP if new.same_tags(earlier) else new.value(earlier)

    sweep = Sweep(engine, job, revise, settle, tagging=True)
    query = corrections.marking_scopes(all_of(_borne_on(records, job.output)))
    owners, _ = ownership.owned_indices(engine, job.key)
    if left := sweep.run({owner.index: query for owner in owners}):
        raise TagwrightError(
            f"The corrections are saved, but have not reached every index. {next(iter(left.values()))}"
        )
    store.delete(record for record in records if record.kind == "undone")
    ownership.change_job(engine, job.key, lambda stored: setattr(stored, "applied", job.revision))


def _borne_on(records: list[Correction], output: str) -> Query:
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
            *({"terms": {f"{output}.{tagger}": names}} for tagger, names in tags.items()),
            {"terms": {f"{output}._corrections": stale}},
            {"ids": {"values": sorted({record.id for record in records if record.id is not None})}},
        ]
    )
