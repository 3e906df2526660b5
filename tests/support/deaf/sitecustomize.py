"""On PYTHONPATH, this makes a worker's first ack to Redis fail, which leaves its consumer connected and stuck."""

from kombu.transport.redis import QoS

from tagwright.tasks import progress

# So that the test need not wait as long as a real worker would.
progress.STUCK_SECONDS, progress.WATCH_SECONDS = 2.0, 0.5

ack = QoS.ack


def failing_once(self, delivery_tag):
    QoS.ack = ack
    raise TimeoutError


QoS.ack = failing_once
