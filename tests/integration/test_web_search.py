import pytest

from support.feeds import backfill, create, put
from support.library import BOOKS, FILLER, ODD_TAGS, fill_library
from support.serving import serving
from tagwright import TagwrightError
from tagwright.engine.rest import EngineError
from tagwright.web.served_index import ServedIndex


@pytest.fixture(scope="module")
def library(engine, module_index_name):
    fill_library(engine, module_index_name)
    return module_index_name


@pytest.fixture(scope="module")
def api(engine, library):
    with serving(engine, library) as api:
        yield api


def ids(api, **params):
    return sorted(hit["id"] for hit in api.read("/search", **params)["hits"])


def marked(pieces):
    return [piece["text"] for piece in pieces if piece["marks"]]


def completions(api, prefix, **params):
    return [row["tag"] for row in api.read("/complete", prefix=prefix, **params)["tags"]]


def test_facets_count_each_tagger(api):
    found = api.read("/search", facet_size=3)
    assert found["total"] == len(BOOKS) + FILLER
    assert list(found["facets"]) == ["keywords", "categories"]
    assert api.facet(facet_size=3) == {"ledger": FILLER, "heat pump": 2, "winter": 2}


def test_words_and_tags_combine(api):
    assert ids(api, tag="keywords:heat pump") == ["1", "2"]
    assert ids(api, tag=["keywords:winter", "categories:Energy"]) == ["1"]
    assert ids(api, **{"tag": "keywords:winter", "not": "categories:Energy"}) == ["3"]
    assert ids(api, q="solar power") == ["2"]
    assert api.facet(q="kale") == {"winter": 1, "kale": 1}


def test_tags_of_one_facet_can_be_alternatives(api):
    either = {"tag": ["keywords:kale", "keywords:solar panel"], "any": "keywords"}
    assert (ids(api, **either), ids(api, tag=either["tag"])) == (["2", "3"], [])
    facets = api.read("/search", **either)["facets"]
    assert {"tag": "ledger", "count": FILLER} in facets["keywords"]
    assert [row["tag"] for row in facets["categories"]] == ["Energy", "Garden"]
    assert ids(api, tag=[*either["tag"], "categories:Garden"], any="keywords") == ["3"]


def test_words_may_lie_in_fields_with_different_analysers(api):
    assert ids(api, q="gardens grows") == ids(api, q="the gardens of kale") == ["3"]
    assert ids(api, q="gardens power") == ids(api, q="the") == []


def test_a_wrong_value_is_explained_in_plain_words(api):
    said = [api.get("/search", params=wrong).json()["detail"] for wrong in ({"q": "x" * 201}, {"page": "two"})]
    assert said == [
        "The search (`q`) is too long. It can have 200 characters.",
        "The page number (`page`) has to be a whole number.",
    ]


def test_highlights_follow_the_index_analyser_and_drop_markup(api):
    hit = api.read("/search", q="powering", tag="keywords:solar panel")["hits"][0]
    assert marked(hit["snippet"]) == ["power"]
    assert "".join(piece["text"] for piece in hit["snippet"]) == "Solar panels can power a heat pump."


def test_chinese_is_searched_by_word(api):
    # The fifth book has all four characters too, but scattered.
    [hit] = api.read("/search", q="机器学习，")["hits"]
    assert (hit["id"], marked(hit["snippet"])) == ("4", ["机器学习"])


@pytest.mark.parametrize("query", ["*", "owner:private", "private", 'kale OR "solar', "title:(", "/k.*/", "\\"])
def test_a_query_has_no_syntax_and_reads_only_the_tagged_fields(api, query):
    assert ids(api, q=query) == []


@pytest.mark.parametrize("tag", ODD_TAGS)
def test_a_tag_is_only_text(api, tag):
    assert ids(api, tag=f"keywords:{tag}") == ["odd/id?"]
    assert completions(api, tag) == [tag]


def test_completion(api):
    assert completions(api, "HE") == ["heat pump"]
    assert completions(api, "éd") == ["Éducation"]
    assert completions(api, "机") == ["机器学习", "机房"]
    assert completions(api, ".") == [".net"]
    assert completions(api, "k", tagger="categories") == []
    assert completions(api, "k", tag="categories:Energy") == []


def test_pages_cover_every_hit_once(api):
    seen = [id for page in (1, 2, 3) for id in ids(api, tag="keywords:ledger", page=page)]
    assert len(seen) == len(set(seen)) == FILLER
    assert api.read("/search", tag="keywords:ledger")["pages"] == 3
    assert "Narrow" in api.get("/search?page=1001").json()["detail"]


def test_related_tags_are_those_peculiar_to_the_selection(api):
    related = [row["tag"] for row in api.read("/search", tag="keywords:heat pump")["related"]]
    assert related == ["Energy", "solar panel", "winter"]


def test_a_document_has_its_keywords_marked_and_no_other_fields(api, library):
    reply = api.get("/document", params={"index": library, "id": "1"})
    assert marked(reply.json()["title"]) == ["Heat pumps", "winter"]
    assert marked(reply.json()["text"]) == ["Heat pumps", "heat pump"]
    assert "private" not in reply.text + api.get("/search").text


