"""The documents of an index whose review would teach its classifier the most."""

import json
from typing import Any

import numpy as np

from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import Place
from tagwright.indexing.jobs.retraining import Predecessor
from tagwright.indexing.jobs.sample import index_sample
from tagwright.tagging.categories.review.review_order import CANDIDATES, review_order
from tagwright.tagging.categories.teaching.structure import Structure
from tagwright.tagging.examples import ExampleReader


def to_review(engine: Engine, target: str, tagger: str, count: int, query: dict[str, Any] | None = None) -> list[Place]:
    """The most instructive first. Documents with a correction of their own for `tagger` are left out."""
    before = Predecessor(engine, target, tagger)
    if not before.job:
        raise TagwrightError(f"{target} has no job. Run `tagwright backfill` on it first.")
    most = len(before.labels.places) + max(count, CANDIDATES)
    reader = ExampleReader(before.reading(), None, negatives=True)
    examples = index_sample(engine, target, reader, most, json.dumps(query) if query else None, tagger).examples
    reviewed = np.array([example.corrected for example in examples])
    order = review_order(Structure([example.text for example in examples], 0), reviewed, count)
    return [Place(examples[row].index, examples[row].id, examples[row].routing) for row in order]
