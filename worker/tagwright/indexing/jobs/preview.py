"""The tags that some of a target's documents would get. Nothing is written."""

from contextlib import suppress
from typing import Any

from tagwright.engine.reads import sample
from tagwright.engine.rest import Engine
from tagwright.engine.source import read_source
from tagwright.indexing.curate.corrections import Corrections, corrections_of
from tagwright.indexing.jobs.preflight import Plan
from tagwright.indexing.write.annotator import Annotator
from tagwright.tagging.documents import DocumentError
from tagwright.tagging.tagger import Tagger


def preview(engine: Engine, plan: Plan, size: int) -> list[dict[str, Any]]:
    """One row a document, as `tagwright tag` prints them."""
    tagger = Tagger(plan.pipeline)
    corrections = corrections_of(engine, plan.job) if plan.job else Corrections([])
    hits, texts = [], []
    for hit in sample(engine, plan.target, corrections.marking_scopes(plan.pipeline.query or {"match_all": {}}), size):
        with suppress(DocumentError):
            texts.append(tagger.inputs(read_source(hit.source)))
            hits.append(hit)
    return [
        {"id": hit.id} | {name: [tag.name for tag in found] for name, found in stored.tags.items()}
        for hit, stored in zip(hits, Annotator(tagger, corrections, "").annotate(texts, hits), strict=True)
        if not isinstance(stored, str)
    ]
