import csv
import html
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
from tagwright.demo.stack import SAMPLE
from tagwright.tagging.evaluation.category_scores import category_scores, roc
from tagwright.tagging.evaluation.entrants import entrants
from tagwright.tagging.evaluation.facets import facet_health, facet_scores
from tagwright.tagging.evaluation.keyword_scores import keyword_scores, searchable_text
from tagwright.tagging.evaluation.overlap import share_seen, sketch
from tagwright.tagging.text.batch import Text

MODEL = Path(__file__).parent / "stored/model"
TRAP = '"><script src=//x></script><img src=x onerror=a()>'


def run(command, *arguments):
    result = CliRunner().invoke(build((command,)), [command, *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result


def evaluate(*arguments):
    return run("evaluate", *arguments).stdout


def self_contained(report):
    page, elements = report.read_text(encoding="utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: elements.extend([name, *dict(attributes)])
    parser.feed(page)
    assert not {"script", "img", "link", "src", "href", "onerror"} & set(elements)
    return page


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


def test_facet_scores_worked_by_hand():
    gold = [["Games"]] * 5 + [["mail"]] * 5 + [[]]
    predicted = [["game", "chess"]] + [["game"]] * 2 + [[]] * 2 + [["post"]] * 5 + [["game"]]
    scores = facet_scores(predicted, gold, "labels")
    assert (scores.judged, scores.click_f1, scores.subject_f1, scores.sidebar_f1) == (10, 75 / 2, 175 / 2, 75 / 50)
    assert (scores.dead_ends, scores.coverage) == pytest.approx((10, 900 / 11))
    assert 50 < scores.nmi < 100 == facet_scores([["a"], ["b"]], [["x"], ["y"]]).nmi
    assert facet_scores([["a"], ["b"]], [["x"], ["y"]]).subject_f1 is None


@pytest.mark.parametrize("trained", [50, 20_000])
def test_the_share_of_training_texts_is_estimated(trained):
    seen = sketch(Text("Title", f"text {number}") for number in range(trained))
    for share in (0, 0.5, 1):
        count = min(trained, 4000)
        texts = [
            Text("", f"title  Text {number if number < share * count else -number - 1}") for number in range(count)
        ]
        assert share_seen(seen, texts) == pytest.approx(share, abs=0.08)


def test_a_model_judged_on_its_training_documents_is_warned_of_and_never_the_best(tmp_path):
    known, fresh = (write_lines(tmp_path / f"{seed}.jsonl", corpus(60, seed=seed)) for seed in (1, 2))
    for file in (known, fresh):
        run("train", file, "--labels", "labels", "--out", file.with_suffix(""))
    models = [part for model in (tmp_path / "1", tmp_path / "2", MODEL) for part in ("--model", model)]
    said = run("evaluate", known, *models, "--report", tmp_path / "r.html").stderr
    page, warning = self_contained(tmp_path / "r.html"), "linear (1) was trained on about 100%"
    assert warning in said and warning in page and "(2) was trained" not in said
    assert '"best"><td>linear (2)' in page and '"best"><td>linear (1)' not in page and "harmonic mean" in page


def test_an_empty_list_of_labels_is_an_answer(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [*corpus(9), corpus(9)[0] | {"labels": []}, {"text": "Not judged."}])
    for options in ((), ("--labels", "labels")):
        [scores] = json.loads(evaluate(file, "--model", MODEL, "--json", *options))["results"]
        assert (scores["judged"], scores["categories"]["accuracy"]) == (10, 90)


def test_what_learn_found_is_reported_and_judged_as_facets(tmp_path):
    documents = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
    subjects = ("coffee", "Mars", "glacier")
    labelled = [one | {"labels": [word for word in subjects if word in one["text"]]} for one in documents]
    file, out = write_lines(tmp_path / "a.jsonl", labelled), tmp_path / "learned"
    run("learn", file, "--out", out)
    # The owner's edits reach the page, and stay text.
    rows = list(csv.reader((out / "topics.csv").read_text(encoding="utf-8-sig").splitlines()))
    rows[1][1] = name = "<img src=x onerror=a()>"
    with (out / "topics.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
    run("learn", file, "--out", out, "--report", tmp_path / "r.html")
    page = self_contained(tmp_path / "r.html")
    assert page.count('class="disc"') >= 10 and page.count(html.escape(name)) >= 3 and "Dropped" in page

    keywords, topics = json.loads(evaluate(file, "--config", out / "pipeline.toml", "--json"))["results"]
    assert (topics["name"], topics["gold"]) == ("learned: topics", "labels") and "categories" not in topics
    assert topics["facet_scores"]["subject_f1"] > 80 and keywords["facet_scores"]["click_f1"] > 50
    assert "keywords" not in keywords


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
    documents = [
        one | {"id": TRAP, "title": "", "keywords": [TRAP], "labels": [*one["labels"], TRAP]} for one in corpus(9)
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
    page = self_contained(tmp_path / "r.html")
    for part in ("Quality against speed", "Confusion matrix", "ROC curves", "Side by side", "principal component"):
        assert part in page
