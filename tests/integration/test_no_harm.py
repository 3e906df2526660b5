"""The ways in which a second writer can damage an index, each reproduced against the engine."""

import json
import random
import re

import pytest

from support.feeds import (
    HereRunner,
    backfill,
    create,
    document,
    follow,
    follow_for,
    open_feed,
    put,
    raw_source,
    remove,
    sources,
    while_tagging,
    writes,
    wrongly_tagged,
)
from tagwright import TagwrightError
from tagwright.engine.source import survives_update
from tagwright.indexing.feed import catch_up as backfill_module
from tagwright.indexing.feed import upkeep
from tagwright.indexing.feed.second_try import retry
from tagwright.indexing.jobs.ownership import find_job
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.work import Counts

TEXT = b'"text": "The coral reef won 3-0 against the copper mine in 1.10 days."'
NUMBERS = [
    b"1.10",
    b"0.12345678901234567890123",
    b"1e3",
    b"-0",
    b"0.0001",
    b"12345678.5",
    b"1.5",
    b"10000000000000000000001",
]


def loosely_mapped(engine, index, **settings):
    create(
        engine, index, settings=settings, dynamic=False, properties={"text": {"type": "text"}, "n": {"type": "keyword"}}
    )


# With nothing declared a write keeps `_version`. Where external versions are ruled out, it is a conditional one.
both_writes = pytest.mark.parametrize("declared", [None, "none"])


@both_writes
def test_numbers_keep_their_digits(engine, index_name, declared):
    loosely_mapped(engine, index_name)
    put(engine, index_name, {n.decode(): b'{%b, "n": %b, "deep": [{"x": %b}]}' % (TEXT, n, n) for n in NUMBERS})
    assert backfill(engine, index_name, external_versions=declared) == Counts(tagged=len(NUMBERS))
    assert backfill(engine, index_name, top=1) == Counts(tagged=len(NUMBERS))
    for number in NUMBERS:
        assert re.findall(rb'"[nx]": ?([^,}]+)', raw_source(engine, index_name, number.decode())) == [number] * 2
    assert engine.request("POST", f"/{index_name}/_count", {"query": {"term": {"n": "1.10"}}})["count"] == 1


def test_we_know_which_numbers_an_update_alters(engine, index_name):
    loosely_mapped(engine, index_name)
    rng = random.Random(0)
    values = [rng.choice([1, -1]) * rng.random() * 10 ** rng.randint(-12, 14) for _ in range(150)]
    spellings = [repr, "{:.2f}".format, "{:.6g}".format, lambda x: f"{x:.3E}".replace("E+", "E").replace("E-0", "E-")]
    raws = {str(n): b'{"n":%b}' % rng.choice(spellings)(value).encode() for n, value in enumerate(values * 3)}
    put(engine, index_name, raws)
    put(engine, index_name, {id: {"doc": {"z": 1}} for id in raws}, op="update")
    reply = engine.raw("POST", f"/{index_name}/_search", {"size": 1000})
    after = {id.decode(): kept + b"}" for id, kept in re.findall(rb'"_id":"(\d+)".*?"_source":(\{"n":[^,]+)', reply)}
    safe = [id for id, raw in raws.items() if survives_update(raw)]
    assert len(safe) > 100
    assert [raws[id] for id in safe if after[id] != raws[id]] == []


@both_writes
def test_sources_that_only_the_engine_can_parse(engine, index_name, declared):
    loosely_mapped(engine, index_name)
    odd = {
        "cut": b'{"text": "The coral reef \\ud83d"}',
        "cut and number": b'{"text": "The coral reef \\ud83d\\ude00 \\\\ud83d", "cut": "\\ude00", "n": 1.10}',
        "mark": b'\xef\xbb\xbf{"text": "The coral reef \xef\xbb\xbf"}',
        "lines": b'{\n  "text": "The coral reef // is not a comment", /* but this is */\n  "deep": {\n"n": 1.10}\n}',
    }
    for id, raw in odd.items():
        engine.request("PUT", f"/{index_name}/_doc/{id.replace(' ', '%20')}", raw)
    assert backfill(engine, index_name, external_versions=declared) == Counts(tagged=4)
    for id, raw in odd.items():
        before = json.loads(raw.replace(b"/* but this is */", b""), parse_float=str)
        after = json.loads(raw_source(engine, index_name, id), parse_float=str)
        assert "coral reef" in after.pop("autotags")["keywords"]
        assert after == before
    assert remove(engine, index_name)[0].tagged == 4


def test_ingest_pipelines_never_run_again(engine, index_name):
    engine.request(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "runs", "value": "x"}}]}
    )
    loosely_mapped(engine, index_name)
    put(engine, index_name, {"plain": b"{%b}" % TEXT, "number": b'{%b, "n": 1.10}' % TEXT})
    settings = {"default_pipeline": index_name, "final_pipeline": index_name}
    engine.request("PUT", f"/{index_name}/_settings", settings)
    assert backfill(engine, index_name, external_versions="none") == Counts(tagged=1, skipped=1)
    (failure,) = job_status(engine, index_name).failures
    assert (failure.id, failure.kind, "final pipeline" in failure.reason) == ("number", "skipped", True)

    engine.request("PUT", f"/{index_name}/_settings", {"final_pipeline": None})
    assert retry(engine, find_job(engine, index_name), index_name, HereRunner(engine)) == Counts(tagged=1)
    assert [("runs" in source, "autotags" in source) for source in sources(engine, index_name).values()] == [
        (False, True)
    ] * 2
    assert job_status(engine, index_name).skipped == 0


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ({"enabled": False}, "no _source"),
        ({"excludes": ["secret"]}, "_source.excludes"),
        ({"includes": ["text"]}, "includes"),
    ],
)
def test_an_index_with_a_partial_source_is_refused(engine, index_name, source, reason):
    create(engine, index_name, _source=source)
    put(engine, index_name, 2)
    with pytest.raises(TagwrightError, match=reason):
        backfill(engine, index_name)
    put(engine, f"{index_name}-fine", 2)
    assert backfill(engine, f"{index_name}*", unfinished=[index_name]) == Counts(tagged=2)
    assert writes(engine, index_name) == 2


