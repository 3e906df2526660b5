"""`cnn-bilstm`, `cnn` and `lstm` on tiny data, and the training loop that they share with `transformer`."""

import random

import numpy as np
import pytest
import torch

from support.labelled import FILLER, TOPICS, labelled_texts
from tagwright import Tagger, locations
from tagwright.errors import TagwrightError
from tagwright.tagging.categories.neural import neural_training, word_network
from tagwright.tagging.training import train

QUICK = {"epochs": 3, "batch_size": 16, "vectors": "none"}


def tagger(folder, **options):
    return Tagger({"taggers": {"categories": {"model": str(folder), **options}}})


def labels_of(folder, documents, **options):
    return [row["categories"] for row in tagger(folder, **options).tag(documents)]


@pytest.fixture(scope="module", params=["cnn-bilstm", "cnn", "lstm"])
def model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(request.param, *labelled_texts(400), folder, QUICK)
    return folder


def test_english_and_chinese_texts_get_their_label(model):
    texts, wanted = labelled_texts(100, seed=1)
    found = labels_of(model, [text.body for text in texts])
    assert sum(got == own for got, own in zip(found, wanted, strict=True)) >= 95


def test_empty_and_unknown_texts_get_no_label(model):
    texts = ["", "  \n", "<p></p>", "zxqv wkjh!", "12345 ???", "饕餮"]
    assert labels_of(model, [*texts, "photon"], threshold=0, top=1) == [*[[]] * len(texts), ["science/physics"]]


@pytest.mark.parametrize("floats", ["this machine's", "float32"])
def test_scores_are_the_same_alone_and_in_a_batch(model, floats, monkeypatch):
    if floats == "float32":
        monkeypatch.setattr(word_network, "fastest_float", lambda device: torch.float32)
    chance, words = random.Random(0), " ".join([*TOPICS.values(), FILLER]).split()
    lengths = [1, 2, 5, 6, 16, 17, 255, 256, 900, *(chance.randint(1, 50) for _ in range(40))]
    documents = [" ".join(chance.choices(words, k=length)) for length in lengths]
    ranked = tagger(model, threshold=0)
    assert ranked.scored(documents) == [ranked.scored([document])[0] for document in documents]


def test_words_past_the_limit_are_not_read(tmp_path):
    train("cnn", *labelled_texts(100), tmp_path, QUICK | {"max_tokens": 8})
    assert labels_of(tmp_path, ["oven flour " * 4 + "quantum photon electron " * 50]) == [["home cooking"]]


def test_several_labels_a_document(tmp_path):
    train("cnn", *labelled_texts(400, most_labels=3), tmp_path, QUICK)
    texts, wanted = labelled_texts(100, most_labels=3, seed=1)
    found = labels_of(tmp_path, [text.body for text in texts])
    assert sum({*got} == {*own} for got, own in zip(found, wanted, strict=True)) >= 85


def test_a_dozen_examples_are_enough_to_start(tmp_path):
    train("cnn", *labelled_texts(16), tmp_path, {"vectors": "none"})
    assert labels_of(tmp_path, list(TOPICS.values())) == [[label] for label in TOPICS]


def test_pretrained_vectors_carry_a_label_to_words_never_seen(tmp_path):
    noise = np.random.default_rng(0)
    near = {"science/physics": "boson", "science/biology": "ribosome", "home cooking": "saucepan", "体育": "裁判"}
    with (tmp_path / "words.vec").open("w") as file:
        for centre, (label, words) in zip(noise.normal(size=(4, 20)), TOPICS.items(), strict=True):
            for word in [*words.split(), near[label]]:
                print(word, *(centre + noise.normal(size=20) / 10).round(3), file=file)
    train("cnn", *labelled_texts(200), tmp_path / "model", QUICK | {"vectors": str(tmp_path / "words.vec")})
    (tmp_path / "words.vec").unlink()
    documents = [f"the {word} and some new {word} {word} of today" for word in near.values()]
    assert labels_of(tmp_path / "model", documents, label_foreign=True) == [[label] for label in near]


def test_vectors_of_another_language_are_refused(tmp_path):
    (tmp_path / "words.vec").write_text("кошка 0.1 0.2\nсобака 0.3 0.1\n")
    with pytest.raises(TagwrightError, match="no word of the documents"):
        train("cnn", *labelled_texts(40), tmp_path / "model", {"vectors": str(tmp_path / "words.vec")})


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    data = labelled_texts(120, noise=1.0)
    summary = train(
        "cnn", *data, tmp_path, QUICK | {"epochs": 50, "patience": 2, "batch_size": 3, "held_out": 0.3}
    ).summary
    assert len(summary["history"]) == summary["best_epoch"] + 2
    assert summary["recall"] == pytest.approx(max(epoch["held_out_accuracy"] for epoch in summary["history"]), abs=1e-3)


def stop_in_second_epoch(step, done, total):
    if step.startswith("Epoch 2") and done == 2:
        raise KeyboardInterrupt


@pytest.mark.parametrize(("seconds_between", "resumed_at"), [(300, 4), (0, 6)])
def test_a_stopped_run_resumes_and_ends_as_an_unbroken_one(seconds_between, resumed_at, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(neural_training, "SECONDS_BETWEEN_CHECKPOINTS", seconds_between)
    data = labelled_texts(64, noise=0.3)
    with pytest.raises(KeyboardInterrupt):
        train("lstm", *data, tmp_path / "resumed", QUICK, stop_in_second_epoch)
    resumed = train("lstm", *data, tmp_path / "resumed", QUICK)
    assert not any(locations.cache("checkpoints").iterdir())
    unbroken = train("lstm", *data, tmp_path / "unbroken", QUICK)
    assert resumed.summary["resumed_at_step"] == resumed_at
    assert (resumed.hash, resumed.summary["history"]) == (unbroken.hash, unbroken.summary["history"])


def test_a_checkpoint_of_other_data_or_a_damaged_one_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    texts, labels = labelled_texts(64)
    with pytest.raises(KeyboardInterrupt):
        train("cnn", texts, labels, tmp_path / "model", QUICK, stop_in_second_epoch)
    assert "resumed_at_step" not in train("cnn", texts, labels[::-1], tmp_path / "model", QUICK).summary
    [checkpoint] = locations.cache("checkpoints").iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    assert "resumed_at_step" not in train("cnn", texts, labels, tmp_path / "model", QUICK).summary
