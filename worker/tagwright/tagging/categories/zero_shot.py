"""Labels from their names and descriptions alone, by the cosine between their embeddings and a text's."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from tagwright.tagging.categories.neural.encoder_input import has_familiar_word, running_texts
from tagwright.tagging.categories.neural.rivals import SUBJECTS_FILE, Rivals
from tagwright.tagging.categories.support.calibration import Calibration
from tagwright.tagging.categories.support.classifier import LabelOptions, with_parents
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.embeddings import hub
from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.method import Method, Options, Tag, label_key
from tagwright.tagging.text.batch import Batch

# The scale of cosines at which the default encoder's probabilities fit the 20 Newsgroups training set best.
CALIBRATION = Calibration(many=False, scale=18.0)


class ZeroShotOptions(LabelOptions):
    labels: dict[str, str] = Field(description="A list of labels, or a table of labels and their descriptions.")
    encoder: Path | str = Field(hub.MULTILINGUAL_MODEL, description="A sentence encoder's name or folder.")
    max_tokens: int = Field(128, ge=8, le=8192, description="How many of the encoder's tokens of a text are read.")
    threshold: float | None = Field(
        None, ge=0, le=1, description="Give every label that scores this much, in place of the best one."
    )
    min_similarity: float = Field(
        -1.0, ge=-1, le=1, description="A label whose cosine with the text is lower is never given."
    )

    @field_validator("labels", mode="before")
    @classmethod
    def _from_list(cls, labels: Any) -> Any:
        if isinstance(labels, list | tuple) and all(isinstance(label, str | int | float) for label in labels):
            return {str(label): "" for label in labels}
        if not isinstance(labels, dict):
            raise ValueError('Give a list, as in ["sport", "politics"], or a table, as in {sport = "Games and teams"}')
        return labels

    @field_validator("labels")
    @classmethod
    def _distinct(cls, labels: dict[str, str]) -> dict[str, str]:
        if len(labels) < 2:
            raise ValueError("Give two labels or more to choose from")
        seen: dict[str, str] = {}
        for label in labels:
            if not (key := label_key(label)):
                raise ValueError("A label is empty")
            if seen.setdefault(key, label) != label:
                raise ValueError(f"{seen[key]!r} and {label!r} are the same label. Keep one")
        return {label.strip(): labels[label].strip() for label in sorted(labels)}


class ZeroShot(Method[ZeroShotOptions]):
    kind = "categories"
    reads_stop_words = False
    options_type: ClassVar[type[Options]] = ZeroShotOptions
    version = 3
    data_files = (SUBJECTS_FILE,)

    def __init__(self, options: ZeroShotOptions) -> None:
        super().__init__(options)
        self.labels = list(options.labels)
        self.encoder = Encoder(options.encoder)
        meanings = [meaning(*label, options.path_separator) for label in options.labels.items()]
        # At double precision the size of a batch leaves no trace in the cosines.
        self.vectors = unit(self.encoder.embed(meanings, options.max_tokens)).astype(np.float64)
        self.rivals = None if options.label_foreign else Rivals(self.encoder, self.vectors)

    @classmethod
    def prepare(cls, options: ZeroShotOptions) -> ZeroShotOptions:
        return options.model_copy(update={"encoder": hub.pinned(options.encoder)})

    def probabilities(self, batch: Batch) -> NDArray[np.float32]:
        """[texts, labels], and 0 where a label cannot be given."""
        if not len(batch):
            return np.zeros((0, len(self.labels)), np.float32)
        most = self.options.max_tokens
        texts = unit(self.encoder.embed(running_texts(batch), most))
        cosines = (texts @ self.vectors.T).astype(np.float32)
        known = has_familiar_word(batch, self.encoder, most)
        if self.rivals:
            known &= ~self.rivals.win(texts, cosines.max(axis=1))
        chances = CALIBRATION.probabilities(Scores(cosines, known))
        return chances * (cosines >= self.options.min_similarity)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        threshold = self.options.threshold
        tags = []
        for chances in self.probabilities(batch):
            best = np.argsort(-chances, kind="stable")[: 1 if threshold is None else top]
            own = [Tag(self.labels[label], float(chances[label])) for label in best]
            own = [tag for tag in own if tag.score > 0 and tag.score >= (threshold or 0)]
            tags.append(with_parents(own, self.options.path_separator)[:top] if self.options.parents else own)
        return tags


def meaning(label: str, description: str, path_separator: str) -> str:
    """A label in words: `science/black_holes` is read as "science black holes"."""
    name = " ".join(label.replace(path_separator, " ").replace("_", " ").split())
    return f"{name}: {description}" if description else name
