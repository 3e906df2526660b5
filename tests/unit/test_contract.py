"""What every registered method promises. A new method is covered as soon as it has its line in the registry."""

import pytest

from support.corpus import TOPICS, corpus
from support.golden import check_golden
from tagwright import Tagger
from tagwright.contract import MethodContract
from tagwright.tagging.config.settings import needs_model
from tagwright.tagging.documents import read_text
from tagwright.tagging.registry import METHODS, method_type
from tagwright.tagging.training import train

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Only what a method cannot run without, or needs to be quick.
OPTIONS = {"bert": {"encoder": ENCODER}, "zero-shot": {"encoder": ENCODER, "labels": list(TOPICS)}}
TRAINING = {"transformer": {"encoder": ENCODER, "epochs": 1}, "random-forest": {"trees": 10}}
TRAINED = [name for name in METHODS if method_type(name).training_type]
UNTRAINED = [
    name
    for name in METHODS
    # The corpus names nobody, so entities has its own run of the contract.
    if not needs_model(name) and name != "entities"
]


@pytest.fixture(
    scope="module",
    params=[*((name, False) for name in UNTRAINED), *((name, True) for name in TRAINED)],
    ids=lambda param: f"{param[0]}, trained" if param[1] else param[0],
)
def table(request, tmp_path_factory):
    name, trained = request.param
    if not trained:
        return {"method": name, **OPTIONS.get(name, {})}
    documents, out = corpus(), tmp_path_factory.mktemp("contract") / "model"
    labels = [document["keywords" if method_type(name).kind == "keywords" else "labels"] for document in documents]
    train(name, [read_text(document, ()) for document in documents], labels, out, TRAINING.get(name))
    return {"model": out, **OPTIONS.get(name, {})}


class TestEveryMethod(MethodContract):
    documents = corpus(6, seed=1)

    def test_the_recorded_tags_hold_until_the_id_changes(self, tagger, table):
        name, trained = tagger.pipeline.taggers["tags"].method, "model" in table
        check_golden(f"{name}-trained" if trained else name, tagger, trained, exact=METHODS[name].extra != "torch")


def test_the_recorded_tags_and_id_of_the_default_pipeline():
    check_golden("default", Tagger(), trained=False, exact=True)
