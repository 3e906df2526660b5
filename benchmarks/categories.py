"""The classifiers beside their peers, on one thread. Each mode prints a Markdown table.

quality  the default on each test set, also at --precision 0.9, with the time and memory of `tagwright train`
speed    documents a second, beside fastText
annif    micro F1 beside Annif's back ends
thesis   the three tasks of Shen's thesis, under its protocol
"""

from pathlib import Path

import peak
import thesis_tasks
from harness import COMMAND, beside, main, parser, peer_rows, predictions, rate, written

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
TIMED_CHARACTERS = 2_000_000


def files(args, name):
    folder = args.shared / "data" / ("keywords" if name == "hulth2003" else "categories")
    return [folder / f"{name}-{part}.jsonl.gz" for part in ("train", "test")]


def trained(args, name, method="linear", *options):
    """A Tagger, and the seconds and gigabytes that the command took."""
    out = args.scratch / name
    command = ["train", files(args, name)[0], "--labels", "labels", "--out", out, "--method", method, *options]
    seconds, megabytes = peak.measured([*COMMAND, *command])
    return Tagger(method=method, model=out), seconds, megabytes / 1024


def measured(args, name, tagger):
    test = thesis_tasks.read(files(args, name)[1])
    gold, predicted = [document["labels"] for document in test], predictions(tagger, test)
    right = sum(len({*wanted} & {*got}) for wanted, got in zip(gold, predicted, strict=True))
    precision, recall = (100 * right / max(1, sum(map(len, lists))) for lists in (predicted, gold))
    return args.score.category_scores(gold, predicted)[MEASURES[name]], precision, recall


def quality(args):
    yield "set", "method", "measure", "score", "training, s", "memory, GB", "precision at 0.9", "recall at 0.9"
    for name in args.sets or MEASURES:
        for method in args.methods or ["linear"]:
            tagger, seconds, memory = trained(args, name, method)
            score = measured(args, name, tagger)[0]
            strict = measured(args, name, trained(args, name, method, "--precision", "0.9")[0])
            yield name, method, MEASURES[name], score, seconds, memory, *strict[1:]


def speed(args):
    yield "set", "`linear`, documents a second", "peer", "its rate", "ratio"
    for name in args.sets or list(MEASURES)[:-1]:
        learn, test = files(args, name)
        documents = thesis_tasks.read(test)
        # Short texts are repeated, or the whole set would take a few milliseconds.
        documents *= max(1, TIMED_CHARACTERS // sum(len(document["text"]) for document in documents))
        theirs = peer_rows(args, "categories", learn, written(args, name, documents), "fasttext")
        yield name, *beside(rate(trained(args, name)[0], documents), theirs)


def annif(args):
    yield "set", "method", "micro F1"
    for name in args.sets or ["stackexchange", "hulth2003"]:
        yield name, "linear", measured(args, name, trained(args, name)[0])[0]
        for row in peer_rows(args, *files(args, name), script=Path(__file__).with_name("annif_peer.py")):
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


if __name__ == "__main__":
    arguments = parser(__doc__, quality, speed, annif, thesis)
    arguments.add_argument("--sets", nargs="+")
    arguments.add_argument("--methods", nargs="+")
    main(arguments)
