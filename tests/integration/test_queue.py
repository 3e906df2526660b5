import time
from contextlib import closing

import redis

from support.feeds import follow, follow_for, open_feed, put
from tagwright.indexing.feed import loop as feed_module
from tagwright.tasks import remote


def test_the_queue_stays_short_without_workers_and_health_says_so(engine, index_name, redis_url, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_QUEUE", index_name)
    monkeypatch.setattr(remote, "SILENCE_SECONDS", 0.05)
    monkeypatch.setattr(remote, "PULSE_SECONDS", 0.05)
    put(engine, index_name, 500)
    broker = redis.Redis.from_url(redis_url)
    with closing(remote.CeleryRunner(redis_url, 60)) as runner, open_feed(engine, index_name, runner=runner) as feed:
        follow(feed, lambda: broker.llen(index_name) >= remote.SHORT_QUEUE)
        follow_for(feed, 1.5)
        assert broker.llen(index_name) <= remote.SHORT_QUEUE + 2 * remote.FIRST_WINDOW
        assert b"solar" not in b"".join(broker.lrange(index_name, 0, -1))
        assert (feed.healthy, feed.counts.failed) == (True, 0)
        monkeypatch.setattr(feed_module, "STALLED_SECONDS", 1.0)
        time.sleep(1)
        feed.work()
        assert not feed.healthy
    broker.delete(index_name)
