"""The page in real Chromium."""
# ruff: noqa: F811

import re

import pytest
from playwright.sync_api import expect

from support.browsing import browser, expect_total, facet, page  # noqa: F401
from support.feeds import backfill, create, keywords, put
from support.library import MARKUP, fill_library
from support.serving import serving


@pytest.fixture(scope="module")
def library(engine, module_index_name):
    fill_library(engine, module_index_name)
    with serving(engine, module_index_name) as api:
        yield api.url


def test_facets_combine_and_exclude_and_back_works(page, library):
    page.goto(library)
    facet(page).get_by_role("link", name="winter 2").click()
    expect_total(page, "2 documents")
    expect(page.get_by_role("region", name="Related tags")).to_contain_text("kale")
    facet(page, "Categories").get_by_text("Garden").hover()
    page.get_by_role("link", name="Exclude Garden").click()
    expect(page.locator(".hit h3")).to_have_text(["Heat pumps in winter"])
    page.reload()
    expect_total(page, "1 document")
    page.go_back()
    expect_total(page, "2 documents")
    page.go_back()
    page.locator(".cloud").get_by_text("ledger").click()
    page.get_by_role("link", name="3", exact=True).click()
    expect(page.locator(".hit")).to_have_count(5)
    expect(page).to_have_url(re.compile(r"\?tag=keywords%3Aledger&page=3$"))
    expect(page.get_by_role("button", name=re.compile("Correct"))).to_have_count(0)


def test_by_keyboard_alone(page, library):
    page.goto(library)
    expect_total(page, "31 documents")
    page.keyboard.type("/HEA")
    expect(page.get_by_role("option")).to_have_count(1)
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_total(page, "2 documents")

    facet(page).get_by_role("searchbox").focus()
    page.keyboard.type("so")
    expect(facet(page).get_by_role("listitem")).to_have_count(1)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect_total(page, "1 document")
    expect(facet(page).get_by_role("link", name="solar panel 1")).to_be_focused()


def test_the_box_and_the_results_agree(page, library):
    page.goto(f"{library}/?q=kale")
    expect_total(page, "1 document")
    page.get_by_role("combobox").fill("")
    expect_total(page, "31 documents")
    page.get_by_role("combobox").fill("houses")
    facet(page).get_by_role("link", name="winter 2").click()
    expect(page.locator(".hit h3")).to_have_text(["Heat pumps in winter"])


def test_clicks_that_come_before_the_page_has_changed(page, library):
    page.goto(library)
    facet(page).get_by_role("link", name="winter 2").dblclick(delay=150)
    expect_total(page, "2 documents")
    expect(page.locator(".chosen .chip")).to_have_text(["winter"])
    page.go_back()
    expect_total(page, "31 documents")
    page.route("**/search?*", lambda route: "heat" in route.request.url and route.continue_())
    for name in ("winter 2", "heat pump 2"):
        facet(page).get_by_role("link", name=name).click()
    expect_total(page, "1 document")
    facet(page).get_by_role("link", name="or", exact=True).click()
    expect_total(page, "3 documents")
    expect(facet(page).get_by_role("link", name="ledger 25")).to_be_visible()


def test_the_keyboard_stays_at_the_work(page, library):
    page.set_viewport_size({"width": 1280, "height": 500})
    page.goto(library)
    focused = page.locator(":focus")
    facet(page).get_by_role("searchbox").press("ArrowDown")
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect_total(page, "29 documents")
    expect(focused).to_have_attribute("data-step", "exclude")
    page.get_by_role("link", name="Next").press("Enter")
    expect(page.locator(".hit h3 a").first).to_be_focused()
    expect(focused).to_be_in_viewport()
    page.locator(".hit h3 a").last.press("Enter")
    page.get_by_role("link", name="Back to results").press("Enter")
    expect(page.locator(".hit h3 a").last).to_be_focused()
    expect(focused).to_be_in_viewport()
    facet(page).get_by_role("searchbox").fill("KA")
    page.keyboard.press("Enter")
    expect_total(page, "1 document")


