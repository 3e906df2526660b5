"""Each job's Tagger, built once in a process and apart from any task."""

import threading
from concurrent.futures import Future
from typing import NamedTuple

from tagwright.caching import Recent
from tagwright.engine.rest import Engine, EngineError
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.ownership import job_pipeline
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Halt
from tagwright.tagging.tagger import Tagger


class Loaded(NamedTuple):
    """`config` is the pipeline's id in this release. It differs from the job's where another release stored that."""

    tagger: Tagger
    config: str


_loads: Recent[str, Future[Loaded]] = Recent(8)


def tagger_of(engine: Engine, job: Job, wait: float | None = None) -> Tagger:
    return loaded(engine, job, wait).tagger


def loaded(engine: Engine, job: Job, wait: float | None = None) -> Loaded:
    """Loading goes on in a thread after `wait` seconds, so that no task's time limit is spent on a download."""
    mine: Future[Loaded] = Future()
    if (loading := _loads.get(job.config, lambda: mine)) is mine:
        threading.Thread(target=_load, args=(engine, job, loading), daemon=True).start()
    try:
        error = loading.exception(wait)
    except TimeoutError:
        raise Halt("loading", "A worker is loading the pipeline.") from None
    if error is None:
        return loading.result()
    _loads.forget(lambda config: config == job.config)
    if isinstance(error, EngineError | Halt):
        raise error
    detail = error if isinstance(error, TagwrightError) else repr(error)
    raise Halt("mismatch", f"A worker cannot load the pipeline: {detail}") from error


def check_agrees(engine: Engine, job: Job, config: str) -> None:
    """A feed's tasks wait until the worker, whose id for the pipeline is `config`, would give the job's tags."""
    if config != job.config:
        # The cause can be a large model file, which someone has since replaced on this machine.
        if job_pipeline(engine, job).id != config:
            _loads.forget(lambda key: key == job.config)
        raise Halt("mismatch", "A worker's Tagwright would give other tags than the feed's. Run one version on all.")


def _load(engine: Engine, job: Job, loading: Future[Loaded]) -> None:
    try:
        pipeline = job_pipeline(engine, job)
        tagger = Tagger(pipeline)
        tagger.warm_up()
        loading.set_result(Loaded(tagger, pipeline.id))
    except BaseException as error:
        loading.set_exception(error)
