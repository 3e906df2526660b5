"""Given documents as they are stored: which need new tags, and what those are."""

from collections.abc import Sequence

import msgspec

from tagwright.engine.reads import Hit, Query, all_of, any_of, having_any, named
from tagwright.engine.source import read_source
from tagwright.indexing.curate.corrections import Corrections
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.annotator import Annotator
from tagwright.indexing.write.changes import Change
from tagwright.indexing.write.failures import Untagged
from tagwright.indexing.write.stored import NOTHING, Stored, keys_held, read_stored
from tagwright.tagging.documents import DocumentError
from tagwright.tagging.tagger import Inputs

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
    """Without `retag`, tags that an earlier pipeline gave to the same text are left alone."""
    decision, field, config = Decision(), job.output, annotator.config
    has_query = job.pipeline.get("query") is not None
    # Each document that is to be tagged, what it holds, and whether that still belongs to its text.
    waiting: list[tuple[Change, Stored, bool]] = []
    texts: list[Inputs] = []

    def settle(change: Change, earlier: Stored, fits: bool, new: Stored) -> None:
        if earlier is NOTHING:
            current = not any(new.tags.values())
        else:
            # An edit can leave the tags as they were, and yet take out a word that their spellings hold.
            current = (
                not earlier.disturbed and new.same_tags(earlier) and (fits or earlier.spellings() <= new.spellings())
            )
        if current:
            decision.current.append((change, new))
        else:
            change.value = new.value(earlier)
            decision.changes.append(change)

    def fail(change: Change, earlier: Stored, fits: bool, reason: str) -> None:
        if earlier.has_words and (earlier.disturbed or not fits):
            change.value, change.failure = Stored(config=config).value(earlier), reason
            decision.changes.append(change)
        else:
            decision.untagged.append(Untagged(change.hit, "failed", reason))

    for hit in hits:
        change, earlier = Change(hit, {}, None), NOTHING
        try:
            source = change.source = read_source(hit.source)
            if field in source and keys_held(source, field) is None:
                decision.untagged.append(Untagged(hit, "skipped", f"It has a value of its own in {field}."))
                continue
            earlier = read_stored(source, field, job.taggers)
            inputs = annotator.tagger.inputs(source)
        except (DocumentError, msgspec.DecodeError, RecursionError) as error:
            fail(change, earlier, False, str(error))
            continue
        wanted, fits = not has_query or WANTED in hit.matched, earlier.fits(inputs)
        if fits and (earlier.config == config or not retag or not wanted):
            decision.left_outdated |= wanted and earlier.config != config
            settle(change, earlier, fits, annotator.correct(earlier.computed, hit, earlier.config, earlier.fingerprint))
        elif not wanted:
            settle(change, earlier, fits, annotator.correct({}, hit, config, ""))
        else:
            waiting.append((change, earlier, fits))
            texts.append(inputs)
    for document, new in zip(waiting, annotator.annotate(texts, [change.hit for change, *_ in waiting]), strict=True):
        if isinstance(new, str):
            fail(*document, new)
        else:
            settle(*document, new)
    return decision
