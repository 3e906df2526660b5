import json
import random
import shutil
from decimal import Decimal
from pathlib import Path

import msgspec
import numpy as np
import pytest

from support.corpus import corpus
from tagwright import Tagger, TagwrightError
from tagwright.tagging import documents, tagger
from tagwright.tagging.documents import CONVENTIONAL, DocumentError, conventional_fields, read_text, values_at
from tagwright.tagging.text.batch import Batch, Text

MODEL = Path(__file__).parent / "stored/model"


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"a": {"b": {"c": "x"}}}, ["x"]),
        ({"a.b.c": "x"}, ["x"]),
        ({"a.b": {"c": "x"}, "a": {"b.c": "y"}}, ["y", "x"]),
        ({"a": [{"b": [{"c": "x"}, {"c": ["y", ["z"]]}]}, {"d": 1}, "loose"]}, ["x", "y", "z"]),
        ({"a.b.c": [1, 2.5, 3.0, Decimal("1.10"), True, None, float("nan")]}, ["1", "2.5", "3", "1.1", "true"]),
        ({"a": {"b": {"c": {"secret": "x"}}}}, []),
        ({"a": "x"}, []),
        ({"a.b.c": np.array(["x", "y"])}, ["x", "y"]),
        ({"a.b.c": "x\0y\ud800z"}, ["x y\ufffdz"]),
    ],
)
def test_values_at_a_dotted_path(document, expected):
    assert values_at(document, "a.b.c") == expected


@pytest.mark.parametrize(
    ("document", "fields", "title", "body"),
    [
        ({"text": "b"}, (), "", "b"),
        ({"title": "t"}, (), "t", ""),
        ({"Abstract": "b", "TITLE": "t", "secret": "s"}, (), "t", "b"),
        ({"story": "b"}, ("name", "story"), "", "b"),
        ({"name": "t", "story": ["b", "c"]}, ("name", "story"), "t", "b\n\nc"),
        ({"name": "t"}, ("name",), "", "t"),
        ({"description": "t", "text": "b"}, ("description", "text"), "t", "b"),
        ("b", ("name", "story"), "", "b"),
    ],
)
def test_title_and_body(document, fields, title, body):
    assert read_text(document, fields) == Text(title, body)


def test_a_document_reads_the_same_alone_and_under_any_index_mapping():
    chance = random.Random(0)
    for _ in range(300):
        mapped = chance.sample(CONVENTIONAL, chance.randint(1, 8))
        document = {name: name.upper() for name in chance.sample(mapped, chance.randint(1, len(mapped)))}
        assert read_text(document, conventional_fields([*mapped, "other"])) == read_text(document, ())


def test_no_field_is_guessed():
    with pytest.raises(TagwrightError, match=r"Candidates: notes, patient\.name"):
        Tagger().tag([{"id": 1, "notes": "private", "patient": {"name": "private"}}])
    assert Tagger(fields="story").tag([{"notes": "private"}, {}]) == [{"keywords": []}] * 2


def test_values_of_an_array_stay_apart():
    [tags] = Tagger().tag([{"text": ["solar panel", "wind turbine", "heat pump"] * 2}])
    assert "wind turbine" in tags["keywords"]
    assert all(tag in "solar panel, wind turbine, heat pump" for tag in tags["keywords"])


def test_limits(monkeypatch):
    monkeypatch.setattr(documents, "MAX_TEXT_CHARS", 100)
    deep = "x"
    for _ in range(2000):
        deep = [deep]
    preferring = Tagger({"taggers": {"keywords": {"prefer": "tags"}}})
    for document, message in [
        ({"title": "x" * 60, "text": "x" * 60}, "120 characters"),
        ({"text": deep}, "100 levels"),
        ({"tags": list(range(1001))}, "1,001 tags"),
        ({"tags": "x" * 300}, "300 characters"),
        (7, "object or a string"),
    ]:
        with pytest.raises(DocumentError, match=message):
            preferring.inputs(document)


def test_inputs_hold_all_that_tags_depend_on_and_no_more():
    config = {"language": "de", "language_field": "meta.lang", "taggers": {"k": {"prefer": "tags"}}}
    inputs = Tagger(config).inputs
    assert inputs({"text": "x", "meta": {"lang": "pt-BR"}, "tags": [" a ", 2]}) == (Text("", "x", "pt"), ["a", "2"])
    assert inputs({"text": "x", "views": 1}) == inputs({"text": "x", "views": 2}) == (Text("", "x", "de"), [])
    assert msgspec.json.encode(inputs({"text": "\udc80", "tags": "\ud800"}))


def test_label_sets_and_preferred_tags():
    config = {
        "taggers": {
            "topic": {"model": MODEL, "prefer": "given", "parents": True},
            "of_title": {"model": MODEL, "fields": ["title"]},
        }
    }
    document = {"title": "An oven", "text": "A rocket engine, a telescope, an astronaut, a lunar orbit, a galaxy."}
    assert Tagger(config).tag([document, document | {"given": ["Sport", "Art/Opera"]}, document | {"given": " "}]) == [
        {"topic": ["space"], "of_title": ["cooking"]},
        {"topic": ["sport", "Art/Opera", "Art"], "of_title": ["cooking"]},
        {"topic": ["space"], "of_title": ["cooking"]},
    ]


def test_taggers_share_one_batch_and_batches_are_bounded(monkeypatch):
    sizes = []
    expected = (both := Tagger(model=MODEL)).tag(corpus(10))
    monkeypatch.setattr(tagger, "BATCH_DOCUMENTS", 4)
    monkeypatch.setattr(tagger, "Batch", lambda texts, stop_words: sizes.append(len(texts)) or Batch(texts, stop_words))
    assert both.tag(corpus(10)) == expected
    assert sizes == [4, 4, 2]


def test_min_score_and_top():
    [every] = Tagger().scored(corpus(1))
    least = every["keywords"][2].score
    [some] = Tagger({"taggers": {"keywords": {"min_score": least}}}).scored(corpus(1))
    assert some["keywords"] == [tag for tag in every["keywords"] if tag.score >= least]
    assert Tagger(top=2).scored(corpus(1)) == [{"keywords": every["keywords"][:2]}]


def test_a_model_reads_the_fields_that_it_learned_from_unless_others_are_named(tmp_path):
    shutil.copytree(MODEL, model := tmp_path / "model")
    manifest = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(manifest | {"fields": ["story"]}))
    [row] = Tagger(model=model).tag([{"story": "A rocket engine, an astronaut, a lunar orbit."}])
    assert row["categories"] == ["space"] and "rocket engine" in row["keywords"]
    config = {"taggers": {"keywords": {}, "topic": {"model": model}}}
    assert [one.fields for one in Tagger(config).pipeline.taggers.values()] == [(), ("story",)]
    assert Tagger(config, fields="text").pipeline.source_fields == ("text",)
