"""Tasks on Celery workers: the feed's side."""

import contextlib
import logging
import time
import uuid
from dataclasses import dataclass
from typing import Any

import msgspec
from celery import states
from kombu.connection import Connection
from kombu.messaging import Consumer, Producer

from tagwright.indexing.work import Outcome, Task
from tagwright.tasks import replies, worker_process
from tagwright.tasks.broker import broker_address
from tagwright.tasks.celery_app import PULSE_SECONDS, TAG_RANGE, broker_errors, check_broker, make_app, queue_name

log = logging.getLogger(__name__)

# Celery does not notice a lost message, and Redis redelivers only after an hour. So we send again what goes silent.
SILENCE_SECONDS = 4 * PULSE_SECONDS
FIRST_WINDOW = 2
LARGEST_WINDOW = 1024
# Tasks are sent again only into a queue shorter than this, which bounds it while there are no workers.
SHORT_QUEUE = 8


@dataclass
class _Sent:
    task: Task
    at: float
    heard: float
    started: float | None = None


class CeleryRunner:
    """Keeps about as many tasks out as there are workers, which it learns from how long tasks wait."""

    def __init__(self, broker: str, timeout: float) -> None:
        self.app, self.address, self.timeout = make_app(broker), broker_address(broker), timeout
        check_broker(self.app, broker)
        self.errors = broker_errors(self.app)
        self.replies = replies.new_queue()
        self.window = float(FIRST_WINDOW)
        self._sent: dict[str, _Sent] = {}
        self._arrived: list[tuple[Task, Outcome]] = []
        self._latest_started = 0.0
        self._connections: tuple[Connection, Producer] | None = None
        self._reconnect_at = self._heard = 0.0
        self._down = False

    def has_room(self, urgent: bool) -> bool:
        room = int(self.window) + (max(1, int(self.window) // 2) if urgent else 0)
        return len(self._sent) + len(self._arrived) < room and self._connect() is not None

    def submit(self, task: Task) -> None:
        id, now = uuid.uuid4().hex, time.monotonic()
        self._sent[id] = _Sent(task, now, now)
        try:
            if connections := self._connect():
                self.app.send_task(
                    TAG_RANGE,
                    [msgspec.to_builtins(task)],
                    task_id=id,
                    producer=connections[1],
                    reply_to=self.replies.name,
                    time_limit=self.timeout,
                    argsrepr=task.index,
                    ignore_result=True,
                    retry=False,
                )
        except self.errors as error:
            self._disconnect(error)

    def collect(self, seconds: float) -> list[tuple[Task, Outcome]]:
        try:
            if connections := self._connect():
                deadline = time.monotonic() + (0 if self._arrived else seconds)
                # After the first outcome, only those that are already there.
                with contextlib.suppress(TimeoutError):
                    while True:
                        connections[0].drain_events(
                            timeout=max(0.001, 0 if self._arrived else deadline - time.monotonic())
                        )
                self._reclaim()
            else:
                time.sleep(seconds)
        except self.errors as error:
            self._disconnect(error)
        arrived, self._arrived = self._arrived, []
        return arrived

    def close(self) -> None:
        if self._connections:
            with contextlib.suppress(*self.errors):
                # Closing a Redis connection waits up to a second for its blocking read, unless a message ends that.
                self._connections[1].publish({}, routing_key=self.replies.name)
                self.replies(self._connections[1].channel).delete()
        self._disconnect(None)

    def _connect(self) -> tuple[Connection, Producer] | None:
        if self._connections is None and time.monotonic() >= self._reconnect_at:
            # No heartbeats, since the feed may be busy with the engine for longer than one.
            reading, writing = self.app.connection_for_read(heartbeat=0), self.app.connection_for_write(heartbeat=0)
            try:
                for connection in (reading, writing):
                    connection.ensure_connection(max_retries=0, timeout=5)
                self.replies(reading.default_channel).declare()
                Consumer(reading, [self.replies], no_ack=True, accept=["json"], callbacks=[self._hear]).consume()
                self._connections = (reading, Producer(writing, auto_declare=False))
                self._heard = time.monotonic()
            except self.errors as error:
                reading.collect(), writing.collect()
                self._disconnect(error)
        return self._connections

    def _disconnect(self, error: BaseException | None) -> None:
        if error and not self._down:
            log.warning("Lost the broker at %s: %s Trying again.", self.address, error)
            self._down = True
        if self._connections:
            for connection in (self._connections[0], self._connections[1].connection):
                with contextlib.suppress(*self.errors):
                    connection.collect(socket_timeout=1)
        self._connections, self._reconnect_at = None, time.monotonic() + (1 if error else 0)
        # What was running may well finish, but its result can be lost, and that is no worker's fault.
        for sent in self._sent.values() if error else ():
            sent.started = None

    def _hear(self, reply: dict[str, Any], message: Any) -> None:
        now = self._heard = time.monotonic()
        self._down = False
        if (sent := self._sent.get(reply.get("task_id", ""))) is None:
            return
        sent.heard = now
        if sent.started is None:
            sent.started, self._latest_started = now, max(self._latest_started, sent.at)
        if reply["status"] == states.SUCCESS:
            outcome = msgspec.convert(reply["result"], Outcome)
            self._adapt(sent.started - sent.at, outcome)
        elif reply["status"] in states.READY_STATES:
            cause = str((reply.get("result") or {}).get("exc_type", ""))
            outcome = (
                worker_process.hung(sent.task, self.timeout)
                if "TimeLimit" in cause
                else worker_process.crashed(sent.task, cause)
            )
        else:
            return
        del self._sent[reply["task_id"]]
        self._arrived.append((sent.task, outcome))

    def _adapt(self, waited: float, outcome: Outcome) -> None:
        if outcome.problem == "busy":
            self.window = max(FIRST_WINDOW, self.window / 2)
        elif waited > max(0.1, outcome.seconds / 2):
            self.window = max(FIRST_WINDOW, self.window - 0.5)
        elif outcome.documents and len(self._sent) + len(self._arrived) >= int(self.window):
            self.window = min(LARGEST_WINDOW, self.window + 0.5)

    def _reclaim(self) -> None:
        """Give up on tasks that have gone silent, unless they are merely waiting for a worker."""
        now = time.monotonic()
        if not (silent := [id for id, sent in self._sent.items() if now > sent.heard + SILENCE_SECONDS]):
            return
        # It may be our own connections that have stalled.
        if now > self._heard + SILENCE_SECONDS:
            self._disconnect(None)
        if not (connections := self._connect()):
            return
        queue = self.app.amqp.queues[queue_name()](connections[1].channel)
        queue.declare()
        waiting = queue.queue_declare().message_count
        for id in silent:
            sent = self._sent[id]
            if sent.started is not None:
                self._arrived.append((self._sent.pop(id).task, worker_process.crashed(sent.task)))
            elif waiting < SHORT_QUEUE or self._latest_started > sent.at:
                self._arrived.append((self._sent.pop(id).task, Outcome(rest=sent.task.spans, problem="lost")))
            else:
                sent.heard = now - SILENCE_SECONDS + PULSE_SECONDS
