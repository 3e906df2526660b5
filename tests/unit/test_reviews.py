"""Learning from reviews without an engine: their order, and the model that follows the present one."""

import numpy as np
import pytest

from support.labelled import TOPICS, labelled_texts
from tagwright import Tagger
from tagwright.tagging.categories.review.present_model import PresentModel
from tagwright.tagging.categories.review.review_order import review_order
from tagwright.tagging.categories.teaching.course import Course
from tagwright.tagging.categories.teaching.structure import Structure
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.examples import Example
from tagwright.tagging.training import train, training_options


def test_reviews_go_to_subjects_that_none_has_reached():
    texts, labels = labelled_texts(200)
    subject = np.array([list(TOPICS).index(own[0]) for own in labels])
    structure, nothing = Structure(texts, 0), np.zeros(200, np.bool_)
    assert sorted(subject[review_order(structure, nothing, 4)]) == [0, 1, 2, 3]
    reviewed = (subject != 1) & (np.arange(200) < 100)
    assert subject[review_order(structure, reviewed, 1)].tolist() == [1]
    assert sorted(review_order(structure, reviewed, 999)) == np.flatnonzero(~reviewed).tolist()


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_handful_of_documents_can_be_ordered(count):
    structure = Structure(labelled_texts(count)[0], 0)
    assert len(review_order(structure, np.zeros(count, np.bool_), 5)) == count


@pytest.mark.parametrize("most_labels", [1, 2])
def test_a_successor_keeps_what_was_right_and_learns_a_new_label(most_labels, tmp_path):
    texts, labels = labelled_texts(200, most_labels)
    lumped = [sorted({label.replace("biology", "physics") for label in own}) for own in labels]
    train("linear", texts, lumped, tmp_path / "first")
    table = {"model": str(tmp_path / "first"), "aliases": {"home cooking": "food"}, "parents": True}
    present = PresentModel(Pipeline.from_dict({"taggers": {"tags": table}}).taggers["tags"])
    # Nobody reviews a document on cooking.
    reviewed = [row for row, own in enumerate(labels) if "home cooking" not in own][:45]
    examples = [
        Example(row, {}, text, labels[row] if row in reviewed else [], corrected=row in reviewed)
        for row, text in enumerate(texts)
    ]
    summary = (
        Course(examples, present, "linear", training_options("linear", {}))
        .train(tmp_path / "next", (), present)
        .summary
    )
    assert summary["many_labels"] == (most_labels > 1)
    assert summary["comparison"]["after"]["f1"] > summary["comparison"]["before"]["f1"]
    found = Tagger(method="linear", model=tmp_path / "next").tag(list(TOPICS.values()))
    assert [row["categories"][0] for row in found] == [label.replace("home cooking", "food") for label in TOPICS]
