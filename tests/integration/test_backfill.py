import json
import time

import pytest

from support.feeds import (
    HereRunner,
    backfill,
    create,
    document,
    facet,
    follow,
    keywords,
    open_feed,
    put,
    remove,
    sources,
    writes,
    wrongly_tagged,
)
from tagwright import TagwrightError
from tagwright.engine.rest import Engine
from tagwright.engine.shards import wanted
from tagwright.engine.state import Store, state_index
from tagwright.indexing.curate import removal
from tagwright.indexing.feed import leases
from tagwright.indexing.feed.catch_up import Backfill
from tagwright.indexing.jobs.ownership import find_job
from tagwright.indexing.jobs.records import Progress
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.work import Counts
from tagwright.indexing.write.destination import Destination
from tagwright.indexing.write.stored import read_tags


def test_tags_every_shard_and_a_rerun_reads_nothing(engine, index_name):
    create(engine, index_name, shards=3)
    put(engine, index_name, 300)
    put(engine, index_name, {"routed": document(1)}, routing="elsewhere", refresh=False)
    assert backfill(engine, index_name) == Counts(tagged=301)
    assert not wrongly_tagged(engine, index_name)
    assert facet(engine, index_name)["solar panel"] > 50
    before, runner = writes(engine, index_name), HereRunner(engine)
    assert backfill(engine, index_name, runner=runner) == Counts()
    assert (writes(engine, index_name), runner.done) == (before, [])
    status = job_status(engine, index_name)
    assert (status.documents, status.tagged, status.pending, status.outdated) == (301, 301, 0, False)


def test_fingerprints_spare_the_writes_when_the_cursors_are_lost(engine, index_name):
    put(engine, index_name, 40)
    backfill(engine, index_name)
    remove(engine, index_name, keep_tags=True)
    assert backfill(engine, index_name) == Counts(unchanged=40)


def test_an_interrupted_backfill_resumes(engine, index_name):
    put(engine, index_name, 600)
    with open_feed(engine, index_name, retag=True) as feed:
        follow(feed, lambda: feed.counts.tagged)
    assert 0 < job_status(engine, index_name).pending == 600 - feed.counts.tagged
    assert backfill(engine, index_name) == Counts(tagged=600 - feed.counts.tagged)


def test_a_document_edited_before_its_turn_is_still_tagged(engine, index_name):
    put(engine, index_name, 100)
    runner = HereRunner(engine)
    perform = runner.perform

    def edit_first(task):
        if task.spans and task.spans[0][0] == 0:
            put(engine, index_name, {"99": document(1234)}, refresh=False)
        return perform(task)

    runner.perform = edit_first
    backfill(engine, index_name, runner=runner)
    assert not wrongly_tagged(engine, index_name)


def test_a_field_for_each_language(engine, index_name):
    put(engine, index_name, {"1": {"body_en": "The coral reef is dying. A coral reef needs cold water."}})
    assert backfill(engine, index_name, fields="body_*") == Counts(tagged=1)


def test_dotted_paths_arrays_and_missing_fields(engine, index_name):
    documents = {
        "nested": {"post": {"lines": ["The coral reef is dying.", "A coral reef needs cold water."]}},
        "dotted": {"post.lines": "The steam engine is old. A steam engine burns coal."},
        "missing": {"other": "The copper mine is private."},
    }
    put(engine, index_name, documents)
    assert backfill(engine, index_name, fields="post.lines") == Counts(tagged=2, unchanged=1)
    found = keywords(engine, index_name)
    assert ("coral reef" in found["nested"], "steam engine" in found["dotted"], found["missing"]) == (True, True, [])


@pytest.mark.parametrize(
    "mapping",
    [
        {"dynamic": "strict"},
        {"dynamic": False},
        {
            "dynamic_templates": [
                {"all": {"match_mapping_type": "string", "mapping": {"type": "text", "copy_to": "everything"}}}
            ]
        },
    ],
)
def test_our_mapping_comes_before_the_first_write(engine, index_name, mapping):
    text = {"type": "text"}
    create(engine, index_name, properties={"title": text, "text": text, "everything": text}, **mapping)
    put(engine, index_name, 10)
    backfill(engine, index_name)
    assert facet(engine, index_name)
    leaked = engine.request("POST", f"/{index_name}/_count", {"query": {"exists": {"field": "everything"}}})
    assert leaked["count"] == 0


