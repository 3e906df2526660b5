"""Labels from their names: a sentence encoder guesses, and the collection's structure corrects the guesses."""

from pathlib import Path

import numpy as np

from tagwright.tagging.categories.neural.encoder_input import main_language, running_texts
from tagwright.tagging.categories.support.known_words import in_batches
from tagwright.tagging.categories.teaching.structure import Floats, Structure, centred, scaled, softmax, spread
from tagwright.tagging.categories.teaching.teacher import Teacher, extended, in_words, sampled
from tagwright.tagging.embeddings import hub
from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.text.batch import Text

MOST_DOCUMENTS = 12_000
MAX_TOKENS = 128
# The weight of a name's own words in the collection, beside 1 for the encoder.
WORDS_WEIGHT = 0.6
NEIGHBOURS_SHARE = 0.8
SECOND_OPINIONS, SECOND_OPINION_SHARE = 2, 0.3


class EncoderTeacher(Teacher):
    def __init__(self, names: dict[str, str], encoder: Path | str | None = None, most: int | None = None) -> None:
        super().__init__("", list(names), names)
        self.source, self.most = encoder and hub.pinned(encoder), most or MOST_DOCUMENTS

    def chances(self, structure: Structure) -> Floats:
        rows, count = sampled(structure, self.most), len(self.labels)
        self.taught = len(rows)
        vectors, labels = self._embedded(structure, [structure.texts[row] for row in rows])
        by_meaning = vectors @ labels.T
        # Some names lie near every text. Evening that out in full would make all labels equally common.
        by_meaning = scaled(by_meaning / np.sqrt(by_meaning.std(axis=0) + 1e-6))
        by_words = structure.likeness([in_words(*label) for label in self.descriptions.items()])[rows]
        by_words = (by_words - np.median(by_words, axis=0)) / (by_words.std(axis=0) + 0.01)
        guesses = (by_meaning + WORDS_WEIGHT * by_words) / np.float32(np.hypot(1, WORDS_WEIGHT))

        graph = structure.graph(np.hstack([centred(vectors), structure.vectors[rows]]), count)
        chances = spread(graph, softmax(guesses), NEIGHBOURS_SHARE)
        for _ in range(SECOND_OPINIONS):
            opinion = scaled(structure.second_opinion(rows, chances.argmax(axis=1), count))
            mixed = (1 - SECOND_OPINION_SHARE) * guesses + SECOND_OPINION_SHARE * opinion
            chances = spread(graph, softmax(mixed), NEIGHBOURS_SHARE)
        return extended(structure, rows, chances)

    def _embedded(self, structure: Structure, texts: list[Text]) -> tuple[Floats, Floats]:
        """The vectors of the texts and of the labels. A label's is the mean of three ways to put it."""
        english = main_language(texts) == "en" and all(map(str.isascii, map(self._meaning, self.labels)))
        source = self.source or hub.pinned(hub.ENGLISH_MODEL if english else hub.MULTILINGUAL_MODEL)
        self.name = source.name if isinstance(source, Path) else source
        encoder, parts, done = Encoder(source), [], 0
        for batch in in_batches(texts):
            structure.progress("Asking the teacher", done, len(texts))
            parts.append(encoder.embed(running_texts(batch), MAX_TOKENS))
            done += len(batch)
        ways = [
            (in_words(label, description), self._meaning(label), f"This is about {self._meaning(label)}")
            for label, description in self.descriptions.items()
        ]
        labels = np.stack([unit(encoder.embed(own, MAX_TOKENS)).mean(axis=0) for own in ways])
        return unit(np.concatenate(parts)), unit(labels)

    def _meaning(self, label: str) -> str:
        return self.descriptions[label] or in_words(label, "")
