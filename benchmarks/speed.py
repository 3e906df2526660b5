"""Times each feature through each interface, on each kind of text and at each size, with the peers in the same run.

A cell is documents a second, or milliseconds for one document. `tag` and the backfills include their start-up, and the
backfills the settle time; the servers and Python are timed warm. All use one core for tagging, except the backfills,
which use every core. A cell is left out where the next smaller size shows that it would take over --budget seconds.
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

import json
import statistics
import subprocess
import time
from contextlib import ExitStack
from functools import cached_property

import msgspec
import urllib3
from stack import COMMAND, bulk_bodies, corpus, parser, stack, table

from tagwright import Tagger
from tagwright.batching import batches
from tagwright.demo.process import free_port, listening
from tagwright.tagging.registry import METHODS

TEXTS = ["tweets", "abstracts", "papers", "chinese"]
INTERFACES = ["python", "tag", "/tag", "proxy", "pool", "celery"]
FEATURES = [*METHODS, "vocabulary", "auto+linear"]
PEERS = {
    "tweets": ["rake", "yake-rust"],
    "abstracts": ["rake", "yake-rust"],
    "papers": ["rake", "yake-rust"],
    "chinese": ["jieba"],
}
NETWORKS = ("cnn-bilstm", "cnn", "lstm", "transformer")


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def pipeline_for(feature, args, services):
    """A pipeline file. A model is trained here, briefly, since its speed does not depend on how good it is."""

    def trained(method, data, labels):
        if not (out := services.folder / method).exists():
            brief = ["--sample", "200", "--set", "epochs=1"] if method in NETWORKS else []
            brief = ["--sample", "2000"] if method in ("svm", "random-forest") else brief
            services.run(
                "train", args.shared / "data" / data, "--labels", labels, "--method", method, "--out", out, *brief
            )
        return f"model = {json.dumps(str(out))}"

    def classifier(method):
        return trained(method, "categories/20newsgroups-train.jsonl.gz", "labels")

    if feature == "vocabulary":
        words = sorted(
            {word for d in corpus(args.shared, "papers") for word in d["text"].lower().split() if word.isalpha()}
        )
        terms = (f"{words[n % len(words)]} {words[n * 7919 // 13 % len(words)]}" for n in range(100_000))
        (services.folder / "terms.txt").write_text("\n".join(terms))
        content = '[taggers.keywords]\nvocabulary = "terms.txt"'
    elif feature == "auto+linear":
        content = f"[taggers.keywords]\n[taggers.categories]\n{classifier('linear')}"
    elif feature == "zero-shot":
        content = '[taggers.categories]\nmethod = "zero-shot"\nlabels = ["science", "sport", "politics", "computers"]'
    elif feature == "word-vectors":
        content = f"[taggers.keywords]\n{trained(feature, 'keywords/kp20k-sample.jsonl.gz', 'keywords')}"
    elif METHODS[feature].kind == "categories":
        content = f"[taggers.categories]\n{classifier(feature)}"
    else:
        content = f'[taggers.keywords]\nmethod = "{feature}"'
    (path := services.folder / f"{feature}.toml").write_text(content)
    return path


class Interfaces:
    """Each method takes documents and gives the seconds that they took. Servers start on first use."""

    def __init__(self, services, pipeline, exits):
        self.services, self.pipeline, self.exits = services, pipeline, exits
        self.http = urllib3.PoolManager(timeout=3600, headers={"content-type": "application/json"})

    @cached_property
    def tagger(self):
        return Tagger(self.pipeline)

    @cached_property
    def server(self):
        return self._serving("serve", "--config", self.pipeline)

    @cached_property
    def proxied(self):
        index = self.services.index([{"title": "A title", "text": "A text."}])
        self.services.run("init", index, "--inline", "--config", self.pipeline, "--out", self.services.folder / index)
        return f"{self._serving('proxy')}/{index}/_bulk"

    @cached_property
    def broker(self):
        self.exits.enter_context(self.services.workers())
        return self.services.redis.url

    def _serving(self, *command):
        process = self.exits.enter_context(self.services.background(*command, "--port", port := free_port()))
        process.wait_until(lambda: listening(port))
        return f"http://127.0.0.1:{port}"

    def _warm(self, send, parts):
        send(parts[0])
        if len(parts) == 1:
            return statistics.median(timed(lambda: send(parts[0])) for _ in range(3))
        return timed(lambda: [send(part) for part in parts])

    def _post(self, url, bodies):
        def send(body):
            reply = self.http.request("POST", url, body=body)
            assert reply.status == 200, reply.data[:300]

        return self._warm(send, bodies)

    def python(self, documents):
        return self._warm(self.tagger.tag, list(batches(documents, 250)))

    def tag(self, documents):
        (path := self.services.folder / "documents.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(documents))
        command = [*COMMAND, "tag", path, "--config", self.pipeline, "--workers", "1"]
        return timed(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))

    def http_tag(self, documents):
        return self._post(
            f"{self.server}/tag", [msgspec.json.encode({"documents": part}) for part in batches(documents, 100)]
        )

    def proxy(self, documents):
        return self._post(self.proxied, list(bulk_bodies(documents)))

    def pool(self, documents, *options):
        return self.services.run("backfill", self.services.index(documents), "--config", self.pipeline, *options)[0]

    def celery(self, documents):
        return self.pool(documents, "--broker", self.broker)


def peer_rates(args, services, text):
    documents = [d | {"id": n, "keywords": ["-"]} for n, d in enumerate(corpus(args.shared, text))]
    path = services.folder / f"peers-{'zh' if text == 'chinese' else 'en'}.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(documents[: 60 if text == "papers" else None]))
    command = [args.peers_python, args.shared / "bench" / "peers.py", "keywords", path, *PEERS[text]]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return ", ".join(f"{row['peer']} {row['docs_per_s']:,.0f}" for row in map(json.loads, printed.splitlines()))


def measure(args, interfaces, text):
    """A row for each size."""
    rows, rates = [], {}
    for size in sorted(args.sizes):
        documents, row = list(corpus(args.shared, text, size)), [text, f"{size:,}"]
        for name in args.interfaces:
            # One document's time is mostly start-up, so a few documents in Python tell what the next size would take.
            rate = rates.get(name) or 20 / interfaces.python(list(corpus(args.shared, text, 20)))
            if size > 1 and size / rate > args.budget:
                row.append("-")
                continue
            seconds = getattr(interfaces, name.replace("/", "http_"))(documents)
            if size > 1:
                rates[name] = rates.get("python", size / seconds) / (1 if name in ("python", "tag", "/tag") else 3)
            row.append(f"{size / seconds:,.0f}" if size > 1 else f"{1000 * seconds:,.1f} ms")
        rows.append(row)
    return rows


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--peers-python", help="a Python that has the peers; without it they are left out")
    arguments.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES)
    arguments.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments.add_argument("--texts", nargs="+", choices=TEXTS, default=TEXTS)
    arguments.add_argument("--sizes", nargs="+", type=int, default=[1, 1000, 100_000])
    arguments.add_argument("--budget", type=float, default=60)
    args = arguments.parse_args()
    args.shared = args.shared.resolve()
    with stack(args.url) as services:
        if args.peers_python:
            table(
                ["text", "peers, documents a second"], [(text, peer_rates(args, services, text)) for text in args.texts]
            )
        for feature in args.features:
            with ExitStack() as exits:
                interfaces = Interfaces(services, pipeline_for(feature, args, services), exits)
                rows = [row for text in args.texts for row in measure(args, interfaces, text)]
            table([f"`{feature}`", "documents", *args.interfaces], rows)


if __name__ == "__main__":
    main()
