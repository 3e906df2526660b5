"""The short fault suite. benchmarks/faults.py is the long one, which also times each recovery."""

from support.faults import indices, services
from support.faults.trial import Trial
from tagwright.demo.brokers import RabbitMQ, Redis


def test_every_document_ends_with_the_tags_of_its_text(cluster, cluster_name, tmp_path):
    with Redis() as broker, Trial(cluster_name, cluster, broker, tmp_path, seed=1) as trial:
        # Faults come in groups, so that their waits for a timeout or a lease overlap.
        trial.inject(services.worker_child_killed, services.broker_wiped, services.worker_killed)
        trial.inject(services.tasks_repeated_and_reordered, indices.deleted_and_recreated)
        trial.inject(indices.shrink, indices.restored, indices.closed_and_opened)
        trial.inject(services.engine_connections_dropped, services.feed_killed, services.primary_lost)


def test_rabbitmq_can_lose_everything(cluster, cluster_name, tmp_path):
    with RabbitMQ() as broker, Trial(cluster_name, cluster, broker, tmp_path, seed=2, external=False) as trial:
        trial.inject(services.broker_wiped, indices.rollover)
