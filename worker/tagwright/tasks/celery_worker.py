"""Tasks on Celery workers: the worker's side."""

import logging
import secrets
import socket
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import billiard
import msgspec
from celery import Celery, signals, states
from celery.exceptions import SecurityWarning

from tagwright import threads
from tagwright.engine import dialect
from tagwright.engine.rest import connect
from tagwright.errors import TagwrightError
from tagwright.indexing.feed import metrics
from tagwright.indexing.work import Outcome, Task
from tagwright.indexing.write.tag_ids import tag_ids
from tagwright.indexing.write.tag_range import LOADING_SECONDS, as_halt
from tagwright.tasks import worker_process
from tagwright.tasks.broker import broker_address
from tagwright.tasks.celery_app import (
    PULSE_SECONDS,
    TAG_DOCUMENTS,
    TAG_RANGE,
    broker_errors,
    check_broker,
    make_app,
    queue_name,
)
from tagwright.tasks.progress import Ledger, is_stuck, watched_consumer
from tagwright.tasks.replies import Replies

log = logging.getLogger(__name__)

STALLED_SECONDS = 60.0
DOCUMENTS_RETRIES = 100
DOCUMENTS_TIMEOUT_SECONDS = 600


class Worker:
    def __init__(self, url: str, broker: str) -> None:
        self.url, self.address, self.ledger = url, broker_address(broker), Ledger()
        self.app = make_app(broker)
        self.replies = Replies(self.app)
        dialect.check_engine(connect(url))
        check_broker(self.app, broker)
        self._register(self.app)

    def _register(self, app: Celery) -> None:
        # Acknowledged on receipt: the feed sends a range again, and halves one that keeps killing its worker.
        @app.task(name=TAG_RANGE, bind=True, shared=False, backend=self.replies, track_started=True)
        def tag_range(celery_task: Any, message: Any) -> Any:
            try:
                task = msgspec.convert(message, Task)
            except msgspec.ValidationError:
                reason = "A worker cannot read the feed's tasks. Run one version of Tagwright on all."
                return msgspec.to_builtins(Outcome(rest=message["spans"], problem="mismatch", reason=reason))
            with self._pulsing(celery_task.request):
                outcome = worker_process.perform(self.url, task)
            self.ledger.add(outcome.counts)
            return msgspec.to_builtins(outcome)

        @app.task(name=TAG_DOCUMENTS, bind=True, shared=False, acks_late=True, time_limit=DOCUMENTS_TIMEOUT_SECONDS)
        def tag_documents(celery_task: Any, index: str, ids: list[str]) -> Any:
            try:
                with self._pulsing(None):
                    counts = tag_ids(worker_process.engine_at(self.url), index, ids, LOADING_SECONDS)
            except TagwrightError as error:
                if as_halt(error).problem == "refused" or getattr(error, "status", 0) == 404:
                    raise
                delay = min(60, 2**celery_task.request.retries)
                raise celery_task.retry(exc=error, countdown=delay, max_retries=DOCUMENTS_RETRIES) from None
            self.ledger.add(counts)
            return msgspec.to_builtins(counts)

    @contextmanager
    def _pulsing(self, request: Any) -> Iterator[None]:
        """Tells the health check, and the feed that sent `request`, that the task is still being worked on."""
        done = threading.Event()

        def pulse() -> None:
            while not done.wait(PULSE_SECONDS):
                self.ledger.mark()
                if request is not None:
                    with suppress(*broker_errors(self.app)):
                        self.replies.store_result(request.id, None, states.STARTED, request=request)

        self.ledger.mark()
        threading.Thread(target=pulse, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def healthy(self) -> bool:
        return is_stuck(self.app, self.ledger, STALLED_SECONDS) is False

    def metrics(self) -> bytes:
        return metrics.exposition(metrics.count_values(self.ledger.counts))

    def run(self, workers: int | None) -> int:
        """Until SIGTERM or Ctrl-C, after which running tasks finish. Returns the exit status."""
        # Celery warns against root because of pickle, which we do not accept.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        # With a receiver here Celery leaves logging alone, and its pool's lines come out in our format too.
        signals.setup_logging.connect(lambda **_: setattr(billiard.get_logger(), "propagate", True), weak=False)
        count = workers or threads.cores()
        log.info("Waiting for tasks on %s, queue %s, with %d processes.", self.address, queue_name(), count)
        worker = self.app.Worker(
            hostname=f"tagwright-{secrets.token_hex(3)}@{socket.gethostname()}",
            concurrency=count,
            consumer_cls=watched_consumer(self.ledger),
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        return int(worker.exitcode or 0)
