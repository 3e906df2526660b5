"""Times each feature through each interface, on each kind of text and at each size, with the peers in the same run.

A cell is documents a second, or milliseconds for one document. `tag` and the backfills include their start-up, and the
backfills the settle time; the servers and Python are timed warm. All use one core for tagging, except the backfills,
which use every core. A size is cut down where Python would need more than --budget seconds for it.
"""

import json
import random
import statistics
import subprocess
from collections import deque
from contextlib import ExitStack
from functools import cached_property, partial

import msgspec
import urllib3
from harness import BATCH, COMMAND, peer_rows, table, timed, written
from stack import bulk_bodies, corpus, engine_parser, main

from tagwright import Tagger
from tagwright.batching import batches
from tagwright.demo.process import free_port, listening
from tagwright.tagging.registry import METHODS, method_type

TEXTS = ["tweets", "abstracts", "papers", "chinese"]
INTERFACES = ["python", "tag", "/tag", "proxy", "pool", "celery"]
FEATURES = [*METHODS, "vocabulary", "auto+linear"]
DEFAULTS, DEFAULTS_BUDGET = ("auto", "linear", "auto+linear"), 12
# The language, how many documents the peers are timed on, and the extractors among them.
PEERS = {
    "tweets": ("en", 20_000, ["rake", "yake-rust"]),
    "abstracts": ("en", 4000, ["rake", "yake-rust"]),
    "papers": ("en", 200, ["rake", "yake-rust"]),
    "chinese": ("zh", 4000, ["jieba"]),
}
NETWORKS = ("cnn-bilstm", "cnn", "lstm", "transformer")


def labelled(args):
    """Posts, tweets and Chinese titles in one file, so that a classifier knows words of each kind of text."""
    if not (path := args.scratch / "labelled.jsonl").exists():
        sets = (args.shared / "data/categories" / f"{n}-train.jsonl.gz" for n in ("20newsgroups", "emotion", "csl-zh"))
        documents = [document for source in sets for document in args.score.read(source)]
        random.Random(0).shuffle(documents)
        written(args, path.stem, documents)
    return path


def pipeline_for(feature, args, services):
    """A pipeline file. A model is trained here, briefly, since its speed does not depend on how good it is."""

    def trained(method, data, labels):
        if not (out := services.folder / method).exists():
            brief = ["--sample", "200", "--set", "epochs=1"] if method in NETWORKS else []
            brief = ["--sample", "2000"] if method in ("svm", "random-forest") else brief
            services.run("train", data, "--labels", labels, "--method", method, "--out", out, *brief)
        return f"model = {json.dumps(str(out))}"

    def classifier(method):
        return trained(method, labelled(args), "labels")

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
        content = (
            f"[taggers.keywords]\n{trained(feature, args.shared / 'data/keywords/kp20k-sample.jsonl.gz', 'keywords')}"
        )
    elif method_type(feature).kind == "categories":
        content = f"[taggers.categories]\n{classifier(feature)}"
    else:
        content = f'[taggers.keywords]\nmethod = "{feature}"'
    (path := services.folder / f"{feature}.toml").write_text(content)
    return path


class Interfaces:
    """Each method takes documents and gives the seconds that they took. Servers start on first use."""

    def __init__(self, args, services, pipeline, exits):
        self.args, self.services, self.pipeline, self.exits = args, services, pipeline, exits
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

    def _warm(self, send, split, documents):
        send(*split(documents[:1]))
        parts = list(split(documents))
        rounds = 5 if len(documents) == 1 else 1
        return statistics.median(timed(lambda: deque(map(send, parts), 0)) for _ in range(rounds))

    def _post(self, url, body):
        reply = self.http.request("POST", url, body=body)
        assert reply.status == 200, reply.data[:300]

    def python(self, documents):
        return self._warm(self.tagger.tag, partial(batches, size=BATCH), documents)

    def tag(self, documents):
        path = written(self.args, "documents", documents)
        command = [*COMMAND, "tag", path, "--config", self.pipeline, "--workers", "1"]
        return timed(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))

    def http_tag(self, documents):
        def bodies(documents):
            return (msgspec.json.encode({"documents": part}) for part in batches(documents, 100))

        return self._warm(partial(self._post, f"{self.server}/tag"), bodies, documents)

    def proxy(self, documents):
        return self._warm(partial(self._post, self.proxied), bulk_bodies, documents)

    def pool(self, documents, *options):
        index = self.services.index(documents)
        seconds, _ = self.services.run("backfill", index, "--config", self.pipeline, *options)
        self.services.engine.request("DELETE", f"/{index}")
        return seconds

    def celery(self, documents):
        return self.pool(documents, "--broker", self.broker)


def peer_rates(args, text):
    language, count, extractors = PEERS[text]
    documents = [d | {"keywords": ["-"], "labels": ["-"]} for d in corpus(args.shared, text, count)]
    path = written(args, f"peers-{language}", documents)
    rows = peer_rows(args, "keywords", path, *extractors)
    rows += peer_rows(args, "categories", labelled(args), path, "fasttext")
    return ", ".join(f"{row['peer']} {row['docs_per_s']:,.0f}" for row in rows)


def sizes_within(budget, args, interfaces, text):
    """The sizes asked for, cut down to what Python would tag in `budget` seconds."""
    count = 1
    while (seconds := interfaces.python(list(corpus(args.shared, text, count)))) < 0.1:
        count *= 4
    most = max(1, int(float(f"{budget * count / seconds:.1g}")))
    return sorted({min(size, most) for size in args.sizes})


def measure(args, interfaces, budget):
    for text in args.texts:
        for size in sizes_within(budget, args, interfaces, text):
            documents = list(corpus(args.shared, text, size))
            times = (getattr(interfaces, name.replace("/", "http_"))(documents) for name in args.interfaces)
            yield text, f"{size:,}", *(f"{size / s:,.0f}" if size > 1 else f"{1000 * s:,.1f} ms" for s in times)


def matrix(args, services):
    if args.peers_python:
        table(["text", "peers, documents a second"], ((text, peer_rates(args, text)) for text in args.texts))
    for feature in args.features:
        with ExitStack() as exits:
            interfaces = Interfaces(args, services, pipeline_for(feature, args, services), exits)
            budget = args.budget * (DEFAULTS_BUDGET if feature in DEFAULTS else 1)
            table([f"`{feature}`", "documents", *args.interfaces], measure(args, interfaces, budget))


if __name__ == "__main__":
    arguments = engine_parser(__doc__)
    arguments.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES)
    arguments.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments.add_argument("--texts", nargs="+", choices=TEXTS, default=TEXTS)
    arguments.add_argument("--sizes", nargs="+", type=int, default=[1, 1000, 100_000])
    arguments.add_argument("--budget", type=float, default=1, help=f"seconds, times {DEFAULTS_BUDGET} for the defaults")
    main(arguments, matrix)
