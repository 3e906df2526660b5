"""What users get from every classifier that needs no torch."""

import numpy as np
import pytest

from support.labelled import TOPICS, labelled_texts
from tagwright import Tagger
from tagwright.errors import TagwrightError
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.training import train

METHODS = {"linear": {}, "svm": {}, "random-forest": {"trees": 30}, "fasttext": {}}


def tagger(folder, **options):
    return Tagger({"taggers": {"categories": {"model": str(folder), **options}}})


def labels_of(folder, texts, **options):
    documents = [text if isinstance(text, str) else {"title": text.title, "text": text.body} for text in texts]
    return [row["categories"] for row in tagger(folder, **options).tag(documents)]


def precision_and_recall(found, wanted):
    right = sum(len({*got} & {*own}) for got, own in zip(found, wanted, strict=True))
    return right / sum(map(len, found)), right / sum(map(len, wanted))


@pytest.fixture(scope="module", params=METHODS)
def model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(request.param, *labelled_texts(200), folder, METHODS[request.param])
    return folder


@pytest.mark.parametrize("method", METHODS)
def test_any_integer_is_a_seed(method, tmp_path):
    assert train(method, *labelled_texts(40), tmp_path, METHODS[method] | {"seed": -1}).training["seed"] == -1


def test_new_texts_get_their_one_label(model):
    texts, wanted = labelled_texts(100, seed=1)
    found = labels_of(model, texts)
    assert all(len(labels) == 1 for labels in found)
    assert precision_and_recall(found, wanted)[0] > 0.95


def test_empty_and_unknown_texts_get_no_label(model):
    texts = ["", "  \n", "<p></p>", "zxqv wkjh!", "12345 ???", "饕餮", "quantzzz"]
    assert labels_of(model, texts, threshold=0) == [[]] * len(texts)


def test_scores_are_the_same_alone_and_in_a_batch(model):
    documents = [text.body for text in labelled_texts(40, noise=0.5, seed=2)[0]]
    ranked = tagger(model, threshold=0)
    assert ranked.scored(documents) == [ranked.scored([document])[0] for document in documents]


def test_probabilities_agree_with_tags(model):
    method = tagger(model).stages["categories"].method
    batch = Batch([*labelled_texts(20, noise=0.3, seed=3)[0], Text("", "")])
    table = method.probabilities(batch)
    assert table.sum(axis=1) == pytest.approx([1] * 20 + [0], abs=1e-5)
    for row, tags in zip(table[:20], method.tag(batch, 1), strict=False):
        assert (tags[0].name, tags[0].score) == (method.labels[row.argmax()], row.max())


def test_a_path_writes_its_parents_when_asked(model):
    text = ["quantum photon electron"]
    assert labels_of(model, text) == [["science/physics"]]
    assert labels_of(model, text, parents=True) == [["science/physics", "science"]]
    assert labels_of(model, text, parents=True, threshold=0)[0].count("science") == 1


@pytest.mark.parametrize("method", METHODS)
def test_several_labels_a_document(method, tmp_path):
    train(method, *labelled_texts(400, most_labels=3), tmp_path, METHODS[method])
    texts, wanted = labelled_texts(100, most_labels=3, seed=1)
    assert min(precision_and_recall(labels_of(tmp_path, texts), wanted)) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_the_same_seed_gives_the_same_model(method, tmp_path):
    data = labelled_texts(60, noise=0.3)
    assert len({train(method, *data, tmp_path / name, METHODS[method]).hash for name in "ab"}) == 1


@pytest.mark.parametrize("most_labels", [1, 2])
@pytest.mark.parametrize("method", METHODS)
def test_a_few_examples_are_enough_to_start(method, most_labels, tmp_path):
    # Each tree of a forest sees only two thirds of them.
    count = 40 if method == "random-forest" else 16
    summary = train(method, *labelled_texts(count, most_labels), tmp_path, METHODS[method]).summary
    assert any("figures are rough" in warning for warning in summary["warnings"])
    found = labels_of(tmp_path, list(TOPICS.values()))
    assert all(label in labels and len(labels) <= most_labels for label, labels in zip(TOPICS, found, strict=True))


@pytest.mark.parametrize("most_labels", [1, 2])
def test_the_precision_asked_for_holds_on_new_texts(most_labels, tmp_path):
    data = labelled_texts(3000, most_labels, noise=0.5)
    texts, wanted = labelled_texts(3000, most_labels, noise=0.5, seed=1)
    train("linear", *data, tmp_path)
    assert precision_and_recall(labels_of(tmp_path, texts), wanted)[0] < 0.85
    train("linear", *data, tmp_path, {"precision": 0.9})
    precision, recall = precision_and_recall(labels_of(tmp_path, texts), wanted)
    assert precision == pytest.approx(0.9, abs=0.03)
    assert recall > 0.25


def test_scores_are_probabilities(tmp_path):
    train("linear", *labelled_texts(5000, noise=0.6), tmp_path)
    texts, wanted = labelled_texts(3000, noise=0.6, seed=1)
    best = [row["categories"][0] for row in tagger(tmp_path).scored([text.body for text in texts])]
    scores = np.array([tag.score for tag in best])
    right = np.array([[tag.name] == own for tag, own in zip(best, wanted, strict=True)])
    for part in np.array_split(scores.argsort(), 3):
        assert scores[part].mean() == pytest.approx(right[part].mean(), abs=0.06)


def test_a_label_with_few_examples_is_named_in_a_warning(tmp_path):
    texts, labels = labelled_texts(200)
    summary = train("linear", [*texts, Text("", "tulip rose")], [*labels, ["garden"]], tmp_path).summary
    assert [row["examples"] for row in summary["labels"]][-1] == 1
    assert ["1 of 5 labels: garden (1)" in warning for warning in summary["warnings"]] == [True]


def test_a_precision_out_of_reach_is_reported_and_gives_no_guesses(tmp_path):
    summary = train("linear", *labelled_texts(400, noise=1), tmp_path, {"precision": 0.9}).summary
    assert any("precision of 0.9" in warning for warning in summary["warnings"])
    assert not any(labels_of(tmp_path, labelled_texts(100, noise=1, seed=1)[0]))


def test_fasttext_learns_against_a_sample_of_many_labels(tmp_path, monkeypatch):
    monkeypatch.setattr("tagwright.tagging.categories.fasttext.MOST_LABELS_AGAINST_ALL", 3)
    train("fasttext", *labelled_texts(200), tmp_path, {"epochs": 20})
    texts, wanted = labelled_texts(100, seed=1)
    assert min(precision_and_recall(labels_of(tmp_path, texts), wanted)) > 0.9


@pytest.mark.parametrize("method", ["svm", "random-forest"])
def test_too_many_labels_for_a_baseline_are_refused(method, tmp_path):
    texts = [Text("", f"word{number}") for number in range(900)]
    with pytest.raises(TagwrightError, match=r"up to 200 labels.*have 300.*linear"):
        train(method, texts, [[f"label{number % 300}"] for number in range(900)], tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_texts_without_words_are_refused(method, tmp_path):
    with pytest.raises(TagwrightError, match="no words to learn from"):
        train(method, [Text("", f"{number}...") for number in range(20)], [["a"], ["b"]] * 10, tmp_path)
