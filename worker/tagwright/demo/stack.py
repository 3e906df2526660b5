"""A whole deployment on loopback: the engine, a broker, and our own commands as a user would run them."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from tagwright.demo.brokers import Redis
from tagwright.demo.opensearch import OpenSearch
from tagwright.demo.process import Process, listening
from tagwright.engine.reads import count
from tagwright.engine.search import Count, Searcher, Selection, has_tags
from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import Pipeline

INDEX = "demo"
SAMPLE = Path(__file__).with_name("sample.jsonl")


class Stack:
    """Everything that it starts is stopped, and its data deleted, at the end of the `with` block."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.node, self.broker = OpenSearch(), Redis()
        self.engine = self.node.engine()

    def __enter__(self) -> Self:
        with ExitStack() as started:
            self._folder = Path(started.enter_context(tempfile.TemporaryDirectory(prefix="tagwright-demo-")))
            self._needed = [started.enter_context(server).process for server in (self.broker, self.node)]
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()

    def _command(self, *arguments: str) -> Process:
        # The user's own settings describe their real cluster and broker, which the demo must not touch.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("TAGWRIGHT_", "CELERY_"))}
        env["TAGWRIGHT_CACHE"] = os.environ.get("TAGWRIGHT_CACHE", "")
        env |= {"TAGWRIGHT_URL": self.node.url, "TAGWRIGHT_BROKER": self.broker.url}
        command = [sys.executable, "-P", "-m", "tagwright", *arguments]
        process = Process(f"tagwright {arguments[0]}", command, self._folder / f"{arguments[0]}.log", env)
        self._started.callback(process.kill)
        return process.start()

    def check(self) -> None:
        for process in self._needed:
            process.check()

    def tag(self, workers: int, progress: Callable[[int], None]) -> None:
        """Start a Celery worker, and return when it has tagged the index."""
        self._needed.append(self._command("worker", "--workers", str(workers)))
        config = self._folder / "pipeline.toml"
        config.write_text(self._pipeline.to_toml(), encoding="utf-8")
        backfill = self._command("backfill", INDEX, "--config", str(config), "--settle", "0")
        while (status := backfill.wait(0.5)) is None:
            self.check()
            progress(self.tagged())
        if status:
            raise TagwrightError(f"Not every document was tagged:\n{backfill.tail()}")

    def tagged(self) -> int:
        return count(self.engine, INDEX, has_tags(self._pipeline.facets))

    def facets(self, size: int) -> dict[str, list[Count]]:
        self.engine.request("POST", f"/{INDEX}/_refresh")
        return Searcher(self.engine, INDEX, (), list(self._pipeline.facets)).page(Selection(), 0, 0, size)[2]

    def follow_and_serve(self, port: int) -> str:
        """Gives the address of the search page."""
        feed, page = self._command("run", INDEX), self._command("serve", INDEX, "--curate", "--port", str(port))
        self._needed += [feed, page]
        page.wait_until(lambda: listening(port))
        return f"http://127.0.0.1:{port}"
