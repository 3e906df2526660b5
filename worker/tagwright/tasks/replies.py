"""How results get from a worker to the feed: as messages to the feed's own queue, on either broker."""

from typing import Any

from celery.backends.rpc import RPCBackend
from kombu.pools import producers

from tagwright.tasks.celery_app import STALL_SECONDS


class Replies(RPCBackend):
    def on_task_call(self, producer: Any, task_id: str) -> None:
        """The feed declares its queue on connecting. Celery would again for each task, and reconnect unasked."""

    def store_result(
        self, task_id: str, result: Any, state: str, traceback: Any = None, request: Any = None, **_: Any
    ) -> Any:
        # Nothing is ever read from this connection, so without RabbitMQ's confirmation a stall would last for ever.
        connection = self.app.connection_for_write(transport_options={"confirm_publish": True})
        routing_key, correlation_id = self.destination_for(task_id, request)
        if routing_key:
            with producers[connection].acquire(block=True) as producer:
                producer.publish(
                    self._to_result(task_id, state, result, traceback, request),
                    exchange=self.exchange,
                    routing_key=routing_key,
                    correlation_id=correlation_id,
                    serializer=self.serializer,
                    delivery_mode=self.delivery_mode,
                    retry=True,
                    retry_policy=self.retry_policy,
                    confirm_timeout=STALL_SECONDS,
                )
        return result