def test_chinese_on_a_phone(page, library):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(library)
    expect(facet(page)).to_be_hidden()
    page.get_by_role("button", name="Filters").click()
    expect(facet(page)).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340
    page.get_by_role("combobox").fill("机器学习")
    page.keyboard.press("Enter")
    expect(page.locator(".hit mark")).to_have_text(["机器学习"])
    page.get_by_role("link", name="神经网络入门").click()
    expect(page.locator("article mark")).to_have_text(["神经网络", "神经网络", "机器学习"])
    expect(page.locator("article .text")).to_have_attribute("lang", "zh")
    assert facet(page).bounding_box()["y"] < page.locator("article .text").bounding_box()["y"]
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340
    page.get_by_role("link", name="Back to results").click()
    expect(page.get_by_role("combobox")).to_have_value("机器学习")


def test_markup_in_documents_tags_and_queries_stays_text(page, library):
    page.goto(f"{library}/?tag=keywords:{MARKUP}")
    expect(page.locator(".chosen .chip")).to_have_text(MARKUP)
    page.get_by_role("link", name="<script>alert(1)</script>").click()
    expect(facet(page)).to_contain_text(MARKUP)
    expect(page.locator("main img, main script")).to_have_count(0)
    page.goto(f"{library}/?q={MARKUP}")
    expect(page.get_by_text("No documents match")).to_be_visible()
    expect(page.get_by_role("combobox")).to_have_value(MARKUP)


def test_errors_say_what_happened_and_offer_a_way_on(page, library):
    page.goto(f"{library}/?tag=colours:red")
    expect(page.get_by_role("alert")).to_contain_text("There is no tagger 'colours'")
    page.context.set_offline(True)
    page.get_by_role("link", name="Stop requiring red").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect_total(page, "31 documents")
    page.goto(f"{library}/?view=document&index=a&id=b")
    expect(page.get_by_text("There is no such document")).to_be_visible()


def test_curation_and_status(page, engine, index_name):
    # No write can keep this document's number as it is, so it is skipped.
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", {"processors": []})
    create(engine, index_name)
    put(engine, index_name, 12)
    put(engine, index_name, {"exact": b'{"text":"Heat pumps","price":1.10}'})
    engine.request("PUT", f"/{index_name}/_settings", {"index.final_pipeline": index_name})
    backfill(engine, index_name, external_versions="none")
    first, second, *_ = keywords(engine, index_name)["0"]
    with serving(engine, index_name, curate=True) as api:
        page.goto(f"{api.url}/?view=document&index={index_name}&id=0")
        toast, tags = page.get_by_role("status"), facet(page).locator("a.name")
        page.get_by_role("combobox", name="Add a tag").fill("手工")
        page.keyboard.press("Enter")
        expect(toast).to_contain_text("Added “手工”.")
        expect(tags.first).to_have_text("手工")

        page.get_by_role("button", name=f"Correct {first}", exact=True).click()
        page.get_by_role("combobox", name="Merge into").fill("Merged")
        page.keyboard.press("Enter")
        expect(tags.nth(1)).to_have_text("Merged")
        toast.get_by_role("button", name="Undo").click()
        expect(tags.nth(1)).to_have_text(first)

        for tag, action in ((first, "Remove"), (second, "Block")):
            page.get_by_role("button", name=f"Correct {tag}", exact=True).click()
            page.get_by_role("button", name=action).click()
            expect(tags.get_by_text(tag, exact=True)).to_have_count(0)
        assert second not in api.facet()

        page.get_by_role("link", name="Corrections").click()
        page.get_by_role("button", name=f"Undo: Blocked “{second}”").click()
        expect(page.locator(".rows h3")).to_have_text([f"Removed “{first}”", "Added “手工”"])
        assert second in api.facet()

        page.get_by_role("link", name="Status").click()
        expect(page.locator(".progress")).to_contain_text("13 documents")
        expect(page.locator(".rows li")).to_contain_text([re.compile("exact.*final pipeline")])


def test_the_playground_behind_a_token(page):
    with serving(token="sesame") as api:
        page.goto(api.url)
        for token, outcome in (("wrong", "That token was refused."), ("sesame", "Nothing to compare yet")):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(outcome)).to_be_visible()
        expect(page.locator("#views a")).to_have_text(["Playground"])
        (second := page.context.new_page()).goto(api.url)
        expect(second.get_by_text("Nothing to compare yet")).to_be_visible()
        for box in page.get_by_role("checkbox").all():
            box.set_checked(box.get_attribute("value") in ("auto", "rake"))
        page.get_by_role("button", name="English").click()
        for method in ("auto", "rake"):
            expect(page.get_by_role("region", name=method)).to_contain_text("heat pump")
        expect(page.get_by_role("region", name="rake")).to_contain_text("Cuts the text at stop words")
