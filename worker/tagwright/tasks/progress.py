"""Whether a worker is getting on. Its consumer can stay connected and take nothing, as after a failed ack."""

import ctypes
import functools
import time
from typing import Any

import billiard
import msgspec
from celery import Celery
from celery.worker.consumer import Consumer

from tagwright.indexing.work import Counts
from tagwright.tasks.celery_app import STALL_SECONDS, broker_errors, queue_name

STUCK_SECONDS = 6.0
WATCH_SECONDS = 4.0


class Ledger:
    """What the children have done, in memory that they share with the main process.

    It has no lock, which a killed child would hold for ever. Two children that add at once can lose a count.
    """

    def __init__(self) -> None:
        self._counts = billiard.RawArray(ctypes.c_int64, len(Counts.__struct_fields__))
        self._alive = billiard.RawValue(ctypes.c_double, time.time())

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


def is_stuck(app: Celery, ledger: Ledger, seconds: float) -> bool | None:
    """Whether tasks wait, although the worker has done none for this long. None where the broker cannot be asked."""
    if ledger.silent_for < seconds:
        return False
    try:
        with app.connection_for_read(heartbeat=0) as connection:
            connection.ensure_connection(max_retries=0, timeout=STALL_SECONDS)
            queue = app.amqp.queues[queue_name()](connection.default_channel)
            if not queue.queue_declare().message_count:
                return False
            # A task that has only just been sent is gone at the second look.
            time.sleep(0.5)
            return bool(queue.queue_declare().message_count) and ledger.silent_for >= seconds
    except broker_errors(app):
        return None


def watched_consumer(ledger: Ledger) -> type[Consumer]:
    """A consumer that connects anew when it is stuck."""

    class Watched(Consumer):
        def register_with_event_loop(self, hub: Any) -> None:
            super().register_with_event_loop(hub)
            hub.call_repeatedly(WATCH_SECONDS, self._watch)

        def _watch(self) -> None:
            if is_stuck(self.app, ledger, STUCK_SECONDS):
                raise self.connection.connection_errors[0]("Tasks are waiting, and this connection takes none.")

        def ensure_connected(self, conn: Any) -> Any:
            # Celery's pause between tries grows to 30 s and has no setting, and work would wait that long.
            conn.ensure_connection = functools.partial(conn.ensure_connection, interval_max=4)
            return super().ensure_connected(conn)

    return Watched
