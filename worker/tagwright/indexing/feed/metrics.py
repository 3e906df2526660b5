"""Prometheus metrics of a feed, a worker and a job."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry, Metric, generate_latest

if TYPE_CHECKING:
    from tagwright.indexing.feed.loop import Feed
    from tagwright.indexing.jobs.standing import Status
    from tagwright.indexing.work import Counts

# A name that ends in _total is a counter, and any other a gauge.
HELP = {
    "documents": "Documents in the target.",
    "tagged_documents": "Documents that have at least one tag, and are not pending.",
    "pending_documents": "Documents that have not been looked at since they were written.",
    "failed_documents": "Documents that could not be tagged.",
    "skipped_documents": "Documents that no safe write exists for.",
    "paused_indices": "Indices that are not being written to.",
    "lag_seconds": "Time since the feed saw the oldest write that is still pending.",
    "documents_per_second": "The rate over the last ten seconds.",
    "following": "1 while a feed is at work.",
    "healthy": "1 while work that could be done is being done.",
    "writes_total": "Documents written.",
    "unchanged_total": "Documents that needed no write.",
    "skips_total": "Documents skipped.",
    "failures_total": "Documents that failed.",
    "conflicts_total": "Writes dropped because the application wrote first.",
}


class _Snapshot:
    def __init__(self, values: Mapping[str, float], labels: dict[str, str]) -> None:
        self.values, self.labels = values, labels

    def collect(self) -> Iterable[Metric]:
        for name, value in self.values.items():
            kind = "counter" if name.endswith("_total") else "gauge"
            metric = Metric(f"tagwright_{name.removesuffix('_total')}", HELP[name], kind)
            metric.add_sample(f"tagwright_{name}", self.labels, float(value))
            yield metric


def exposition(values: Mapping[str, float], **labels: str) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Snapshot(values, labels))
    return generate_latest(registry)


def count_values(counts: "Counts") -> dict[str, float]:
    return {
        "writes_total": counts.tagged,
        "unchanged_total": counts.unchanged,
        "skips_total": counts.skipped,
        "failures_total": counts.failed,
        "conflicts_total": counts.conflicts,
    }


def feed_metrics(feed: "Feed") -> bytes:
    values = {
        "lag_seconds": feed.lag,
        "documents_per_second": feed.rate,
        "paused_indices": sum(index.hold is not None for index in feed.indices),
        "following": any(index.leased for index in feed.indices),
        "healthy": feed.healthy,
    }
    return exposition(values | count_values(feed.counts), target=feed.target.name)


def status_metrics(status: "Status") -> bytes:
    values = {
        "documents": status.documents,
        "tagged_documents": status.tagged,
        "pending_documents": status.pending,
        "failed_documents": status.failed,
        "skipped_documents": status.skipped,
        "paused_indices": sum(index.paused is not None for index in status.indices),
        "lag_seconds": float("nan") if status.lag is None else status.lag,
        "documents_per_second": status.rate,
        "following": status.following,
        "writes_total": status.writes,
        "conflicts_total": status.conflicts,
    }
    return exposition(values, target=status.target)
