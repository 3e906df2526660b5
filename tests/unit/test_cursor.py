import random
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.engine.reads import Hit
from tagwright.engine.shards import Shard, View
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.cursor import Cursor
from tagwright.indexing.jobs.records import SavedCursor
from tagwright.indexing.work import Outcome

numbers = st.sets(st.integers(0, 60))


def members(runs):
    return {number for low, high in runs for number in range(low, high + 1)}


@settings(derandomize=True, deadline=None)
@given(numbers, numbers, st.integers(0, 60), st.integers(1, 60))
def test_spans_behave_as_sets(first, second, low, count):
    runs = spans.of_numbers(first)
    assert spans.union(runs, spans.of_numbers(second)) == spans.of_numbers(first | second)
    assert members(spans.above(runs, low)) == {number for number in first if number > low}
    assert members(spans.gaps(runs, low, count)) == set(range(low, count + 1)) - first
    taken, rest = spans.split(runs, count, 100)
    assert (members(taken), members(rest)) == (set(sorted(first)[:count]), set(sorted(first)[count:]))
    assert spans.contains(runs, low) == (low in first)
    coarse = spans.coarsened(runs, 3)
    assert len(coarse) <= 3
    assert members(coarse) >= first


@pytest.mark.parametrize("seed", range(30))
def test_no_write_is_lost_whatever_happens_to_tasks_and_to_the_feed(seed):
    """The checkpoint lags behind the highest number, tasks fail or stop early, and the feed restarts from its save."""
    rng = random.Random(seed)
    cursor, saved = Cursor(SavedCursor("h")), SavedCursor("h")
    highest, checkpoint, written, done = -1, -1, {}, set()
    for now in range(400):
        calm = now >= 250
        for _ in range(0 if calm else rng.choice([0, 1, 1, 30])):
            written[highest := highest + 1] = now
        checkpoint = highest if calm else rng.randint(checkpoint, highest)
        cursor.observe(Shard("node", "h", checkpoint, highest, 0), now)
        cursor.admit(now, settle=2)
        for urgent in (True, False, False):
            if lot := cursor.take(urgent, 25, now):
                assert all(n <= checkpoint and written.get(n, -9) <= now - 2 for n in members(lot.spans))
        for lot in [lot for lot in cursor.out if calm or rng.random() < 0.6]:
            fate = "done" if calm else rng.choice(["done", "done", "part", "busy", "crashed"])
            if fate == "crashed" and not cursor.strike(lot, 99):
                continue
            did, rest = spans.split(lot.spans, {"done": 10**6, "part": 3, "busy": 0}[fate], 999)
            own = spans.between(highest + 1, highest := highest + len(members(did) & written.keys() - done))
            done |= members(did)
            cursor.confirm(lot, Outcome(rest=rest, own=own, documents=spans.width(did)), 25, trust_own=True)
        if rng.random() < 0.3:
            saved = cursor.saved()
        if not calm and rng.random() < 0.03:
            cursor = Cursor(saved)
    assert done >= written.keys()
    assert cursor.reached(highest)


@pytest.mark.parametrize(("old", "settle", "early"), [(99_999, 2, 20_000), (9, 2, 10), (99_999, 60, 0)])
def test_a_backfill_begins_with_the_writes_that_have_surely_settled(old, settle, early):
    cursor = Cursor(SavedCursor("h"), old)
    cursor.observe(Shard("node", "h", 99_999, 99_999, 0), 100.0)
    assert cursor.admit(100.0, settle) == bool(early)
    assert cursor.pending == spans.between(0, early - 1)
    assert not cursor.admit(101.0, settle) and cursor.refreshed <= cursor.newest
    assert cursor.admit(100.0 + settle, settle)
    assert cursor.pending == ((0, 99_999),)


def test_a_poisonous_number_is_cornered_in_a_few_rounds():
    cursor = Cursor(SavedCursor("h", 3999, ((0, 3999),)))
    deaths, isolated = 0, []
    while lot := cursor.take(False, 4000, 0):
        if 1234 in members(lot.spans):
            deaths += 1
            if not cursor.strike(lot, 2):
                continue
            isolated.append(lot.spans)
        cursor.confirm(lot, Outcome(), 4000, trust_own=True)
    assert (isolated, cursor.pending) == ([((1234, 1234),)], ())
    assert deaths <= 5


def test_a_new_primary_is_refreshed_and_recent_numbers_are_read_again():
    cursor = Cursor(SavedCursor("h", 9, ((0, 9),)))
    cursor.observe(Shard("first", "h", 9, 9, 0), 0)
    for now in (1, 100):
        cursor.confirm(cursor.take(False, 5, now), Outcome(documents=5), 5, trust_own=True)
    cursor.observe(Shard("first", "h", 9, 9, 0), 101)
    assert (cursor.pending, cursor.newest) == ((), 0)
    cursor.observe(Shard("second", "h", 9, 9, 0), 102)
    assert (cursor.pending, cursor.newest) == (((5, 9),), 102)


def simulate(schedules, latency):
    """For two minutes, in ticks of 0.2 s, of a feed on documents that are written when their schedule says.

    Returns the ticks at which a task read each document, and the documents that were ever sent by id.
    """
    cursor, numbers, highest = Cursor(SavedCursor("h")), {}, -1
    reader = SimpleNamespace(first=lambda *_, **__: [Hit("i", id, number, 1, 1) for id, number in numbers.items()])
    read, chased = {id: [0] for id in schedules}, set()
    for tick in range(600):
        now = tick / 5
        for id in (id for id, is_written in schedules.items() if is_written(tick)):
            numbers[id] = highest = highest + 1
        cursor.observe(Shard("node", "h", highest, highest, 0), now)
        if cursor.restless.wants_look(cursor.is_idle, now, 2):
            cursor.restless.look(reader, View(), cursor.unconfirmed, highest, now)
        cursor.admit(now, 2)
        while cursor.take(True, 100, now):
            pass
        for lot in [lot for lot in cursor.out if now >= lot.sent + latency]:
            found = [id for id, number in numbers.items() if spans.contains(lot.spans, number) or (id, None) in lot.ids]
            for id in found:
                read[id].append(tick)
            chased.update(id for id, _ in lot.ids)
            outcome = Outcome(documents=len(found), found=spans.of_numbers(numbers[id] for id in found if lot.spans))
            cursor.confirm(lot, outcome, 100, trust_own=True)
    return read, chased


@pytest.mark.parametrize("latency", [0, 0.4, 3])
def test_a_document_is_read_every_30_s_however_often_it_is_written(latency):
    read, _ = simulate({str(every): lambda tick, every=every: tick % every == 0 for every in range(1, 50)}, latency)
    assert max(later - earlier for ticks in read.values() for earlier, later in pairwise([*ticks, 600])) <= 30 * 5


def test_a_document_that_settles_between_its_writes_is_never_sent_by_id():
    schedules = {str(every): lambda tick, every=every: tick % every == 0 for every in (5, *range(15, 50))}
    assert simulate(schedules, 0.2)[1] == {"5"}
