"""Categories without labels, and text that fits none. Each mode prints a Markdown table.

names    `train --names` on each training set's text, scored on its test set
reviews  200 reviews in the order that Tagwright offers, beside 200 random ones
foreign  the share of other sets' documents that a model labels, and what refusing them costs on its own test set
"""

import csv
import random
from pathlib import Path
from statistics import mean

import numpy as np
import peak
import thesis_tasks
from harness import COMMAND, main, parser, predictions, written

from tagwright import Tagger
from tagwright.tagging.categories.review.present_model import PresentModel
from tagwright.tagging.categories.review.review_order import CANDIDATES, review_order
from tagwright.tagging.categories.teaching.course import Course
from tagwright.tagging.categories.teaching.structure import Structure
from tagwright.tagging.documents import read_text
from tagwright.tagging.examples import Example
from tagwright.tagging.training import train, training_options

NAMED = ["20newsgroups", "emotion", "csl-zh", "debian-packages"]
REVIEWS, PAGE, POOL = 200, 50, 5000
FOREIGN = ["20newsgroups", "imdb", "reuters", "emotion", "kdd", "csl-zh"]
FOREIGN_DOCUMENTS = 300


def split(args, name):
    """Training and test documents, shuffled. A set that comes in one file gives a quarter to the test."""
    folder = args.shared / "data" / ("keywords" if name == "kdd" else "categories")
    paths = [folder / f"{name}{part}.jsonl.gz" for part in ("-train", "-test", "")]
    parts = [thesis_tasks.read(path) for path in paths if path.exists()]
    for part in parts:
        random.Random(0).shuffle(part)
    return parts if len(parts) == 2 else (parts[0][len(parts[0]) // 4 :], parts[0][: len(parts[0]) // 4])


def names_of(args, name, documents):
    """With descriptions where the data has them, and otherwise the bare labels."""
    if (path := args.shared / "data" / "categories" / f"{name}-names.csv").exists():
        return dict(list(csv.reader(path.read_text().splitlines()))[1:])
    return dict.fromkeys(sorted({label for document in documents for label in document["labels"]}), "")


def scores(args, tagger, test):
    return args.score.category_scores([document["labels"] for document in test], predictions(tagger, test))


def from_names(args, name):
    """The model's folder, and the seconds and megabytes that it took unless it was there already."""
    learn, out = split(args, name)[0], (args.models or args.scratch) / f"{name}-from-names"
    if out.exists():
        return out, "", ""
    with (table := args.scratch / "names.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("label", "description"), *names_of(args, name, learn).items()])
    texts = written(args, name, [{"title": one["title"], "text": one["text"]} for one in learn])
    return out, *peak.measured([*COMMAND, "train", texts, "--names", table, "--out", out])


def names(args):
    yield "set", "top-1", "macro F1", "training, s", "memory, MB"
    for name in args.sets or NAMED:
        model, *spent = from_names(args, name)
        found = scores(args, Tagger(method="linear", model=model), split(args, name)[1])
        yield name, found["top1"], found["macro_f1"], *spent


def offered(texts):
    """As on the review page, a page at a time."""
    structure, reviewed = Structure(texts[:CANDIDATES], 0), np.zeros(CANDIDATES, np.bool_)
    for _ in range(REVIEWS // PAGE):
        reviewed[review_order(structure, reviewed, PAGE)] = True
    return set(np.flatnonzero(reviewed).tolist())


def reviews(args):
    yield "set", "top-1 before", "200 random, mean of 3", "their best", "200 as offered"
    for name in args.sets or NAMED:
        learn, test = split(args, name)
        texts = [read_text(document, ()) for document in learn[:POOL]]
        first = Tagger(method="linear", model=from_names(args, name)[0])
        present, results = PresentModel(first.pipeline.taggers["categories"]), []
        choices = [set(random.Random(seed).sample(range(len(texts)), REVIEWS)) for seed in range(3)]
        for chosen in (*choices, offered(texts)):
            examples = [Example(n, {}, text, learn[n]["labels"] * (n in chosen)) for n, text in enumerate(texts)]
            Course(examples, present, "linear", training_options("linear", {})).train(args.scratch / "reviewed")
            results.append(scores(args, Tagger(method="linear", model=args.scratch / "reviewed"), test)["top1"])
        yield name, scores(args, first, test)["top1"], mean(results[:3]), max(results[:3]), results[3]


def foreign(args):
    yield "model", "measure", "with `label_foreign`", "by default", *FOREIGN
    others = {name: split(args, name)[0 if name == "kdd" else 1][:FOREIGN_DOCUMENTS] for name in FOREIGN}
    for name in args.sets or ["20newsgroups", "imdb", "reuters", "emotion", "csl-zh", "debian-packages"]:
        learn, test = split(args, name)
        if args.zero_shot:
            table, test = {"method": "zero-shot", "labels": names_of(args, name, learn)}, test[:1000]
        else:
            train(
                "linear", [read_text(one, ()) for one in learn], [one["labels"] for one in learn], args.scratch / name
            )
            table = {"model": str(args.scratch / name)}
        taggers = [Tagger({"taggers": {"categories": table | {"label_foreign": on}}}) for on in (True, False)]
        measure = "micro_f1" if name == "reuters" else "top1"
        shares = [
            "" if other == name else f"{mean(map(bool, predictions(taggers[1], documents))):.0%}"
            for other, documents in others.items()
        ]
        yield name, measure, *(scores(args, tagger, test)[measure] for tagger in taggers), *shares


if __name__ == "__main__":
    arguments = parser(__doc__, names, reviews, foreign)
    arguments.add_argument("--sets", nargs="+")
    arguments.add_argument("--models", type=Path, help="a folder that keeps the models from names between runs")
    arguments.add_argument("--zero-shot", action="store_true", help="in `foreign`, measure zero-shot")
    main(arguments)
