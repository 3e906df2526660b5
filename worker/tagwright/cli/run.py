"""`tagwright run`: tag what is there, and keep following."""

import logging
import threading

from tagwright.cli.feed_options import Feeding
from tagwright.cli.feeding import confirm, open_feed, print_counts
from tagwright.cli.logs import start_logging
from tagwright.cli.monitoring import Monitoring
from tagwright.cli.options import DEFAULT_URL, Index, Json, PipelineOptions, Url
from tagwright.cli.planning import announced_plan

log = logging.getLogger(__name__)


def run(
    index: Index,
    url: Url = DEFAULT_URL,
    *,
    choices: PipelineOptions,
    feeding: Feeding,
    monitoring: Monitoring,
    as_json: Json = False,
) -> None:
    """Tag what is in an index, and then each new or edited document, until stopped."""
    from tagwright.engine.rest import connect
    from tagwright.indexing.feed import metrics, upkeep

    start_logging(as_json)
    engine = connect(url)
    plan = announced_plan(engine, url, index, choices, feeding, as_json, may_be_empty=True)
    confirm(plan, feeding.yes, as_json)
    with open_feed(engine, url, plan, feeding, retag=False) as (feed, stop):
        if plan.job and plan.job.config != feed.job.config:
            change = "The pipeline has changed" if plan.changes_pipeline else "Tagging has changed with this release"
            log.info("%s, and applies to new writes. `tagwright backfill` re-tags the rest.", change)
        monitoring.serve(lambda: metrics.feed_metrics(feed), lambda: feed.healthy)
        threading.Thread(target=upkeep.keep_up, args=(feed, stop), daemon=True).start()
        log.info("Following %s.", index)
        while not stop.is_set():
            feed.work()
            feed.wait()
    print_counts(feed.counts, as_json)
