"""The documents that shipped data may be learned from."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ENGLISH_SETS = ("kp20k-sample", "semeval2010", "semeval2017", "kpcrowd")
# Their odd-numbered documents are kept for the benchmark.
CHINESE_SETS = ("csl-zh", "sohu-zh")


def training_set(shared: Path, name: str) -> list[dict[str, Any]]:
    if name not in ENGLISH_SETS + CHINESE_SETS:
        raise ValueError(f"{name} is not for training.")
    with gzip.open(shared / "data" / "keywords" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    return documents[::2] if name in CHINESE_SETS else documents


def synsets(wordnet: Path, part: str) -> Iterator[tuple[list[str], str]]:
    """The words, in WordNet's own letter case, and the gloss of each noun, verb, adj or adv synset."""
    for line in (wordnet / f"data.{part}").read_text().splitlines():
        if not line.startswith(" "):
            fields, _, gloss = line.partition(" | ")
            columns = fields.split()
            words = columns[4 : 4 + 2 * int(columns[3], 16) : 2]
            yield [word.partition("(")[0].replace("_", " ") for word in words], gloss.strip()
