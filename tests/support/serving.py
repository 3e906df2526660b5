"""Our server and our proxy, on real sockets: in a thread of the test's process, or as the command."""

import asyncio
import os
import re
import sys
import threading
import time
from contextlib import contextmanager

import pytest
import requests
import uvicorn
from aiohttp import web

from tagwright.cli.listening import Address, url_of
from tagwright.demo.process import Process
from tagwright.indexing.jobs import preflight
from tagwright.indexing.write.stamping import Stamper
from tagwright.inline.proxy_server import Proxy
from tagwright.inline.stamps import Stamps
from tagwright.web.app import build_app
from tagwright.web.served_index import ServedIndex


class Api(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=120, **options)

    def read(self, path, **params):
        reply = self.get(path, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def facet(self, **params):
        return {row["tag"]: row["count"] for row in self.read("/search", **params)["facets"]["keywords"]}

    def settled(self):
        """Waits until the corrections have reached the documents."""
        deadline = time.monotonic() + 60
        while (progress := self.read("/progress"))["applying"]:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return progress["error"]


@contextmanager
def serving(engine=None, target=None, *, tagger=None, token=None, curate=False):
    served = ServedIndex(engine, target) if target else None
    app = build_app(served, tagger, token=token, curate=curate, settle=0)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False))
    with Address("127.0.0.1", 0).listen() as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with Api(url_of(listener)) as api:
                yield api
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def proxying(engine, *hosts):
    """Gives the URL of a proxy that reads jobs through `engine` and forwards to `hosts`."""
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(Proxy(hosts, None, Stamps(Stamper(engine, read_only=True))).application())
    with Address("127.0.0.1", 0).listen() as listener:
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.SockSite(runner, listener).start())
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield url_of(listener)
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.run_until_complete(runner.cleanup())
            loop.close()


@contextmanager
def listening_command(folder, *arguments, **variables):
    """Runs `tagwright serve` or `proxy` on a free port, and gives the process and the address that it printed."""
    command = [sys.executable, "-m", "tagwright", *arguments, "--port", "0"]
    with Process(arguments[0], command, folder / f"{arguments[0]}.log", os.environ | variables) as process:
        process.wait_until(lambda: process.tail(1).startswith("http://"))
        yield process, process.tail(1)


def needs_open_engine(engine_url):
    """The tests' own clients bring no credentials to the proxy, and it lends none."""
    if not re.fullmatch(r"http://[^@,/]+/?", engine_url) or not Api(engine_url.rstrip("/")).get("/").ok:
        pytest.skip("ENGINE_URL is not one host that takes plain HTTP without credentials.")


def store_job(engine, target, **options):
    """As `tagwright init TARGET --inline`."""
    preflight.begin_inline(engine, preflight.plan(engine, target, preflight.Choices(**options), inline=True))
