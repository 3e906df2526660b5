"""Corrections in random orders, against a model that is too simple to be wrong."""

import random

import pytest

from tagwright.indexing.curate.corrections import Corrections, Place
from tagwright.indexing.curate.objections import Conflict, CorrectionError, check_consistent, made_before
from tagwright.indexing.jobs.records import Correction
from tagwright.tagging.method import Tag

NAMES = "abcde"
DOCUMENTS = {"1": "ab", "2": "bcd", "3": ""}


class Desk:
    """As `Curation`, without an engine."""

    def __init__(self, separator=""):
        self.records, self.clock, self.separator = [], 0, separator

    def record(self, kind, tag="", into=None, id=None, tags=()):
        self.clock += 1
        fields = {"tag": tag, "into": into, "tags": list(tags), "id": id, "index": id and "i"}
        fields |= {"key": str(self.clock), "at": self.clock, "separator": self.separator}
        return Correction(job="j", kind=kind, tagger="k", **fields)

    def make(self, *what, **more):
        new, corrections = self.record(*what, **more), Corrections(self.records)
        if earlier := made_before(corrections, new):
            return earlier
        check_consistent(corrections, new)
        self.records.append(new)
        return new

    def tags(self, computed, id="1"):
        stored = Corrections(self.records).apply(
            {"k": [Tag(t, 0.5) for t in computed]}, Place("i", id, None), (), "", ""
        )
        return [tag.name for tag in stored.tags["k"]]

    def shown(self):
        return {id: self.tags(computed, id) for id, computed in DOCUMENTS.items()}


def way(records, name):
    """The names that a tag goes by, and None last where it is blocked."""
    rules = {record.tag: record.into for record in records if record.id is None}
    return [name, *way(records, rules[name])] if name in rules else [name]


def model(records, id):
    tags = list(DOCUMENTS[id])
    for record in records:
        if record.id == id and record.kind == "add":
            tags = [record.tag, *tags]
        elif record.id == id and record.kind == "remove":
            tags = [tag for tag in tags if record.tag not in way(records, tag)]
        elif record.id == id:
            tags = record.tags
    return list(dict.fromkeys(filter(None, (way(records, tag)[-1] for tag in tags))))


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_corrections_and_undoing(seed):
    choose = random.Random(seed)
    for _ in range(40):
        desk = Desk()
        for _ in range(20):
            before, (tag, into), id = desk.shown(), choose.sample(NAMES, 2), choose.choice("123")
            kind = choose.choice(
                ["block", "merge", "merge", "add", "add", "remove", "remove", "replace", "undo", "undo"]
            )
            made = None
            try:
                if kind == "undo":
                    desk.records = choose.sample(desk.records, max(0, len(desk.records) - 1))
                    desk.records.sort(key=lambda record: record.at)
                elif kind == "replace":
                    made = desk.make(kind, id=id, tags=[tag, into][: choose.randrange(3)])
                else:
                    made = desk.make(kind, tag, into if kind == "merge" else None, None if kind[0] in "bm" else id)
            except Conflict as conflict:
                assert conflict.rule in desk.records
            corrections, shown = Corrections(desk.records), desk.shown()
            assert shown == {id: model(desk.records, id) for id in DOCUMENTS}
            assert made is None or corrections.in_force(made)
            assert made or kind == "undo" or shown == before
            for record in desk.records:
                if record.id is None:
                    assert corrections.in_force(record)
                    assert not any(record.tag in tags for tags in shown.values())
                elif record.kind == "add" and corrections.in_force(record):
                    assert way(desk.records, record.tag)[-1] in shown[record.id]
                elif record.kind == "remove" and corrections.in_force(record):
                    assert record.tag not in shown[record.id]


def test_removing_a_tag_does_not_take_away_the_one_that_it_is_merged_into():
    desk = Desk()
    desk.make("remove", "div", id="1")
    desk.make("merge", "div", "dividend")
    assert (desk.tags(["div", "dividend"]), desk.tags(["div"])) == (["dividend"], [])


def test_an_editor_is_told_of_a_rule_in_the_way():
    desk = Desk()
    desk.make("block", "net")
    desk.make("merge", "uk", "britain")
    for wish in [("merge", "net", "net profit"), ("merge", "web", "net"), ("add", "net", None, "1")]:
        with pytest.raises(Conflict, match="'net' is blocked"):
            desk.make(*wish)
    with pytest.raises(Conflict, match="Use 'britain'"):
        desk.make("add", "uk", id="1")


def test_contradictions_that_were_saved_anyway_have_one_outcome():
    desk = Desk()
    desk.records = [desk.record("block", "a"), desk.record("merge", "a", "b"), desk.record("merge", "b", "a")]
    assert desk.tags("a") == desk.tags("b") == ["a"]
    assert list(map(Corrections(desk.records).in_force, desk.records)) == [False, False, True]


def test_a_path_takes_its_narrower_ones_along():
    desk, valves = Desk("/"), ["Heart", "Heart/Valves"]
    desk.make("merge", "Heart", "Cardiology")
    assert desk.tags(valves) == ["Cardiology", "Cardiology/Valves"]
    desk.make("merge", "Cardiology/Valves", "Surgery/Valves")
    assert desk.tags(valves) == ["Surgery", "Surgery/Valves"]
    desk.make("block", "Surgery")
    assert (desk.tags(valves), desk.tags(["Heart"])) == (["Cardiology"], ["Cardiology"])
    with pytest.raises(CorrectionError, match="into itself"):
        desk.make("merge", "Lungs", "Lungs/Asthma")
