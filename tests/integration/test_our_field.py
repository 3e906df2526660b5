"""Our field among the application's doings: its own values, its copies of ours, and words that it has taken back."""

import pytest

from support.feeds import backfill, create, document, facet, keywords, put, raw_source, remove, sources, writes
from support.sample_index import tagwright
from tagwright import Tagger, TagwrightError
from tagwright.cli.feeding import confirm
from tagwright.indexing.ingest.index_templates import Templates
from tagwright.indexing.jobs import new_indices, preflight
from tagwright.indexing.jobs.ownership import find_job
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.work import Counts
from tagwright.indexing.write import field_mapping
from tagwright.indexing.write.tag_ids import tag_ids

NAMED = "Mirela Vantongeren inspected the coral reef. Mirela Vantongeren found the coral reef sound."
SHAPES = {
    "whole": lambda ours: {"autotags": ours},
    "no details": lambda ours: {"autotags": {"keywords": ours["keywords"]}},
    "only details": lambda ours: {"autotags": {"_details": ours["_details"] | {"format": 1, "taggers": OLD_DETAILS}}},
    "broken details": lambda ours: {"autotags": ours | {"_details": {"format": 2, "facets": "Vantongeren"}}},
    "dotted": lambda ours: {"autotags.keywords": ours["keywords"]},
    "dotted as well": lambda ours: {"autotags": ours, "autotags.keywords": ours["keywords"]},
    "in a list": lambda ours: {"autotags": [ours]},
}
OLD_DETAILS = [{"name": "keywords", "scores": [0.5], "spellings": ["Vantongeren"]}]


def mentions(engine, index, ids, word=b"vantongeren"):
    return [id for id in ids if word in raw_source(engine, index, id).lower()]


@pytest.mark.parametrize("write", ["keeping the version", "conditional", "by update"])
def test_a_name_that_left_the_text_leaves_our_field_in_any_shape(engine, index_name, write):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", {"processors": []})
    create(engine, index_name, settings={"final_pipeline": index_name} if write == "by update" else {})
    put(engine, index_name, {"first": {"text": NAMED}})
    backfill(engine, index_name, external_versions=None if write == "keeping the version" else "none")
    ours = sources(engine, index_name)["first"]["autotags"]
    assert mentions(engine, index_name, ["first"]) and "vantongeren" in str(ours["keywords"])
    edited = {
        f"{shape}/{text}": {"text": text} | written_back(ours)
        for shape, written_back in SHAPES.items()
        for text in ("The coral reef is sound.", "")
    }
    put(engine, index_name, edited)
    assert backfill(engine, index_name) == Counts(tagged=len(edited))
    assert mentions(engine, index_name, edited) == []
    assert facet(engine, index_name)["coral reef"] == 1 + len(SHAPES)
    remove(engine, index_name, keep_tags=True)
    assert backfill(engine, index_name, external_versions="none") == Counts(unchanged=len(edited) + 1)


def test_a_name_that_only_a_spelling_holds(engine, index_name, tmp_path):
    (config := tmp_path / "p.toml").write_text(
        '[taggers.keywords]\ntop = 1\naliases = {"mirela vantongeren" = "staff"}\n'
    )
    put(engine, index_name, {"1": {"text": "Mirela Vantongeren. Mirela Vantongeren."}})
    backfill(engine, index_name, config=str(config))
    assert keywords(engine, index_name) == {"1": ["staff"]}
    put(engine, index_name, {"1": {"doc": {"text": "Staff. Staff."}}}, op="update")
    assert mentions(engine, index_name, ["1"])
    backfill(engine, index_name)
    assert (keywords(engine, index_name), mentions(engine, index_name, ["1"])) == ({"1": ["staff"]}, [])


def test_a_text_that_can_no_longer_be_tagged_loses_its_old_tags(engine, index_name, monkeypatch):
    put(engine, index_name, {"1": {"text": NAMED}})
    backfill(engine, index_name)
    put(engine, index_name, {"1": {"doc": {"text": "Redacted."}}}, op="update")
    monkeypatch.setattr(Tagger, "scored_inputs", lambda self, inputs: [1 / 0 for _ in inputs])
    assert backfill(engine, index_name) == Counts(failed=1)
    assert (mentions(engine, index_name, ["1"]), job_status(engine, index_name).failed) == ([], 1)


@pytest.mark.parametrize(
    "own", [{"autotags": "mine"}, {"autotags": ["a"]}, {"autotags": {"keywords": ["mine"]}}, {"autotags.by": "me"}]
)
def test_the_applications_own_value_is_refused(engine, index_name, own):
    create(engine, index_name, settings={"max_result_window": 20}, dynamic=False)
    put(engine, index_name, {"own": document(1) | own} | {str(number): document(number) for number in range(50)})
    with pytest.raises(TagwrightError, match="own values in autotags, as in the document 'own'"):
        backfill(engine, index_name)
    assert (find_job(engine, index_name), writes(engine, index_name)) == (None, 51)


