"""How news of a task gets from a worker to the feed: as messages to the feed's own queue, on either broker.

Celery's result backends do not serve here. Redis's would have to be polled, and RabbitMQ's reconnects unasked.
"""

import uuid
from typing import Any

from celery import Celery
from kombu import Exchange, Queue
from kombu.pools import producers

from tagwright.tasks.celery_app import STALL_SECONDS

RETRIES = {"max_retries": 20, "interval_start": 0, "interval_step": 1, "interval_max": 1}


def new_queue() -> Queue:
    # Durable, since RabbitMQ 4.3 refuses other queues unless they are exclusive.
    name = f"tagwright-replies-{uuid.uuid4().hex}"
    return Queue(name, Exchange(""), name, durable=True, auto_delete=True, expires=3600)


def reply(app: Celery, request: Any, status: str, result: Any = None) -> None:
    """Tell the sender of a Celery request that it has started, or how it ended. `status` is one of Celery's states."""
    if not request.reply_to:
        return
    # Nothing is ever read from this connection, so without RabbitMQ's confirmation a stall would last for ever.
    connection = app.connection_for_write(transport_options={"confirm_publish": True})
    with producers[connection].acquire(block=True) as producer:
        producer.publish(
            {"task_id": request.id, "status": status, "result": result},
            routing_key=request.reply_to,
            serializer="json",
            delivery_mode="transient",
            retry=True,
            retry_policy=RETRIES,
            confirm_timeout=STALL_SECONDS,
        )
