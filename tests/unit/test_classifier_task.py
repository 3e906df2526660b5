"""Labels, held-out parts and thresholds: what is decided for every classifier."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.support import thresholds
from tagwright.tagging.categories.support.classifier import with_parents
from tagwright.tagging.categories.support.task import Task
from tagwright.tagging.method import Tag, Training
from tagwright.tagging.text.batch import Text


def task_of(labels, texts=None, share=0.2):
    texts = texts or [Text("", f"text {number}") for number in range(len(labels))]
    return Task.of(Training(texts, labels, Path()), share, 0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=3), max_size=40), st.floats(0.01, 0.5))
def test_every_label_keeps_an_example_to_learn_from(labels, share):
    task = task_of([["a"], ["a"], ["b"], *labels], share=share)
    assert len(task.held_out)
    assert sorted([*task.learn, *task.held_out]) == list(range(len(task.texts)))
    assert task.targets[task.learn].sum(axis=0).all()
    assert sorted(np.concatenate([scored for _, scored in task.folds(5)])) == list(range(len(task.texts)))


def test_each_label_is_held_out_in_proportion():
    task = task_of([["common"]] * 180 + [["rare"]] * 20)
    assert task.targets[task.held_out].sum(axis=0).tolist() == [36, 4]


def test_replies_and_copies_stay_on_one_side():
    threads = [Text(f"{prefix}Topic {n}", prefix) for n in range(100) for prefix in ("", "Re: ", "RE: Fwd: ")]
    copies = [Text("", f"copy {n}") for n in range(100) for _ in range(3)]
    task = task_of([["ab"[row // 3 % 2]] for row in range(600)], threads + copies)
    for learn, scored in [(task.learn, task.held_out), *task.folds(3)]:
        assert not {*learn // 3} & {*scored // 3}


def test_a_title_that_most_documents_share_does_not_bind_them():
    task = task_of([["ab"[row % 2]] for row in range(100)], [Text("Review", f"text {row}") for row in range(100)])
    assert len(task.held_out) == 20


def test_spellings_of_a_label_are_merged():
    task = task_of([["Sport"], ["Sport "], ["sport"], ["Sport", "SPORT"], ["world  news"], ["world news"], [" "]])
    assert [label.split() for label in task.labels] == [["Sport"], ["world", "news"]]
    assert task.examples.tolist() == [4, 2]
    assert not task.many
    assert "'sport' as 'Sport'" in task.warnings[0]
    assert "1 documents have no text or no label" in task.warnings[1]


@pytest.mark.parametrize(
    ("labels", "message"),
    [([["a"]] * 9, "only 'a'"), ([[]] * 9, "have none"), ([["a"], ["b"], ["c"]], "3 documents for 3 labels")],
)
def test_nothing_to_learn_is_an_error(labels, message):
    with pytest.raises(TagwrightError, match=message):
        task_of(labels)


def test_a_bad_label_cannot_hide_behind_a_good_one():
    random = np.random.default_rng(0)
    chances = np.sort(random.uniform(0.5, 1, 4000).astype(np.float32))[::-1]
    labels = (random.random(4000) < 0.1).astype(np.int32)
    right = random.random(4000) < np.where(labels, np.where(chances > 0.85, 0.99, 0.4), 0.97)
    offers = thresholds.Offers(labels, chances, right, np.bincount(labels))
    chosen, warnings = thresholds.choose(offers, many=False, precision=0.9)
    assert chosen[0] < 0.51 < 0.8 < chosen[1]
    assert right[offers.reaching(chosen) & (labels == 1)].mean() >= 0.9
    assert not warnings


def test_parents_follow_their_best_child():
    tags = with_parents([Tag("a > b > c", 0.9), Tag("a > d", 0.7), Tag("a", 0.6), Tag("e/f", 0.5)], ">")
    assert tags == [Tag("a > b > c", 0.9), Tag("a > b", 0.9), Tag("a", 0.9), Tag("a > d", 0.7), Tag("e/f", 0.5)]
