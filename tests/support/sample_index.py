"""The demo's sample in an index, and a check that it has been tagged."""

import json
import os
import subprocess
import sys

from tagwright import Tagger
from tagwright.demo.stack import SAMPLE

WHOLE_SAMPLE = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
# These are enough for most tests, and have both of the sample's languages.
DOCUMENTS = WHOLE_SAMPLE[:78]


def index_sample(engine, index, **settings):
    engine.request("PUT", f"/{index}", {"settings": {"number_of_shards": 2, **settings}})
    lines = [json.dumps(line) + "\n" for doc in DOCUMENTS for line in ({"index": {"_id": doc["id"]}}, doc)]
    assert not engine.request("POST", f"/{index}/_bulk", "".join(lines).encode(), refresh=True)["errors"]


def assert_sample_tagged(engine, index):
    found = engine.request("POST", f"/{index}/_mget", {"ids": [doc["id"] for doc in DOCUMENTS]})["docs"]
    expected = [tags["keywords"] for tags in Tagger().tag(DOCUMENTS)]
    assert all(expected)
    assert [doc["_source"].get("autotags", {}).get("keywords") for doc in found] == expected


def tagwright(*arguments, status=0, **variables):
    """Runs the command, and gives all that it printed."""
    command = [sys.executable, "-m", "tagwright", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr
