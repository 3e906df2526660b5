"""The tasks that a Celery worker's processes do.

A process that is spawned, as on macOS, inherits nothing. It imports this module, and finds the rest in the app's
settings, which Celery sends to it.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import billiard
import msgspec
from celery import Celery, current_app, shared_task, signals, states
from celery.worker.request import Request

from tagwright import threads
from tagwright.errors import TagwrightError
from tagwright.indexing.work import Outcome, Task
from tagwright.indexing.write.tag_ids import tag_ids
from tagwright.indexing.write.tag_range import LOADING_SECONDS, as_halt
from tagwright.tasks import worker_process
from tagwright.tasks.celery_app import PULSE_SECONDS, TAG_DOCUMENTS, TAG_RANGE, broker_errors
from tagwright.tasks.progress import Ledger
from tagwright.tasks.replies import reply

DOCUMENTS_RETRIES = 100
DOCUMENTS_TIMEOUT_SECONDS = 600


class Site(NamedTuple):
    """What a worker shares with its processes, as the setting `tagwright_site`."""

    url: str
    ledger: Ledger
    start_logging: Callable[[], None]


@signals.setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """With a receiver here Celery leaves logging alone, and its pool's lines come out in our format too."""
    billiard.get_logger().propagate = True


@signals.worker_process_init.connect
def _prepare_process(**_: Any) -> None:
    threads.keep_freed_memory()
    current_app.conf.tagwright_site.start_logging()


class _ReportingDeath(Request):
    """The main process tells the feed of a task whose own process died, or was killed for taking too long."""

    def on_failure(self, exc_info: Any, *arguments: Any, **options: Any) -> Any:
        with suppress(*broker_errors(self.app)):
            reply(self.app, self, states.FAILURE, {"exc_type": exc_info.type.__name__})
        return super().on_failure(exc_info, *arguments, **options)


# Acknowledged on receipt: the feed sends a range again, and splits one that keeps killing its worker.
@shared_task(name=TAG_RANGE, bind=True, ignore_result=True, Request=_ReportingDeath)
def _tag_range(celery_task: Any, message: Any) -> None:
    app, request = celery_task.app, celery_task.request
    site: Site = app.conf.tagwright_site
    reply(app, request, states.STARTED)
    try:
        task = msgspec.convert(message, Task)
    except msgspec.ValidationError:
        reason = "A worker cannot read the feed's tasks. Run one version of Tagwright on all."
        outcome = Outcome(rest=message["spans"], problem="mismatch", reason=reason)
    else:
        with _pulsing(app, request):
            outcome = worker_process.perform(site.url, task)
    site.ledger.add(outcome.counts)
    reply(app, request, states.SUCCESS, msgspec.to_builtins(outcome))


@shared_task(name=TAG_DOCUMENTS, bind=True, acks_late=True, time_limit=DOCUMENTS_TIMEOUT_SECONDS)
def _tag_documents(celery_task: Any, index: str, ids: list[str]) -> Any:
    site: Site = celery_task.app.conf.tagwright_site
    try:
        with _pulsing(celery_task.app, None):
            counts = tag_ids(worker_process.engine_at(site.url), index, ids, LOADING_SECONDS)
    except TagwrightError as error:
        if as_halt(error).problem == "refused" or getattr(error, "status", 0) == 404:
            raise
        delay = min(60, 2**celery_task.request.retries)
        raise celery_task.retry(exc=error, countdown=delay, max_retries=DOCUMENTS_RETRIES) from None
    site.ledger.add(counts)
    return msgspec.to_builtins(counts)


@contextmanager
def _pulsing(app: Celery, request: Any) -> Iterator[None]:
    """Tells the health check, and the feed that sent `request`, that the task is still being worked on."""
    done, ledger = threading.Event(), app.conf.tagwright_site.ledger

    def pulse() -> None:
        while not done.wait(PULSE_SECONDS):
            ledger.mark()
            if request is not None:
                with suppress(*broker_errors(app)):
                    reply(app, request, states.STARTED)

    ledger.mark()
    threading.Thread(target=pulse, daemon=True).start()
    try:
        yield
    finally:
        done.set()
