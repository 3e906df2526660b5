import json

import pytest

from support.feeds import HereRunner, backfill, create, document, facet, keywords, put, sources, writes
from tagwright import Tagger
from tagwright.engine.state import state_index
from tagwright.indexing.curate.curation import CorrectionError, Curation
from tagwright.indexing.feed import upkeep
from tagwright.indexing.jobs.ownership import find_job
from tagwright.indexing.work import Counts
from tagwright.indexing.write.destination import our_mapping
from tagwright.indexing.write.stamping import Stamper


@pytest.fixture
def curation(engine, index_name):
    create(engine, index_name, shards=2)
    put(engine, index_name, {str(number): document(number, tenant=number % 2) for number in range(30)})
    backfill(engine, index_name)
    return Curation(engine, index_name)


def test_blocks_and_merges_touch_only_their_documents_and_can_be_undone(engine, index_name, curation):
    before, counts, written = keywords(engine, index_name), facet(engine, index_name), writes(engine, index_name)
    block = curation.block("keywords", "solar panel")
    curation.apply(0)
    assert writes(engine, index_name) - written == counts["solar panel"]
    merges = [curation.merge("keywords", "heat pump", "Heating"), curation.merge("keywords", "Heating", "Energy")]
    curation.apply(0)
    after = facet(engine, index_name)
    assert (after["Energy"], {"solar panel", "heat pump", "Heating"} & after.keys()) == (counts["heat pump"], set())
    with pytest.raises(CorrectionError, match="already leads to"):
        curation.merge("keywords", "Energy", "heat pump")
    assert backfill(engine, index_name).tagged == 0
    for correction in (block, *merges):
        curation.undo(correction.key)
    curation.apply(0)
    assert (keywords(engine, index_name), curation.corrections()) == (before, [])


def test_a_documents_corrections_survive_reindexing_and_retagging(engine, index_name, curation):
    best = keywords(engine, index_name)["1"][0]
    curation.remove(index_name, "1", None, "keywords", best)
    curation.add(index_name, "1", None, "keywords", "Editor's pick")
    curation.apply(0)
    for act in (lambda: None, lambda: put(engine, index_name, {"1": document(1)})):
        act()
        backfill(engine, index_name, top=4)
        tags = keywords(engine, index_name)["1"]
        assert (tags[0], best in tags) == ("Editor's pick", False)


def test_a_closed_index_does_not_fail_the_tidying(engine, index_name):
    for name in "ab":
        put(engine, f"{index_name}-{name}", 2)
    backfill(engine, pattern := f"{index_name}-*")
    curation = Curation(engine, pattern)
    curation.add(f"{index_name}-a", "1", None, "keywords", "pick")
    engine.request("DELETE", f"/{index_name}-a/_doc/1")
    engine.request("POST", f"/{index_name}-b/_close")
    assert not upkeep.tidy(engine, find_job(engine, pattern))
    # The closed index may be where the document has gone.
    assert [correction.missing_since for correction in curation.corrections()] == [None]


def test_a_deleted_document_leaves_nothing_in_our_state(engine, index_name, curation, monkeypatch):
    monkeypatch.setattr(upkeep, "DOCUMENT_GRACE_SECONDS", 0.1)
    curation.add(index_name, "1", None, "keywords", "very private")
    curation.add(index_name, "2", None, "keywords", "stays")
    engine.request("DELETE", f"/{index_name}/_doc/1")
    backfill(engine, index_name)
    assert "very private" not in json.dumps(engine.request("POST", f"/{state_index()}/_search", {"size": 10000}))
    assert [correction.tag for correction in curation.corrections()] == ["stays"]


def test_a_filtered_alias_corrects_only_its_own_documents(engine, index_name, curation):
    for tenant in (0, 1):
        engine.request("PUT", f"/{index_name}/_alias/{index_name}-{tenant}", {"filter": {"term": {"tenant": tenant}}})
    curation.block("keywords", "olive harvest")
    inside = Curation(engine, f"{index_name}-0")
    inside.block("keywords", "solar panel")
    inside.apply(0)
    put(engine, index_name, {f"new {tenant}": {"text": "A solar panel.", "tenant": tenant} for tenant in (0, 1)})
    backfill(engine, index_name)
    assert "solar panel" not in facet(engine, f"{index_name}-0")
    assert "solar panel" in keywords(engine, index_name)["new 1"]
    assert ([c.tag for c in inside.corrections()], Curation(engine, f"{index_name}-1").corrections()) == (
        ["solar panel"],
        [],
    )


def test_a_block_made_during_a_task_still_reaches_its_documents(engine, index_name, curation, monkeypatch):
    put(engine, index_name, {"new": {"text": "A solar panel."}})
    scored = Tagger.scored_inputs

    def block_meanwhile(self, inputs):
        monkeypatch.undo()
        curation.block("keywords", "solar panel")
        curation.apply(0)
        return scored(self, inputs)

    monkeypatch.setattr(Tagger, "scored_inputs", block_meanwhile)
    backfill(engine, index_name, runner=HereRunner(engine))
    backfill(engine, index_name)
    assert "solar panel" not in facet(engine, index_name)


def test_a_rebuilt_index_is_tagged_like_the_alias_before_the_swap(engine, index_name):
    old, new, alias = f"{index_name}-1", f"{index_name}-2", f"{index_name}-alias"
    put(engine, old, 20)
    engine.request("PUT", f"/{old}/_alias/{alias}")
    backfill(engine, alias, top=2)
    Curation(engine, alias).add(old, "fresh", None, "keywords", "Chosen")
    Curation(engine, alias).block("keywords", "solar panel")
    Curation(engine, alias).apply(0)
    create(engine, new, shards=2, **our_mapping(["keywords"]))
    engine.request("POST", "/_reindex", {"source": {"index": old}, "dest": {"index": new}}, refresh=True)
    put(engine, new, {"fresh": {"text": "A solar panel and a heat pump."}})
    assert backfill(engine, new, like=alias) == Counts(tagged=1, unchanged=20)
    assert keywords(engine, new)["fresh"] == ["Chosen", "heat pump"]
    engine.request(
        "POST", "/_aliases", {"actions": [{"add": {"index": new, "alias": alias}}, {"remove_index": {"index": old}}]}
    )
    assert backfill(engine, alias) == Counts()
    assert len(Curation(engine, alias).corrections()) == 2


def test_a_stamp_is_what_a_worker_writes(engine, index_name, curation):
    curation.block("keywords", "solar panel")
    curation.apply(0)
    stamps = Stamper(engine).stamp(index_name, [(str(number), document(number)) for number in range(30)])
    stored = sources(engine, index_name)
    assert json.loads(json.dumps(stamps)) == [stored[str(number)]["autotags"] for number in range(30)]
