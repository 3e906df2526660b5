"""A classifier can say "none of these": to foreign text by default, and where examples taught it to."""

import json
import random

import pytest
from typer.testing import CliRunner

from support.labelled import TOPICS, labelled_texts
from tagwright import Tagger
from tagwright.cli.main import build
from tagwright.tagging.categories.review.known_labels import labels_of
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.training import train

WORDS = {
    "invoice": "invoice amount due bank transfer payment order customer tax total",
    "insurance": "insurer premium claim policy cover renewal liability excess damage",
    "medical": "doctor dose patient clinic test therapy diagnosis prescription",
}
SENTENCES = ["Your {} is attached, with the {} and the {}.", "We have noted the {} of the {} and will send a {}."]
FOREIGN = ["zxqv blorft", "The volcano erupted and the lava reached the sea.", "the", "Der Hund schläft in der Sonne."]
OWN = {
    "invoice": "The invoices and amounts are due by bank transfer.",
    "insurance": "The insurer raised the premium after the claim.",
    "medical": "The doctor changed the dose of the patient after a blood test.",
}


def letters(subject, count, label):
    chance = random.Random(subject)
    texts = (
        " ".join(form.format(*chance.sample(WORDS[subject].split(), 3)) for form in chance.choices(SENTENCES, k=3))
        for _ in range(count)
    )
    return [{"text": text, "label": label} for text in texts]


def trained(folder, documents, *options):
    (folder / "letters.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    words = ["train", folder / "letters.jsonl", "--labels", "label", "--out", folder / "model", *options]
    return CliRunner().invoke(build(("train",)), list(map(str, words)), catch_exceptions=False).output


def given(model, texts, **options):
    return [row["tags"] for row in Tagger({"taggers": {"tags": {"model": str(model), **options}}}).tag(texts)]


def test_foreign_text_gets_no_label_and_a_rare_label_is_still_given(tmp_path):
    counts = {"invoice": 100, "insurance": 12, "medical": 6}
    printed = trained(tmp_path, [one for name, count in counts.items() for one in letters(name, count, name)])
    assert "Cross-validated on 118 documents." in printed
    assert given(tmp_path / "model", [*FOREIGN, *OWN.values()]) == [[]] * len(FOREIGN) + [[name] for name in OWN]
    assert given(tmp_path / "model", ["the"], label_foreign=True) != [[]]
    story = "The film follows a sailor who leaves his island, and the actors are superb. He robs a bank at the end."
    assert given(tmp_path / "model", [story]) == [[]]


@pytest.mark.parametrize(("method", "known"), [("linear", 2), ("linear", 1), ("svm", 2), ("random-forest", 1)])
def test_an_empty_list_teaches_none_of_these(method, known, tmp_path):
    labels = {name: [name] if number < known else [] for number, name in enumerate(WORDS)}
    documents = [one for name, own in labels.items() for one in letters(name, 20, own)]
    printed = trained(tmp_path, [*documents, {"text": "Not labelled yet", "label": None}], "--method", method)
    assert f"{60 - 20 * known} documents with an empty list" in printed
    assert "1 documents have no tags" in printed
    assert given(tmp_path / "model", list(OWN.values())) == list(labels.values())
    assert "" not in given(tmp_path / "model", list(OWN.values()), threshold=0)[0]


def test_empty_lists_that_only_mean_not_yet_labelled_are_left_out(tmp_path):
    texts, labels = labelled_texts(400)
    summary = train("linear", texts, labels[:100] + [[]] * 300, tmp_path).summary
    assert (summary["documents"], summary["negative_examples"]) == (100, 0)
    assert any("not labelled yet" in warning for warning in summary["warnings"])
    assert given(tmp_path, list(TOPICS.values())) == [[label] for label in TOPICS]


def test_a_label_outside_the_set_has_a_nearest_one(tmp_path):
    train("linear", *labelled_texts(40), tmp_path)
    table = {"model": str(tmp_path), "aliases": {"home cooking": "Food"}}
    known = labels_of(Pipeline.from_dict({"taggers": {"tags": table}}).taggers["tags"])
    assert (set(known.labels), known.many) == ({*TOPICS, "Food"}, False)
    assert [known.spelled(label) for label in ("Home  Cooking", "fod")] == ["home cooking", None]
    assert [known.nearest(label) for label in ("Biolgy", "fod")] == ["science/biology", "Food"]
    assert labels_of(Pipeline.from_dict({}).taggers["keywords"]) is None
