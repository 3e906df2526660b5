"""What earlier releases put in users' clusters. Every later release has to read these, so never edit them."""

import random

import msgspec
import pytest

from tagwright.indexing.jobs import records
from tagwright.indexing.write.stored import NOTHING, Stored, read_stored, read_tags
from tagwright.tagging.documents import DocumentError
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Text

TAGS = {
    "keywords": ["Reefs"],
    "_corrections": ["0123456789abcdef"],
    "_details": {
        "format": 1,
        "config": "e118aac6cc1e828b",
        "fingerprint": "90ff4aab95b6b5864dcd",
        "taggers": [
            {
                "name": "keywords",
                "scores": [0.8],
                "spellings": ["Coral reefs"],
                "computed": [["coral reef", 0.8, "Coral reefs"]],
            }
        ],
    },
}
PACKED_TAGS = {
    "keywords": ["coral reef", "nasa", "mouse"],
    "_details": {
        "format": 2,
        "config": "e118aac6cc1e828b",
        "fingerprint": "5d0c1f6b9a7e",
        "facets": [["keywords", "UyAx9PwB", ["Mice"]]],
    },
}
COUNTS = {"tagged": 5, "unchanged": 4, "skipped": 3, "failed": 2, "conflicts": 1}
STATE = {
    records.Job: {
        "target": "a",
        "pipeline": {"format": 1},
        "config": "c",
        "fields": ["text"],
        "taggers": ["keywords"],
        "files": {"ab": ""},
        "external_versions": "spaced",
        "during_loads": True,
        "retag": ["u"],
        "revision": "r",
        "applied": "q",
    },
    records.Owner: {"index": "a"},
    records.Progress: {
        "uuid": "u",
        "config": "c",
        "holder": "f",
        "cursors": {"0": {"history": "h", "seen": 9, "pending": [[2, 4]]}},
        "counts": COUNTS,
    },
    records.Heartbeat: {"target": "a", "at": 1.5, "rate": 2.0, "lag": 0.5, "halts": {"a": ["blocked", "Why."]}},
    records.Failure: {
        "kind": "skipped",
        "index": "a",
        "uuid": "u",
        "id": "1",
        "routing": None,
        "seq_no": 3,
        "reason": "Why.",
    },
    records.Correction: {
        "kind": "merge",
        "at": 1.5,
        "tagger": "keywords",
        "tag": "x",
        "into": "y",
        "id": None,
        "routing": None,
        "index": None,
        "uuid": None,
        "within": {"match_all": {}},
        "missing_since": None,
    },
}


def test_stored_tags_open_and_their_fingerprint_still_fits():
    stored = read_stored({"autotags": TAGS})
    assert read_tags({"autotags": TAGS}) == {"keywords": [Tag("Reefs", 0.8, "Coral reefs")]}
    assert stored.fits((Text("Coral reefs", "They bleach."),))
    assert not stored.fits((Text("Coral reefs", "They recover."),))


def test_packed_tags_open():
    tags = [Tag("coral reef", 0.8, "Coral reefs"), Tag("nasa", 0.5, "NASA"), Tag("mouse", 0.001, "Mice")]
    assert read_tags({"autotags": PACKED_TAGS}) == {"keywords": tags}


def test_tags_of_format_1_lose_nothing_when_they_are_written_again():
    old = read_stored({"autotags": TAGS})
    new = read_stored({"autotags": msgspec.json.decode(msgspec.json.encode(old.value(old)))})
    assert (new.tags, new.computed, new.corrections) == (old.tags, old.computed, old.corrections)
    assert new.fits((Text("Coral reefs", "They bleach."),))


def test_any_score_and_spelling_comes_back():
    rng, words = (
        random.Random(0),
        [
            "reef",
            "Reefs",
            "heat pump",
            "Heat-Pump",
            "a b c",
            "a b-c",
            "A-b-cs",
            "ß",
            "SS",
            "city",
            "cities",
            "珊瑚",
            "",
        ],
    )
    for _ in range(200):
        tags = [
            Tag(rng.choice(words[:-1]), rng.randint(0, 1000) / 1000, rng.choice(words)) for _ in range(rng.randrange(6))
        ]
        value = Stored({"k": tags}, {"k": tags}).value(NOTHING)
        assert read_tags({"autotags": value}) == {"k": tags}


def test_tags_of_a_later_format_are_not_overwritten():
    with pytest.raises(DocumentError, match="format 3"):
        read_stored({"autotags": {"_details": {"format": 3}}})


@pytest.mark.parametrize("kind", STATE)
def test_state_records_open_whole(kind):
    source = {"key": "k", "job": "j", "format": 1, **STATE[kind]}
    record = msgspec.convert(source, kind, str_keys=True)
    assert msgspec.json.decode(msgspec.json.encode(record)).items() >= source.items()
