"""The three classification tasks of Shen's thesis (2021), split and scored as it describes."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Documents = list[dict[str, Any]]

# The F1 that the thesis reports for its best network.
REPORTED = {"nine-classes": 0.94, "imdb": 0.88, "emotion": 0.84}


def read(path: Path) -> Documents:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled(shared: Path, name: str, part: str) -> Documents:
    return read(shared / "data" / "categories" / f"{name}-{part}.jsonl.gz")


def split(shared: Path, task: str) -> tuple[Documents, Documents]:
    """Training and test documents, each with `title`, `text` and `labels`."""
    if task != "nine-classes":
        return labelled(shared, task, "train"), labelled(shared, task, "test")
    # A random 70% of each class of the 20 Newsgroups training set; the other 30% is the test set.
    by_class = defaultdict(list)
    for document in labelled(shared, "20newsgroups", "train"):
        by_class[document["thesis_labels"][0]].append({**document, "labels": document["thesis_labels"]})
    shuffle = random.Random(0).shuffle
    train, test = [], []
    for name in sorted(by_class):
        shuffle(by_class[name])
        cut = round(0.7 * len(by_class[name]))
        train += by_class[name][:cut]
        test += by_class[name][cut:]
    shuffle(train)
    shuffle(test)
    return train, test


def thesis_f1(test: Documents, predicted: Sequence[Sequence[str]]) -> float:
    """The harmonic mean of precision and recall, each averaged over the classes by their size."""
    from sklearn.metrics import precision_recall_fscore_support

    gold = [document["labels"][0] for document in test]
    first = [labels[0] if labels else "" for labels in predicted]
    precision, recall, _, _ = precision_recall_fscore_support(gold, first, average="weighted", zero_division=0)
    return float(2 * precision * recall / (precision + recall))
