"""The tests that every method must pass, ours and other packages'. They need pytest.

class TestMine(MethodContract):
    @pytest.fixture(scope="class")
    @classmethod
    def table(cls):
        return {"method": "mine"}
"""

import json
import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import Document, read_text
from tagwright.tagging.method import Tag
from tagwright.tagging.tagger import Tagger
from tagwright.tagging.text.batch import Batch

ODD: list[Document] = [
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


class MethodContract:
    """Subclass it with a fixture `table`, the tagger's settings. Each of `documents` must get a tag from them."""

    documents: Sequence[Document] = (
        {"title": "Heat pumps in old houses", "text": "A heat pump needs good insulation and large radiators."},
        {"title": "Coral reefs", "text": "Ocean warming bleaches coral reefs, and marine parks cannot stop it."},
        "Marta Lindqvist of the World Bank opened a solar farm in Kenya.",
    )
    # These need not get any.
    others: Sequence[Document] = (
        {"title": "火箭发动机", "text": "宇航员用望远镜观察太阳系。火箭发动机把卫星送入月球轨道。"},
        "The referee stopped the match. A telescope was launched, and the soup went cold. " * 40,
    )

    @pytest.fixture(scope="class")
    @classmethod
    def tagger(cls, table: dict[str, Any]) -> Tagger:
        return Tagger({"taggers": {"tags": table}})

    def test_tags_are_distinct_and_best_first(self, tagger: Tagger) -> None:
        assert all(_scored(tagger, self.documents))
        _check(tagger, [*self.documents, *self.others])
        for tags in tagger.stages["tags"].method.tag(self._batch(), 1):
            assert len(tags) == len({tag.field for tag in tags})
            assert {tag.field for tag in tags} <= set(tagger.stages["tags"].fills or [""])

    def test_empty_text_gets_no_tags(self, tagger: Tagger) -> None:
        assert _scored(tagger, ["", " \n\t", {}, {"title": "", "text": None}, "<p> </p>"]) == [[]] * 5
        assert _scored(tagger, [""]) == [[]]
        assert _scored(tagger, []) == []

    def test_odd_text(self, tagger: Tagger) -> None:
        _check(tagger, ODD)

    def test_the_same_tags_alone_and_in_any_batch(self, tagger: Tagger) -> None:
        documents = [*self.documents, *self.others]
        alone = [_scored(tagger, [document])[0] for document in documents]
        mixed = _scored(tagger, ["", *reversed(documents), *ODD[:4], *documents])
        for rows in (mixed[len(documents) : 0 : -1], mixed[-len(documents) :]):
            assert _names(rows) == _names(alone)
            assert [tag.score for tags in rows for tag in tags] == pytest.approx(
                [tag.score for tags in alone for tag in tags], abs=1e-5
            )

    def test_the_same_id_and_tags_on_another_machine(self, tagger: Tagger, tmp_path: Path) -> None:
        data, files = tagger.pipeline.portable()
        for digest, path in files.items():
            shutil.copy(path, tmp_path / digest)
        assert not [path for path in files.values() if path.suffix in (".pkl", ".pickle", ".joblib", ".pt")]
        there = Tagger(Pipeline.from_portable(json.loads(json.dumps(data)), lambda digest: tmp_path / digest))
        assert there.pipeline.id == tagger.pipeline.id
        assert there.scored(self.documents) == tagger.scored(self.documents)

    def test_the_users_own_words_apply(self, tagger: Tagger, table: dict[str, Any], tmp_path: Path) -> None:
        found = [tag.name for tags in _scored(tagger, self.documents) for tag in tags]
        blocked = found[0]
        renamed = next((tag for tag in found if not set(tag.lower().split()) & set(blocked.lower().split())), None)
        (terms := tmp_path / "terms.csv").write_text(f"Our Term,{renamed}", encoding="utf-8")
        own = Tagger({"taggers": {"tags": table | {"block": [blocked], "vocabulary": terms}}})
        _check(own, self.documents)
        given = {tag.name for tags in _scored(own, self.documents) for tag in tags}
        assert not given & {blocked, renamed}
        assert renamed is None or "Our Term" in given

    def test_stop_words_are_obeyed_or_change_nothing(self, tagger: Tagger, table: dict[str, Any]) -> None:
        stop_words = [tags[0].name for tags in _scored(tagger, self.documents)]
        own = _scored(Tagger({"taggers": {"tags": table | {"stop_words": stop_words}}}), self.documents)
        assert not {tag.name for tags in own for tag in tags} & set(stop_words)
        if not (method := tagger.stages["tags"].method).reads_stop_words:
            every_other = frozenset(self._batch().forms[::2])
            assert method.tag(self._batch(every_other), 3) == method.tag(self._batch(), 3)

    def _batch(self, stop_words: frozenset[str] = frozenset()) -> Batch:
        return Batch([read_text(document, ()) for document in (*self.documents, *self.others)], stop_words)


def _scored(tagger: Tagger, documents: Sequence[Document]) -> list[list[Tag]]:
    return [[tag for tags in row.values() for tag in tags] for row in tagger.scored(documents)]


def _names(rows: list[list[Tag]]) -> list[list[str]]:
    return [[tag.name for tag in tags] for tags in rows]


def _check(tagger: Tagger, documents: Sequence[Document]) -> None:
    rows = tagger.scored(documents)
    assert len(rows) == len(documents)
    for tags in (tags for row in rows for tags in row.values()):
        scores = [tag.score for tag in tags]
        assert scores == sorted(scores, reverse=True)
        assert all(type(score) is float and 0 <= score <= 1 for score in scores)
        assert len({tag.name for tag in tags}) == len(tags) <= tagger.pipeline.taggers["tags"].options.top
        assert all(tag.name == tag.name.strip() and 0 < len(tag.name.encode()) <= 1024 for tag in tags)
