"""On PYTHONPATH, this makes a worker's first ack to Redis fail, which leaves its consumer connected and stuck."""

from kombu.transport.redis import QoS

ack = QoS.ack


def failing_once(self, delivery_tag):
    QoS.ack = ack
    raise TimeoutError


QoS.ack = failing_once
