import json
from functools import partial

import pytest
from typer.testing import CliRunner

from support.corpus import corpus
from tagwright import Tagger, TagwrightError
from tagwright.cli.main import build
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.retraining import Predecessor, retrain, with_model
from tagwright.indexing.jobs.review_queue import to_review
from tagwright.indexing.jobs.sample import index_sample
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import read_text
from tagwright.tagging.examples import ExampleReader
from tagwright.tagging.training import train


def fill(engine, index, documents, **mappings):
    engine.request("PUT", f"/{index}", {"settings": {"number_of_shards": 2}, "mappings": mappings})
    lines = [line for document in documents for line in ({"index": {"_id": document["id"]}}, document)]
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    assert not engine.request("POST", f"/{index}/_bulk", body, refresh=True)["errors"]


def sample(engine, index, labels="labels", most=1000, query=None):
    found = index_sample(engine, index, ExampleReader(Pipeline.from_options(), labels), most, query)
    return {example.id: example.labels for example in found.examples}


def run(url, command, *arguments):
    words = [command, *map(str, arguments), "--url", url, "--json"]
    result = CliRunner().invoke(build((command,)), words, catch_exceptions=False)
    assert result.exit_code == 0
    return json.loads(result.stdout)


def mostly_unlabelled():
    return [document | ({"labels": None} if number >= 60 else {}) for number, document in enumerate(corpus(1500))]


@pytest.mark.parametrize("dynamic", [True, False], ids=["mapped", "labels in the source only"])
def test_only_labelled_documents_are_sampled(engine, index_name, dynamic):
    fill(engine, index_name, mostly_unlabelled(), dynamic=dynamic)
    assert sample(engine, index_name) == {document["id"]: document["labels"] for document in corpus(60)}
    stats = engine.request("GET", f"/{index_name}/_stats/search")
    assert stats["_all"]["total"]["search"]["scroll_current"] == 0


def test_the_sample_is_bounded_random_and_follows_the_query(engine, index_name):
    fill(engine, index_name, corpus(300))
    some = sample(engine, index_name, most=40)
    assert len(some) == 40
    assert 8 < sum(int(name[1:]) < 150 for name in some) < 32
    for query in ("labels:sport", '{"query": {"match": {"labels": "sport"}}}'):
        assert list(sample(engine, index_name, query=query).values()) == [["sport"]] * 100
    with pytest.raises(TagwrightError, match="matches the query"):
        sample(engine, index_name, query="labels:nothing")
    with pytest.raises(TagwrightError, match=r"Fields found: .*labels"):
        sample(engine, index_name, "topic")


def test_training_learns_from_people_and_their_corrections_only(engine, engine_url, index_name, tmp_path):
    tagwright = partial(run, engine_url)
    fill(engine, index_name, mostly_unlabelled()[:90])
    learn = ("train", "--index", index_name, "--labels", "labels", "--out", tmp_path / "model")
    first = tagwright(*learn)
    tagwright("backfill", index_name, "--model", tmp_path / "model", "--settle", 0, "--workers", 1)
    engine.request("POST", f"/{index_name}/_refresh")
    assert first["documents"] == 60
    assert tagwright(*learn)["hash"] == first["hash"]
    results = tagwright("evaluate", "--index", index_name)["results"]
    assert [(one["method"], one["judged"]) for one in results] == [("auto", 90), ("linear", 60)]

    curation = Curation(engine, index_name)
    curation.add(index_name, "d80", None, "categories", "music", new=True)
    curation.remove(index_name, "d0", None, "categories", "sport")
    curation.add(index_name, "d3", None, "keywords", "elsewhere")
    curation.merge("categories", "cooking", "food", new=True)
    labels = sample(engine, index_name)
    assert [labels.get(name) for name in ("d80", "d0", "d1", "d3", "d81")] == [
        ["music"],
        None,
        ["food"],
        ["sport"],
        None,
    ]


def test_an_empty_list_is_a_negative_example(engine, index_name):
    fill(engine, index_name, [one | ({"labels": []} if n >= 30 else {}) for n, one in enumerate(corpus(40))])
    reader = ExampleReader(Pipeline.from_options(), "labels", negatives=True)
    assert sum(example.none_fits for example in index_sample(engine, index_name, reader, 100).examples) == 10
    assert len(sample(engine, index_name)) == 30


def test_reviews_alone_make_a_better_model(engine, engine_url, index_name, tmp_path):
    documents = {document["id"]: document for document in corpus(150)}
    fill(engine, index_name, [{key: one[key] for key in ("id", "title", "text")} for one in documents.values()])
    # The present model takes cooking for sport.
    texts = [read_text(one, ()) for one in corpus(90, seed=1)]
    wrong = [["sport"] if one["labels"] == ["cooking"] else one["labels"] for one in corpus(90, seed=1)]
    train("linear", texts, wrong, tmp_path / "first")
    run(engine_url, "backfill", index_name, "--model", tmp_path / "first", "--settle", 0, "--workers", 1)
    engine.request("POST", f"/{index_name}/_refresh")
    with pytest.raises(TagwrightError, match="on 0 documents"):
        run(engine_url, "train", "--index", index_name, "--out", tmp_path / "second")

    curation, offered = Curation(engine, index_name), to_review(engine, index_name, "categories", 18)
    assert len({documents[place.id]["labels"][0] for place in offered}) == 3
    for place in offered:
        curation.replace(*place, "categories", documents[place.id]["labels"], new=True)
    curation.add(*offered[0], "categories", "sport" if documents[offered[0].id]["labels"] != ["sport"] else "space")
    assert not set(offered) & set(to_review(engine, index_name, "categories", 200))

    summary = run(engine_url, "train", "--index", index_name, "--out", tmp_path / "second")
    compared = summary["comparison"]
    assert (compared["reviewed"], summary["many_labels"]) == (18, False)
    assert compared["after"]["f1"] > compared["before"]["f1"]
    pipeline = with_model(Predecessor(engine, index_name).pipeline, "categories", tmp_path / "second")
    new = corpus(60, seed=2)
    assert sum(row["categories"] == one["labels"] for row, one in zip(Tagger(pipeline).tag(new), new, strict=True)) > 54
    assert retrain(engine, index_name, "categories", tmp_path / "third").hash == summary["hash"]
    for mistake in (("--labels", "topic"), ("--fields", "title,topic")):
        with pytest.raises(TagwrightError, match="'topic'"):
            run(engine_url, "train", "--index", index_name, *mistake, "--out", tmp_path / "second")
