"""A job as release 0.1.1 left it in a cluster, and a job with a field of its own. Never write the stored job again."""

import json
from pathlib import Path

import pytest

from support.feeds import backfill, create, document, facet, follow, open_feed, put, sources, writes
from tagwright import TagwrightError
from tagwright.engine.shards import shard_stats
from tagwright.engine.state import Store, ensure_index, files_index, state_index
from tagwright.indexing.jobs import ownership
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.jobs.taggers import tagger_of
from tagwright.indexing.work import Counts
from tagwright.indexing.write.stamping import Stamper
from tagwright.indexing.write.tag_ids import tag_ids

STORED = (Path(__file__).parent / "stored/job-0.1.1.json").read_text()
OLD = "add1eaef6339c769"


@pytest.fixture
def old_job(engine, index_name, monkeypatch):
    """Three tagged documents, and the state of their finished backfill, under this index's name, UUID and history."""
    monkeypatch.setenv("TAGWRIGHT_STATE_INDEX", f"{index_name}-state")
    create(engine, index_name, **json.loads(STORED)["mappings"])
    stats = shard_stats(engine, index_name)[index_name]
    stored = json.loads(
        STORED.replace("indexx", index_name)
        .replace("71083d3ff6741913", ownership.job_key(index_name))
        .replace("lYs5jL5rSl2PTFb1Bi3DVw", stats.uuid)
        .replace("ll-FjxkUT8ecpshEBvN6QA", stats.shards[0].history)
    )
    for _ in range(2):
        put(engine, index_name, stored["documents"])
    engine.request("PUT", f"/{index_name}/_alias/tagwright-write-{stats.uuid.encode().hex()}", {"is_hidden": True})
    Store(engine).ensure()
    ensure_index(engine, files_index(), "files")
    put(engine, state_index(), stored["state"])
    put(engine, files_index(), stored["files"])
    return ownership.find_job(engine, index_name)


def configs(engine, index):
    return {id: source["autotags"]["_details"]["config"] for id, source in sources(engine, index).items()}


def test_run_tags_new_writes_only_and_backfill_the_rest(engine, index_name, old_job):
    with open_feed(engine, index_name) as feed:
        put(engine, index_name, {"new": document(1)})
        follow(feed, lambda: feed.counts.tagged)
    new = feed.job.config
    assert OLD != new == ownership.current_config(engine, old_job)
    assert configs(engine, index_name) == {"0": OLD, "1": OLD, "2": OLD, "new": new}
    assert (writes(engine, index_name), job_status(engine, index_name).outdated) == (8, True)
    assert backfill(engine, index_name).total == 4
    assert not job_status(engine, index_name).outdated


def test_serve_inline_and_workers_need_no_feed_to_have_started(engine, index_name, old_job):
    assert "coral reef" in tagger_of(engine, old_job).tag(["The coral reef."])[0]["terms"]
    [stamp] = Stamper(engine, read_only=True).stamp(index_name, [("9", document(1))])
    put(engine, index_name, {"new": document(1)})
    assert tag_ids(engine, index_name, ["new"], 120) == Counts(tagged=1)
    assert sources(engine, index_name)["new"]["autotags"] == json.loads(json.dumps(stamp))
    assert stamp["_details"]["config"] == ownership.current_config(engine, old_job)
    assert ownership.find_job(engine, index_name).config == OLD


def test_an_index_without_our_mapping_takes_copies_in_both_formats(engine, index_name, old_job):
    [stamp] = Stamper(engine).stamp(index_name, [("9", document(1))])
    copies = sources(engine, index_name) | {"9": {"autotags": stamp}}
    put(engine, f"{index_name}-copy", copies)
    assert sources(engine, f"{index_name}-copy") == copies


def test_the_same_options_under_another_name_are_no_change(engine, index_name, old_job):
    engine.request("PUT", f"/{index_name}/_alias/{index_name}-alias")
    with open_feed(engine, f"{index_name}-alias", method="auto") as feed:
        assert feed.job.key == old_job.key


def test_a_job_that_has_been_raising_versions_is_not_asked_about_them(engine, index_name, old_job):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", {"processors": []})
    engine.request("PUT", f"/{index_name}/_settings", {"final_pipeline": index_name})
    put(engine, index_name, {"by id": document(1), "by feed": document(2)})
    assert tag_ids(engine, index_name, ["by id"], 120) == Counts(tagged=1)
    with open_feed(engine, index_name) as feed:
        follow(feed, lambda: feed.counts.tagged)
    assert feed.job.external_versions == "none"


def test_the_pipeline_names_our_field(engine, index_name, tmp_path):
    (config := tmp_path / "p.toml").write_text('output = "labels"\n')
    put(engine, index_name, {"1": document(1, autotags="mine"), "2": b'{"text": "A coral reef.", "n": 1.10}'})
    assert backfill(engine, index_name, config=str(config)) == Counts(tagged=2)
    assert "coral reef" in facet(engine, index_name, "labels.keywords")
    assert sources(engine, index_name)["1"]["autotags"] == "mine"
    assert Stamper(engine).field(index_name) == "labels"
    with pytest.raises(TagwrightError, match="keeps its tags in 'labels'"):
        backfill(engine, index_name, config="default")


def test_a_default_search_pipeline_hides_nothing(engine, index_name):
    if engine.version.get("distribution") != "opensearch":
        pytest.skip("Only OpenSearch has search pipelines.")
    hiding = {"request_processors": [{"filter_query": {"query": {"match_none": {}}}}]}
    engine.request("PUT", f"/_search/pipeline/{index_name}", hiding)
    try:
        create(engine, index_name, settings={"search.default_pipeline": index_name})
        put(engine, index_name, 3)
        assert engine.request("POST", f"/{index_name}/_count")["count"] == 0
        assert backfill(engine, index_name) == Counts(tagged=3)
        assert job_status(engine, index_name).tagged == 3
        [reply] = json.loads(engine.multi_search(index_name, {}, [{}]))["responses"]
        assert len(reply["hits"]["hits"]) == 3
    finally:
        engine.request("DELETE", f"/_search/pipeline/{index_name}")