@both_writes
def test_the_application_wins_a_race(engine, index_name, monkeypatch, declared):
    put(engine, index_name, 3)

    def act():
        put(engine, index_name, {"0": {"text": "Glacier melt."}})
        engine.request("DELETE", f"/{index_name}/_doc/1")

    while_tagging(monkeypatch, act)
    assert backfill(engine, index_name, external_versions=declared) == Counts(tagged=2, conflicts=2)
    assert sorted(sources(engine, index_name)) == ["0", "2"]
    assert not wrongly_tagged(engine, index_name)


@pytest.mark.parametrize("recreated", [False, True])
def test_a_stale_write_reaches_no_deleted_or_recreated_index(engine, index_name, monkeypatch, recreated):
    put(engine, index_name, 1)
    deleted = []

    def delete_after_the_last_check(engine):
        deleted.append(engine.request("DELETE", f"/{index_name}"))
        if recreated:
            put(engine, index_name, {"0": {"text": "Another document with the same number."}})
        monkeypatch.undo()
        return set()

    monkeypatch.setattr("tagwright.indexing.write.destination.under_by_query", delete_after_the_last_check)
    with open_feed(engine, index_name) as feed:
        follow(feed, lambda: deleted)
    assert feed.counts == Counts()
    assert writes(engine, index_name) == 1 if recreated else engine.optional("GET", f"/{index_name}") is None
    assert engine.request("GET", "/_resolve/index/tagwright-write-*")["indices"] == []


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("blocks.write", True, "blocks.write"),
        ("blocks.read_only", True, "read_only"),
        ("refresh_interval", "-1", "bulk load"),
    ],
)
def test_pauses_say_why_and_end(engine, index_name, setting, value, reason):
    put(engine, index_name, 5)
    engine.request("PUT", f"/{index_name}/_settings", {f"index.{setting}": value})
    try:
        with open_feed(engine, index_name) as feed:
            follow(feed, lambda: feed.indices[0].hold)
            assert reason in job_status(engine, index_name).indices[0].paused
            assert writes(engine, index_name) == 5
            engine.request("PUT", f"/{index_name}/_settings", {f"index.{setting}": None})
            follow(feed, lambda: feed.counts.tagged == 5)
    finally:
        engine.request("PUT", f"/{index_name}/_settings", {f"index.{setting}": None})


def test_a_backfill_finishes_the_writable_indices(engine, index_name, monkeypatch):
    monkeypatch.setitem(backfill_module.PATIENCE, "blocked", 0.2)
    for name, settings in (("open", {}), ("blocked", {"blocks.write": True}), ("loading", {"refresh_interval": "-1"})):
        put(engine, f"{index_name}-{name}", 4)
        engine.request("PUT", f"/{index_name}-{name}/_settings", settings or {"priority": 1})
    blocked, loading = f"{index_name}-blocked", f"{index_name}-loading"
    assert backfill(engine, f"{index_name}-*", unfinished=[blocked, loading]) == Counts(tagged=4)
    assert backfill(engine, f"{index_name}-*", unfinished=[blocked], during_loads=True) == Counts(tagged=4)


def test_a_by_query_task_is_not_aborted(engine, index_name):
    put(engine, index_name, 6)
    engine.request("PUT", f"/{index_name}/_alias/{index_name}-alias")
    slowly = {"wait_for_completion": False, "scroll_size": 1, "requests_per_second": 0.01}
    task = engine.request("POST", f"/{index_name}-alias/_update_by_query", **slowly)["task"]
    with open_feed(engine, index_name) as feed:
        follow(feed, lambda: feed.indices[0].hold)
        follow_for(feed, 0.6)
        assert "by query" in job_status(engine, index_name).indices[0].paused
        assert feed.counts == Counts()
        engine.request("POST", f"/_update_by_query/{task}/_rethrottle", requests_per_second=-1)
        follow(feed, lambda: feed.counts.tagged == 6)
    result = engine.request("GET", f"/_tasks/{task}", wait_for_completion=True)["response"]
    assert (result["updated"], result["version_conflicts"]) == (6, 0)


def test_a_document_that_the_engine_rejects_is_recorded_until_it_is_deleted(engine, index_name):
    create(engine, index_name, dynamic=False, properties={"text": {"type": "text"}})
    put(engine, index_name, {"bad": document(1, size="confidential"), "good": document(2)})
    engine.request("PUT", f"/{index_name}/_mapping", {"properties": {"size": {"type": "long"}}})
    assert backfill(engine, index_name) == Counts(tagged=1, failed=1)
    (failure,) = job_status(engine, index_name).failures
    assert (failure.id, "size" in failure.reason, "confidential" in failure.reason) == ("bad", True, False)
    engine.request("DELETE", f"/{index_name}/_doc/bad")
    upkeep.tidy(engine, find_job(engine, index_name))
    assert job_status(engine, index_name).failed == 0
