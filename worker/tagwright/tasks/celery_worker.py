"""A Celery worker's main process."""

import logging
import secrets
import socket
import warnings
from collections.abc import Callable

from celery.exceptions import SecurityWarning

from tagwright import threads
from tagwright.engine import dialect
from tagwright.engine.rest import connect
from tagwright.indexing.feed import metrics
from tagwright.tasks import celery_tasks
from tagwright.tasks.broker import broker_address
from tagwright.tasks.celery_app import check_broker, make_app, queue_name
from tagwright.tasks.progress import Ledger, is_stuck, watched_consumer
from tagwright.tasks.worker_process import START_SECONDS

log = logging.getLogger(__name__)

STALLED_SECONDS = 60.0


class Worker:
    def __init__(self, url: str, broker: str, start_logging: Callable[[], None]) -> None:
        """Each of the worker's processes calls `start_logging`, so it must be possible to pickle it."""
        self.address, self.ledger = broker_address(broker), Ledger()
        self.app = make_app(broker)
        self.app.conf.update(
            imports=[celery_tasks.__name__],
            tagwright_site=celery_tasks.Site(url, self.ledger, start_logging),
            worker_proc_alive_timeout=START_SECONDS,
        )
        dialect.check_engine(connect(url))
        check_broker(self.app, broker)

    def healthy(self) -> bool:
        return is_stuck(self.app, self.ledger, STALLED_SECONDS) is False

    def metrics(self) -> bytes:
        return metrics.exposition(metrics.count_values(self.ledger.counts))

    def run(self, workers: int | None) -> int:
        """Until SIGTERM or Ctrl-C, after which running tasks finish. Returns the exit status."""
        # Celery warns against root because of pickle, which we do not accept.
        warnings.filterwarnings("ignore", category=SecurityWarning)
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
