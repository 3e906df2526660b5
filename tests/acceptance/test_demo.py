"""`tagwright demo`, from its start to the last process that it stops."""

import json
import os
import re
import signal
import sys
import urllib.request

import psutil
import pytest

from support.sample_index import WHOLE_SAMPLE, tagwright
from tagwright.demo.loading import create, load
from tagwright.demo.process import Process, free_port
from tagwright.engine.access.connection import open_client
from tagwright.engine.rest import Engine
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.formats.document_files import read_documents


def test_it_tags_follows_serves_and_stops(tmp_path):
    # The user's own cluster and password must be left out of it.
    env = os.environ | {"TAGWRIGHT_URL": f"http://127.0.0.1:{free_port()}", "TAGWRIGHT_PASSWORD": "made-up"}
    with Process("demo", [sys.executable, "-m", "tagwright", "demo"], tmp_path / "log", env) as demo:
        demo.wait_until(lambda: "Search page" in demo.tail(), 600)
        output = demo.log.read_text()
        assert f"{len(WHOLE_SAMPLE)} of {len(WHOLE_SAMPLE)} documents have tags" in output
        assert re.search(r"^machine learning +\d+$", output, re.MULTILINE)
        assert re.search(r"^topics +documents(\n.+ \d+){5}", output, re.MULTILINE)

        node, page = re.findall(r"http://127\.0\.0\.1:\d+", output)
        with urllib.request.urlopen(page) as reply:
            assert b"<html" in reply.read()
        engine, document = (
            Engine.over(open_client(node, {})),
            {"title": "Solar panels", "text": "Solar panels on a barn feed the power grid."},
        )
        engine.request("PUT", "/demo/_doc/new", document)
        demo.wait_until(lambda: "autotags" in engine.request("GET", "/demo/_source/new"), 120)
        tags = engine.request("GET", "/demo/_source/new")["autotags"]
        assert "solar panel" in tags["keywords"] and tags["topics"]

        started = psutil.Process(demo.pid).children(recursive=True)
        os.kill(demo.pid, signal.SIGINT)
        assert demo.wait(60) == 0

    def gone(process):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE

    assert len(started) > 5
    assert all(map(gone, psutil.wait_procs(started, 10)[1]))


@pytest.mark.parametrize(("content", "cause"), [("", "no documents"), ('{"summary": "Solar panels"}', "summary")])
def test_a_wrong_file_is_refused_before_any_server_starts(tmp_path, content, cause):
    (file := tmp_path / "documents.jsonl").write_text(content)
    (line,) = tagwright("demo", file, "--once", status=1).splitlines()
    assert cause in line


def test_untidy_documents_are_all_loaded(engine, index_name, tmp_path):
    documents = [
        {"id": 1, "Title": "Solar panels", "extra": 1},
        {"id": 1, "body": "Wind turbines", "extra": {"now": "an object"}},
        {"_id": "x" * 600, "_index": "old", "_ignored": ["text"], "text": "Heat pumps \ud83d"},
        "Coral reefs",
        {"text": {"not": "text"}},
    ]
    (file := tmp_path / "documents.jsonl").write_text("\n".join(map(json.dumps, documents)))
    warnings, pipeline = [], Pipeline.from_dict({})
    create(engine, index_name, pipeline)
    assert load(engine, index_name, read_documents(file), pipeline, warnings.append) == 4
    assert ["line 5" in warning for warning in warnings] == [True]
    query = {"multi_match": {"query": "solar wind heat coral", "fields": ["Title", "body", "text"]}}
    assert engine.request("POST", f"/{index_name}/_count", {"query": query})["count"] == 4
