"""The documents that shipped data may be learned from."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

ENGLISH_SETS = ("kp20k-sample", "semeval2010", "semeval2017", "kpcrowd", "stackexchange-train")
JUDGE_SETS = ("hulth2003-test", "kdd", "krapivin2009-abstracts", "krapivin2009-full", "nguyen2007")
# Every second document of these, from the second on, is kept for the benchmark.
CHINESE_SETS = ("csl-zh", "sohu-zh")


def training_set(shared: Path, name: str) -> list[dict[str, Any]]:
    if name not in ENGLISH_SETS + CHINESE_SETS:
        raise ValueError(f"{name} is not for training.")
    documents = _read(shared, name)
    if name in CHINESE_SETS:
        documents, judged = documents[::2], documents[1::2]
    else:
        judged = [document for other in JUDGE_SETS for document in _read(shared, other)]
    # Some papers are in two sets, and some stories twice in one.
    seen = set(map(_identity, judged))
    distinct = {_identity(document): document for document in documents}
    return [document for identity, document in distinct.items() if identity not in seen]


@cache
def _read(shared: Path, name: str) -> list[dict[str, Any]]:
    """Stack Exchange is among the sets of categories, where its users' tags are called labels."""
    folder = "categories" if name.startswith("stackexchange") else "keywords"
    with gzip.open(shared / "data" / folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [{"keywords": row.get("labels")} | row for row in map(json.loads, lines)]


def _identity(document: dict[str, Any]) -> str:
    """The start of its title and text, since some sets cut a long title in two."""
    return re.sub(r"\W", "", (document["title"] + document["text"][:200]).lower())[:36]


class Synset(NamedTuple):
    words: list[str]  # in WordNet's own letter case
    gloss: str
    is_instance: bool  # a particular person, place or thing


def synsets(wordnet: Path, part: str) -> Iterator[Synset]:
    """`part` is noun, verb, adj or adv."""
    for line in (wordnet / f"data.{part}").read_text().splitlines():
        if not line.startswith(" "):
            fields, _, gloss = line.partition(" | ")
            columns = fields.split()
            words = columns[4 : 4 + 2 * int(columns[3], 16) : 2]
            yield Synset([word.partition("(")[0].replace("_", " ") for word in words], gloss.strip(), "@i" in columns)
