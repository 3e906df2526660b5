"""Tag, then correct: the one way from a document's text to what our field should hold."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine
from tagwright.indexing.curate.corrections import Corrections, Place, corrections_of
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.jobs.taggers import loaded
from tagwright.indexing.write.stored import Stored, Tags, fingerprint
from tagwright.tagging.documents import DocumentError
from tagwright.tagging.tagger import Inputs, Tagger

log = logging.getLogger(__name__)


class Address(msgspec.Struct, frozen=True, gc=False):
    """Where a document that is not indexed yet will be. `matched` names the corrections' scopes that it is in."""

    index: str
    id: str | None
    routing: str | None = None
    matched: tuple[str, ...] = ()


@dataclass(frozen=True)
class Annotator:
    """`config` is the id of the tagger's pipeline, which is stored beside the tags."""

    tagger: Tagger
    corrections: Corrections
    config: str

    def annotate(self, texts: Sequence[Inputs], documents: Sequence[Hit | Address]) -> list[Stored | str]:
        """For each text its corrected tags, or the reason why it has none."""
        return [
            computed
            if isinstance(computed, str)
            else self.correct(computed, document, self.config, fingerprint(text, self.config, computed))
            for text, document, computed in zip(texts, documents, tag_each(self.tagger, texts), strict=True)
        ]

    def correct(self, computed: Tags, document: Hit | Address, config: str, mark: str) -> Stored:
        """People's corrections, applied to tags that the pipeline `config` computed."""
        place = None if document.id is None else Place(document.index, document.id, document.routing)
        return self.corrections.apply(computed, place, document.matched, config, mark)


def annotator_of(engine: Engine, job: Job, wait: float | None = None) -> Annotator:
    """Raises a Halt where the pipeline has not loaded after `wait` seconds."""
    tagger, config = loaded(engine, job, wait)
    return Annotator(tagger, corrections_of(engine, job), config)


def tag_each(tagger: Tagger, texts: Sequence[Inputs]) -> list[Tags | str]:
    """Each text's tags, or the reason why it has none. A batch that fails is halved until the cause stands alone."""
    try:
        return list(tagger.scored_inputs(texts))
    except Exception as error:
        if len(texts) > 1:
            return tag_each(tagger, texts[: len(texts) // 2]) + tag_each(tagger, texts[len(texts) // 2 :])
        log.exception("A document could not be tagged.")
        # An exception's own message can quote the text, so only the log gets it.
        return [str(error) if isinstance(error, DocumentError) else f"Tagging it raised {type(error).__name__}."]
