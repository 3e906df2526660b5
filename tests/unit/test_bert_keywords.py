"""`bert` and the encoder under it, against plain transformers."""

import shutil

import numpy as np
import pytest
import torch
import transformers

from support.corpus import corpus
from tagwright import Tagger, locations
from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings import encoder, hub, int8
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.keywords.support import masked_segmentation
from tagwright.tagging.keywords.support.masked_segmentation import SegmentedBatch, cut
from tagwright.tagging.text.batch import Batch, Text

TEXTS = [document["text"] for document in corpus(8)] + ["", "oven"]


@pytest.fixture(scope="module")
def source():
    return hub.pinned(hub.ENGLISH_MODEL)


def scored(text, source, **options):
    tagger = Tagger({"taggers": {"k": {"method": "bert", "encoder": source, **options}}})
    return {tag.name: tag.score for tag in tagger.scored([text])[0]["k"]}


def test_a_name_is_pinned_and_then_needs_no_network(source, monkeypatch):
    assert source == f"{hub.ENGLISH_MODEL}@{hub.folder_of(source).name}"
    real = hub._snapshot
    monkeypatch.setattr(hub, "_snapshot", lambda *args, download: pytest.fail() if download else real(*args, False))
    assert hub.pinned(hub.ENGLISH_MODEL) == hub.pinned(source) == source


def test_a_local_folder_serves_and_a_wrong_one_is_refused(source, tmp_path):
    with pytest.raises(TagwrightError, match=r"no config\.json"):
        scored(TEXTS[0], tmp_path)
    shutil.copytree(hub.folder_of(source), tmp_path / "copy")
    assert scored(TEXTS[0], tmp_path / "copy") == scored(TEXTS[0], source)


def test_scores_are_the_papers_cosines(source):
    tokenizer, model = encoder.load(source)
    text = "The solar panel is on the roof."
    with torch.no_grad():
        states = sum(model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states[-4:])[0]
    expected = {"solar panel": states[2:4].mean(0), "roof": states[7]}
    expected = {name: (1 + torch.cosine_similarity(own, states[0], 0).item()) / 2 for name, own in expected.items()}
    assert scored(text, source, quantise=False) == pytest.approx(expected, abs=1e-5)


def test_a_long_text_is_read_in_windows(source):
    text = "The oven is hot. " * 30 + "We saw the telescope."
    assert set(scored(text, source, window=32)) == {"oven", "telescope"}
    assert set(scored(text, source, window=32, max_windows=2)) == {"oven"}


def test_phrase_length_and_duplicates(source):
    text = "The solar panel, the solar panel array, and the referee."
    assert list(scored(text, source, min_words=2, max_words=2)) == ["solar panel"]
    kept = scored(text, source, max_similarity=0.8)
    assert "referee" in kept and len(kept) == 2


@pytest.mark.parametrize("quantise", [True, False])
def test_vectors_are_the_same_to_the_bit_in_any_batch(source, quantise):
    model = encoder.Encoder(source, quantise)
    together = model.embed(TEXTS * 2, 64)
    assert all((model.embed([text], 64)[0] == together[row]).all() for row, text in enumerate(TEXTS))


def test_integers_and_padding_stay_close_to_plain_floats(source, monkeypatch):
    model = encoder.Encoder(source, quantise=False)
    plain = unit(model.embed(TEXTS, 64))
    # The shapes that a GPU gets.
    monkeypatch.setattr(model, "_width", lambda length: -(-length // 32) * 32)
    monkeypatch.setattr(model, "_rows", lambda width: 4)
    assert unit(model.embed(TEXTS, 64)) == pytest.approx(plain, abs=1e-5)
    for overflows in {True, int8._overflows()}:
        monkeypatch.setattr(int8, "_overflows", lambda: overflows)  # noqa: B023
        assert (unit(encoder.Encoder(source).embed(TEXTS[:2], 64)) * plain[:2]).sum(axis=1).min() > 0.99


def test_threads_change_no_vector(source, monkeypatch):
    model = encoder.Encoder(source)
    alone = model.embed(TEXTS * 4, 64)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert (model.embed(TEXTS * 4, 64) == alone).all()


@pytest.fixture
def tiny(source, tmp_path, monkeypatch):
    """A small encoder of random weights, and an empty cache."""
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    transformers.BertModel(transformers.BertConfig(**sizes)).save_pretrained(tmp_path / "tiny")
    encoder.load(source)[0].save_pretrained(tmp_path / "tiny")
    return tmp_path / "tiny"


def test_a_quantised_encoder_is_kept_for_the_same_weights_only(tiny, monkeypatch):
    made, make = [], int8._made
    monkeypatch.setattr(int8, "_made", lambda *arguments: made.append(1) or make(*arguments))
    monkeypatch.setattr(int8, "KEPT_MODELS", 1)
    first = encoder.Encoder(tiny).embed(TEXTS, 64)
    assert (encoder.Encoder(tiny).embed(TEXTS, 64) == first).all() and len(made) == 1

    [kept] = locations.cache("encoders").iterdir()
    kept.write_bytes(kept.read_bytes()[:999])
    assert (encoder.Encoder(tiny).embed(TEXTS, 64) == first).all() and len(made) == 2

    changed = encoder.Encoder(tiny, adapt=lambda model: model.embeddings.LayerNorm.bias.data[0].add_(1))
    assert (changed.embed(TEXTS, 64) != first).any() and len(made) == 3
    assert len(list(locations.cache("encoders").iterdir())) == 1 and not kept.exists()


def test_an_encoder_that_is_exported_wrongly_stays_in_floats(tiny, monkeypatch, caplog):
    monkeypatch.setattr(int8._ByToken, "forward", lambda self, inputs: self.linear(inputs) * 1000)
    with caplog.at_level("WARNING"):
        found = encoder.Encoder(tiny).embed(TEXTS, 64)
    assert (found == encoder.Encoder(tiny, quantise=False).embed(TEXTS, 64)).all()
    assert ["runs in floats" in message for message in caplog.messages] == [True]
    assert not list(locations.cache("encoders").iterdir())


def test_chinese_with_the_papers_encoder_and_its_segmentation():
    tagger = Tagger("bert-chinese")
    assert {"铁路", "物流"} <= set(tagger.tag(["发展铁路和物流。"])[0]["keywords"])
    model = tagger.stages["keywords"].method._encoder(english=False)
    batch = SegmentedBatch(Batch([Text("", "发展现代物流体系")]), model)
    assert batch.forms == ["发展", "现代", "物流", "体系"]


def test_the_encoders_cuts_replace_the_dictionarys(monkeypatch):
    monkeypatch.setattr(masked_segmentation, "bonds", lambda *_: np.array([9.0, 9, 1, 9, 9, 1, 9]))
    assert SegmentedBatch(Batch([Text("", "发展现代物流体系")]), None).forms == ["发展现", "代物流", "体系"]


@pytest.mark.parametrize("strengths", [np.ones(12), np.sqrt(np.arange(20.0)), np.random.default_rng(0).random(30)])
def test_no_word_is_cut_longer_than_four_characters(strengths):
    assert np.diff([-1, *cut(strengths).nonzero()[0], len(strengths)]).max() <= 4
