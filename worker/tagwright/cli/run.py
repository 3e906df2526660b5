"""`tagwright run`: tag what is there, and keep following."""

import logging
import threading
from contextlib import closing

from tagwright.cli.feed_options import (
    SETTLE,
    TASK_TIMEOUT,
    DuringLoads,
    ExternalVersions,
    MaxRate,
    MetricsHost,
    MetricsPort,
    Settle,
    TaskTimeout,
)
from tagwright.cli.feeding import announce, print_counts, stop_on_signal
from tagwright.cli.logs import start_logging
from tagwright.cli.options import (
    DEFAULT_URL,
    Broker,
    Config,
    Fields,
    Index,
    Json,
    MethodName,
    Model,
    Top,
    Url,
    Vocabulary,
    Workers,
)

log = logging.getLogger(__name__)


def run(
    index: Index,
    url: Url = DEFAULT_URL,
    broker: Broker = None,
    config: Config = None,
    fields: Fields = None,
    method: MethodName = None,
    model: Model = None,
    top: Top = None,
    vocabulary: Vocabulary = None,
    workers: Workers = None,
    settle: Settle = SETTLE,
    max_rate: MaxRate = None,
    during_loads: DuringLoads = False,
    external_versions: ExternalVersions = None,
    task_timeout: TaskTimeout = TASK_TIMEOUT,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = "127.0.0.1",
    as_json: Json = False,
) -> None:
    """Tag what is in an index, and then each new or edited document, until stopped."""
    from tagwright.engine.client import connect
    from tagwright.indexing import metrics, preflight, upkeep
    from tagwright.indexing.feed import Feed, FeedOptions
    from tagwright.tasks.runners import open_runner

    start_logging(as_json)
    engine = connect(url)
    choices = preflight.Choices(config, fields, method, model, top, vocabulary)
    plan = preflight.plan(engine, index, choices, external_versions=external_versions, may_be_empty=True)
    announce(plan)
    with closing(open_runner(url, broker, workers, task_timeout)) as runner:
        job = preflight.begin(engine, plan, during_loads=during_loads)
        if plan.job and plan.job.config != job.config:
            log.info("The pipeline has changed, and applies to new writes. `tagwright backfill` re-tags the rest.")
        stop = stop_on_signal()
        with closing(Feed(engine, job, index, runner, FeedOptions(settle, max_rate))) as feed:
            if metrics_port:
                metrics.serve(metrics_host, metrics_port, lambda: metrics.feed_metrics(feed), lambda: feed.healthy)
            threading.Thread(target=upkeep.keep_up, args=(feed, stop), daemon=True).start()
            log.info("Following %s.", index)
            while not stop.is_set():
                feed.work()
                feed.wait()
    print_counts(feed.counts, as_json)
