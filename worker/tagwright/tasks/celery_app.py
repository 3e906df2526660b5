"""The Celery application, as both the feed and the workers configure it."""

import os

from celery import Celery
from kombu.exceptions import KombuError

from tagwright.errors import TagwrightError
from tagwright.tasks.broker import broker_address, broker_settings

TAG_RANGE = "tagwright.tag_range"
TAG_DOCUMENTS = "tagwright.tag_documents"

# A running task says this often that it is alive, so that a dead worker is told from a slow one.
PULSE_SECONDS = 3.0
# A worker has several connections, and after a stall it waits this long on each in turn.
STALL_SECONDS = 3


def queue_name() -> str:
    return os.environ.get("TAGWRIGHT_QUEUE") or "tagwright"


def make_app(broker: str) -> Celery:
    settings = broker_settings(broker)
    # CELERY_RESULT_BACKEND in the environment outranks the setting, but not this argument.
    app = Celery("tagwright", backend=settings["result_backend"], set_as_current=False, fixups=[])
    app.conf.update(
        settings,
        accept_content=["json"],
        result_accept_content=["json"],
        result_expires=3600,
        task_default_queue=queue_name(),
        # A stalled connection has to fail before it can be replaced.
        broker_transport_options={
            "socket_timeout": STALL_SECONDS,
            "socket_connect_timeout": 5,
            "socket_keepalive": True,
            "health_check_interval": 5,
            "read_timeout": STALL_SECONDS,
            "write_timeout": STALL_SECONDS,
            "max_retries": 1,
        },
        broker_connection_timeout=5,
        broker_heartbeat=5,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        # A worker that holds tasks in reserve keeps fresh documents waiting behind them.
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_lost_wait=2.0,
    )
    return app


def broker_errors(app: Celery) -> tuple[type[BaseException], ...]:
    connection = app.connection_for_write()
    return (KombuError, OSError, *connection.connection_errors, *connection.channel_errors)


def check_broker(app: Celery, broker: str) -> None:
    """Celery itself would retry a wrong address or password for ever."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0, timeout=5)
    except broker_errors(app) as error:
        raise TagwrightError(f"Cannot use the broker at {broker_address(broker)}: {error} Check --broker.") from None
