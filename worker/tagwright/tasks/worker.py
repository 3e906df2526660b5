"""Tasks on Celery workers: the worker's side."""

import functools
import logging
import multiprocessing
import secrets
import socket
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from celery import Celery, states
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker.consumer import Consumer

from tagwright.engine import dialect
from tagwright.engine.client import connect
from tagwright.errors import TagwrightError
from tagwright.indexing import metrics
from tagwright.indexing.tag_ids import tag_ids
from tagwright.indexing.tag_range import LOADING_SECONDS, as_halt
from tagwright.indexing.work import Counts, Outcome, Task
from tagwright.tasks import process, threads
from tagwright.tasks.app import (
    PULSE_SECONDS,
    TAG_DOCUMENTS,
    TAG_RANGE,
    broker_errors,
    check_broker,
    make_app,
    queue_name,
)
from tagwright.tasks.broker import broker_address
from tagwright.tasks.replies import Replies

log = logging.getLogger(__name__)

STALLED_SECONDS = 60.0
DOCUMENTS_RETRIES = 100
DOCUMENTS_TIMEOUT_SECONDS = 600


class Ledger:
    """What the children have done, in memory that they share with the main process.

    It has no lock, which a killed child would hold for ever. Two children that add at once can lose a count.
    """

    def __init__(self) -> None:
        self._counts = multiprocessing.RawArray("q", len(Counts.__struct_fields__))
        self._alive = multiprocessing.RawValue("d", time.time())

    def mark(self) -> None:
        self._alive.value = time.time()

    def add(self, counts: Counts) -> None:
        for position, value in enumerate(msgspec.structs.astuple(counts)):
            self._counts[position] += value

    @property
    def counts(self) -> Counts:
        return Counts(*self._counts)

    @property
    def silent_for(self) -> float:
        return time.time() - float(self._alive.value)


class _PromptConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        # Celery's pause between tries grows to 30 s and has no setting, and work would wait that long after an outage.
        conn.ensure_connection = functools.partial(conn.ensure_connection, interval_max=4)
        return super().ensure_connected(conn)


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
                outcome = process.perform(self.url, task)
            self.ledger.add(outcome.counts)
            return msgspec.to_builtins(outcome)

        @app.task(name=TAG_DOCUMENTS, bind=True, shared=False, acks_late=True, time_limit=DOCUMENTS_TIMEOUT_SECONDS)
        def tag_documents(celery_task: Any, index: str, ids: list[str]) -> Any:
            try:
                with self._pulsing(None):
                    counts = tag_ids(process.engine_at(self.url), index, ids, LOADING_SECONDS)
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
        """A consumer can stay connected and take nothing. So we ask whether tasks wait while none is being done."""
        if self.ledger.silent_for < STALLED_SECONDS:
            return True
        try:
            with self.app.connection_for_read(heartbeat=0) as connection:
                connection.ensure_connection(max_retries=0, timeout=3)
                queue = self.app.amqp.queues[queue_name()](connection.default_channel)
                # A task that has only just been sent is gone at the second look.
                return not (queue.queue_declare().message_count and self._still_waiting(queue))
        except broker_errors(self.app):
            return False

    def _still_waiting(self, queue: Any) -> bool:
        time.sleep(1)
        return bool(queue.queue_declare().message_count) and self.ledger.silent_for >= STALLED_SECONDS

    def metrics(self) -> bytes:
        return metrics.exposition(metrics.count_values(self.ledger.counts))

    def run(self, workers: int | None) -> int:
        """Until SIGTERM or Ctrl-C, after which running tasks finish. Returns the exit status."""
        # Celery warns against root because of pickle, which we do not accept.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        # At each lost connection it warns that a setting, which we set on purpose, will get another default.
        warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
        count = workers or threads.cores()
        log.info("Waiting for tasks on %s, queue %s, with %d processes.", self.address, queue_name(), count)
        worker = self.app.Worker(
            hostname=f"tagwright-{secrets.token_hex(3)}@{socket.gethostname()}",
            concurrency=count,
            consumer_cls=_PromptConsumer,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        return int(worker.exitcode or 0)
