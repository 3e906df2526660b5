import json

import pytest

from support.feeds import HereRunner, backfill, create, document, facet, keywords, put, sources, writes
from tagwright import Tagger
from tagwright.engine.state import Store, state_index
from tagwright.indexing.curate import removal, whereabouts
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.curate.objections import CorrectionError
from tagwright.indexing.feed import upkeep
from tagwright.indexing.jobs.ownership import find_job
from tagwright.indexing.work import Counts
from tagwright.indexing.write.field_mapping import our_mapping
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
    engine.request("POST", f"/{index_name}-a/_close")
    upkeep.tidy(engine, find_job(engine, pattern))
    assert [correction.missing_since for correction in curation.corrections()] == [None]


def test_a_deleted_documents_corrections_wait_for_it_and_then_go(engine, index_name, curation, monkeypatch):
    curation.add(index_name, "1", None, "keywords", "very private")
    curation.add(index_name, "2", None, "keywords", "stays")
    engine.request("DELETE", f"/{index_name}/_doc/1")
    backfill(engine, index_name)
    put(engine, index_name, {"1": document(1)})
    backfill(engine, index_name)
    assert keywords(engine, index_name)["1"][0] == "very private"
    engine.request("DELETE", f"/{index_name}/_doc/1")
    monkeypatch.setattr(whereabouts, "GRACE_SECONDS", 0)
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


def swap(engine, alias, old, new):
    actions = [{"add": {"index": new, "alias": alias}}, {"remove": {"index": old, "alias": alias}}]
    engine.request("POST", "/_aliases", {"actions": actions})


def picked(engine, target):
    engine.request("POST", f"/{target}/_refresh")
    hits = engine.request("POST", f"/{target}/_search", {"query": {"term": {"autotags.keywords": "pick"}}})["hits"]
    return {(hit["_index"].rpartition("-")[2], hit.get("_routing")) for hit in hits["hits"]}


@pytest.mark.parametrize("other", [7, 8], ids=["the same text", "another text"])
def test_a_correction_belongs_to_one_document(engine, index_name, other):
    acme, globex, pattern = f"{index_name}-acme", f"{index_name}-globex", f"{index_name}-*"
    create(engine, acme, shards=2)
    put(engine, acme, {"7": document(7)}, routing="a")
    put(engine, acme, {"7": document(other)}, routing="b")
    put(engine, globex, {"7": document(other)}, routing="a")
    backfill(engine, pattern)
    assert engine.request("POST", f"/{pattern}/_count")["count"] == 3
    Curation(engine, pattern).add(acme, "7", "a", "keywords", "pick")
    backfill(engine, pattern)
    assert picked(engine, pattern) == {("acme", "a")}
    engine.request("DELETE", f"/{acme}")
    put(engine, f"{index_name}-initech", {"7": document(9)}, routing="a")
    backfill(engine, pattern)
    assert picked(engine, pattern) == set()


def test_a_correction_follows_its_own_index_through_a_rebuild_with_new_text(engine, index_name):
    acme, globex, acme2, alias = (f"{index_name}-{name}" for name in ("acme", "globex", "acme2", "all"))
    for number, index in enumerate((acme, globex, acme2)):
        put(engine, index, {"7": document(number, text=f"Text {number} on the coral reef.")})
    engine.request("PUT", f"/{acme},{globex}/_alias/{alias}")
    backfill(engine, alias)
    Curation(engine, alias).add(acme, "7", None, "keywords", "pick")
    swap(engine, alias, acme, acme2)
    backfill(engine, alias)
    assert picked(engine, alias) == {("acme2", None)}


def test_a_correction_of_format_1_is_taken_back_from_its_documents_namesakes(engine, index_name):
    acme, globex, pattern = f"{index_name}-acme", f"{index_name}-globex", f"{index_name}-*"
    for number, index in enumerate((acme, globex)):
        put(engine, index, {"7": document(number)})
    backfill(engine, pattern)
    before, curation = keywords(engine, globex), Curation(engine, pattern)
    made = curation.add(acme, "7", None, "keywords", "pick")
    made.copies = [(globex, None)]
    Store(engine).save(made, refresh=True, force=True)
    curation.apply(0)
    assert len(picked(engine, pattern)) == 2
    record = {"type": "correction", "format": 1, "key": made.key, "job": made.job, "kind": "add", "at": 1.5}
    record |= {"tagger": "keywords", "tag": "pick", "into": None, "id": "7", "routing": None, "index": acme}
    record |= {"uuid": made.uuid, "within": None, "missing_since": None}
    engine.request("PUT", f"/{state_index()}/_doc/correction:{made.key}", record, refresh=True)
    backfill(engine, pattern)
    assert (picked(engine, pattern), keywords(engine, globex)) == ({("acme", None)}, before)


def test_typed_tags_meet_existing_ones_and_a_correction_is_made_once(engine, index_name, curation):
    merge = curation.merge("keywords", "Heat Pump", " Solar  PANEL")
    assert (merge.tag, merge.into) == ("heat pump", "solar panel")
    assert curation.merge("keywords", "heat pump", "solar panel").key == merge.key
    assert curation.merge("keywords", "coral reef", "Coral Reef").into == "Coral Reef"
    curation.replace(index_name, "1", None, "keywords", ["Steam engine", "mine"])
    assert (curation.undo(merge.key), curation.undo(merge.key)) == (1, 0)
    curation.apply(0)
    assert keywords(engine, index_name)["1"] == ["steam engine", "mine"]
    assert {"heat pump", "Coral Reef"} <= facet(engine, index_name).keys()


def test_remove_erases_our_field_however_the_application_wrote_it_back(engine, index_name, curation):
    kept = {"text": "Mine.", "autotags": {"mine": 1}}
    forms = [
        {"autotags": {"keywords": ["anna"]}},
        {"autotags.keywords": ["anna"]},
        {"autotags": [{"keywords": "anna"}]},
    ]
    put(engine, index_name, {f"back {n}": {"text": "Redacted.", **form} for n, form in enumerate(forms)} | {"x": kept})
    _, left = removal.remove(engine, index_name, keep_tags=False, during_loads=False, on_page=lambda counts: None)
    found = sources(engine, index_name)
    assert (left, found.pop("x")) == ({}, kept)
    assert "autotags" not in json.dumps(found)
