"""Train the network that fits keywords to a collection: python -m training.reranker SHARED

Run it after `training.ranker`, whose scores it reads. Each set is learned as `tagwright learn` would learn it, whole
and in smaller parts. The network then learns which phrases people chose, from what the collection showed of them.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tagwright.tagging.keywords.fitted.first_ranking import mentions
from tagwright.tagging.keywords.fitted.reranking import NETWORK, Inputs
from tagwright.tagging.keywords.ranker.learning import fit
from tagwright.tagging.keywords.ranker.lessons import Example, Tagged
from tagwright.tagging.keywords.ranker.model import SHIPPED, Ranker
from tagwright.tagging.keywords.ranker.network import by_candidate
from tagwright.tagging.learning.embedding import embed
from tagwright.tagging.learning.fitting import fit_keywords
from tagwright.tagging.learning.reading import read_collection
from tagwright.tagging.text.batch import Text
from tagwright.tagging.topics.boilerplate import Boilerplate
from tagwright.tagging.topics.space import WordSpace
from training.corpora import training_set


def collections(shared: Path) -> Iterator[tuple[list[dict[str, Any]], float]]:
    """Each with the weight of its documents."""
    abstracts = training_set(shared, "kp20k-sample")
    with gzip.open(shared / "data/categories/stackexchange-train.jsonl.gz", "rt", encoding="utf-8") as lines:
        questions = [row | {"keywords": row["labels"]} for row in map(json.loads, lines)]
    yield abstracts, 1
    yield from ((abstracts[start::5], 0.5) for start in range(5))
    yield questions, 1
    yield from ((questions[start::6], 0.3) for start in range(3))
    yield training_set(shared, "semeval2010"), 2
    yield from ((training_set(shared, name), 0.5) for name in ("csl-zh", "sohu-zh"))


def examples(documents: list[dict[str, Any]], weight: float) -> Iterator[Example]:
    texts = [Text(document["title"], document["text"]) for document in documents]
    collection = read_collection(texts, Boilerplate([]), lambda step, done, total: None)
    embedded = embed(collection, None, 0)
    data = Tagged(texts, [document["keywords"] for document in documents])
    placed = WordSpace(embedded.words, Boilerplate([])).place(data.batch)
    found = mentions(data.batch, Ranker.load(SHIPPED), placed.repeated)
    inputs = Inputs(fit_keywords(collection, embedded)[1])
    features = by_candidate(inputs.describe(data.batch, placed, found, inputs.known.rows(found.key)), len(found.key))
    for text in range(len(texts)):
        rows = data.rows(text)
        yield Example(features[rows].copy(), data.hits[rows].astype(np.float32), weight)


def main(shared: str) -> None:
    found = [example for documents, weight in collections(Path(shared)) for example in examples(documents, weight)]
    np.savez_compressed(NETWORK, allow_pickle=False, **fit(found, None, 6, seed=0, decay=0.3)._asdict())


if __name__ == "__main__":
    main(*sys.argv[1:])
