"""What format 1 put in users' clusters. Every later release has to read these, so never edit them."""

import msgspec
import pytest

from tagwright.indexing.jobs import records
from tagwright.indexing.write.stored import read_stored, read_tags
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


def test_tags_of_a_later_format_are_not_overwritten():
    with pytest.raises(DocumentError, match="format 2"):
        read_stored({"autotags": {"_details": {"format": 2}}})


@pytest.mark.parametrize("kind", STATE)
def test_state_records_open_whole(kind):
    source = {"key": "k", "job": "j", "format": 1, **STATE[kind]}
    record = msgspec.convert(source, kind, str_keys=True)
    assert msgspec.json.decode(msgspec.json.encode(record)).items() >= source.items()
