"""An owner's edits of a learned folder: what they do, and that learning again keeps them."""

import csv
import io
import shutil

import pytest

from support.unlabelled import FOOTER, NEW_SUBJECT, SUBJECTS, collection
from tagwright import Tagger, TagwrightError, Text
from tagwright.tagging.formats.owner_tables import read_table, write_table
from tagwright.tagging.learning.learner import LearnOptions, learn

DOCUMENTS = collection()
EACH = {one["branch"]: one for one in collection(8, seed=1)}


def texts(documents):
    return [Text(document["title"], document["text"]) for document in documents]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    learn(texts(DOCUMENTS), out := tmp_path_factory.mktemp("learned"))
    return out


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "folder")


def tags(folder, field, documents=EACH):
    rows = Tagger(folder).tag(documents.values())
    return {name: row[field] for name, row in zip(documents, rows, strict=True)}


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def edit(path, changes=(), added=(), deleted=()):
    """`changes` has the new cells of rows, by their first."""
    rows = rows_of(path)
    first = next(iter(rows[0]))
    with path.open("w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(row | dict(changes).get(row[first], {}) for row in rows if row[first] not in deleted)
        writer.writerows(added)


def ids(folder):
    """For each branch, the ids of its broad and its narrow topic."""
    rows = {row["id"]: row for row in rows_of(folder / "topics.csv") if not row["into"]}
    paths = {
        f"{rows[one['parent']]['name']}/{one['name']}": (one["parent"], own)
        for own, one in rows.items()
        if one["parent"]
    }
    return {branch: paths[names[1]] for branch, names in tags(folder, "topics").items()}


def edit_topics(folder):
    own = ids(folder)
    changes = {
        own["rocket"][0]: {"name": "Space"},
        own["rocket"][1]: {"name": "=Launches"},
        own["telescope"][1]: {"action": "Merge", "into": own["rocket"][1].upper()},
        own["cake"][1]: {"name": "Sweets", "parent": "space"},
        own["puzzle game"][0]: {"action": "drop"},
    }
    seeded = {"name": "Bees", "seeds": "beehive; honey bees; pollen"}
    edit(folder / "topics.csv", changes, [seeded], deleted=[own["hypertension"][1]])


def check_topics(folder):
    found = tags(folder, "topics", EACH | {"bees": "A honey bee brings pollen home.", "one seed": "Pollen is yellow."})
    assert found["rocket"] == found["telescope"] == ["Space", "Space/=Launches"]
    assert found["cake"][:2] == ["Space", "Space/Sweets"]
    assert found["puzzle game"] == found["racing game"] == found["one seed"] == []
    assert found["hypertension"] == ["Heart disease"]
    assert found["bees"] == ["Bees"]


def edit_keywords(folder):
    changes = {"rocket": {"action": "block"}, "telescope": {"action": "merge", "into": "Optics"}}
    edit(folder / "keywords.csv", changes | {"cake": {"parents": "dessert"}}, deleted=["handbook"])
    (folder / "boilerplate.txt").write_text("Ask about our lighthouse tours\n")


def check_keywords(folder):
    found = tags(folder, "keywords", EACH | {"usual": "The handbook.", "added": "Ask about our lighthouse tours."})
    assert "rocket" not in found["rocket"] and "dessert" in found["cake"]
    assert "optics" in found["telescope"] and "telescope" not in found["telescope"]
    assert (found["usual"], found["added"]) == (["handbook"], [])
    assert FOOTER[:20] not in (folder / "boilerplate.txt").read_text()


def test_topics_can_be_renamed_merged_moved_dropped_and_added(folder):
    before = Tagger(folder / "pipeline.toml").pipeline.id
    edit_topics(folder)
    check_topics(folder)
    assert Tagger(folder / "pipeline.toml").pipeline.id != before


def test_keywords_can_be_blocked_merged_and_given_parents(folder):
    edit_keywords(folder)
    check_keywords(folder)


def test_learning_again_keeps_every_edit_and_reports_what_came_and_went(folder):
    edit_topics(folder)
    edit_keywords(folder)
    (folder / "notes.txt").write_text("mine")
    with (folder / "pipeline.toml").open("a") as file:
        file.write("# My comment\n")
    gone = tags(folder, "topics")["sourdough"][1].partition("/")[2]
    subjects = SUBJECTS | NEW_SUBJECT | {"baking": {"cake": SUBJECTS["baking"]["cake"]}}
    learned = learn(texts(collection(seed=2, subjects=subjects)), folder)
    assert len(learned.new) == 1 and {"sailing", "yacht"} & set(learned.new[0].lower().split())
    assert gone in learned.vanished
    again = learn(texts(collection(seed=3, subjects=subjects)), folder)
    assert again.new == again.vanished == []
    check_topics(folder)
    check_keywords(folder)
    assert (folder / "notes.txt").exists() and "# My comment" in (folder / "pipeline.toml").read_text()
    with pytest.raises(TagwrightError, match="would lose your edits"):
        learn(texts(DOCUMENTS), folder, options=LearnOptions(topics=3))


@pytest.mark.parametrize("separator", [";", "\t"])
def test_tables_read_the_same_as_a_spreadsheet_saves_them(folder, separator):
    before = tags(folder, "topics"), tags(folder, "keywords")
    for path in folder.glob("*.csv"):
        rows = rows_of(path)
        with path.open("w", encoding="utf-8", newline="") as file:
            header = [f" {name.title()}" for name in reversed(rows[0])]
            body = ([*reversed(row.values())] for row in rows)
            csv.writer(file, delimiter=separator).writerows([["Our sidebar"], [], header, [""] * len(header), *body])
    assert (tags(folder, "topics"), tags(folder, "keywords")) == before


@pytest.mark.parametrize(
    ("table", "changes", "added", "message"),
    [
        ("topics", {"t2": {"parent": "Nowhere"}}, [], "line 3: There is no topic 'Nowhere'"),
        ("topics", {"t1": {"parent": "t2"}}, [], "lies within itself"),
        ("topics", {"t1": {"name": "TCP/IP"}}, [], "line 2: .* with no / in it"),
        ("topics", {"t1": {"action": "hide"}}, [], "no action 'hide'"),
        ("topics", {"t1": {"action": "merge"}}, [], "Say under into"),
        ("topics", {}, [{"name": "Bees"}], "Give it some words under seeds"),
        ("topics", {}, [{"id": "t1", "name": "Again"}], "used twice"),
        (
            "keywords",
            {"cake": {"action": "merge", "into": "rocket"}},
            [{"tag": "rocket", "action": "merge", "into": "cake"}],
            "merged into each other",
        ),
        ("keywords", {"cake": {"into": "rocket"}}, [], "Write merge under action"),
        ("topics", {"t2": {"into": "t1"}}, [], "Write merge under action"),
        ("keywords", {"cake": {"action": "merge"}}, [], "column into is empty"),
    ],
)
def test_a_mistake_in_a_table_is_named(folder, table, changes, added, message):
    edit(folder / f"{table}.csv", changes, added)
    with pytest.raises(TagwrightError, match=message):
        Tagger(folder / "pipeline.toml")


def test_no_cell_is_a_formula_and_each_comes_back_as_it_was(tmp_path):
    cells = ["=1+1", "+44", "-x", "@home", "'=quoted", "'tis", 'a, "b"; c']
    write_table(path := tmp_path / "table.csv", ["tag", "action"], [[cell, ""] for cell in cells])
    assert not any(row["tag"][0] in "=+-@" for row in rows_of(path))
    assert [row[0] for _, row in read_table(path, ["tag", "action"], 2)] == cells
