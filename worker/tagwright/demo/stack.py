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
from tagwright.engine.reads import count, having_any
from tagwright.engine.search import Count, Searcher, Selection
from tagwright.errors import TagwrightError
from tagwright.indexing.ingest.attaching import service_problem
from tagwright.tagging.config.pipeline import Pipeline

INDEX = "demo"
SAMPLE = Path(__file__).with_name("sample.jsonl")


class Stack:
    """Everything that it starts is stopped, and its data deleted, at the end of the `with` block.

    `port` is for the search page. With `ingest` the engine has our plugin, which calls that server, and no broker runs.
    """

    def __init__(self, pipeline: Pipeline, port: int, ingest: bool = False) -> None:
        self._pipeline, self._port = pipeline, port
        self.page = f"http://127.0.0.1:{port}"
        self.node, self.broker = OpenSearch(plugin=ingest), None if ingest else Redis()
        if ingest:
            # The demo should wait for a slow method, where a real cluster would index on without tags.
            self.node.settings |= {"tagwright.url": self.page, "tagwright.timeout": "10m"}
        self.engine = self.node.engine()

    def __enter__(self) -> Self:
        with ExitStack() as started:
            self._folder = Path(started.enter_context(tempfile.TemporaryDirectory(prefix="tagwright-demo-")))
            self._needed = [started.enter_context(server).process for server in (self.broker, self.node) if server]
            self._started = started.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()

    def _command(self, *arguments: str) -> Process:
        # The user's own settings describe their real cluster and broker, which the demo must not touch.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("TAGWRIGHT_", "CELERY_"))}
        env["TAGWRIGHT_CACHE"] = os.environ.get("TAGWRIGHT_CACHE", "")
        env |= {"TAGWRIGHT_URL": self.node.url} | ({"TAGWRIGHT_BROKER": self.broker.url} if self.broker else {})
        command = [sys.executable, "-P", "-m", "tagwright", *arguments]
        process = Process(f"tagwright {arguments[0]}", command, self._folder / f"{arguments[0]}.log", env)
        self._started.callback(process.kill)
        return process.start()

    def _finish(self, process: Process, meanwhile: Callable[[], None] = lambda: None) -> None:
        while (status := process.wait(0.5)) is None:
            self.check()
            meanwhile()
        if status:
            raise TagwrightError(f"`{process.name}` failed:\n{process.tail()}")

    def _config(self) -> str:
        (config := self._folder / "pipeline.toml").write_text(self._pipeline.to_toml(), encoding="utf-8")
        return str(config)

    def check(self) -> None:
        for process in self._needed:
            process.check()

    def tag(self, workers: int, progress: Callable[[int], None]) -> None:
        """Start a Celery worker, and return when it has tagged the index."""
        self._needed.append(self._command("worker", "--workers", str(workers)))
        backfill = self._command("backfill", INDEX, "--config", self._config(), "--settle", "0")
        self._finish(backfill, lambda: progress(self.tagged()))

    def attach(self) -> None:
        """Return when the plugin tags whatever is written to the index."""
        config = self._config()
        self._finish(self._command("init", INDEX, "--ingest", "--config", config, "--out", config))
        self.serve()
        if problem := service_problem(self.engine, INDEX):
            raise TagwrightError(problem)

    def tagged(self) -> int:
        return count(
            self.engine, INDEX, having_any([f"{self._pipeline.output}.{name}" for name in self._pipeline.facets])
        )

    def facets(self, size: int) -> dict[str, list[Count]]:
        self.engine.request("POST", f"/{INDEX}/_refresh")
        searcher = Searcher(self.engine, INDEX, (), list(self._pipeline.facets), self._pipeline.output)
        return searcher.page(Selection(), 0, 0, size)[2]

    def follow(self) -> None:
        self._needed.append(self._command("run", INDEX, *([] if self.broker else ["--workers", "1"])))

    def serve(self) -> None:
        self._needed.append(page := self._command("serve", INDEX, "--curate", "--port", str(self._port)))
        page.wait_until(lambda: listening(self._port))
