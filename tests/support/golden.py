"""Each method's recorded tags and scores. They may change only together with the pipeline's id.

After a change that is meant, record them again: RECORD_GOLDEN=1 pytest tests/unit -k recorded
"""

import json
import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "unit/golden"
TEXTS = [json.loads(line) for line in (FOLDER / "texts.jsonl").read_text(encoding="utf-8").splitlines()]
UNCHANGED_ID = "The tags changed and the pipeline's id did not. Raise the method's `version`, or the text layer's."


def check_golden(name, tagger, trained, exact):
    """`exact` is false where processors round differently, as in PyTorch. Most first tags must then be the same.

    That also goes for a model that was `trained` here and came out with other bytes, and so with another id.
    """
    rows = [[[tag.name, round(tag.score, 4)] for tags in row.values() for tag in tags] for row in tagger.scored(TEXTS)]
    path, now = FOLDER / f"{name}.jsonl", tagger.pipeline.id
    then, *recorded = map(json.loads, path.read_text(encoding="utf-8").splitlines()) if path.exists() else [None]
    if then == now:
        assert _same(rows, recorded) if exact else _alike(rows, recorded), UNCHANGED_ID
    elif os.environ.get("RECORD_GOLDEN"):
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in (now, *rows)), encoding="utf-8")
    else:
        assert trained and _alike(rows, recorded), f"The pipeline's id is now {now}. If that is meant: RECORD_GOLDEN=1"


def _same(rows, recorded):
    return rows == [[[name, pytest.approx(score, abs=1e-3)] for name, score in tags] for tags in recorded]


def _alike(rows, recorded):
    """The last three texts are those on the subjects that the classifiers learn."""
    pairs = [([name for name, _ in new], [name for name, _ in old]) for new, old in zip(rows, recorded, strict=True)]
    agree = [new[:1] == old[:1] or bool(old and old[0] in new[:3]) for new, old in pairs]
    return all(agree[-3:]) and sum(agree) >= 0.6 * len(agree)
