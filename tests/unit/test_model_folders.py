import json
import shutil
from pathlib import Path

import pytest

from support.corpus import corpus, write_lines
from tagwright import Tagger, TagwrightError
from tagwright.tagging import examples
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.examples import ExampleReader, file_sample
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.registry import method_type
from tagwright.tagging.text.batch import Text
from tagwright.tagging.training import train

STORED = Path(__file__).parent / "stored"


def learn(out, **options):
    documents = corpus(30)
    texts = [Text(document["title"], document["text"]) for document in documents]
    return train("linear", texts, [document["labels"] for document in documents], out, options)


def test_a_pipeline_and_a_model_of_format_1_still_work():
    document = {"headline": "Telescopes in lunar orbit", "story": {"text": "The astronaut aimed at a galaxy. Spam."}}
    [tags] = Tagger(STORED / "pipeline.toml").tag([document])
    assert tags["topic"] == ["Outer space"]
    assert tags["keywords"][0] == "Telescope"
    assert "spam" not in tags["keywords"]


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    model = shutil.copytree(STORED / "model", tmp_path / "model")
    (model / "notes.txt").write_text("A note of the user's changes nothing.")
    assert Tagger(model=model).pipeline.id == Pipeline.from_options(model=STORED / "model").id
    (model / next(iter(read_manifest(model).files))).write_text("cut short")
    with pytest.raises(TagwrightError, match="missing or damaged"):
        Tagger(model=model)
    (model / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(TagwrightError, match="format 2"):
        Tagger(model=model)


def test_training_replaces_a_model_and_nothing_else(tmp_path):
    first = learn(out := tmp_path / "new/model")
    assert learn(out).hash == first.hash
    (out / "thesis.txt").write_text("mine")
    for taken in (out, out / "thesis.txt", tmp_path):
        with pytest.raises(TagwrightError, match="Give --out a new"):
            learn(taken)
    assert (out / "thesis.txt").read_text() == "mine"


def test_an_interrupted_training_leaves_the_old_model(tmp_path, monkeypatch):
    def interrupted(training, options):
        (training.out / "half").write_text("written")
        raise KeyboardInterrupt

    before = learn(tmp_path / "model")
    monkeypatch.setattr(method_type("linear"), "train", interrupted)
    with pytest.raises(KeyboardInterrupt):
        learn(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert read_manifest(tmp_path / "model") == before


def test_wrong_training_options_are_named(tmp_path):
    with pytest.raises(TagwrightError, match=r"Unknown key 'sed'.*seed"):
        learn(tmp_path, sed=1)
    with pytest.raises(TagwrightError, match="precision = 90"):
        learn(tmp_path, precision=90)


@pytest.fixture
def sample(tmp_path):
    def sample(documents, labels, most=100, fields=None, separator=None):
        reader = ExampleReader(Pipeline.from_options(fields=fields), labels, separator)
        return file_sample(write_lines(tmp_path / "a.jsonl", documents), reader, most)

    return sample


def test_labels_are_strings_numbers_or_lists_and_never_text(sample):
    values = ["a b/c", 0, 2.0, ["科学", 3, "科学"], None, [], " "]
    found = sample([{"subject": value, "text": "x"} for value in values], "subject")
    assert [example.labels for example in found.examples] == [["a b/c"], ["0"], ["2"], ["科学", "3"]]
    assert {example.text for example in found.examples} == {Text("", "x")}
    assert "3 documents have no tags" in found.warnings[0]


@pytest.mark.parametrize(
    ("labels", "fields", "message"),
    [
        ("lables", None, "Fields found: title, text, keywords, labels"),
        ("autotags.categories", None, "own output"),
        ("labels", "title,autotags.keywords", "own output"),
        ("labels", "text,labels", "holds the answers"),
        ("labels", "txet", "No document has text in txet"),
    ],
)
def test_wrong_fields_stop_training(sample, labels, fields, message):
    with pytest.raises(TagwrightError, match=message):
        sample(corpus(3), labels, fields=fields)


def test_a_string_of_several_tags_is_not_guessed_at(sample):
    documents = [{"text": "x", "tags": "a, b"}]
    with pytest.raises(TagwrightError, match="--separator"):
        sample(documents, "tags")
    assert sample(documents, "tags", separator=",").examples[0].labels == ["a", "b"]


def test_a_sample_is_bounded_and_spread_over_the_file(sample, monkeypatch):
    documents = [{"id": number, "text": "x" * 10, "tags": "a"} for number in range(1000)]
    ids = [example.id for example in sample(documents, "tags").examples]
    assert ids == sorted(ids)
    assert len(ids) == 100
    assert 30 < sum(number < 500 for number in ids) < 70
    monkeypatch.setattr(examples, "MAX_SAMPLE_CHARS", 200)
    assert len(sample(documents, "tags").examples) == 20