@pytest.mark.parametrize("key", ["keywords", "by"])
def test_the_applications_own_object_is_refused_where_it_is_mapped(engine, index_name, key):
    create(engine, index_name, properties={"autotags": {"properties": {key: {"type": "keyword"}}}})
    put(engine, index_name, {"own": document(1, autotags={key: ["mine"]})})
    with pytest.raises(TagwrightError, match="own values in autotags"):
        backfill(engine, index_name)


def test_an_own_value_that_the_first_look_missed_is_not_overwritten(engine, index_name, monkeypatch):
    monkeypatch.setattr(field_mapping, "MOST_SCANNED", 0)
    create(engine, index_name, dynamic=False)
    put(engine, index_name, {"own": document(1, autotags="mine"), "other": document(2)})
    assert backfill(engine, index_name) == Counts(tagged=1, skipped=1)
    assert sources(engine, index_name)["own"]["autotags"] == "mine"


def test_tagging_by_id_makes_copied_tags_searchable(engine, index_name):
    put(engine, index_name, 2)
    backfill(engine, index_name)
    create(engine, copy := f"{index_name}-copy", dynamic=False)
    put(engine, copy, sources(engine, index_name))
    assert tag_ids(engine, copy, ["0", "1"], 120) == Counts(tagged=2)
    assert facet(engine, copy) == facet(engine, index_name)


def templates(engine):
    """All of each kind, by name, since the engine lists them in no fixed order."""
    listed = (engine.request("GET", f"/_{kind}_template")[f"{kind}_templates"] for kind in ("index", "component"))
    return [engine.request("GET", "/_template"), *({one["name"]: one for one in found} for found in listed)]


@pytest.mark.filterwarnings("ignore:.*matches multiple legacy templates")
@pytest.mark.parametrize("kind", [None, "_template", "_index_template"])
def test_an_index_that_a_copied_document_creates_has_our_mapping(engine, index_name, kind):
    pattern, first, second = f"{index_name}-*", f"{index_name}-1", f"{index_name}-2"
    content = {"settings": {"number_of_shards": 2}, "mappings": {"properties": {"user": {"type": "keyword"}}}}
    theirs = {"template": content, "priority": 5, "composed_of": [], "_meta": {"by": "them"}}
    if kind:
        engine.request(
            "PUT", f"/{kind}/{index_name}", {"index_patterns": [pattern]} | (content if kind == "_template" else theirs)
        )
    before = templates(engine)
    put(engine, first, 1)
    backfill(engine, pattern)
    put(engine, second, sources(engine, first))
    assert set(facet(engine, pattern).values()) == {2}
    made = engine.request("GET", f"/{second}")[second]
    assert ("user" in made["mappings"]["properties"], made["settings"]["index"]["number_of_shards"]) == (
        (True, "2") if kind else (False, "1")
    )
    assert backfill(engine, pattern) == Counts(unchanged=1)
    remove(engine, pattern)
    assert templates(engine) == before


def test_a_template_that_reaches_other_indices_is_left_alone(engine, index_name, caplog):
    engine.request("PUT", f"/_index_template/{index_name}", {"index_patterns": [f"{index_name}-*"]})
    before = Templates(engine).composable
    caplog.set_level("WARNING")
    put(engine, f"{index_name}-posts-1", 1)
    backfill(engine, pattern := f"{index_name}-posts-*")
    assert Templates(engine).composable == before
    assert f"template {index_name} is not the job's alone" in caplog.text
    # A template that comes later, and is the job's alone, is given the component by a running feed.
    engine.request("PUT", f"/_index_template/{index_name}", {"index_patterns": [pattern]})
    new_indices.keep_covered(engine, find_job(engine, pattern))
    assert len(Templates(engine).composable[index_name]["composed_of"]) == 1


def test_dropping_a_facet_is_shown_and_needs_consent(engine, engine_url, index_name, tmp_path):
    (config := tmp_path / "p.toml").write_text("[taggers.best]\ntop = 1\n")
    put(engine, index_name, 3)
    backfill(engine, index_name)
    arguments = index_name, "--url", engine_url, "--config", config
    for output in (
        tagwright("backfill", *arguments, "--dry-run"),
        tagwright("backfill", *arguments, status=1),
    ):
        assert "does not fill autotags.keywords. Each of the 3 documents" in output
    assert (find_job(engine, index_name).taggers, writes(engine, index_name)) == (["keywords"], 6)
    confirm(preflight.plan(engine, index_name, preflight.Choices(str(config))), yes=True, as_json=False)
    # More tags in the same facet, or a further facet, drop nothing.
    assert preflight.plan(engine, index_name, preflight.Choices(top=3)).dropped == {}
