"""Following an application that writes without pause, deletes by query, or has many indices."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.feeds import HereRunner, backfill, create, document, follow, keywords, open_feed, put, wrongly_tagged
from tagwright.engine import reads, writes
from tagwright.engine.rest import Engine
from tagwright.indexing.feed import restless
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.work import Halt
from tagwright.indexing.write import crossings

SECRET = {"text": "Ilse Brandvold signed. Ilse Brandvold runs the copper mine."}
REDACTED = {"text": "The owner signed, and runs the copper mine."}


@contextmanager
def updating(engine, index, edits, pause):
    """Sends each document its edit, given a counter, again and again. Afterwards no write may be missing."""
    stop, counter = threading.Event(), itertools.count(1)

    def write():
        while not stop.wait(pause):
            number = next(counter)
            for id, edit in edits.items():
                body = {"doc": edit(number) | {"views": number}, "doc_as_upsert": True}
                engine.request("POST", f"/{index}/_update/{id}", body, routing="r", retry_on_conflict=9)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            yield
        finally:
            stop.set()
        writing.result()
    assert {held(engine, index, id)["views"] for id in edits} == {next(counter) - 1}


def held(engine, index, id):
    return engine.optional("GET", f"/{index}/_source/{id}", routing="r") or {}


def words(engine, index, id):
    return str(held(engine, index, id).get("autotags", "")).lower()


@pytest.mark.parametrize("pause", [0.1, 0])
def test_documents_that_never_settle_lose_old_words_and_get_tags(engine, index_name, monkeypatch, pause):
    monkeypatch.setattr(restless, "LOOK_SECONDS", 0.1)
    create(engine, index_name, shards=2)
    put(engine, index_name, {"counted": SECRET, "rewritten": SECRET}, routing="r")
    edits = {
        "counted": lambda number: REDACTED,
        "rewritten": lambda number: {"text": f"The copper mine gave {number} tons."},
        "new": lambda number: REDACTED,
    }
    lags = []

    def done():
        lags.append(feed.lag)
        found = {id: words(engine, index_name, id) for id in edits}
        return "brandvold" not in str(found) and "copper" in found["new"] and "copper" in found["counted"]

    with open_feed(engine, index_name, settle=0) as feed:
        follow(feed, lambda: feed.counts.tagged == 2)
        assert "brandvold" in words(engine, index_name, "counted")
        # Long enough that no document ever settles. The looks are then further apart than a saved lag is old.
        feed.settle = 0.7
        with updating(engine, index_name, edits, pause):
            follow(feed, done)
        assert max(lags) > 0.7
        follow(feed, lambda: not wrongly_tagged(engine, index_name))


def test_a_backfill_waits_for_a_document_that_never_settles(engine, index_name, monkeypatch):
    monkeypatch.setattr(restless, "LOOK_SECONDS", 0.1)
    put(engine, index_name, {"busy": REDACTED}, routing="r")
    with updating(engine, index_name, {"busy": lambda number: {}}, 0.05):
        backfill(engine, index_name, settle=0.5)
        assert "copper" in words(engine, index_name, "busy")


@pytest.mark.parametrize("crossing", [True, False])
def test_a_delete_by_query_during_a_write_of_ours_is_named(engine, index_name, monkeypatch, caplog, crossing):
    """It is over before our write returns, so the task list never shows it. An export's scroll is not named."""
    put(engine, index_name, 10)
    write, scrolls = writes.write, []

    def crossed(engine, name, actions, **options):
        if len(actions) > 1 and crossing:
            engine.request("POST", f"/{index_name}/_delete_by_query", {"query": {"ids": {"values": ["3"]}}})
        elif len(actions) > 1:
            scrolls.append(engine.request("POST", f"/{index_name}/_search", scroll="1m", size=1)["_scroll_id"])
        return write(engine, name, actions, **options)

    monkeypatch.setattr(writes, "write", crossed)
    with caplog.at_level("WARNING"):
        assert backfill(engine, index_name).tagged == (9 if crossing else 10)
    for said in (caplog.text, str(job_status(engine, index_name).notices)):
        assert (f"{index_name} may have crossed a _delete_by_query" in said) == crossing
    if scrolls:
        engine.request("DELETE", "/_search/scroll", {"scroll_id": scrolls})


