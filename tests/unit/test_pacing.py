"""How large tasks are, and when they go. Times are made up, so nothing here waits."""

import pytest

from tagwright.engine.shards import IndexStats, Scrolls
from tagwright.indexing.feed import pacing
from tagwright.indexing.feed.pacing import Courtesy, TaskSize, Throttle
from tagwright.indexing.work import Outcome


def settled_size(tagging, waiting=0.0, round_trip=0.0, size=1000):
    """The limit after some tasks whose documents each take these seconds and bytes."""
    task = TaskSize()
    for _ in range(12):
        count = task.limit
        seconds = round_trip + count * (tagging + waiting)
        task.learn(Outcome(documents=count, size=count * size, seconds=seconds, tagging_seconds=count * tagging))
        assert 1 <= task.limit <= 4 * count
    return task.limit


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ({"tagging": 0.01}, 50),
        ({"tagging": 5}, 1),
        ({"tagging": 0.0005, "waiting": 0.0005}, 500),
        ({"tagging": 1e-6}, pacing.MOST_DOCUMENTS),
        ({"tagging": 1e-6, "size": 1 << 20}, 8),
        ({"tagging": 1e-6, "round_trip": 2}, pacing.WORTH_A_ROUND_TRIP),
    ],
)
def test_a_task_is_half_a_second_of_work_within_its_limits(costs, expected):
    assert settled_size(**costs) == pytest.approx(expected, rel=0.03)


def test_trouble_halves_a_task_and_a_small_quick_one_changes_nothing():
    task = TaskSize()
    task.learn(Outcome(documents=1, seconds=0.1, tagging_seconds=0.1))
    assert task.limit == 32
    task.learn(Outcome(problem="busy"))
    assert task.limit == 16


def test_max_rate_holds_and_unused_documents_are_given_back():
    throttle, now, sent = Throttle(max_rate=100), 0.0, 0
    while now < 60:
        throttle.spend(limit := throttle.cap(4000), now)
        throttle.spend(-10, now)
        sent, now = sent + limit - 10, throttle.opens_at
    assert sent == pytest.approx(6000, rel=0.01)


def test_a_busy_engine_gets_longer_rests_which_shrink_when_it_recovers():
    throttle, now, rests = Throttle(None), 0.0, []
    for _ in range(7):
        throttle.learn(Outcome(problem="busy"), now)
        throttle.learn(Outcome(problem="busy"), now)
        rests.append(throttle.opens_at - now)
        now = throttle.opens_at
    assert rests == [0.25, 0.5, 1, 2, 4, 8, 8]
    for _ in range(10):
        throttle.learn(Outcome(documents=5), now)
    throttle.learn(Outcome(problem="busy"), now)
    assert throttle.opens_at - now == 0.25


def test_a_slow_reply_earns_a_rest_but_slow_tagging_does_not():
    throttle = Throttle(None)
    throttle.learn(Outcome(documents=1, seconds=9, tagging_seconds=8.9), 100)
    assert throttle.opens_at < 100
    throttle.learn(Outcome(documents=1, seconds=9, tagging_seconds=0.1), 100)
    assert throttle.opens_at > 100


def caps(scrolls, deletes):
    """A backlog's limit each second, while the index's counters have these values."""
    courtesy, found = Courtesy(), []
    for now, (ended, deleted) in enumerate(zip(scrolls, deletes, strict=True)):
        courtesy.observe(IndexStats("uuid", {}, Scrolls(ended, ended), deleted), now)
        found.append(courtesy.cap(4000, now))
    return found


def test_a_backlog_rests_after_a_delete_by_query_but_not_after_an_export_or_plain_deletes():
    assert caps([5, 6, 6, 6, 6], [9, 12, 12, 12, 12]) == [4000, 0, 0, 0, 4000]
    assert caps([5, 6, 7], [9, 9, 9]) == caps([5, 5, 5], [9, 12, 15]) == [4000] * 3


def test_an_endless_series_of_them_slows_a_backlog_without_stopping_it():
    assert caps(range(60), range(60))[1:] == [0] * 20 + [pacing.CAREFUL_DOCUMENTS] * 39
