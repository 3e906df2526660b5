"""The papers' methods through a real index, a broker and a worker that shares no files with the feed."""

import os
import sys

import pytest

from support.commands import run_here
from support.corpus import corpus, write_lines
from support.feeds import create, put
from support.sample_index import DOCUMENTS as SAMPLE
from tagwright import Tagger
from tagwright.demo.process import Process

DOCUMENTS = SAMPLE[:: len(SAMPLE) // 20]
PIPELINE = """
[taggers]
tfidf = { method = "tfidf" }
textrank = { method = "textrank" }
rake = { method = "rake" }
cluster = { method = "cluster", vectors = "./vectors.txt" }
weighted = { method = "weighted-features" }
bert = { method = "bert", encoder = "sentence-transformers/all-MiniLM-L6-v2" }
learned = { model = "learned" }
blend = { method = "ensemble", members = ["rake", { model = "learned", weight = 2 }] }
"""


def test_a_worker_gives_the_same_tags_as_python(engine, engine_url, redis_url, index_name, tmp_path):
    pytest.importorskip("gensim", reason="It has no build for the newest Pythons.")
    examples = [document | {"keywords": ["sample"]} for document in DOCUMENTS] + corpus()
    training = "--method", "word-vectors", "--labels", "keywords", "--out", tmp_path / "learned"
    run_here("train", write_lines(tmp_path / "examples.jsonl", examples), *training)
    (tmp_path / "vectors.txt").write_text("solar 1 0\npanel 1 1\nbattery 0 1\n")
    (config := tmp_path / "pipeline.toml").write_text(PIPELINE)
    create(engine, index_name, shards=2)
    put(engine, index_name, {document["id"]: document for document in DOCUMENTS})

    shared = {"TAGWRIGHT_URL": engine_url, "TAGWRIGHT_BROKER": redis_url, "TAGWRIGHT_QUEUE": index_name}
    elsewhere = os.environ | shared | {"TAGWRIGHT_CACHE": str(tmp_path / "another machine")}
    command = [sys.executable, "-m", "tagwright", "worker", "--workers", "1"]
    with Process("worker", command, tmp_path / "worker.log", elsewhere):
        run_here("backfill", index_name, "--config", config, "--settle", 0, **shared)

    found = engine.request("POST", f"/{index_name}/_mget", {"ids": [document["id"] for document in DOCUMENTS]})["docs"]
    expected = Tagger(config).tag(DOCUMENTS)
    for name in expected[0]:
        assert any(tags[name] for tags in expected)
        assert [hit["_source"]["autotags"].get(name, []) for hit in found] == [tags[name] for tags in expected]
