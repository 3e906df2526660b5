"""A feed and two Celery workers, run as a user runs them, behind connections that can be made to fail."""

import os
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

from support.relays import TcpRelay
from tagwright.demo.process import Process

SETTLE_SECONDS = 0.3


class Deployment:
    def __init__(self, target, engine_urls, broker, folder, external_versions):
        self.target, self.broker, self.folder = target, broker, folder
        self.queue = target
        self.engine_links = [TcpRelay(urlsplit(url).port) for url in engine_urls]
        self.broker_link = TcpRelay(broker.port)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("TAGWRIGHT_")} | {
            "TAGWRIGHT_URL": ",".join(f"http://127.0.0.1:{link.port}" for link in self.engine_links),
            "TAGWRIGHT_BROKER": broker.url.replace(f":{broker.port}/", f":{self.broker_link.port}/"),
            "TAGWRIGHT_STATE_INDEX": f"{target}-state",
            "TAGWRIGHT_JSON": "1",
            "TAGWRIGHT_QUEUE": self.queue,
            "TAGWRIGHT_CACHE": str(folder / "cache"),
        }
        declared = () if external_versions else ("--external-versions", "none")
        self.feed = self._command("feed", "run", target, "--settle", str(SETTLE_SECONDS), *declared)
        self.workers = [self._command(f"worker-{number}", "worker", "--workers", "1") for number in (1, 2)]
        self.processes = [self.feed, *self.workers]

    def _command(self, name, *arguments):
        return Process(name, [sys.executable, "-m", "tagwright", *arguments], self.folder / f"{name}.log", self.env)

    def __enter__(self):
        with ExitStack() as started:
            for link in (*self.engine_links, self.broker_link):
                started.enter_context(link)
            for process in self.processes:
                started.callback(process.start().kill)
            self._started = started.pop_all()
        return self

    def __exit__(self, *_):
        self._started.close()

    def check(self):
        """Nothing restarts a command that gives up by itself: that counts as a failure."""
        for process in self.processes:
            process.check()

    def logs(self):
        return "\n".join(f"--- {process.name}\n{process.tail(20)}" for process in self.processes)
