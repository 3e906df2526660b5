"""People, organisations and places, found by a Hugging Face token classifier or a spaCy pipeline."""

from collections import Counter
from pathlib import Path
from typing import ClassVar

from pydantic import Field, field_validator

from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings import hub
from tagwright.tagging.entities.mentions import ORGANISATIONS, PEOPLE, PLACES, Mention, Recogniser
from tagwright.tagging.entities.name_forms import tidied
from tagwright.tagging.entities.resolution import Named, entities
from tagwright.tagging.method import Method, Options, Tag
from tagwright.tagging.registry import require
from tagwright.tagging.text.batch import Batch

DEFAULT_RECOGNISER = "dslim/bert-base-NER"
# The names that CoNLL, OntoNotes and their like give to these types.
USUAL_TYPES = {
    **dict.fromkeys(("PER", "PERSON", "PRS"), PEOPLE),
    **dict.fromkeys(("ORG", "ORGANIZATION", "ORGANISATION"), ORGANISATIONS),
    **dict.fromkeys(("LOC", "LOCATION", "GPE", "FAC"), PLACES),
}
BETWEEN_PARTS = "\n\n"


class EntityOptions(Options):
    recogniser: Path | str = Field(
        DEFAULT_RECOGNISER, description="A Hugging Face token classifier as owner/name, a spaCy package, or a folder."
    )
    types: dict[str, str] = Field({}, description="The field for each of the recogniser's types that is wanted.")

    @field_validator("types")
    @classmethod
    def _upper_case(cls, types: dict[str, str]) -> dict[str, str]:
        return {name.upper(): field for name, field in types.items()}


class Entities(Method[EntityOptions]):
    kind = "entities"
    reads_stop_words = False
    options_type: ClassVar[type[Options]] = EntityOptions
    version = 2

    def __init__(self, options: EntityOptions) -> None:
        super().__init__(options)
        self.recogniser = _recogniser(options.recogniser)
        self.fields = options.types or USUAL_TYPES
        known = {name.upper() for name in self.recogniser.types}
        if (options.types.keys() - known) or not known & self.fields.keys():
            raise TagwrightError(
                f"{options.recogniser} finds {', '.join(sorted(known)) or 'no entities'}, and not "
                f"{', '.join(options.types.keys() - known) or 'people, organisations or places'}. "
                'Name another recogniser, or give its types their fields, as in types = {PER = "people"}.'
            )

    @classmethod
    def fills(cls, options: EntityOptions) -> tuple[str, ...]:
        return tuple(dict.fromkeys((options.types or USUAL_TYPES).values()))

    @classmethod
    def prepare(cls, options: EntityOptions) -> EntityOptions:
        if not _is_spacy(options.recogniser):
            require("torch", "The method 'entities'")
            return options.model_copy(update={"recogniser": hub.pinned(options.recogniser)})
        require("spacy", f"The recogniser {options.recogniser}")
        from tagwright.tagging.entities.spacy_pipeline import pinned

        return options.model_copy(update={"recogniser": pinned(options.recogniser)})

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        titles = [_as_sentence(text.title) for text in batch.plain]
        texts = [title + text.body for title, text in zip(titles, batch.plain, strict=True)]
        found = zip(texts, map(len, titles), self.recogniser.mentions(texts), strict=True)
        return [_first_of_each_field(entities(self._named(*one)), top) for one in found]

    def _hyphenated(self, text: str, mentions: list[Mention]) -> list[Mention]:
        """With "Jean" and "Paul Roe" joined where a hyphen parts them. "Roe-Berg" stays two people."""
        joined = mentions[:1]
        for mention in mentions[1:]:
            last = joined[-1]
            one_word = [" " not in text[one.start : one.end] for one in (last, mention)]
            person = last.type == mention.type and self.fields.get(last.type.upper()) == PEOPLE
            if person and text[last.end : mention.start] == "-" and one_word[0] != one_word[1]:
                joined[-1] = last._replace(end=mention.end)
            else:
                joined.append(mention)
        return joined

    def _named(self, text: str, title_end: int, mentions: list[Mention]) -> list[Named]:
        named, has_capitals = [], not text.islower()
        for start, end, type, confidence in self._hyphenated(text, mentions):
            if field := self.fields.get(type.upper()):
                name, usual = tidied(text[start:end].partition(BETWEEN_PARTS)[0], field, text[end : end + 20])
                # In a text that uses capitals, a person, organisation or place without any is a slip.
                if name and not (has_capitals and name.islower() and field in USUAL_TYPES.values()):
                    field = usual if usual in self.fields.values() else field
                    named.append(Named(name, field, start, start < title_end, confidence))
        return named


def _is_spacy(source: Path | str) -> bool:
    return (source / "config.cfg").is_file() if isinstance(source, Path) else "/" not in source


def _recogniser(source: Path | str) -> Recogniser:
    if _is_spacy(source):
        from tagwright.tagging.entities.spacy_pipeline import SpacyPipeline

        return SpacyPipeline(source)
    from tagwright.tagging.entities.token_classifier import TokenClassifier

    return TokenClassifier(source)


def _as_sentence(title: str) -> str:
    """A recogniser sees no line breaks, and would run a title's last name into the body's first."""
    title = title.strip()
    return title and f"{title}{' .' if title[-1].isalnum() else ''}{BETWEEN_PARTS}"


def _first_of_each_field(tags: list[Tag], top: int) -> list[Tag]:
    counts: Counter[str] = Counter()
    kept = []
    for tag in tags:
        counts[tag.field] += 1
        if counts[tag.field] <= top:
            kept.append(tag)
    return kept