@pytest.mark.parametrize("by_query", [True, False])
def test_the_rest_of_a_batch_waits_after_a_short_delete_by_query(engine, index_name, monkeypatch, by_query):
    """The next one of a series would meet the batch's later requests. A plain delete stops nothing."""
    monkeypatch.setattr("tagwright.indexing.write.destination.REQUEST_DOCUMENTS", 5)
    put(engine, index_name, 15)
    write, pending = writes.write, [True]

    def then_deleted(engine, name, actions, **options):
        results = write(engine, name, actions, **options)
        if len(actions) > 1 and pending and pending.pop():
            if by_query:
                engine.request("POST", f"/{index_name}/_delete_by_query", {"query": {"ids": {"values": ["0"]}}})
            else:
                engine.request("DELETE", f"/{index_name}/_doc/0")
        return results

    monkeypatch.setattr(writes, "write", then_deleted)
    runner = HereRunner(engine)
    assert backfill(engine, index_name, runner=runner).tagged == 15
    first = next(outcome for _, outcome in runner.done if outcome.documents)
    assert (first.counts.tagged, first.problem) == ((5, "waiting") if by_query else (15, None))


@pytest.mark.parametrize("history", ["none", "small index", "delete", "update_by_query"])
def test_requests_share_a_refresh_only_where_no_by_query_task_is_expected(engine, index_name, monkeypatch, history):
    monkeypatch.setattr("tagwright.indexing.write.destination.REQUEST_DOCUMENTS", 5)
    if history != "small index":
        monkeypatch.setattr(crossings, "UNREFRESHED_SHARE", 0.7)
    put(engine, index_name, 16 if history == "delete" else 15)
    if history == "delete":
        engine.request("DELETE", f"/{index_name}/_doc/15")
    elif history == "update_by_query":
        backfill(engine, index_name)
        script = {"source": "ctx._source.remove('autotags')"}
        engine.request("POST", f"/{index_name}/_update_by_query", {"script": script})
    write, refreshes = writes.write, []

    def noted(engine, name, actions, **options):
        refreshes.extend([options["refresh"]] * (len(actions) > 1))
        return write(engine, name, actions, **options)

    monkeypatch.setattr(writes, "write", noted)
    assert backfill(engine, index_name).tagged == 15
    assert refreshes == ([False, True, True] if history == "none" else [True] * 3)


def test_a_batch_that_stops_half_way_leaves_its_writes_searchable(engine, index_name, monkeypatch):
    monkeypatch.setattr("tagwright.indexing.write.destination.REQUEST_DOCUMENTS", 5)
    monkeypatch.setattr(crossings, "UNREFRESHED_SHARE", 1)
    create(engine, index_name, settings={"refresh_interval": "1h"})
    put(engine, index_name, 15)
    halts, runner = iter([Halt("waiting", "A task is running.")]), HereRunner(engine)
    monkeypatch.setattr(crossings.Watch, "after_delete_by_query", lambda _: next(halts))
    with open_feed(engine, index_name, runner=runner) as feed:
        follow(feed, lambda: feed.counts.tagged)
        assert reads.count(engine, index_name, {"exists": {"field": "autotags.keywords"}}) == 5


def test_on_a_first_run_new_writes_go_before_old_ones_and_read_only_indices_cost_no_requests(engine, index_name):
    names = [f"{index_name}-{day}" for day in range(6)]
    for name in names:
        put(engine, name, 40)
    engine.request("PUT", f"/{','.join(names[:3])}/_settings", {"blocks.write": True})
    asked = []
    counting = Engine(lambda method, path, *rest: asked.append(path) or engine._send(method, path, *rest))
    with open_feed(counting, f"{index_name}-*", runner=(runner := HereRunner(engine)), settle=600) as feed:
        asked.clear()
        feed.work()
        put(engine, names[3], {"new": document(1)})
        follow(feed, lambda: all(index.leased for index in feed.indices))
        time.sleep(0.05)
        feed.settle = 0
        follow(feed, lambda: feed.counts.tagged == 121 and sum(bool(index.hold) for index in feed.indices) == 3)
    first = next(task for task, _ in runner.done if task.spans)
    assert (first.index, first.spans) == (names[3], ((40, 40),))
    assert {(task.index, task.quiet) for task, _ in runner.done if task.spans} == {
        (name, name != names[3]) for name in names[3:]
    }
    assert [path for path in asked if path.startswith(tuple(f"/{name}/" for name in names[:3]))] == []
    assert keywords(engine, names[3])["new"]
