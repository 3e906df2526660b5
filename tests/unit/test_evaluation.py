import json
import random
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer
from typer.testing import CliRunner

from support.corpus import corpus, write_lines
from tagwright.cli.main import build
from tagwright.tagging.evaluation.category_scores import category_scores, roc
from tagwright.tagging.evaluation.entrants import entrants
from tagwright.tagging.evaluation.facets import facet_health
from tagwright.tagging.evaluation.keyword_scores import keyword_scores, searchable_text
from tagwright.tagging.text.batch import Text

MODEL = Path(__file__).parent / "stored/model"


def evaluate(*arguments):
    result = CliRunner().invoke(build(("evaluate",)), ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_keyword_scores_worked_by_hand():
    text = searchable_text(Text("Real-time systems", "They schedule tasks. 我们研究机器学习。"))
    gold = ["real time system", "Task", "机器学习", "deadlines", "ask"]
    scores = keyword_scores(
        [text], [gold], [["Real-Time Systems", "real-time system", "deadline", "they", "c++", "task"]]
    )
    at = scores.all.at
    assert (at[5].precision, at[5].recall, at[5].f1) == pytest.approx((40, 40, 40))
    assert (at[10].precision, at[10].recall, at[10].f1) == pytest.approx((30, 60, 40))
    assert (scores.present.phrases, scores.absent.phrases) == (3, 2)
    assert (scores.present.at[5].recall, scores.absent.at[5].recall) == pytest.approx((200 / 3, 50))


def test_category_scores_agree_with_scikit_learn():
    chance, labels = random.Random(0), list("abcde")
    gold = [chance.sample(labels[:4], chance.randint(1, 2)) for _ in range(200)]
    predicted = [chance.sample(labels, chance.randint(0, 3)) for _ in gold]
    encode = MultiLabelBinarizer(classes=labels).fit([]).transform
    chances = np.random.default_rng(0).random((200, 5)).round(1) + 0.3 * encode(gold)
    scores = category_scores(gold, predicted, roc(gold, labels, chances)[0])
    pair = encode(gold), encode(predicted)
    expected = [
        *metrics.precision_recall_fscore_support(*pair, average="micro")[:3],
        metrics.f1_score(*pair, average="macro"),
        metrics.accuracy_score(*pair),
        metrics.roc_auc_score(pair[0][:, :4], chances[:, :4]),
    ]
    found = [scores.precision, scores.recall, scores.f1, scores.macro_f1, scores.exact, scores.auc]
    assert found == pytest.approx([100 * value for value in expected])


def test_confusion_and_accuracy():
    scores = category_scores([["a"], ["a"], ["a"], ["b"]], [["a"], ["b"], [], ["z"]], {})
    assert scores.accuracy == 25
    assert scores.confusion.given == ["a", "b", "(other)", "(none)"]
    assert scores.confusion.counts == [[1, 1, 0, 1], [0, 0, 1, 0]]


def test_facet_health():
    health = facet_health([["a", "b"], ["a", "c"], ["a"], []])
    assert (health.coverage, health.distinct, health.shared, health.commonest[0]) == (75, 3, 60, ("a", 3))
    assert health.used_once == pytest.approx(200 / 3)


def test_entrants_share_the_configs_words_and_never_copy_the_answers(tmp_path):
    (config := tmp_path / "mine.toml").write_text('[taggers.tags]\nblock = ["x"]\nprefer = "keywords"')
    field = entrants([str(config)], ["rake", "linear"], [MODEL])
    assert [(one.name, one.settings.block, one.settings.prefer) for one in field] == [
        ("mine", ("x",), None),
        ("rake", ("x",), None),
        ("linear (model)", (), None),
    ]


def test_each_kind_finds_its_own_gold(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [*corpus(30, seed=1), {"text": "No tags here."}])
    auto, rake, linear = json.loads(evaluate(file, "--method", "auto,rake", "--model", MODEL, "--json"))["results"]
    assert [(one["gold"], one["judged"]) for one in (auto, rake, linear)] == [("keywords", 30)] * 2 + [("labels", 30)]
    assert auto["keywords"]["all"]["at"]["10"]["recall"] > 80
    assert linear["categories"]["accuracy"] == linear["categories"]["auc"] == 100


def test_without_gold_there_is_facet_health(tmp_path):
    output = evaluate(write_lines(tmp_path / "a.jsonl", [{"text": one["text"]} for one in corpus(9)]))
    assert "Facet health over 9 documents" in output
    assert "F1" not in output


def test_the_report_is_self_contained_and_text_stays_text(tmp_path):
    trap = '"><script src=//x></script><img src=x onerror=a()>'
    documents = [
        one | {"id": trap, "title": "", "keywords": [trap], "labels": [*one["labels"], trap]} for one in corpus(9)
    ]
    evaluate(
        write_lines(tmp_path / "a.jsonl", documents),
        "--method",
        "auto",
        "--model",
        MODEL,
        "--report",
        tmp_path / "r.html",
    )
    page, elements = (tmp_path / "r.html").read_text(encoding="utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: elements.extend([name, *dict(attributes)])
    parser.feed(page)
    assert not {"script", "img", "link", "src", "href", "onerror"} & set(elements)
    for part in ("Quality against speed", "Confusion matrix", "ROC curves", "Side by side", "principal component"):
        assert part in page