def test_a_filtered_and_routed_alias_is_read_through(engine, index_name):
    create(engine, index_name, shards=4)
    put(engine, index_name, {"in": document(1, tenant=1), "other tenant": document(2, tenant=2)}, routing="a")
    put(engine, index_name, {f"far {n}": document(n, tenant=2) for n in range(12)})
    for tenant, extra in ((1, {"routing": "a"}), (2, {})):
        engine.request(
            "PUT", f"/{index_name}/_alias/{index_name}-{tenant}", {"filter": {"term": {"tenant": tenant}}, **extra}
        )
    assert backfill(engine, f"{index_name}-1") == Counts(tagged=1)
    assert [id for id, tags in keywords(engine, index_name).items() if tags] == ["in"]
    assert backfill(engine, f"{index_name}-2") == Counts(tagged=13)


def test_a_query_limits_the_documents_and_an_edit_out_of_it_clears_tags(engine, index_name, tmp_path):
    (config := tmp_path / "p.toml").write_text("[query.term]\npublic = true\n")
    put(engine, index_name, {"a": document(1, public=True), "b": document(2, public=False)})
    assert backfill(engine, index_name, config=str(config)) == Counts(tagged=1)
    put(engine, index_name, {"a": {"doc": {"public": False, "text": "Something else."}}}, op="update")
    backfill(engine, index_name)
    assert keywords(engine, index_name) == {"a": [], "b": []}


def test_a_shrunk_index_whose_documents_share_numbers(engine, index_name):
    node = next(iter(engine.request("GET", "/_nodes/data:true/os")["nodes"]))
    create(engine, index_name, shards=6, settings={"routing.allocation.require._id": node})
    put(engine, index_name, 500)
    engine.request("PUT", f"/{index_name}/_settings", {"index.blocks.write": True})
    settings = {"index.number_of_shards": 1, "index.blocks.write": None, "index.max_result_window": 10000}
    engine.request("POST", f"/{index_name}/_shrink/{index_name}-small", {"settings": settings})
    assert backfill(engine, f"{index_name}-small") == Counts(tagged=500)


def test_a_small_result_window_and_sparse_numbers(engine, index_name):
    create(engine, index_name, settings={"max_result_window": 7})
    for _ in range(30):
        put(engine, index_name, 100, refresh=False)
    assert backfill(engine, index_name) == Counts(tagged=100)


def test_asynchronous_durability_waits_for_the_checkpoint(engine, index_name):
    create(engine, index_name, settings={"translog.durability": "async", "translog.sync_interval": "1h"})
    put(engine, index_name, 20)
    with open_feed(engine, index_name, retag=True) as feed:
        deadline = time.monotonic() + 0.5
        assert not Backfill(feed).run(lambda: time.monotonic() > deadline, lambda: None)
        # The checkpoint moves with the first write after the translog has reached the disk.
        engine.request("POST", f"/{index_name}/_flush")
        engine.optional("DELETE", f"/{index_name}/_doc/absent")
        follow(feed, lambda: feed.counts.tagged == 20)


def test_a_removed_tagger_is_emptied_and_a_model_change_can_be_taken_back(engine, index_name, tmp_path):
    (config := tmp_path / "p.toml").write_text("[taggers.keywords]\n[taggers.best]\ntop = 1\n")
    put(engine, index_name, 5)
    backfill(engine, index_name, config=str(config))
    assert all(len(source["autotags"]["best"]) == 1 for source in sources(engine, index_name).values())
    assert backfill(engine, index_name, config="default") == Counts(tagged=5)
    assert not facet(engine, index_name, "autotags.best")
    assert backfill(engine, index_name, config=str(config)) == Counts(tagged=5)
    tags = read_tags(sources(engine, index_name)["0"])["keywords"]
    assert 1 >= tags[0].score >= tags[-1].score >= 0


def test_the_rate_is_capped(engine, index_name):
    put(engine, index_name, 150)
    started = time.monotonic()
    backfill(engine, index_name, max_rate=100)
    assert time.monotonic() - started >= 1.2


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ({"secret_notes": "x y"}, {}, "Candidates: secret_notes"),
        (document(1), {"fields": "title,bdoy"}, "no field 'bdoy'. Its fields: text, title"),
        (document(1), {"fields": "autotags.keywords"}, "which we write ourselves"),
        (document(1, autotags={"keywords": ["x"]}), {}, "maps autotags.keywords as text"),
        (document(1, autotags="mine"), {}, "maps autotags as text"),
    ],
)
def test_what_cannot_work_is_refused_before_any_change(engine, index_name, source, options, message):
    put(engine, index_name, {"1": source})
    with pytest.raises(TagwrightError, match=message):
        backfill(engine, index_name, **options)
    assert (find_job(engine, index_name), writes(engine, index_name)) == (None, 1)


