"""What the benchmarks on a real engine share: documents, a node to put them in, and our commands."""

import gzip
import itertools
import json
import os
import secrets
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import msgspec
import psutil
from harness import COMMAND, parsed, parser, run_modes

from tagwright.demo.brokers import Redis
from tagwright.demo.opensearch import OpenSearch
from tagwright.demo.process import Process
from tagwright.engine.rest import connect

# No shipped model was trained on the English ones.
CORPORA = {
    "tweets": ["categories/emotion-train", "categories/emotion-test"],
    "abstracts": [
        "keywords/krapivin2009-abstracts",
        "keywords/hulth2003-test",
        "keywords/hulth2003-train",
        "keywords/kdd",
    ],
    "papers": ["keywords/nguyen2007", "keywords/krapivin2009-full"],
    "chinese": ["keywords/csl-zh"],
    "newsgroups": ["categories/20newsgroups-train"],
}


def corpus(shared, name, count=None):
    """Titles and texts, repeated from the start where there are fewer than `count`."""
    documents = []
    for part in CORPORA[name]:
        with gzip.open(shared / "data" / f"{part}.jsonl.gz") as lines:
            documents += [{"title": row["title"], "text": row["text"]} for row in map(json.loads, lines)]
    return itertools.islice(itertools.cycle(documents), count or len(documents))


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


class Stack:
    """An engine and Redis. All that it makes there has a name of its own, and goes at the end."""

    def __init__(self, url, folder, exits):
        self.exits, self.name = exits, f"tagwright-benchmark-{secrets.token_hex(3)}"
        self.url = url or exits.enter_context(OpenSearch(heap_mb=2048, short_lived=False)).url
        self.redis = exits.enter_context(Redis())
        self.engine = connect(self.url)
        self.folder = folder
        self.env = os.environ | {"TAGWRIGHT_URL": self.url, "TAGWRIGHT_STATE_INDEX": f"{self.name}-state"}
        exits.callback(self._delete_all)

    def _delete_all(self):
        for index in self.engine.request("GET", f"/_resolve/index/{self.name}*", expand_wildcards="all")["indices"]:
            self.engine.request("DELETE", f"/{index['name']}")

    def index(self, documents=(), shards=1):
        """A new index, loaded and refreshed."""
        name = f"{self.name}-{secrets.token_hex(3)}"
        text = {"type": "text"}
        definition = {
            "settings": {"number_of_shards": shards, "number_of_replicas": 0},
            "mappings": {"properties": {"title": text, "text": text}},
        }
        self.engine.request("PUT", f"/{name}", definition, wait=120)
        for body in bulk_bodies(documents):
            assert not self.engine.request("POST", f"/{name}/_bulk", body, filter_path="errors", wait=120)["errors"]
        self.engine.request("POST", f"/{name}/_refresh", wait=120)
        return name

    def run(self, *args):
        """A command's seconds, and the last line that it printed, as JSON."""
        start = time.perf_counter()
        done = subprocess.run([*COMMAND, *map(str, args), "--json"], env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return time.perf_counter() - start, json.loads(done.stdout.splitlines()[-1])

    def background(self, *args):
        return Process(args[0], [*COMMAND, *map(str, args)], self.folder / f"{secrets.token_hex(3)}.log", self.env)

    @contextmanager
    def workers(self, count=2):
        """Celery workers of one process each, that have already loaded the default pipeline."""
        with ExitStack() as exits:
            started = [
                exits.enter_context(self.background("worker", "--broker", self.redis.url, "--workers", 1))
                for _ in range(count)
            ]
            self.run("backfill", self.index([{"text": "A first document."}] * 2000), "--broker", self.redis.url)
            yield started


def engine_parser(description, *modes):
    found = parser(description, *modes)
    found.add_argument("--url", help="an engine to use; by default a node is started")
    return found


def main(arguments, work=run_modes):
    with parsed(arguments) as args, ExitStack() as exits:
        work(args, Stack(args.url, args.scratch, exits))


def bulk_bodies(documents, size=2 << 20):
    body = bytearray()
    for number, document in enumerate(documents):
        body += b'{"index":{"_id":"%d"}}\n%b\n' % (number, msgspec.json.encode(document))
        if len(body) > size:
            yield bytes(body)
            body.clear()
    if body:
        yield bytes(body)


def family(pid):
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def cpu_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


@contextmanager
def every(seconds, action):
    stop = threading.Event()

    def repeat():
        while not stop.wait(seconds):
            action()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
