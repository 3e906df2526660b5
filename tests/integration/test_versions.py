"""Applications with external versions, and ordinary ones, beside a job that was told nothing about them."""

import time
from contextlib import contextmanager

import pytest

from support.feeds import (
    backfill,
    create,
    document,
    follow,
    open_feed,
    put,
    remove,
    sources,
    while_tagging,
    writes,
    wrongly_tagged,
)
from support.relays import HttpRelay, forward
from tagwright import TagwrightError
from tagwright.engine.rest import connect
from tagwright.indexing.work import Counts
from tagwright.indexing.write import versioning


def versions(engine, index):
    hits = engine.request("POST", f"/{index}/_search", {"size": 10000, "version": True})["hits"]["hits"]
    return {hit["_version"] for hit in hits}


def delete_and_forget(engine, index, id):
    """As if the document had been deleted more than `index.gc_deletes` ago, with no refresh since."""
    engine.request("DELETE", f"/{index}/_doc/{id}")
    engine.request("PUT", f"/{index}/_settings", {"gc_deletes": 0})
    # The engine's clock moves in steps of 200 ms.
    time.sleep(0.5)


@contextmanager
def at_our_write(engine_url, *acts):
    """An engine whose first writes of documents each meet an `act(request)`, which may answer in the engine's place."""
    pending = list(acts[::-1])

    def answer(request):
        ours = pending and "require_alias" in request.params and b"external_gte" in request.body
        return (ours and pending.pop()(request)) or forward(engine_url, request)

    with HttpRelay(answer) as relay:
        yield connect(relay.url)
    assert not pending


@pytest.mark.parametrize("first", [1, 1_700_000_000])
def test_every_next_version_is_accepted(engine, index_name, monkeypatch, first):
    monkeypatch.setattr("tagwright.indexing.write.destination.REQUEST_DOCUMENTS", 20)
    create(engine, index_name, shards=2)
    put(engine, index_name, 60, version=first, version_type="external", routing="a")
    assert backfill(engine, index_name) == Counts(tagged=60)
    edits = {str(number): document(number + 1) for number in range(20)}
    put(engine, index_name, edits, version=first + 1, version_type="external", routing="a")
    engine.request("DELETE", f"/{index_name}/_doc/59", version=first + 1, version_type="external", routing="a")
    assert backfill(engine, index_name) == Counts(tagged=20)
    assert not wrongly_tagged(engine, index_name)
    assert remove(engine, index_name)[0].tagged == 59
    assert versions(engine, index_name) == {first, first + 1}


def test_the_default_pipeline_does_not_run_again(engine, index_name):
    engine.request(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "runs", "value": "x"}}]}
    )
    create(engine, index_name, settings={"default_pipeline": index_name})
    put(engine, index_name, 1)
    assert backfill(engine, index_name) == Counts(tagged=1)
    assert sources(engine, index_name)["0"]["runs"] == ["x"]


@pytest.mark.parametrize("declared", ["none", "spaced"])
def test_the_conditional_write_stays_where_it_is_known_to_be_safe(engine, index_name, declared):
    put(engine, index_name, 2)
    backfill(engine, index_name, external_versions=declared)
    assert versions(engine, index_name) == {2}


def test_an_equal_version_that_arrives_while_we_tag_wins(engine, index_name, monkeypatch):
    at_seven = {"version": 7, "version_type": "external_gte"}
    put(engine, index_name, 1, **at_seven)
    while_tagging(monkeypatch, lambda: put(engine, index_name, {"0": {"text": "Glacier melt."}}, **at_seven))
    assert backfill(engine, index_name) == Counts(tagged=1, conflicts=1)
    assert sources(engine, index_name)["0"]["text"] == "Glacier melt."
    put(engine, index_name, 1, **at_seven)
    with pytest.raises(TagwrightError, match="same external version"):
        backfill(engine, index_name, external_versions="repeated")


@pytest.mark.parametrize("times", [1, 2])
def test_an_equal_version_that_our_write_replaces_is_put_back(engine, engine_url, index_name, times):
    at_seven = {"version": 7, "version_type": "external_gte", "routing": "a"}
    put(engine, index_name, 2, **at_seven)
    edits = [b'{"text": "Glacier melt \\ud83d.", "n": %d.10}' % number for number in range(times)]
    acts = [lambda request, edit=edit: put(engine, index_name, {"0": edit}, **at_seven) for edit in edits]
    with at_our_write(engine_url, *acts) as racing:
        assert backfill(racing, index_name) == Counts(tagged=2, conflicts=1)
    assert engine.raw("GET", f"/{index_name}/_source/0", routing="a").startswith(edits[-1][:-1] + b',"autotags"')


def test_a_search_that_still_shows_a_forgotten_document_does_not_bring_it_back(engine, index_name, monkeypatch):
    monkeypatch.setattr(versioning, "LEAST_GC_SECONDS", 0)
    put(engine, index_name, 2)
    while_tagging(monkeypatch, lambda: delete_and_forget(engine, index_name, "0"))
    assert backfill(engine, index_name) == Counts(tagged=1, conflicts=1)
    assert (list(sources(engine, index_name)), writes(engine, index_name)) == (["1"], 4)


def test_a_late_write_that_creates_a_document_is_undone(engine, engine_url, index_name):
    put(engine, index_name, 2)
    with at_our_write(engine_url, lambda request: delete_and_forget(engine, index_name, "0")) as slow:
        assert backfill(slow, index_name) == Counts(tagged=1, conflicts=1)
    assert (list(sources(engine, index_name)), writes(engine, index_name)) == (["1"], 6)


def test_a_write_that_got_no_answer_can_never_land(engine, engine_url, index_name):
    put(engine, index_name, 2)
    held = []
    with at_our_write(engine_url, lambda request: held.append(request) or (504, {})) as gateway:
        assert backfill(gateway, index_name) == Counts(tagged=2)
    delete_and_forget(engine, index_name, "0")
    assert b"index_not_found_exception" in forward(engine_url, held[0])[1]
    assert list(sources(engine, index_name)) == ["1"]
    assert len(engine.request("GET", f"/{index_name}/_alias")[index_name]["aliases"]) == 1


def test_nothing_is_sent_after_the_deadline(engine, index_name, monkeypatch):
    put(engine, index_name, 1)
    with open_feed(engine, index_name) as feed:
        monkeypatch.setattr(versioning, "DEADLINE_SECONDS", 0)
        follow(feed, lambda: feed.indices[0].hold)
        assert writes(engine, index_name) == 1
        monkeypatch.undo()
        follow(feed, lambda: feed.counts.tagged)


@pytest.mark.parametrize("setting", ["final_pipeline", "gc_deletes"])
def test_where_neither_write_is_safe_we_ask_once(engine, index_name, setting):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", {"processors": []})
    create(engine, index_name, settings={setting: index_name if setting == "final_pipeline" else "2s"})
    put(engine, index_name, 2)
    with pytest.raises(TagwrightError, match="pass --external-versions none"):
        backfill(engine, index_name)
    with pytest.raises(TagwrightError, match=r"ingestion\.md"):
        backfill(engine, index_name, ask=lambda why: "consecutive")
    assert writes(engine, index_name) == 2
    asked = []
    for top in (1, 2):
        assert backfill(engine, index_name, top=top, ask=lambda why: asked.append(why) or "none") == Counts(tagged=2)
    assert len(asked) == 1
