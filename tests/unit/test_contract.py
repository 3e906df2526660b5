"""What every registered method promises. A new method is covered as soon as it has its line in the registry."""

import json
import random
import shutil

import pytest

from support.corpus import TOPICS, corpus
from support.golden import check_golden
from tagwright import Tagger
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import read_text
from tagwright.tagging.registry import METHODS, method_type
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.training import train

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Only what a method cannot run without, or needs to be quick.
OPTIONS = {"bert": {"encoder": ENCODER}, "zero-shot": {"encoder": ENCODER, "labels": list(TOPICS)}}
TRAINING = {"transformer": {"encoder": ENCODER, "epochs": 1}, "random-forest": {"trees": 10}}
TRAINED = [name for name in METHODS if method_type(name).training_type]
UNTRAINED = [
    name
    for name in METHODS
    if name not in TRAINED or not method_type(name).options_type.model_fields["model"].is_required()
]

DOCUMENTS = [
    *corpus(6, seed=1),
    {"title": "火箭发动机", "text": "宇航员用望远镜观察太阳系。火箭发动机把卫星送入月球轨道。"},
    {"text": " ".join(document["text"] for document in corpus(30, seed=2))},
]
ODD = [
    *("x", "the of and", "12345 67.8", "!!! ??? …", "🙂" * 50, "a" * 20_000, "oven " * 3000, "-" * 5000),
    *(
        "oven\0stadium \ud800 galaxy",
        "<p><b>oven",
        "<script>",
        "\u202eشمس\u200b \u0301\u0301",
        "İSTANBUL ß ﬁ ǅ",
        "[CLS] __label__x </s>",
    ),
    *("".join(map(chr, random.Random(seed).choices(range(0x3400), k=300))) for seed in range(3)),
    {"title": "oven"},
    {"title": None, "text": [1, ["oven"]]},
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
    labels = [document["keywords" if METHODS[name].kind == "keywords" else "labels"] for document in documents]
    train(name, [read_text(document, ()) for document in documents], labels, out, TRAINING.get(name))
    return {"model": out, **OPTIONS.get(name, {})}


@pytest.fixture(scope="module")
def tagger(table):
    return Tagger({"taggers": {"tags": table}})


def scored(tagger, documents):
    return [row["tags"] for row in tagger.scored(documents)]


def names(rows):
    return [[tag.name for tag in tags] for tags in rows]


def check(rows, top):
    for tags in rows:
        scores = [tag.score for tag in tags]
        assert scores == sorted(scores, reverse=True)
        assert all(type(score) is float and 0 <= score <= 1 for score in scores)
        assert len({tag.name for tag in tags}) == len(tags) <= top
        assert all(tag.name == tag.name.strip() and 0 < len(tag.name.encode()) <= 1024 for tag in tags)


def test_tags_are_distinct_and_best_first(tagger):
    rows = scored(tagger, DOCUMENTS)
    assert all(rows[:6])
    check(rows, tagger.pipeline.taggers["tags"].options.top)
    check(tagger.stages["tags"].method.tag(Batch([read_text(one, ()) for one in DOCUMENTS]), 1), 1)


def test_the_recorded_tags_hold_until_the_id_changes(tagger, table):
    name, trained = tagger.pipeline.taggers["tags"].method, "model" in table
    check_golden(f"{name}-trained" if trained else name, tagger, trained, exact=METHODS[name].extra != "torch")


def test_the_recorded_tags_and_id_of_the_default_pipeline():
    check_golden("default", Tagger(), trained=False, exact=True)


def test_empty_text_gets_no_tags(tagger):
    assert scored(tagger, ["", " \n\t", {}, {"title": "", "text": None}, "<p> </p>"]) == [[]] * 5
    assert scored(tagger, [""]) == [[]]
    assert scored(tagger, []) == []


def test_odd_text(tagger):
    rows = scored(tagger, ODD)
    assert len(rows) == len(ODD)
    check(rows, tagger.pipeline.taggers["tags"].options.top)


def test_the_same_tags_alone_and_in_any_batch(tagger):
    alone = [scored(tagger, [document])[0] for document in DOCUMENTS]
    mixed = scored(tagger, ["", *reversed(DOCUMENTS), *ODD[:4], *DOCUMENTS])
    for rows in (mixed[len(DOCUMENTS) : 0 : -1], mixed[-len(DOCUMENTS) :]):
        assert names(rows) == names(alone)
        assert [tag.score for tags in rows for tag in tags] == pytest.approx(
            [tag.score for tags in alone for tag in tags], abs=1e-5
        )


def test_the_same_id_and_tags_on_another_machine(tagger, tmp_path):
    data, files = tagger.pipeline.portable()
    for digest, path in files.items():
        shutil.copy(path, tmp_path / digest)
    assert not [path for path in files.values() if path.suffix in (".pkl", ".pickle", ".joblib", ".pt")]
    there = Tagger(Pipeline.from_portable(json.loads(json.dumps(data)), lambda digest: tmp_path / digest))
    assert there.pipeline.id == tagger.pipeline.id
    assert scored(there, DOCUMENTS) == scored(tagger, DOCUMENTS)


def test_the_users_own_words_apply(tagger, table, tmp_path):
    rows = names(scored(tagger, DOCUMENTS[:6]))
    blocked = rows[0][0]
    renamed = next((tag for tags in rows for tag in tags if not set(tag.split()) & set(blocked.split())), None)
    (terms := tmp_path / "terms.csv").write_text(f"Our Term,{renamed}")
    words = {"block": [blocked], "vocabulary": terms, "stop_words": ["referee"]}
    own = scored(Tagger({"taggers": {"tags": table | words}}), DOCUMENTS[:6])
    check(own, 10)
    given = {tag for tags in names(own) for tag in tags}
    assert not given & {blocked, renamed, "referee"}
    assert renamed in (None, "referee") or "Our Term" in given


def test_stop_words_change_no_category(tagger):
    if tagger.pipeline.taggers["tags"].kind == "categories":
        texts, tag = [read_text(document, ()) for document in DOCUMENTS], tagger.stages["tags"].method.tag
        assert tag(Batch(texts, frozenset(" ".join(TOPICS["sport"]).split())), 3) == tag(Batch(texts), 3)
