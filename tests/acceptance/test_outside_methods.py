"""A method from another package: the worked example of CONTRIBUTING.md, built, installed and run by a Celery worker."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.feeds import create, put
from support.sample_index import tagwright
from tagwright.demo.process import Process

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")


def run(*command, **options):
    done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Its source folder, and the folder that it is installed in."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name, content in re.findall(r"```\w+\n# (pyproject.toml|\w*signs.py)\n(.*?)```", GUIDE, re.DOTALL):
        (source / name).write_text(content, encoding="utf-8")
    run("pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, source)
    return source, str(site)


def test_it_passes_the_contract(package):
    source, site = package
    assert "7 passed" in run("pytest", "test_signs.py", cwd=source, env=os.environ | {"PYTHONPATH": site})


def test_a_worker_fills_its_two_fields(package, engine, engine_url, redis_url, index_name, tmp_path):
    create(engine, index_name)
    put(engine, index_name, {"1": {"text": "Ask @Ferries about #Harbour works and #tolls, #harbour"}})
    shared = {"TAGWRIGHT_URL": engine_url, "TAGWRIGHT_BROKER": redis_url, "TAGWRIGHT_QUEUE": index_name}
    shared["PYTHONPATH"] = package[1]
    command = [sys.executable, "-m", "tagwright", "worker", "--workers", "1"]
    with Process("worker", command, tmp_path / "worker.log", os.environ | shared):
        tagwright("backfill", index_name, "--method", "signs", "--settle", "0", **shared)

    facets = {name: {"terms": {"field": f"autotags.{name}"}} for name in ("hashtags", "mentions")}
    engine.request("POST", f"/{index_name}/_refresh")
    found = engine.request("POST", f"/{index_name}/_search", {"aggs": facets})["aggregations"]
    assert {name: [bucket["key"] for bucket in found[name]["buckets"]] for name in facets} == {
        "hashtags": ["harbour", "tolls"],
        "mentions": ["ferries"],
    }
