"""Given documents as they are stored: which need new tags, and what those are."""

import logging
from collections.abc import Sequence
from typing import Any

import msgspec

from tagwright.engine.reads import Hit, Query, all_of, any_of, named
from tagwright.engine.search import has_tags
from tagwright.engine.source import SourceReader
from tagwright.indexing.curate.corrections import Corrections
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.destination import Change
from tagwright.indexing.write.failures import Untagged
from tagwright.indexing.write.stored import NOTHING, Stored, Tags, fingerprint, read_stored
from tagwright.tagging.documents import FIELD, DocumentError
from tagwright.tagging.tagger import Tagger

log = logging.getLogger(__name__)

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
        selected = any_of([named(WANTED, query), has_tags(job.taggers)])
    return corrections.marking_scopes(all_of(within, selected))


def decide(job: Job, tagger: Tagger, corrections: Corrections, hits: Sequence[Hit], retag: bool) -> Decision:
    decision = Decision()
    reader = SourceReader()
    has_query = job.pipeline.get("query") is not None
    waiting: list[tuple[Change, Stored]] = []
    texts: list[Any] = []

    def settle(change: Change, earlier: Stored, computed: Tags, config: str, mark: str) -> None:
        new = corrections.apply(computed, change.hit.id, change.hit.matched, config, mark)
        if not (new.same_tags(earlier) if earlier is not NOTHING else not any(new.tags.values())):
            change.value = new.value(earlier)
            decision.changes.append(change)
        else:
            decision.current.append((change, new))

    for hit in hits:
        try:
            source, numbers_survive = reader.read(bytes(hit.source))
            inputs, earlier = tagger.inputs(source), read_stored(source)
        except (DocumentError, msgspec.DecodeError, RecursionError) as error:
            decision.untagged.append(Untagged(hit, "failed", str(error)))
            continue
        change = Change(hit, numbers_survive, source.get(FIELD), None)
        wanted = not has_query or WANTED in hit.matched
        if earlier.fits(inputs) and (earlier.config == job.config or not retag or not wanted):
            decision.left_outdated |= wanted and earlier.config != job.config
            settle(change, earlier, earlier.computed, earlier.config, earlier.fingerprint)
        elif not wanted:
            settle(change, earlier, {}, job.config, "")
        else:
            waiting.append((change, earlier))
            texts.append(inputs)
    for (change, earlier), inputs, computed in zip(waiting, texts, tag_each(tagger, texts), strict=True):
        if isinstance(computed, str):
            decision.untagged.append(Untagged(change.hit, "failed", computed))
        else:
            settle(change, earlier, computed, job.config, fingerprint(inputs, job.config, computed))
    return decision


def tag_each(tagger: Tagger, texts: Sequence[Any]) -> list[Tags | str]:
    """Each text's tags, or the reason why it has none. A batch that fails is halved until the cause stands alone."""
    try:
        return list(tagger.scored_inputs(texts))
    except Exception as error:
        if len(texts) > 1:
            return tag_each(tagger, texts[: len(texts) // 2]) + tag_each(tagger, texts[len(texts) // 2 :])
        log.exception("A document could not be tagged.")
        # An exception's own message can quote the text, so only the log gets it.
        return [str(error) if isinstance(error, DocumentError) else f"Tagging it raised {type(error).__name__}."]
