import json
import shutil
from pathlib import Path

import pytest

from tagwright import TagwrightError, locations
from tagwright.tagging import digests
from tagwright.tagging.config import assets
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.registry import method_type

STORED = Path(__file__).parent / "stored"


def load(folder, text, **files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.txt").write_text(content)
    (folder / "pipeline.toml").write_text(text)
    return Pipeline.load(folder / "pipeline.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('feilds = ["a"]', "Did you mean 'fields'.*Choose from: format, fields"),
        ("", "is empty"),
        ("top = 3", "belongs in a tagger's table"),
        ("format = 2", "format 2"),
        ('[taggers.k]\nmethod = "yake"', "Unknown method 'yake'.*choose from: auto, tfidf"),
        ("[taggers.k]\ntopp = 3", r"\[taggers.k\] Unknown key 'topp'.*min_score"),
        ("[taggers.k]\ntop = 0", "top = 0"),
        ('[taggers.k]\nmethod = "linear"', "needs a model"),
        ('[taggers.k]\nmodel = "."', "is not a model"),
        ('[taggers.k]\nvocabulary = "gone.txt"', "no file or folder 'gone.txt'"),
        ("[taggers.k]\nvocabulary_only = true", "need vocabulary"),
        ('[taggers.k]\nblock_patterns = ["("]', "Not a regular expression"),
        ('[taggers]\nmethod = "auto"', "not a table"),
        ("[taggers]", "needs a table for each tagger"),
        ("[taggers._k]", "cannot be named"),
        ('[taggers."a.b"]', "cannot be named"),
        ("[taggers.id]", "cannot be named"),
        ('language = "klingon"', "ISO 639-1"),
        ('[taggers.k]\nblock_patterns = ["a{99999999999}"]', "Not a regular expression"),
        ('[taggers.k]\nblock_patterns = "^a"', "should be a list"),
        ('[taggers.k]\naliases = { node.js = "nodejs" }', r"aliases\.node = "),
        ('[taggers.k]\nmethod = "ensemble"\nmembers = [{ weight = 0 }]', r"members\.weight = 0"),
        ('[taggers.k]\nvocabulary = "~$terms.csv"', "no file or folder"),
        pytest.param(f"[taggers.k]\nblock = {'acme, ' * 60!r}", "no file or folder", id="a long list as a string"),
        ("fields = [1]", "list of field names"),
        ("fields = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(TagwrightError, match=message):
        load(tmp_path, text)


def test_the_default_is_the_ready_pipeline_of_that_name():
    assert Pipeline.load("default") == Pipeline.from_options()
    with pytest.raises(TagwrightError, match=r"Ready ones:.*default"):
        Pipeline.load("~nonsense")


def test_the_id_follows_content_and_not_paths(tmp_path):
    one = load(tmp_path / "a", '[taggers.k]\nblock = "x.txt"', x="spam")
    moved = load(tmp_path / "b", '[taggers.k]\ntop = 10\nmethod = "auto"\nblock = "y.txt"', y="spam")
    edited = load(tmp_path / "c", '[taggers.k]\nblock = "x.txt"', x="eggs")
    assert one.id == moved.id != edited.id
    assert len({one.id, one.with_fields("a").id, Pipeline.from_options(one, top=3).id}) == 3


def test_the_id_follows_the_version_of_a_nested_method(monkeypatch):
    pipeline = Pipeline.from_dict({"taggers": {"k": {"method": "ensemble", "members": ["rake", "tfidf"]}}})
    before = pipeline.id
    monkeypatch.setattr(method_type("rake"), "version", 99)
    assert pipeline.id != before


def test_a_pipeline_travels_without_its_disk(tmp_path):
    shutil.copytree(STORED, tmp_path / "here")
    pipeline = Pipeline.load(tmp_path / "here/pipeline.toml")
    expected, (data, files) = pipeline.id, pipeline.portable()
    assert str(tmp_path) not in json.dumps(data)
    for digest, path in files.items():
        shutil.copy(path, tmp_path / digest)
    shutil.rmtree(tmp_path / "here")
    assert Pipeline.from_portable(json.loads(json.dumps(data)), lambda digest: tmp_path / digest).id == expected


def test_a_wrong_or_misplaced_file_from_the_cluster_is_refused(tmp_path):
    (other := tmp_path / "other").write_text("other")
    with pytest.raises(TagwrightError, match="is not the terms"):
        assets.rebuild({"$file": "terms.txt", "sha256": "0" * 64}, lambda digest: other)
    with pytest.raises(TagwrightError, match="outside its folder"):
        assets.rebuild({"$folder": "m", "files": {"../../x": digests.file_digest(other)}}, lambda digest: other)


def test_a_large_file_is_hashed_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "REMEMBERED_FROM_BYTES", 1)
    (path := tmp_path / "vectors").write_text("one")
    first = digests.file_digest(path)
    with monkeypatch.context() as patch:
        patch.setattr(digests, "_read_digest", None)
        assert digests.file_digest(path) == first
    path.write_text("other")
    assert digests.file_digest(path) != first


def test_written_toml_reads_back(tmp_path):
    pipeline = Pipeline.load(STORED / "pipeline.toml")
    assert load(tmp_path, pipeline.to_toml()) == pipeline


@pytest.mark.parametrize("path", sorted(locations.shipped("pipelines").glob("*.toml")), ids=lambda path: path.stem)
def test_a_ready_pipeline_lacks_at_most_the_users_own_files(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        assert Pipeline.load(path.stem).taggers
    except TagwrightError as error:
        assert "There is no file or folder" in str(error)


def test_options_are_laid_over_the_config(tmp_path):
    config = {"fields": ["a"], "taggers": {"tags": {"top": 4, "block": ["spam"]}}}
    pipeline = Pipeline.from_options(config, "b, c", "rake", STORED / "model")
    assert pipeline.fields == ("b", "c")
    assert {name: tagger.method for name, tagger in pipeline.taggers.items()} == {
        "tags": "rake",
        "categories": "linear",
    }
    assert (pipeline.taggers["tags"].options.top, pipeline.taggers["tags"].block) == (4, ("spam",))
    assert Pipeline.from_options(base=pipeline) is pipeline


def test_a_classifier_joins_the_default_keywords_unless_its_method_is_named():
    assert list(Pipeline.from_options(model=STORED / "model").taggers) == ["keywords", "categories"]
    assert list(Pipeline.from_options(method="linear", model=STORED / "model").taggers) == ["categories"]
    with pytest.raises(TagwrightError, match="trained for 'linear', not 'svm'"):
        Pipeline.from_options(method="svm", model=STORED / "model")


def test_the_model_option_stands_in_for_a_model_that_is_not_there(tmp_path):
    (config := tmp_path / "p.toml").write_text('[taggers.topic]\nmodel = "gone"\ntop = 2')
    [(name, tagger)] = Pipeline.from_options(config, model=STORED / "model").taggers.items()
    assert (name, tagger.options.model, tagger.options.top) == ("topic", STORED / "model", 2)


def test_an_encoder_is_a_folder_or_a_name(tmp_path):
    (tmp_path / "local").mkdir()
    table = '[taggers.k]\nmethod = "bert"\nencoder = "{}"'
    assert load(tmp_path, table.format("local")).taggers["k"].options.encoder == tmp_path / "local"
    assert load(tmp_path, table.format("owner/name")).taggers["k"].options.encoder == "owner/name"
    with pytest.raises(TagwrightError, match="no file or folder"):
        load(tmp_path, table.format("./gone"))


def test_the_id_follows_the_content_of_installed_data(monkeypatch, tmp_path):
    ids = set()
    for name, content in (("a", "spam"), ("b", "spam"), ("c", "eggs")):
        (tmp_path / name).write_text(content)
        monkeypatch.setattr(method_type("auto"), "data_files", (tmp_path / name,))
        ids.add(Pipeline.from_options().id)
    assert len(ids) == 2
