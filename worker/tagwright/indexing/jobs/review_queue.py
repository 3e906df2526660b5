"""The documents of an index whose review would teach its classifier the most."""

import json
from typing import Any

import numpy as np

from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import Place
from tagwright.indexing.jobs.retraining import Predecessor
from tagwright.tagging.categories.review.review_order import doubt, review_order
from tagwright.tagging.categories.teaching.structure import Structure
from tagwright.tagging.examples import ExampleReader

# The documents to choose among. A neural model takes seconds for each hundred.
CANDIDATES, CANDIDATES_FOR_NEURAL = 2000, 500


def to_review(engine: Engine, target: str, tagger: str, count: int, query: dict[str, Any] | None = None) -> list[Place]:
    """The most instructive first. Documents with a correction of their own for `tagger` are left out."""
    before = Predecessor(engine, target, tagger)
    if not before.job:
        raise TagwrightError(f"{target} has no job. Run `tagwright backfill` on it first.")
    model, done = before.model, before.labels.places
    most = len(done) + max(count, CANDIDATES_FOR_NEURAL if model and model.neural else CANDIDATES)
    reader = ExampleReader(before.reading(), None, negatives=True)
    examples = before.sample(reader, most, json.dumps(query) if query else None, lambda *_: None).examples
    structure = Structure([example.text for example in examples], 0)
    reviewed = np.array([example.corrected for example in examples])
    doubts = np.ones(len(examples), np.float32)
    if model:
        waiting = [example.text for example in examples if not example.corrected]
        doubts[~reviewed] = doubt(model.probabilities(waiting), model.many)
    chosen = (examples[row] for row in review_order(structure, doubts, reviewed, count))
    return [Place(example.index, example.id, example.routing) for example in chosen]
