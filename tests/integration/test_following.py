import time

import pytest

from support.feeds import (
    HereRunner,
    backfill,
    create,
    document,
    facet,
    follow,
    follow_for,
    keywords,
    open_feed,
    put,
    writes,
    wrongly_tagged,
)
from tagwright.indexing.feed import leases
from tagwright.indexing.jobs import taggers
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.work import Counts, Outcome
from tagwright.indexing.write.tag_range import tag_range


def right(engine, target):
    return lambda: not wrongly_tagged(engine, target)


def refreshes(engine, index):
    return engine.request("GET", f"/{index}/_stats/refresh")["_all"]["primaries"]["refresh"]["total"]


def test_follows_every_kind_of_write(engine, index_name):
    create(engine, index_name, shards=2)
    put(engine, index_name, 6)
    by_query = {"query": {"ids": {"values": ["3"]}}, "script": {"source": "ctx._source.text = 'Glacier melt.'"}}
    edits = [
        lambda: engine.request("PUT", f"/{index_name}/_doc/new", document(77)),
        lambda: engine.request("POST", f"/{index_name}/_update/1", {"doc": {"text": "Glacier melt is fast."}}),
        lambda: put(engine, index_name, {"2": {"doc": {"title": "Volcano"}}}, op="update", refresh=False),
        lambda: engine.request("POST", f"/{index_name}/_update_by_query", by_query),
        lambda: engine.request("POST", f"/{index_name}/_update/4", {"doc": {"autotags": {"keywords": ["forged"]}}}),
        lambda: engine.request("POST", f"/{index_name}/_update/5", {"doc": {"title": "", "text": None}}),
    ]
    with open_feed(engine, index_name) as feed:
        follow(feed, right(engine, index_name))
        for edit in edits:
            edit()
            assert wrongly_tagged(engine, index_name)
            follow(feed, right(engine, index_name))
    assert keywords(engine, index_name)["5"] == []


def test_an_idle_index_gets_no_write_task_or_refresh(engine, index_name):
    create(engine, index_name, settings={"refresh_interval": "1h"})
    put(engine, index_name, 50)
    with open_feed(engine, index_name, runner=(runner := HereRunner(engine))) as feed:
        follow(feed, lambda: feed.counts.tagged == 50)
        before = writes(engine, index_name), refreshes(engine, index_name), len(runner.done)
        follow_for(feed, 0.7)
        assert (writes(engine, index_name), refreshes(engine, index_name), len(runner.done)) == before
        put(engine, index_name, {"1": {"doc": {"views": 1}}}, op="update", refresh=False)
        follow(feed, lambda: feed.counts.unchanged)
    assert feed.counts == Counts(tagged=50, unchanged=1)


def test_a_document_is_left_alone_while_the_application_keeps_writing_it(engine, index_name):
    reply = engine.request("PUT", f"/{index_name}/_doc/1", document(1))
    with open_feed(engine, index_name, settle=2) as feed:
        for number in range(12):
            follow_for(feed, 0.2)
            condition = {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}
            reply = engine.request("PUT", f"/{index_name}/_doc/1", document(number), **condition)
        follow(feed, right(engine, index_name))


def test_a_changed_pipeline_applies_to_new_writes_until_a_backfill(engine, index_name):
    put(engine, index_name, 20)
    backfill(engine, index_name, top=3)
    with open_feed(engine, index_name, top=1) as feed:
        put(engine, index_name, {"new": document(99)})
        follow(feed, lambda: feed.counts.total)
    assert wrongly_tagged(engine, index_name, top=3) == ["new"]
    assert job_status(engine, index_name).outdated
    assert backfill(engine, index_name) == Counts(tagged=20, unchanged=1)
    assert not wrongly_tagged(engine, index_name, top=1)
    assert not job_status(engine, index_name).outdated


def test_a_data_stream_across_a_rollover(engine, index_name):
    template = {"index_patterns": [f"{index_name}*"], "data_stream": {}, "priority": 900}
    engine.request("PUT", f"/_index_template/{index_name}", template)
    put(engine, index_name, {"1": document(1, **{"@timestamp": 1})}, op="create")
    with open_feed(engine, index_name) as feed:
        follow(feed, right(engine, index_name))
        engine.request("POST", f"/{index_name}/_rollover")
        put(engine, index_name, {"2": b'{"@timestamp": 2, "price": 1.10, "text": "The coral reef."}'}, op="create")
        follow(feed, right(engine, index_name))
    assert "coral reef" in facet(engine, index_name)


def test_indices_that_appear_close_and_are_recreated(engine, index_name):
    pattern, index = f"{index_name}-*", f"{index_name}-1"
    with open_feed(engine, pattern) as feed:
        follow_for(feed, 0.1)
        put(engine, index, 30)
        follow(feed, right(engine, pattern))
        engine.request("POST", f"/{index}/_close")
        follow_for(feed, 0.1)
        engine.request("POST", f"/{index}/_open")
        put(engine, index, {"after": document(5)})
        follow(feed, right(engine, pattern))
        engine.request("DELETE", f"/{index}")
        put(engine, index, 3)
        follow(feed, right(engine, pattern))


def test_a_second_feed_stands_by_and_takes_over(engine, index_name, monkeypatch):
    put(engine, index_name, 10)
    with open_feed(engine, index_name) as first, open_feed(engine, index_name) as second:
        follow(first, right(engine, index_name))
        follow_for(second, 0.2)
        assert not second.indices[0].leased
        put(engine, index_name, {"later": document(3)})
        monkeypatch.setattr(leases, "LEASE_SECONDS", 0)
        follow(second, right(engine, index_name))
        monkeypatch.undo()
        put(engine, index_name, {"last": document(4)})
        follow(first, lambda: not first.indices[0].leased)


def test_fresh_documents_go_before_a_backlog(engine, index_name):
    put(engine, index_name, 2500)
    with open_feed(engine, index_name, max_rate=200) as feed:
        follow(feed, lambda: feed.counts.tagged)
        put(engine, index_name, {"fresh": document(1)})
        follow(feed, lambda: "autotags" in engine.request("GET", f"/{index_name}/_source/fresh"))
    assert feed.counts.tagged < 1500


def test_a_worker_that_would_give_other_tags_writes_none(engine, index_name, monkeypatch):
    put(engine, index_name, 3)
    with open_feed(engine, index_name, top=7) as feed:
        monkeypatch.setattr("tagwright.tagging.keywords.auto.Auto.version", -1)
        follow(feed, lambda: feed.indices[0].hold)
        assert "other tags" in str(feed.indices[0].hold.halt)
        assert (writes(engine, index_name), feed.counts) == (3, Counts())
        monkeypatch.undo()
        taggers._loads.forget()  # The worker is started again.
        follow(feed, lambda: feed.counts.tagged == 3)


@pytest.mark.parametrize("problem", ["busy", "lost", "crashed"])
def test_work_that_comes_back_undone_is_done_later(engine, index_name, problem):
    put(engine, index_name, 60)
    runner, failed = HereRunner(engine), []

    def perform(task):
        if task.spans and len(failed) < 3:
            failed.append(time.monotonic())
            return Outcome(rest=task.spans, problem=problem, reason="Made to fail.")
        return tag_range(engine, task)

    runner.perform = perform
    assert backfill(engine, index_name, runner=runner) == Counts(tagged=60)
    assert problem != "busy" or failed[-1] - failed[0] >= 0.25
