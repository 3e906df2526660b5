"""The classifiers beside their peers, on one thread. Each mode prints a Markdown table.

quality  the default on each test set, also at --precision 0.9, with the time and memory of `tagwright train`
speed    documents a second, beside fastText
annif    micro F1 beside Annif's back ends
thesis   the three tasks of Shen's thesis, under its protocol
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peak
import thesis_tasks

from tagwright import Tagger
from tagwright.tagging.text.batch import Text
from tagwright.tagging.training import train

MEASURES = {
    "20newsgroups": "top1",
    "imdb": "top1",
    "reuters": "micro_f1",
    "stackexchange": "micro_f1",
    "csl-zh": "top1",
    "emotion": "macro_f1",
    "hulth2003": "micro_f1",
}
# As the peers are timed.
BATCH = 250


def files(args, name):
    folder = args.shared / "data" / ("keywords" if name == "hulth2003" else "categories")
    return [folder / f"{name}-{part}.jsonl.gz" for part in ("train", "test")]


def trained(args, name, method="linear", *options):
    """A Tagger, and the seconds and gigabytes that the command took."""
    out = args.scratch / name
    command = ["train", files(args, name)[0], "--labels", "labels", "--out", out, "--method", method, *options]
    seconds, megabytes = peak.measured([sys.executable, "-m", "tagwright", *command])
    return Tagger(method=method, model=out), seconds, megabytes / 1024


def predictions(tagger, documents):
    batches = (documents[start : start + BATCH] for start in range(0, len(documents), BATCH))
    return [row["categories"] for batch in batches for row in tagger.tag(batch)]


def measured(args, name, tagger):
    test = thesis_tasks.read(files(args, name)[1])
    score = runpy.run_path(str(args.shared / "bench" / "score.py"))["category_scores"]
    gold, predicted = [document["labels"] for document in test], predictions(tagger, test)
    right = sum(len({*wanted} & {*got}) for wanted, got in zip(gold, predicted, strict=True))
    precision, recall = (100 * right / max(1, sum(map(len, lists))) for lists in (predicted, gold))
    return score(gold, predicted)[MEASURES[name]], precision, recall


def peer_rows(*command):
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def quality(args):
    yield "set", "method", "measure", "score", "training, s", "memory, GB", "precision at 0.9", "recall at 0.9"
    for name in args.sets or MEASURES:
        for method in args.methods or ["linear"]:
            tagger, seconds, memory = trained(args, name, method)
            score = measured(args, name, tagger)[0]
            strict = measured(args, name, trained(args, name, method, "--precision", "0.9")[0])
            yield name, method, MEASURES[name], score, seconds, memory, *strict[1:]


def speed(args):
    yield "set", "linear, documents/s", "fastText, documents/s", "ratio"
    for name in args.sets or ["20newsgroups"]:
        tagger, test = trained(args, name)[0], thesis_tasks.read(files(args, name)[1])
        tagger.tag(test[:1])
        start = time.perf_counter()
        predictions(tagger, test)
        rate = len(test) / (time.perf_counter() - start)
        peers = args.shared / "bench" / "peers.py"
        theirs = peer_rows(args.peers_python, peers, "categories", *files(args, name), "fasttext")[0]["docs_per_s"]
        yield name, round(rate), round(theirs), rate / theirs


def annif(args):
    yield "set", "method", "micro F1"
    for name in args.sets or ["stackexchange", "hulth2003"]:
        yield name, "linear", measured(args, name, trained(args, name)[0])[0]
        for row in peer_rows(args.peers_python, Path(__file__).with_name("annif_peer.py"), *files(args, name)):
            yield name, f"Annif {row['peer']}", row["micro_f1"]


def thesis(args):
    yield "task", "method", "F1"
    for task in args.sets or thesis_tasks.REPORTED:
        learn, test = thesis_tasks.split(args.shared, task)
        texts = [Text(document["title"], document["text"]) for document in learn]
        for method in args.methods or ["linear", "svm", "random-forest"]:
            train(method, texts, [document["labels"] for document in learn], args.scratch / task)
            predicted = predictions(Tagger(method=method, model=args.scratch / task), test)
            yield task, method, f"{thesis_tasks.thesis_f1(test, predicted):.3f}"


def main():
    modes = {mode.__name__: mode for mode in (quality, speed, annif, thesis)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("--shared", type=Path, required=True, help="The folder that holds data/ and bench/.")
    parser.add_argument("--peers-python", default=sys.executable, help="A Python that has fastText, or Annif.")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--methods", nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.scratch = Path(scratch)
        for number, row in enumerate(modes[args.mode](args)):
            print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
            print("" if number else "| --- " * len(row) + "|\n", end="", flush=True)


if __name__ == "__main__":
    main()
