"""Mentions by a spaCy pipeline: an installed package or a folder."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy

from tagwright.errors import TagwrightError
from tagwright.tagging.entities.mentions import Mention

# spaCy needs about 1 GB for 100,000 characters, so longer texts are cut, where possible between paragraphs.
CHARACTERS_AT_ONCE = 10_000
TEXTS_AT_ONCE = 32
NOT_NEEDED = ("parser", "tagger", "morphologizer", "lemmatizer", "attribute_ruler", "senter", "textcat")


def pinned(source: Path | str) -> Path | str:
    """A package as `name@version`, so that a worker with another version is noticed."""
    if isinstance(source, Path):
        return source
    name, _, wanted = source.partition("@")
    if not spacy.util.is_package(name):
        raise TagwrightError(
            f"There is no spaCy pipeline {name!r}. Run `python -m spacy download {name}`, "
            "or name a Hugging Face model as owner/name."
        )
    version = spacy.util.get_package_version(name)
    if wanted not in ("", version):
        raise TagwrightError(
            f"The pipeline asks for {name} {wanted}, and this machine has {version}. Install that one."
        )
    return f"{name}@{version}"


class SpacyPipeline:
    def __init__(self, source: Path | str) -> None:
        try:
            self.nlp = spacy.load(source if isinstance(source, Path) else source.partition("@")[0])
        except Exception as error:  # Loading runs the pipeline's own code.
            raise TagwrightError(f"Cannot load the spaCy pipeline {source}: {error}") from error
        self._lock = threading.Lock()
        names = self.nlp.pipe_names
        finders = [name for name in names if {"doc.ents", "doc.spans"} & set(self.nlp.get_pipe_meta(name).assigns)]
        self.types = {label for name in finders for label in getattr(self.nlp.get_pipe(name), "labels", ())}
        # Rules can read what any component wrote. The statistical recogniser reads at most the shared vectors.
        if finders == ["ner"]:
            for name, part in self.nlp.pipeline:
                if name in NOT_NEEDED or "ner" not in getattr(part, "listening_components", ["ner"]):
                    self.nlp.disable_pipe(name)

    def mentions(self, texts: Sequence[str]) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for _ in texts]
        parts = ((text[start:end], (row, start)) for row, text in enumerate(texts) for start, end in _parts(text))
        # Otherwise the vocabulary keeps every word that it has ever seen.
        with self._lock, self.nlp.memory_zone():
            for doc, (row, start) in self.nlp.pipe(parts, as_tuples=True, batch_size=TEXTS_AT_ONCE):
                found[row] += [Mention(start + one.start_char, start + one.end_char, one.label_, 1) for one in doc.ents]
        return found


def _parts(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while (limit := start + CHARACTERS_AT_ONCE) < len(text):
        cuts = (
            text.rfind(mark, limit - CHARACTERS_AT_ONCE // 2, limit) + 1 for mark in ("\n\n", ". ", "。", "\n", " ")
        )
        end = next(filter(None, cuts), limit)
        yield start, end
        start = end
    yield start, len(text)