def test_tags_copied_into_an_index_without_our_mapping_become_searchable(engine, index_name):
    put(engine, index_name, 10)
    backfill(engine, index_name)
    create(engine, copy := f"{index_name}-copy", dynamic=False)
    engine.request("POST", "/_reindex", {"source": {"index": index_name}, "dest": {"index": copy}}, refresh=True)
    assert backfill(engine, copy) == Counts(tagged=10)
    assert facet(engine, copy) == facet(engine, index_name)


def test_one_job_owns_an_index(engine, index_name):
    put(engine, index_name, 5)
    engine.request("PUT", f"/{index_name}/_alias/{index_name}-alias")
    backfill(engine, index_name, top=2)
    with pytest.raises(TagwrightError, match="with another pipeline"):
        backfill(engine, f"{index_name}-alias", top=3)
    assert backfill(engine, f"{index_name}-alias") == Counts()
    put(engine, f"{index_name}-other", 5)
    backfill(engine, f"{index_name}-other", top=1)
    assert backfill(engine, f"{index_name}*", unfinished=[f"{index_name}-other"]) == Counts()


def test_remove_restores_each_source_and_leaves_no_state(engine, index_name):
    create(engine, index_name, shards=2)
    put(engine, index_name, 50)
    before = sources(engine, index_name)
    backfill(engine, index_name)
    key = find_job(engine, index_name).key
    counts, left = remove(engine, index_name)
    assert (counts.tagged, left, sources(engine, index_name)) == (50, {}, before)
    assert engine.request("GET", f"/{index_name}/_alias")[index_name]["aliases"] == {}
    assert key not in json.dumps(engine.optional("POST", f"/{state_index()}/_search", {"size": 10000}))
    assert backfill(engine, index_name) == Counts(tagged=50)


def test_remove_reaches_a_document_that_is_edited_before_its_turn(engine, index_name):
    put(engine, index_name, 100)
    backfill(engine, index_name)
    edits = [{"99": {"doc": {"views": 1}}}]

    def edit(counts):
        if edits:
            put(engine, index_name, edits.pop(), op="update")

    counts, left = removal.remove(engine, index_name, keep_tags=False, during_loads=False, on_page=edit)
    assert (counts.total, left, facet(engine, index_name)) == (100, {}, {})


def test_remove_says_so_where_the_application_keeps_ahead_of_it(engine, index_name, monkeypatch):
    put(engine, index_name, 2)
    backfill(engine, index_name)
    write = Destination.write

    def overtaken(self, engine, job, changes):
        put(engine, index_name, {"1": {"doc": {"seen": changes[-1].hit.seq_no}}}, op="update")
        return write(self, engine, job, changes)

    monkeypatch.setattr(Destination, "write", overtaken)
    assert "Run it again" in remove(engine, index_name)[1][index_name]
    assert find_job(engine, index_name)


def test_a_feed_does_not_bring_a_deleted_state_index_back(engine, index_name, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_STATE_INDEX", f"{index_name}-state")
    monkeypatch.setattr(leases, "BEAT_SECONDS", 0)
    put(engine, index_name, 5)
    with pytest.raises(TagwrightError, match="It was removed"), open_feed(engine, index_name) as feed:
        follow(feed, lambda: feed.counts.tagged)
        Store(engine).drop()
        follow(feed, lambda: False)
    assert engine.optional("GET", f"/{index_name}-state") is None


@pytest.mark.parametrize("target", ["", " ", ","])
@pytest.mark.parametrize("use", [remove, job_status, backfill])
def test_an_empty_name_never_means_every_index(use, target):
    # An engine that knows only its version, so that a fault here cannot harm a shared cluster.
    def send(method, path, *_):
        assert path == "/" or path.startswith(f"/{state_index()}/")
        return b'{"version": {"distribution": "opensearch"}}'

    with pytest.raises(TagwrightError, match="names no index"):
        use(Engine(send), target)


@pytest.mark.parametrize("pattern", ["*", "_all"])
def test_a_pattern_does_not_mean_the_systems_indices(pattern):
    names = ["articles", ".kibana_1", ".ds-logs-000001", state_index()]
    assert [name for name in names if wanted(name, pattern)] == ["articles", ".ds-logs-000001"]


def test_remove_refuses_while_a_feed_runs(engine, index_name):
    put(engine, index_name, 1)
    with open_feed(engine, index_name) as feed:
        follow(feed, lambda: feed.counts.tagged)
        with pytest.raises(TagwrightError, match="Stop `tagwright run` first"):
            remove(engine, index_name)


def test_state_from_a_later_release_is_refused(engine, index_name):
    store = Store(engine)
    store.ensure()
    store.save(record := Progress(key=index_name, job="", uuid="", config="", format=2))
    with pytest.raises(TagwrightError, match="has format 2"):
        store.get(Progress, index_name)
    store.delete([record])