def test_a_filtered_alias_hides_the_rest_everywhere(engine, library):
    with serving(engine, f"{library}-energy") as api:
        assert ids(api) == ["1", "2"]
        assert api.facet() == {"heat pump": 2, "winter": 1, "solar panel": 1}
        assert completions(api, "k") == []
        assert api.get("/document", params={"index": library, "id": "3"}).status_code == 404
        assert api.get("/document", params={"index": library, "id": "1"}).status_code == 200
        assert api.read("/status")["documents"] == 2


def test_an_unknown_tagger_is_named(api):
    assert "TAGGER:TAG" in api.get("/search?tag=red").json()["detail"]
    reply = api.get("/search?tag=colours:red")
    assert (reply.status_code, reply.json()["detail"]) == (
        422,
        "There is no tagger 'colours'. Choose from: keywords, categories.",
    )


def test_awkward_documents_are_still_listed(engine, index_name):
    create(engine, index_name, 3, {"highlight.max_analyzed_offset": 100}, properties={"text": {"type": "text"}})
    put(
        engine, index_name, {"long": {"text": "needle " + "hay " * 60_000}, "cut": b'{"text":["needle \\ud83d cut",7]}'}
    )
    for routing in "ab":
        put(engine, index_name, {"twin": {"text": f"Routed by {routing}"}}, routing=routing)
    with serving(engine, index_name) as api:
        hits = api.read("/search", q="needle")["hits"]
        assert [marked(hit["snippet"]) for hit in hits] == [["needle"], ["needle"]]
        assert api.read("/document", index=index_name, id="long")["truncated"]
        assert api.read("/document", index=index_name, id="twin", routing="b")["text"][0]["text"] == "Routed by b"

        assert api.read("/health") == {"status": "ok"}
        engine.request("DELETE", f"/{index_name}")
        assert api.get("/health").status_code == 503
        assert "no such index" in api.get("/search").json()["detail"]


def test_fields_are_never_guessed(engine, index_name):
    put(engine, index_name, {"1": {"diagnosis": "private"}})
    with pytest.raises(TagwrightError, match=r"--fields.*diagnosis"):
        ServedIndex(engine, index_name)


AS_STORED = ["A round led by <Northgate Fund> and Emery Inc <EM>.", "GET /users/{id} gives *one* user &amp; no more."]
ODD = {
    "wechat": {"title": "Quarterly Report: Paying", "text": "用微信网购iPhone手机的区块链"},
    "scattered": {"title": "Reporting", "text": "微小的信号，网上购买，区块和链条"},
    "image": {"text": f'<img src="data:image/png;base64,{"QUJD" * 60_000}"><p>After the picture.</p>'},
    **{f"as stored {n}": {"text": text} for n, text in enumerate(AS_STORED)},
}


@pytest.fixture(scope="module")
def odd(engine, library):
    create(engine, index := f"{library}-odd", properties={"title": {"type": "keyword"}})
    put(engine, index, ODD)
    with serving(engine, index) as api:
        yield api


@pytest.mark.parametrize("query", ["微信", "网购", "区块链", "微信的网购", "report", "QUARTERLY 微信", "paying"])
def test_words_are_found_whole_and_in_a_title_that_is_mapped_as_keyword(odd, query):
    [hit] = odd.read("/search", q=query)["hits"]
    assert "".join(piece["text"] for piece in hit["title"]) == ODD["wechat"]["title"]


def test_latin_and_chinese_words_are_both_marked(odd):
    assert marked(odd.read("/search", q="iphone 手机")["hits"][0]["snippet"]) == ["iPhone", "手机"]


def test_a_text_is_shown_as_stored_unless_it_is_html(odd, library):
    ids = ["as stored 0", "as stored 1", "image"]
    shown = [odd.read("/document", index=f"{library}-odd", id=id) for id in ids]
    assert [one["text"][0]["text"] for one in shown] == [*AS_STORED, "After the picture."]
    assert not shown[-1]["truncated"]


def test_tags_are_shown_as_documents_usually_write_them(engine, index_name):
    texts = [f"Solar panels help. Engineers at NASA built {n} probes, and NASA flew them." for n in range(3)]
    put(engine, index_name, {text: {"text": text} for text in texts})
    backfill(engine, index_name)
    with serving(engine, index_name) as api:
        spellings = api.read("/search")["spellings"]["keywords"]
        assert (spellings["nasa"], "solar panel" in api.facet(), "solar panel" in spellings) == ("NASA", True, False)


def test_a_default_search_pipeline_hides_nothing(engine, index_name):
    put(engine, index_name, 2)
    hiding = {"request_processors": [{"filter_query": {"query": {"match_none": {}}}}]}
    try:
        engine.request("PUT", f"/_search/pipeline/{index_name}", hiding)
    except EngineError:
        pytest.skip("This engine has no such search pipelines.")
    try:
        engine.request("PUT", f"/{index_name}/_settings", {"index.search.default_pipeline": index_name})
        with serving(engine, index_name) as api:
            assert ids(api, q="inspected") == ["0", "1"]
    finally:
        engine.request("DELETE", f"/_search/pipeline/{index_name}")
