"""The index commands as a user runs them, with real workers and brokers."""

import json
import os
import re
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest
import typer.main

from support.commands import run_here
from support.feeds import create, document, facet, keywords, put, writes, wrongly_tagged
from tagwright.cli.main import build
from tagwright.demo.process import Process, free_port, listening
from tagwright.tasks.client import queue_documents

COMMAND = [sys.executable, "-m", "tagwright"]


def customised(name):
    """A PYTHONPATH with the `sitecustomize` of this folder of `support`."""
    folder = str(Path(__file__).parents[1] / "support" / name)
    return os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))


@pytest.fixture
def env(engine_url, index_name):
    settings = {"URL": engine_url, "SETTLE": "0.1", "QUEUE": index_name, "WORKERS": "1"}
    return os.environ | {f"TAGWRIGHT_{name}": value for name, value in settings.items()}


@pytest.fixture
def tagwright(env, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args, status=0: run_here(*args, status=status, **env)


def test_from_init_to_remove(engine, index_name, tagwright, tmp_path):
    put(engine, index_name, 20)
    started = tagwright("init", index_name, "--top", "2")
    assert "keywords:" in started.stdout
    assert "Searches that name no field" in started.stderr
    assert json.loads(tagwright("backfill", index_name, "--dry-run", "--json").stdout.splitlines()[0])["keywords"]
    assert (writes(engine, index_name), "autotags" in str(engine.request("GET", f"/{index_name}"))) == (20, False)
    assert (
        tagwright("backfill", index_name, "--config", "tagwright.toml").stdout
        == "20 tagged, 0 unchanged, 0 skipped, 0 failed\n"
    )
    assert not wrongly_tagged(engine, index_name, top=2)
    assert re.search(r"tagged +20\npending +0", tagwright("status", index_name).stdout)
    assert "20 documents cleared" in tagwright("remove", index_name).stdout
    assert not facet(engine, index_name)


def test_init_leaves_an_edited_file_that_holds_the_same_pipeline(engine, index_name, tagwright, tmp_path):
    put(engine, index_name, 2)
    (config := tmp_path / "tagwright.toml").write_text(edited := "[taggers.keywords]\ntop = 2  # Enough for us.\n")
    assert "Stored the job" in tagwright("init", index_name, "--inline", "--config", config.name).stderr
    assert "holds another pipeline" in tagwright("init", index_name, "--top", "3", status=1).stderr
    assert config.read_text() == edited


def test_the_mapping_is_a_component_template(engine, index_name, tagwright):
    engine.request("PUT", f"/_component_template/{index_name}", json.loads(tagwright("mapping").stdout))
    engine.request(
        "PUT", f"/_index_template/{index_name}", {"index_patterns": [index_name], "composed_of": [index_name]}
    )
    put(engine, index_name, {"1": {"autotags": {"keywords": ["coral reef"]}}})
    assert facet(engine, index_name) == {"coral reef": 1}


def test_mistakes_get_one_line(index_name, tagwright, engine):
    closed = f"127.0.0.1:{free_port()}"
    put(engine, index_name, 1)
    for args, message in [
        (["backfill", f"{index_name}-typo"], "no such index"),
        (["status", index_name, "--url", f"http://me:hunter2@{closed}"], "Cannot reach the engine"),
        (["run", index_name, "--broker", f"redis://:hunter2@{closed}"], "Cannot use the broker"),
    ]:
        (line,) = [line for line in tagwright(*args, status=1).stderr.splitlines() if line.startswith("error")]
        assert message in line
        assert "hunter2" not in line


def test_run_serves_metrics_takes_a_backfill_and_stops_cleanly(engine, index_name, env, tagwright, tmp_path):
    create(engine, index_name, shards=2)
    put(engine, index_name, 30)
    port = free_port()
    command = [*COMMAND, "run", index_name, "--json", "--metrics-port", str(port)]
    with Process("run", command, tmp_path / "run.log", env) as feed:
        feed.wait_until(lambda: listening(port) and not wrongly_tagged(engine, index_name))
        assert json.loads(tagwright("backfill", index_name, "--top", "1", "--json").stdout)["finished"]
        assert not wrongly_tagged(engine, index_name, top=1)
        assert urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
        metrics = urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
        assert f'tagwright_writes_total{{target="{index_name}"}} 60.0' in metrics
        assert feed.stop() == 0
    assert [json.loads(line) for line in feed.log.read_text().splitlines()][-1]["tagged"] == 60


@pytest.mark.parametrize("broker_fixture", ["redis_url", "rabbitmq_url"])
def test_workers_need_only_the_two_urls(
    request, engine, index_name, env, tagwright, tmp_path, broker_fixture, monkeypatch
):
    broker = request.getfixturevalue(broker_fixture)
    (terms := tmp_path / "terms.txt").write_text("Coral Reef\n")
    put(engine, index_name, 12)
    put(engine, index_name, {"poison": {"text": "CRASH"}})
    elsewhere = env | {"TAGWRIGHT_CACHE": str(tmp_path / "another machine"), "PYTHONPATH": customised("poison")}
    with Process("worker", [*COMMAND, "worker", "--broker", broker], tmp_path / "w.log", elsewhere) as worker:
        done = tagwright("backfill", index_name, "--broker", broker, "--vocabulary", str(terms), status=1)
        assert done.stdout == "12 tagged, 0 unchanged, 0 skipped, 1 failed\n", done.stderr
        assert "Coral Reef" in facet(engine, index_name)

        put(engine, index_name, {"queued": document(1), "not queued": document(2)}, refresh=False, routing="x")
        monkeypatch.setenv("TAGWRIGHT_QUEUE", index_name)
        queue_documents(broker, index_name, ["queued", "absent"], settle=0.1)
        worker.wait_until(lambda: keywords(engine, index_name)["queued"], 60)
        assert not keywords(engine, index_name)["not queued"]
        assert worker.stop() == 0


def test_a_worker_whose_processes_are_spawned(engine, index_name, env, tagwright, tmp_path, redis_url):
    put(engine, index_name, 10)
    command = [*COMMAND, "worker", "--broker", redis_url, "--metrics-port", str(port := free_port())]
    with Process("worker", command, tmp_path / "w.log", env | {"PYTHONPATH": customised("spawning")}) as worker:
        assert tagwright("backfill", index_name, "--broker", redis_url).stdout.startswith("10 tagged")
        assert any("spawn_main" in " ".join(child.cmdline()) for child in psutil.Process(worker.pid).children())
        assert (
            "tagwright_writes_total 10.0" in urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
        )
        assert worker.stop() == 0


def test_a_stuck_consumer_connects_anew(engine, index_name, env, tagwright, tmp_path, redis_url):
    put(engine, index_name, 10)
    command = [*COMMAND, "worker", "--broker", redis_url, "--json"]
    deaf = env | {"PYTHONPATH": customised("deaf")}
    with Process("worker", command, tmp_path / "w.log", deaf) as worker:
        assert tagwright("backfill", index_name, "--broker", redis_url).stdout.startswith("10 tagged")
    logged = " ".join(json.loads(line)["message"] for line in worker.log.read_text().splitlines() if line[:1] == "{")
    assert "Couldn't ack" in logged
    assert "Connection to broker lost" in logged


def test_documents_that_kill_hang_or_exhaust_a_worker_are_isolated(engine, index_name, env, tagwright):
    put(engine, index_name, 12)
    put(
        engine, index_name, {word: {"text": f"Confidential coral reef {word}"} for word in ("CRASH", "HANG", "EXHAUST")}
    )
    healthy, env["PYTHONPATH"] = env.get("PYTHONPATH", ""), customised("poison")
    counts = json.loads(tagwright("backfill", index_name, "--task-timeout", "5", "--json", status=1).stdout)
    assert (counts["tagged"], counts["failed"]) == (12, 3)
    reasons = {f["id"]: f["reason"] for f in json.loads(tagwright("status", index_name, "--json").stdout)["failures"]}
    assert ("died" in reasons["CRASH"], "5 s" in reasons["HANG"], "MemoryError" in reasons["EXHAUST"]) == (True,) * 3
    assert "Confidential" not in str(reasons)
    env["PYTHONPATH"] = healthy
    assert tagwright("retry", index_name).stdout.startswith("3 tagged")
    assert json.loads(tagwright("status", index_name, "--json").stdout)["failed"] == 0


def test_every_command_and_option_is_documented():
    manual = "\n".join(path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "docs").rglob("*.md"))
    for name, command in typer.main.get_command(build()).commands.items():
        options = [option for parameter in command.params for option in parameter.opts if option.startswith("--")]
        assert [word for word in (name, *options) if not re.search(rf"`{word}[ `]", manual)] == []


def test_version(tagwright):
    assert re.fullmatch(r"tagwright \d+\.\d+\.\d+\n", tagwright("--version").stdout)
