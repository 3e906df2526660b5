import pytest

from support.feeds import backfill, create, document, facet, keywords, put
from support.serving import serving


@pytest.fixture
def index(engine, index_name):
    create(engine, index_name, 2, properties={"side": {"type": "keyword"}})
    put(engine, index_name, {str(n): document(n, side="odd" if n % 2 else "even") for n in range(20)})
    backfill(engine, index_name)
    return index_name


def correct(api, **change):
    reply = api.post("/corrections", json=change)
    assert reply.status_code == 202, reply.text
    assert api.settled() is None
    return reply.json()


def test_curation_is_off_by_default(engine, index):
    with serving(engine, index) as api:
        assert api.post("/corrections", json={"action": "block", "tag": "heat pump"}).status_code == 404
        status = api.read("/status")
        assert (status["documents"], status["tagged"], status["pending"]) == (20, 20, 0)
        assert f'tagwright_tagged_documents{{target="{index}"}} 20.0' in api.get("/metrics").text


def test_blocks_and_merges_reach_searches_and_tag_and_can_be_undone(engine, index):
    with serving(engine, index, curate=True) as api:
        before = api.facet(facet_size=200)
        text = {"text": "Heat pumps and solar panels. A heat pump is quiet, and a solar panel is cheap."}
        assert {"heat pump", "solar panel"} <= set(api.post("/tag", json=text).json()["keywords"])

        made = [
            correct(api, action="block", tag="heat pump"),
            correct(api, action="merge", tag="solar panel", into="Solar"),
        ]
        after = api.facet(facet_size=200)
        assert not {"heat pump", "solar panel"} & after.keys()
        assert after["Solar"] == before["solar panel"]
        assert {"heat pump", "solar panel", "Solar"} & set(api.post("/tag", json=text).json()["keywords"]) == {"Solar"}
        assert api.read("/corrections")["corrections"] == made[::-1]

        for correction in made:
            assert api.delete(f"/corrections/{correction['id']}").status_code == 202
        assert api.settled() is None
        assert api.facet(facet_size=200) == before
        assert api.delete(f"/corrections/{made[0]['id']}").status_code == 404


def test_a_documents_corrections_survive_being_indexed_again(engine, index):
    first = keywords(engine, index)["3"][0]
    with serving(engine, index, curate=True) as api:
        correct(api, action="add", tag="by hand", document={"index": index, "id": "3"})
        correct(api, action="remove", tag=first, document={"index": index, "id": "3"})
    corrected = keywords(engine, index)["3"]
    assert "by hand" in corrected and first not in corrected
    put(engine, index, {"3": document(3)})
    backfill(engine, index)
    assert keywords(engine, index)["3"] == corrected


def test_curation_stays_inside_a_filtered_alias(engine, index):
    for side in ("odd", "even"):
        engine.request("PUT", f"/{index}/_alias/{index}-{side}", {"filter": {"term": {"side": side}}})
    outside = facet(engine, f"{index}-even")
    with serving(engine, f"{index}-odd", curate=True) as odd, serving(engine, f"{index}-even", curate=True) as even:
        tag = next(tag for tag in odd.facet() if tag in outside)
        block = correct(odd, action="block", tag=tag)
        assert tag not in odd.facet()
        hidden = {"action": "add", "tag": "x", "document": {"index": index, "id": "2"}}
        assert odd.post("/corrections", json=hidden).status_code == 404
        assert even.read("/corrections") == {"corrections": []}
        assert even.delete(f"/corrections/{block['id']}").status_code == 404
    assert facet(engine, f"{index}-even") == outside


def test_a_correction_that_cannot_be_written_says_why_and_is_kept(engine, index):
    engine.request("PUT", f"/{index}/_settings", {"index.blocks.write": True})
    with serving(engine, index, curate=True) as api:
        api.post("/corrections", json={"action": "block", "tag": "heat pump"})
        assert "block" in api.settled()
        assert api.read("/status")["corrections_pending"]
    engine.request("PUT", f"/{index}/_settings", {"index.blocks.write": False})
    with serving(engine, index, curate=True) as api:
        assert api.settled() is None
        assert "heat pump" not in api.facet()


def test_a_contradiction_names_the_rule_in_its_way(engine, index):
    seven = {"index": index, "id": "7"}
    with serving(engine, index, curate=True) as api:
        added = correct(api, action="add", tag="net", document=seven)
        block = correct(api, action="block", tag="net")
        reply = api.post("/corrections", json={"action": "merge", "tag": "Net", "into": "net profit"})
        assert (reply.status_code, reply.json()["conflict"]) == (409, block)
        assert api.read("/corrections")["corrections"] == [block]
        assert api.read("/corrections", overruled=True)["corrections"] == [added]
        assert added["title"] == document(7)["title"]


def test_exported_corrections_can_be_imported_into_another_index(engine, index):
    put(engine, other := f"{index}-other", {"3": document(3), "9": {"text": "Another document with that id."}})
    backfill(engine, other)
    with serving(engine, index, curate=True) as first, serving(engine, other, curate=True) as second:
        changes = [{"action": "merge", "tag": "heat pump", "into": "Heating"}, {"action": "block", "tag": "care"}]
        changes += [{"action": "replace", "tags": ["mine"], "document": {"index": index, "id": id}} for id in "39"]
        assert len(first.post("/import", json={"corrections": changes}).json()["made"]) == 4
        exported = first.read("/export")
        outcome = second.post("/import", json=exported).json()
        assert (len(outcome["made"]), [one["position"] for one in outcome["refused"]]) == (3, [3])
        assert second.post("/import", json=exported).json()["existing"] == 3
        assert second.post("/import", json=exported | {"format": 2}).status_code == 422
        assert first.settled() is second.settled() is None
    assert keywords(engine, other)["3"] == ["mine"]
