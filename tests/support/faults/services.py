"""Faults in processes, brokers, nodes and connections."""

import os
import shutil
import signal

import kombu
import psutil
import redis

from tagwright.demo.brokers import Redis


def _kill(trial, pid):
    # A task lasts milliseconds. Frozen first, the process is far likelier to die with one in its hands.
    if trial.rng.random() < 0.7:
        os.kill(pid, signal.SIGSTOP)
        trial.pause(0.5, 1.5)
    os.kill(pid, signal.SIGKILL)


def worker_killed(trial):
    worker = trial.rng.choice(trial.deployment.workers)
    _kill(trial, worker.pid)
    trial.pause(0, 1)
    worker.start()


def worker_child_killed(trial):
    worker = trial.rng.choice(trial.deployment.workers)

    def children():
        return [c for c in psutil.Process(worker.pid).children() if "resource_tracker" not in " ".join(c.cmdline())]

    worker.wait_until(children)
    _kill(trial, children()[0].pid)


def feed_killed(trial):
    _kill(trial, trial.deployment.feed.pid)
    trial.pause(0, 1)
    trial.deployment.feed.start()


def broker_restarted(trial):
    trial.deployment.broker.process.kill()
    trial.pause(0, 3)
    trial.deployment.broker.start()


def broker_wiped(trial):
    broker = trial.deployment.broker
    if isinstance(broker, Redis):
        with redis.Redis.from_url(broker.url) as client:
            for _ in range(100):
                client.flushall()
                trial.pause(0, 0.02)
    else:
        broker.process.kill()
        shutil.rmtree(broker.folder / "data")
        broker.start()


def tasks_repeated_and_reordered(trial):
    """With the workers away, the waiting tasks are shuffled and doubled. Later, when stale, they come once more."""
    deployment = trial.deployment
    for worker in deployment.workers:
        worker.kill()
    with kombu.Connection(deployment.broker.url) as connection:
        messages = []

        def take():
            while message := connection.default_channel.basic_get(deployment.queue, no_ack=True):
                messages.append(message)
            return len(messages) >= 2

        def publish():
            for message in trial.rng.sample(messages * 2, len(messages) * 2):
                kept = {key: message.properties.get(key) for key in ("correlation_id", "reply_to")}
                content = {"content_type": message.content_type, "content_encoding": message.content_encoding}
                connection.Producer().publish(
                    message.body, deployment.queue, headers=message.headers, **content, **kept
                )

        deployment.feed.wait_until(take, trial.patience)
        trial.pause(0.5, 1.5)
        take()
        publish()
        for worker in deployment.workers:
            worker.start()
        trial.pause(3, 4)
        publish()


def engine_restarted(trial):
    for node in trial.cluster.nodes:
        node.process.kill()
    trial.cluster.mend()


def primary_lost(trial):
    """The node with every primary dies, those of our own state among them. Tagging has to go on without it."""
    cluster = trial.cluster
    cluster.put_primaries_on(cluster.second, f"{trial.target},{trial.target}-state")
    trial.pause(0.5, 1)
    cluster.second.process.kill()


def _disturb(trial, links, state):
    for link in links:
        link.state = state
    trial.pause(1, 3)
    for link in links:
        link.state = "open"


def engine_connections_dropped(trial):
    _disturb(trial, trial.deployment.engine_links, "dropping")


def engine_connections_stalled(trial):
    _disturb(trial, trial.deployment.engine_links, "stalled")


def broker_connections_dropped(trial):
    _disturb(trial, [trial.deployment.broker_link], "dropping")


def broker_connections_stalled(trial):
    _disturb(trial, [trial.deployment.broker_link], "stalled")


FAULTS = (
    worker_killed,
    worker_child_killed,
    feed_killed,
    broker_restarted,
    broker_wiped,
    tasks_repeated_and_reordered,
    engine_restarted,
    primary_lost,
    engine_connections_dropped,
    engine_connections_stalled,
    broker_connections_dropped,
    broker_connections_stalled,
)
