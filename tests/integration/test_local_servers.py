"""The processes that the demo and the tests start are always stopped again."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from support.cleanup import delete_all_named
from tagwright.demo.brokers import Redis
from tagwright.demo.process import Process, listening
from tagwright.errors import TagwrightError


def test_a_server_and_its_data_go_after_an_error():
    with pytest.raises(KeyboardInterrupt), Redis() as redis:
        assert listening(redis.port)
        raise KeyboardInterrupt
    assert not listening(redis.port)
    assert not redis.folder.exists()


def test_a_server_goes_when_its_owner_is_killed():
    script = "from tagwright.demo.brokers import Redis; r = Redis().start(); print(r.port, r.folder); input()"
    with subprocess.Popen([sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        port, folder = owner.stdout.readline().decode().split()
        assert listening(int(port))
        owner.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 20
    while listening(int(port)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    shutil.rmtree(folder)


def test_a_failed_start_shows_the_output(tmp_path):
    with Process("The broker", ["sh", "-c", "echo port taken; exit 1"], tmp_path / "log") as process:  # noqa: SIM117
        with pytest.raises(TagwrightError, match=r"(?s)The broker stopped.*port taken"):
            process.wait_until(lambda: False)


def test_cleanup_takes_only_what_begins_with_the_name(engine, index_name):
    mine, other = f"{index_name}-a", f"{index_name}-b"
    engine.request("PUT", f"/_index_template/{mine}", {"index_patterns": [f"{mine}-logs"], "data_stream": {}})
    engine.request("PUT", f"/_data_stream/{mine}-logs")
    engine.request("PUT", f"/_ingest/pipeline/{mine}", {"processors": []})
    engine.request("PUT", f"/{mine}", {"settings": {"index.hidden": True}})
    engine.request("PUT", f"/{other}")
    delete_all_named(engine, mine)
    for path in (f"/{mine}", f"/_data_stream/{mine}-logs", f"/_index_template/{mine}", f"/_ingest/pipeline/{mine}"):
        assert engine.optional("GET", path) is None
    assert engine.optional("GET", f"/{other}")
