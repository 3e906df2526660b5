"""Given documents as they are stored: which need new tags, and what those are."""

from collections.abc import Sequence
from typing import Any

import msgspec

from tagwright.engine.reads import Hit, Query, all_of, any_of, having_any, named
from tagwright.engine.source import SourceReader
from tagwright.indexing.curate.corrections import Corrections
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.annotator import Annotator
from tagwright.indexing.write.destination import Change
from tagwright.indexing.write.failures import Untagged
from tagwright.indexing.write.stored import NOTHING, Stored, read_stored
from tagwright.tagging.documents import DocumentError

WANTED = "wanted"


class Decision(msgspec.Struct):
    """`current` pairs each document that needs no write with the change that would write its tags all the same."""

    changes: list[Change] = []
    current: list[tuple[Change, Stored]] = []
    untagged: list[Untagged] = []
    left_outdated: bool = False


def candidates(job: Job, corrections: Corrections, within: Query | None) -> Query:
    """The documents that the pipeline's query selects, and those that carry tags and may have left it."""
    selected = None
    if (query := job.pipeline.get("query")) is not None:
        selected = any_of([named(WANTED, query), having_any(job.facet_paths)])
    return corrections.marking_scopes(all_of(within, selected))


def decide(job: Job, annotator: Annotator, hits: Sequence[Hit], retag: bool) -> Decision:
    decision = Decision()
    reader, field, config = SourceReader(), job.output, annotator.config
    has_query = job.pipeline.get("query") is not None
    waiting: list[tuple[Change, Stored]] = []
    texts: list[Any] = []

    def settle(change: Change, earlier: Stored, new: Stored) -> None:
        if not (new.same_tags(earlier) if earlier is not NOTHING else not any(new.tags.values())):
            change.value = new.value(earlier)
            decision.changes.append(change)
        else:
            decision.current.append((change, new))

    for hit in hits:
        try:
            source, numbers_survive = reader.read(bytes(hit.source))
            inputs, earlier = annotator.tagger.inputs(source), read_stored(source, field)
        except (DocumentError, msgspec.DecodeError, RecursionError) as error:
            decision.untagged.append(Untagged(hit, "failed", str(error)))
            continue
        change = Change(hit, numbers_survive, source.get(field), None)
        wanted = not has_query or WANTED in hit.matched
        if earlier.fits(inputs) and (earlier.config == config or not retag or not wanted):
            decision.left_outdated |= wanted and earlier.config != config
            settle(change, earlier, annotator.correct(earlier.computed, hit, earlier.config, earlier.fingerprint))
        elif not wanted:
            settle(change, earlier, annotator.correct({}, hit, config, ""))
        else:
            waiting.append((change, earlier))
            texts.append(inputs)
    annotated = annotator.annotate(texts, [change.hit for change, _ in waiting])
    for (change, earlier), new in zip(waiting, annotated, strict=True):
        if isinstance(new, str):
            decision.untagged.append(Untagged(change.hit, "failed", new))
        else:
            settle(change, earlier, new)
    return decision
