"""`tagwright worker`: a Celery worker."""

from functools import partial

import typer

from tagwright.cli.logs import start_logging
from tagwright.cli.monitoring import Monitoring
from tagwright.cli.options import DEFAULT_URL, Broker, Json, Url, Workers
from tagwright.errors import TagwrightError


def worker(
    url: Url = DEFAULT_URL,
    broker: Broker = None,
    workers: Workers = None,
    *,
    monitoring: Monitoring,
    as_json: Json = False,
) -> None:
    """Do the tasks that `run` and `backfill` hand out with --broker. Pipelines and models come from the cluster."""
    if not broker:
        raise TagwrightError("A worker needs --broker, such as redis://localhost:6379/0.")
    from tagwright.threads import use_one_thread_each

    use_one_thread_each()
    from tagwright.tasks.celery_worker import Worker

    start_logging(as_json)
    celery_worker = Worker(url, broker, partial(start_logging, as_json))
    monitoring.serve(celery_worker.metrics, celery_worker.healthy)
    raise typer.Exit(celery_worker.run(workers))
