"""For applications that queue documents themselves."""

import functools
from collections.abc import Iterable

from celery import Celery

from tagwright.batching import batches
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.application import SETTLE_SECONDS
from tagwright.tasks.broker import broker_address
from tagwright.tasks.celery_app import TAG_DOCUMENTS, broker_errors, make_app

IDS_A_TASK = 500


@functools.cache
def _app(broker: str) -> Celery:
    return make_app(broker)


def queue_documents(broker: str, index: str, ids: Iterable[str | int], settle: float = SETTLE_SECONDS) -> None:
    """Have `tagwright worker` tag these documents, `settle` seconds from now. It returns once they are queued."""
    if isinstance(ids, str):
        raise TagwrightError(f"Give a list of ids, even for one: [{ids!r:.60}].")
    app, names = _app(broker), [str(id) for id in ids]
    try:
        for batch in batches(names, IDS_A_TASK):
            app.send_task(TAG_DOCUMENTS, [index, batch], countdown=settle, ignore_result=True)
    except broker_errors(app) as error:
        raise TagwrightError(f"Cannot use the broker at {broker_address(broker)}: {error}") from None
