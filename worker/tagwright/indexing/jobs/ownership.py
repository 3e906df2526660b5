"""Finding, making and changing jobs, and which job owns an index."""

import hashlib
import os
import secrets
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

from tagwright import locations
from tagwright.batching import batches
from tagwright.caching import Recent
from tagwright.engine import stored_files
from tagwright.engine.indices import all_settings, check_named
from tagwright.engine.rest import Engine
from tagwright.engine.shards import wanted
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs import new_indices
from tagwright.indexing.jobs.records import Correction, Failure, Job, Owner, Progress
from tagwright.indexing.work import Halt
from tagwright.indexing.write.crossings import Crossing
from tagwright.tagging.config.pipeline import Pipeline

RELEASE = version("tagwright")

_ids: Recent[str, str] = Recent(100)


def job_key(target: str) -> str:
    return hashlib.sha256(target.encode()).hexdigest()[:16]


def index_uuids(engine: Engine, target: str) -> dict[str, str]:
    found = all_settings(engine, target, "index.uuid")
    return {name: settings["index.uuid"] for name, settings in found.items() if wanted(name, target)}


def find_job(engine: Engine, target: str) -> Job | None:
    """The job made under this name, or else one that owns an index which the name stands for."""
    check_named(target)
    store = Store(engine)
    if job := store.get(Job, job_key(target)) or next(store.find(Job, target=target), None):
        return job
    owners = (store.get(Owner, uuid) for _, uuid in sorted(index_uuids(engine, target).items()))
    return next((job for owner in owners if owner and (job := store.get(Job, owner.job))), None)


def owning_jobs(engine: Engine, uuids: Mapping[str, str]) -> dict[str, Job]:
    """By index name, for those that have an owner. A pattern can stand for indices of several jobs."""
    store = Store(engine)
    owners = {owner.key: owner.job for owner in store.find(Owner)}
    keys = {name: owners[uuid] for name, uuid in uuids.items() if uuid in owners}
    found = {key: store.get(Job, key) for key in set(keys.values())}
    return {name: job for name, key in keys.items() if (job := found[key])}


def owned_indices(engine: Engine, key: str) -> tuple[list[Owner], list[Owner]]:
    """A job's indices that are still there, and those that have been deleted, even if another has taken the name."""
    present: list[Owner] = []
    gone: list[Owner] = []
    # Few at a time, since the names go into a request's path.
    for owners in batches(Store(engine).find(Owner, job=key), 10):
        existing = index_uuids(engine, ",".join(owner.index for owner in owners))
        for owner in owners:
            (present if existing.get(owner.index) == owner.key else gone).append(owner)
    return present, gone


def load_job(engine: Engine, key: str) -> Job:
    if (job := Store(engine).get(Job, key)) is None:
        raise Halt("refused", "The job is not in the state index. It was removed, or this is another cluster's --url.")
    return job


def change_job(engine: Engine, key: str, change: Callable[[Job], None]) -> Job:
    while True:
        change(job := load_job(engine, key))
        if Store(engine).save(job, refresh=True):
            return job


def mark_corrected(engine: Engine, key: str) -> None:
    """Workers and servers read the job's corrections again when its revision changes."""
    change_job(engine, key, lambda job: setattr(job, "revision", secrets.token_hex(8)))


def job_pipeline(engine: Engine, job: Job) -> Pipeline:
    """Fetches the files that this machine does not have yet."""

    def locate(digest: str) -> Path:
        if large := job.files.get(digest):
            if not Path(large).is_file():
                raise Halt("mismatch", f"{large} is too large to travel through the cluster. Put it on each worker.")
            return Path(large)
        if not (path := locations.cache("files") / digest).exists():
            stored_files.download(engine, digest, path)
        return path

    return Pipeline.from_portable(job.pipeline, locate)


def current_config(engine: Engine, job: Job) -> str:
    """The id that this release gives to the job's pipeline. After an upgrade it differs until a feed has started."""
    if job.release == RELEASE:
        return job.config
    try:
        return _ids.get(job.config, lambda: job_pipeline(engine, job).id)
    except TagwrightError:  # This machine lacks one of the pipeline's files or extras, and cannot tell.
        return job.config


def store_pipeline(engine: Engine, target: str, pipeline: Pipeline, existing: Job | None) -> Job:
    """Make the job, or give it this pipeline."""
    store = Store(engine)
    store.ensure()
    portable, paths = pipeline.portable()
    large = {
        digest: os.path.realpath(p) for digest, p in paths.items() if p.stat().st_size > stored_files.MAX_FILE_BYTES
    }
    for digest in paths.keys() - large.keys():
        stored_files.upload(engine, digest, paths[digest])
    # This fills the local cache, so that workers on this machine need not fetch what we have just sent.
    Pipeline.from_portable(portable, paths.__getitem__)
    new = Job(
        key=existing.key if existing else job_key(target),
        job=existing.key if existing else job_key(target),
        target=target,
        pipeline=portable,
        config=pipeline.id,
        fields=list(pipeline.fields),
        taggers=list(pipeline.facets),
        files={digest: large.get(digest, "") for digest in paths},
        release=RELEASE,
    )
    if existing is None and store.save(new, refresh=True):
        return new
    if existing and (existing.config, existing.files, existing.release) == (new.config, new.files, RELEASE):
        return existing

    def replace(job: Job) -> None:
        job.retag = job.retag if job.config == new.config else []
        for name in ("pipeline", "config", "fields", "taggers", "files", "release"):
            setattr(job, name, getattr(new, name))

    job = change_job(engine, new.key, replace)
    if existing and existing.files.keys() - job.files.keys():
        drop_unused_files(engine)
    return job


def drop_unused_files(engine: Engine) -> None:
    stored_files.keep_only(engine, {digest for job in Store(engine).find(Job) for digest in job.files})


def check_handover(engine: Engine, owner: Owner, target: str, config: str) -> None:
    """An index passes to another job only where that changes no tag, and leaves the first job nothing to fight for."""
    store = Store(engine)
    if (other := store.get(Job, owner.job)) is None:
        return
    covered = index_uuids(engine, other.target).items() <= index_uuids(engine, target).items()
    if (
        config not in (other.config, current_config(engine, other))
        or not covered
        or store.count(Correction, job=other.key)
    ):
        raise Halt(
            "refused",
            f"{owner.index} belongs to the job on {other.target!r}. Use that name, or end that job's hold on it with "
            f"`tagwright remove {owner.index} --keep-tags`.",
        )


def own(engine: Engine, job: Job, target: str, index: str, uuid: str) -> None:
    """Make the index this job's."""
    store = Store(engine)
    while (owner := store.get(Owner, uuid) or Owner(key=uuid, job="", index=index)).job != job.key:
        if earlier := owner.job:
            check_handover(engine, owner, target, job.config)
        owner.job = job.key
        if store.save(owner, refresh=True):
            if earlier and not store.count(Owner, job=earlier) and (idle := store.get(Job, earlier)):
                new_indices.uncover(engine, idle)
                store.delete([idle])
            return


def release(engine: Engine, uuid: str) -> None:
    """Forget an index: who owns it, how far it was tagged, and what failed."""
    store = Store(engine)
    for kind in (Progress, Failure, Crossing):
        store.delete(store.find(kind, uuid=uuid))
    store.delete(filter(None, [store.get(Owner, uuid)]))
