"""Each job's Tagger, built once in a process and apart from any task."""

import threading
from concurrent.futures import Future

from tagwright.engine.rest import Engine, EngineError
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.ownership import job_pipeline
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Halt
from tagwright.tagging.tagger import Tagger

KEPT = 8

_taggers: dict[str, Future[Tagger]] = {}
_lock = threading.Lock()


def tagger_of(engine: Engine, job: Job, wait: float | None = None) -> Tagger:
    """Loading goes on in a thread after `wait` seconds, so that no task's time limit is spent on a download."""
    with _lock:
        if (loading := _taggers.pop(job.config, None)) is None:
            loading = Future()
            threading.Thread(target=_load, args=(engine, job, loading), daemon=True).start()
        _taggers[job.config] = loading
        if len(_taggers) > KEPT:
            del _taggers[next(iter(_taggers))]
    try:
        error = loading.exception(wait)
    except TimeoutError:
        raise Halt("loading", "A worker is loading the pipeline.") from None
    if error is None:
        return loading.result()
    with _lock:
        _taggers.pop(job.config, None)
    if isinstance(error, EngineError | Halt):
        raise error
    detail = error if isinstance(error, TagwrightError) else repr(error)
    raise Halt("mismatch", f"A worker cannot load the pipeline: {detail}") from error


def _load(engine: Engine, job: Job, loading: Future[Tagger]) -> None:
    try:
        pipeline = job_pipeline(engine, job)
        if pipeline.id != job.config:
            raise Halt(
                "mismatch", "A worker's Tagwright would give other tags than the feed's. Run one version on all."
            )
        tagger = Tagger(pipeline)
        tagger.warm_up()
        loading.set_result(tagger)
    except BaseException as error:
        loading.set_exception(error)
