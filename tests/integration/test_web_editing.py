"""An editor at the page, in real Chromium."""
# ruff: noqa: F811

import json
import re

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from support.browsing import browser, expect_total, facet, page  # noqa: F401
from support.corpus import corpus, write_lines
from support.feeds import backfill, keywords, put, sources
from support.serving import serving
from tagwright.cli.main import build
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.ownership import find_job
from tagwright.tagging.learning.advice import Advice, Proposal
from tagwright.web import served_index

PATHS = {"sport": "Leisure/Sport", "cooking": "Leisure/Cooking", "space": "Science/Space"}


@pytest.fixture(scope="module")
def shared(engine, module_index_name, tmp_path_factory):
    """An index with keywords, one category a document, and the same categories as a tree."""
    folder = tmp_path_factory.mktemp("editing")
    documents = [one | {"labels": [PATHS[one["labels"][0]]]} for one in corpus(60)]
    command = ["train", write_lines(folder / "train.jsonl", documents), "--labels", "labels", "--out", folder / "model"]
    assert CliRunner().invoke(build(), list(map(str, command))).exit_code == 0
    tables = (
        '[taggers.keywords]\n[taggers.categories]\nmodel = "model"\n[taggers.shelves]\nmodel = "model"\nparents = true'
    )
    (folder / "pipeline.toml").write_text(tables)
    put(engine, module_index_name, {one["id"]: {key: one[key] for key in ("title", "text")} for one in documents})
    backfill(engine, module_index_name, config=str(folder / "pipeline.toml"))
    return module_index_name


@pytest.fixture
def index(engine, shared):
    yield shared
    curation = Curation(engine, shared)
    curation.undo([one.key for listed in curation.listing() for one in listed])
    curation.apply(0)


@pytest.fixture
def api(engine, index):
    with serving(engine, index, curate=True) as api:
        yield api


def expect_said(page, words):
    expect(page.locator(".toast:not(.working)")).to_contain_text(words)


def test_a_tree_is_opened_searched_and_renamed(page, api):
    page.goto(api.url)
    shelves = facet(page, "Shelves")
    expect(shelves.locator(".name")).to_have_text(["Leisure", "Science"])
    shelves.get_by_role("button", name="Under Leisure").click()
    shelves.get_by_role("link", name="Sport 20").click()
    expect_total(page, "20 documents")
    expect(page.locator(".chosen .chip")).to_have_text(["Leisure › Sport"])
    page.get_by_role("link", name="Tidy").click()
    shelves.get_by_role("button", name="Correct Leisure", exact=True).click()
    page.get_by_label("New name").fill("Hobbies")
    page.keyboard.press("Enter")
    expect_said(page, "Merged “Leisure” into “Hobbies”.")
    found = {row["tag"]: row["count"] for row in api.read("/search")["facets"]["shelves"]}
    assert found == {"Hobbies": 40, "Hobbies/Sport": 20, "Hobbies/Cooking": 20, "Science": 20, "Science/Space": 20}


def test_proposals_are_accepted_together_and_marked_at_once(page, engine, api, monkeypatch):
    proposals = [
        Proposal(action="block", tag="oven", into=None, reason="It is everywhere.", documents=9),
        Proposal(action="merge", tag="galaxy", into="telescope", reason="They go together.", documents=9),
        Proposal(action="block", tag="absent", into=None, reason="No document has it.", documents=9),
    ]
    advice = Advice(spellings={"telescope": "Telescope"}, proposals=proposals, unassigned=None)
    monkeypatch.setattr(served_index, "read_advice", lambda settings: advice)
    before = api.facet()
    page.goto(f"{api.url}/?view=tidy")
    expect(page.locator(".proposals h3")).to_have_text(["oven", "galaxy → Telescope"])
    expect(page.get_by_role("region", name="Proposed blocks").locator(".count")).to_have_text(str(before["oven"]))
    expect(page.locator(".example mark").first).to_have_text("oven")
    page.route("**/progress?*", lambda route: route.fulfill(json={"applying": True, "error": None}))
    for box in page.get_by_label("All proposed").all():
        box.check()
    page.get_by_role("button", name="Apply 2 corrections").click()
    expect(page.locator(".proposals [data-fate]")).to_have_count(2)
    page.unroute("**/progress?*")
    expect(page.get_by_text("No proposals are open.")).to_be_visible()
    assert api.facet().keys() == before.keys() - {"oven", "galaxy"}
    page.get_by_role("status").get_by_role("button", name="Undo").dblclick()
    expect_said(page, "Undone: 2 corrections.")
    assert api.facet() == before


