"""Taking our tags, aliases and state out again."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from tagwright.engine import shards
from tagwright.engine.alias import remove_aliases
from tagwright.engine.indices import check_exists, mapping_of
from tagwright.engine.reads import Hit, all_of
from tagwright.engine.rest import Engine
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.sweep import KEEP, Revise, Sweep
from tagwright.indexing.feed import leases
from tagwright.indexing.ingest.detaching import detach
from tagwright.indexing.jobs import new_indices, ownership
from tagwright.indexing.jobs.application import ExternalVersions
from tagwright.indexing.jobs.records import Correction, Failure, Heartbeat, Job, Owner, Progress
from tagwright.indexing.work import Counts


def remove(
    engine: Engine,
    target: str,
    *,
    keep_tags: bool,
    during_loads: bool,
    on_page: Callable[[Counts], None],
    external_versions: ExternalVersions | None = None,
) -> tuple[Counts, dict[str, str]]:
    """The counts, in which `tagged` is the documents cleared, and why any index was left as it is."""
    store = Store(engine)
    store.refresh()
    job, uuids = ownership.find_job(engine, target), ownership.index_uuids(engine, target)
    if job is None and not uuids:
        check_exists(engine, target)
        raise TagwrightError(f"No index matches {target!r}, and there is no job on it. Check the name.")
    for name, uuid in uuids.items():
        if any(leases.live_holder(store, progress) for progress in store.find(Progress, uuid=uuid)):
            raise TagwrightError(f"A feed is at work on {name}, and would tag it again. Stop `tagwright run` first.")
    detach(engine, target)
    owning = ownership.owning_jobs(engine, uuids)
    keys = {one.key for one in (job, *owning.values()) if one}
    unowned = job or Job(key="", job="", target=target, pipeline={}, config="", fields=[], taggers=[])
    views = shards.views(engine, target)
    # Forgotten first, so that a backfill after an interrupted removal looks at every document again.
    for uuid in uuids.values():
        store.delete(store.find(Progress, uuid=uuid))
    counts, left = Counts(), dict[str, str]()
    for name in () if keep_tags else uuids:
        # What was declared about external versions holds for each job's own indices.
        rules = msgspec.structs.replace(owning.get(name, unowned), during_loads=during_loads)
        rules.external_versions = external_versions or rules.external_versions
        sweep = Sweep(engine, rules, _eraser(mapping_of(engine, name), rules.output), 0, tagging=False)
        sweep.counts, sweep.on_page = counts, on_page
        left |= sweep.run({name: all_of(views[name].filter if name in views else None)})
    for name in uuids.keys() - left.keys():
        # Through a filtered alias we have cleared only a part, and the rest of the index stays the job's.
        if name not in views or views[name].filter is None or (job and job.target == target):
            remove_aliases(engine, name)
            ownership.release(engine, uuids[name])
    for key in keys:
        _drop_if_idle(engine, key)
    if not store.count(Job):
        store.drop()
    return counts, left


def _eraser(mapping: Mapping[str, Any], output: str) -> Revise:
    """An application can write our field back in part, or as dotted keys. It can also have its own of that name."""
    mapped = mapping.get("properties", {}).get(output, {}).get("properties", {})
    ours = {"_details", *(mapped if "_details" in mapped else ())}

    def without_tags(hit: Hit, source: Mapping[str, Any]) -> msgspec.UnsetType | None:
        value = source.get(output)
        objects = [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, dict)]
        keys = [key for part in objects for key in part]
        keys += (key.removeprefix(f"{output}.") for key in source if key.startswith(f"{output}.") and source[key])
        return None if any(key.partition(".")[0] in ours for key in keys) else KEEP

    return without_tags


def _drop_if_idle(engine: Engine, key: str) -> None:
    store = Store(engine)
    present, _ = ownership.owned_indices(engine, key)
    if not present:
        if job := store.get(Job, key):
            new_indices.uncover(engine, job)
        for kind in (Correction, Failure, Progress, Heartbeat, Owner, Job):
            store.delete(store.find(kind, job=key))
        ownership.drop_unused_files(engine)
