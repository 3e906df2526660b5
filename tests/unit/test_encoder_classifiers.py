"""`transformer` and `zero-shot`. They download MiniLM encoders from Hugging Face."""

import shutil
from types import SimpleNamespace

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from support.labelled import FILLER, TOPICS, labelled_texts
from tagwright import Tagger
from tagwright.errors import TagwrightError
from tagwright.tagging.categories.transformer import encoder_for
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.embeddings.hub import ENGLISH_MODEL
from tagwright.tagging.text.batch import Text
from tagwright.tagging.training import train

NOTHING_KNOWN = ["", "  \n", "<p></p>", "zxqv wkjh!", "12345 ???"]


def tagger(**options):
    return Tagger({"taggers": {"categories": options}})


def labels_of(tagger, documents):
    return [row["categories"] for row in tagger.tag(documents)]


@pytest.fixture(scope="module")
def own_encoder_model(tmp_path_factory):
    """Trained from a tiny local encoder, which is then deleted."""
    folder = tmp_path_factory.mktemp("transformer")
    words = " ".join([*TOPICS.values(), FILLER]).split()
    pieces = sorted({piece for word in words for piece in ([word] if word.isascii() else word)})
    vocabulary = {piece: number for number, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces])}
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=15, **sizes)
    BertModel(config).save_pretrained(folder / "encoder")
    BertTokenizer(vocabulary).save_pretrained(folder / "encoder")
    options = {"encoder": str(folder / "encoder"), "learning_rate": 0.01, "epochs": 15}
    train("transformer", *labelled_texts(300), folder / "model", options)
    shutil.rmtree(folder / "encoder")
    return tagger(model=str(folder / "model"), threshold=0)


def test_a_fine_tuned_local_encoder_labels_english_and_chinese(own_encoder_model):
    texts, wanted = labelled_texts(100, seed=1)
    found = labels_of(own_encoder_model, [text.body for text in texts])
    assert sum(got[:1] == own for got, own in zip(found, wanted, strict=True)) >= 90


def test_a_transformer_gives_unknown_words_no_label(own_encoder_model):
    assert labels_of(own_encoder_model, [*NOTHING_KNOWN, "饕餮"]) == [[]] * 6


def test_a_transformer_scores_the_same_alone_and_in_a_batch(own_encoder_model):
    documents = [text.body for text in labelled_texts(40, noise=0.5, seed=2)[0]] + ["photon " * 1000]
    assert own_encoder_model.scored(documents) == [own_encoder_model.scored([one])[0] for one in documents]


def test_a_hub_encoder_is_pinned_and_only_its_changes_are_stored(tmp_path):
    options = {"encoder": ENGLISH_MODEL, "epochs": 2, "batch_size": 8, "learning_rate": 2e-4}
    summary = train("transformer", *labelled_texts(80), tmp_path, options).summary
    assert summary["encoder"].startswith(f"{ENGLISH_MODEL}@")
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 12e6  # of the encoder's 91 MB
    found = labels_of(
        tagger(model=str(tmp_path), label_foreign=True), ["Bake bread with olive oil", TOPICS["science/physics"]]
    )
    assert found == [["home cooking"], ["science/physics"]]


@pytest.mark.parametrize(
    ("bodies", "encoder"),
    [
        (["This is the news of the day", "lol", "great match"], "FacebookAI/roberta-base"),
        (["今天的比赛非常精彩"], "google-bert/bert-base-chinese"),
        (["This is the news of the day", "今天的比赛非常精彩"], "FacebookAI/xlm-roberta-base"),
        (["Das ist die Nachricht des Tages und sie ist gut"], "FacebookAI/xlm-roberta-base"),
    ],
)
def test_the_default_encoder_follows_the_language(bodies, encoder):
    assert encoder_for(SimpleNamespace(texts=[Text("", body) for body in bodies])) == encoder


def test_the_ready_zero_shot_pipeline_labels_english_and_chinese():
    ready = Tagger("zero-shot")
    documents = {
        "The striker scored twice in the cup final.": "sport",
        "Simmer the onions in butter, then add the rice.": "food",
        "医生建议高血压患者按时服药": "health",
        "央行宣布降息，股市大幅上涨": "business",
    }
    assert labels_of(ready, [*documents, *NOTHING_KNOWN]) == [[label] for label in documents.values()] + [[]] * 5
    assert ready.scored(list(documents)) == [ready.scored([one])[0] for one in documents]


def test_zero_shot_gives_text_on_another_subject_no_label_unless_its_labels_are_tones():
    options = {"method": "zero-shot", "encoder": ENGLISH_MODEL, "labels": ["heart disease", "cancer", "infections"]}
    documents = ["A dull film: the plot drags and the actors are wooden.", "The tumour shrank after chemotherapy."]
    assert labels_of(tagger(**options), documents) == [[], ["cancer"]]
    assert all(labels_of(tagger(**options, label_foreign=True), documents))
    assert all(labels_of(tagger(**options | {"labels": ["positive", "negative"]}), documents))


def test_zero_shot_takes_plain_names_paths_and_thresholds():
    labels = ["science/black_holes", "home cooking", "football"]
    options = {"method": "zero-shot", "encoder": ENGLISH_MODEL, "labels": labels}
    documents = ["A collapsed star swallows light at its event horizon.", "Please reset my password."]
    strict = tagger(**options, parents=True, min_similarity=0.2)
    assert labels_of(strict, documents) == [["science/black_holes", "science"], []]
    [ranked] = tagger(**options, threshold=0).scored(documents[:1])
    assert sorted(tag.name for tag in ranked["categories"]) == sorted(labels)
    assert sum(tag.score for tag in ranked["categories"]) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["sport"], "two labels"), (["Sport", "sport "], "same label"), (["a", " "], "empty"), ("a, b", "Give a list")],
)
def test_zero_shot_explains_bad_labels(labels, message):
    with pytest.raises(TagwrightError, match=message):
        Pipeline.from_dict({"taggers": {"categories": {"method": "zero-shot", "labels": labels}}}, None)
