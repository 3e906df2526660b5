"""`tagwright retry`: another try for failed and skipped documents."""

from contextlib import closing

from tagwright.cli.feed_options import TASK_TIMEOUT, TaskTimeout
from tagwright.cli.feeding import print_counts
from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Broker, Index, Json, Url, Workers
from tagwright.errors import TagwrightError


def retry(
    index: Index,
    url: Url = DEFAULT_URL,
    broker: Broker = None,
    workers: Workers = None,
    task_timeout: TaskTimeout = TASK_TIMEOUT,
    as_json: Json = False,
) -> None:
    """Try again the documents that `status` lists as failed or skipped."""
    from tagwright.engine.dialect import check_engine
    from tagwright.engine.rest import connect
    from tagwright.indexing.feed.second_try import retry as try_again
    from tagwright.indexing.jobs.ownership import find_job
    from tagwright.tasks.runners import open_runner

    start_logging(as_json)
    check_engine(engine := connect(url))
    if (job := find_job(engine, index)) is None:
        raise TagwrightError(f"There is no job on {index!r}. Check the name, or tag it with `tagwright backfill`.")
    with closing(open_runner(url, broker, workers, task_timeout)) as runner:
        counts = try_again(engine, job, index, runner)
    print_counts(counts, as_json)
    if untagged := counts.failed + counts.skipped:
        raise TagwrightError(f"{untagged:,} still untagged. `tagwright status {index}` says why.")