def test_an_editor_is_told_first_and_keeps_what_they_type(page, engine, index, api):
    Curation(engine, index).block("keywords", "net")
    page.goto(f"{api.url}/?view=document&index={index}&id=d0")
    box = facet(page).get_by_role("combobox")
    box.fill("first")
    page.keyboard.press("Enter")
    page.keyboard.type("ne")
    expect(facet(page).locator("a.name").first).to_have_text("first")
    page.keyboard.type("t\n")
    expect_said(page, "'net' is blocked.")
    page.get_by_role("button", name="Undo that and go on").press("Enter")
    expect_said(page, "Added “net”.")
    expect(box).to_be_focused()

    facet(page, "Categories").get_by_role("combobox").fill("Scince/Space")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Use “Science/Space”").click()
    expect(facet(page, "Categories").locator("a.name")).to_have_text(["Science/Space"])
    assert keywords(engine, index)["d0"][:2] == ["net", "first"]


def test_the_list_is_filtered_exported_and_true_after_a_lost_answer(page, engine, index, api):
    Curation(engine, index).block("keywords", "oven")
    Curation(engine, index).add(index, "d0", None, "keywords", "pick")
    page.goto(f"{api.url}/?view=corrections")
    expect(page.locator(".rows li").first).to_contain_text(re.compile(rf"\d:\d\d.*{corpus(1)[0]['title']} in {index}"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert len(json.loads(download.value.path().read_text())["corrections"]) == 2
    page.get_by_label("Filter").fill("OVEN")
    page.route("**/undo?*", lambda route: route.fetch() and route.abort(), times=1)
    page.get_by_role("button", name="Undo").click()
    expect_said(page, "Undone: Blocked “oven”.")
    page.get_by_label("Filter").fill("")
    expect(page.locator(".rows h3")).to_have_text(["Added “pick”"])
    page.locator("input[type=file]").set_input_files(download.value.path())
    expect_said(page, "Made 1 correction. 1 had been made before.")


def test_reviewing_retraining_and_applying(page, engine, index, api):
    page.goto(f"{api.url}/?view=review")
    panel = facet(page, "Categories")
    for reviewed, key in enumerate(["Enter", "0", "ArrowLeft", "Enter"]):
        expect(page.locator(".review[aria-busy=false]")).to_be_visible()
        page.keyboard.press(key)
        expect(panel).to_contain_text(f"{[1, 2, 1, 2][reviewed]} document")
    expect(page.locator(".review[aria-busy=false]")).to_be_visible()
    page.keyboard.press(panel.locator("[aria-pressed=false] kbd").first.inner_text())
    expect(panel).to_contain_text("3 documents")
    curation = Curation(engine, index)
    assert [one.kind for one in curation.corrections()] == ["confirm", "confirm", "replace"]

    tagged = list(sources(engine, index).items())[:45]
    reviews = [
        {"action": "confirm", "tagger": "categories", "tags": source["autotags"]["categories"]}
        | {"document": {"index": index, "id": id}}
        for id, source in tagged
    ]
    assert api.post("/import", json={"corrections": reviews}).json()["refused"] == []
    earlier = find_job(engine, index).config
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("row", name="F1")).to_contain_text(re.compile(r"[\d.]+%[\d.]+%"))
    assert find_job(engine, index).config == earlier
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("The job has the new model.")).to_be_visible()
    assert find_job(engine, index).config != earlier
