"""Schemathesis makes valid and invalid requests from the OpenAPI description, and holds each answer against it."""

import subprocess
import sys

from support.feeds import backfill, create, put
from support.serving import serving

# A request that fits the schema can still name a tagger or a method that is not there, and is then refused.
OPTIONS = "--checks all --exclude-checks positive_data_acceptance --max-examples 8 --generation-deterministic"


def test_every_answer_is_as_described(engine, index_name, tmp_path, monkeypatch):
    # The others would download their models.
    monkeypatch.setattr("tagwright.web.playground.installed", lambda extra: extra is None)
    create(engine, index_name)
    put(engine, index_name, 5)
    backfill(engine, index_name)
    with serving(engine, index_name, token="sesame", curate=True) as api:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json", *OPTIONS.split()]
        command += ["--phases", "examples,coverage,fuzzing", "--header", "Authorization: Bearer sesame"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        api.headers["Authorization"] = "Bearer sesame"
        assert api.settled() is None
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 22" in done.stdout
