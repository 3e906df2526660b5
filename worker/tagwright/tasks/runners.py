"""Where a feed's tasks go."""

from tagwright.indexing.work import Runner


def open_runner(url: str, broker: str | None, workers: int | None, timeout: float) -> Runner:
    # Imported here, since a local run need not wait for Celery to load.
    if broker:
        from tagwright.tasks.remote import CeleryRunner

        return CeleryRunner(broker, timeout)
    from tagwright.tasks.pool import LocalPool

    return LocalPool(url, workers, timeout)
