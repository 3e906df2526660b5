"""Which word vectors a method that compares meanings uses, and those of a batch's words."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.embeddings.hub import MULTILINGUAL_MODEL
from tagwright.tagging.embeddings.vectors import Vectors, open_vectors, prepared
from tagwright.tagging.method import Options
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.slices import slices


class VectorOptions(Options):
    vectors: Path | str | None = Field(
        None, description="A fastText, GloVe or word2vec file, or a Hugging Face model's name or folder."
    )
    model: Path | None = Field(None, description="Vectors and word counts that were trained on your own texts.")

    def prepared(self) -> Self:
        if self.model and not self.vectors:
            return self
        return self.model_copy(update={"vectors": prepared(self.vectors or MULTILINGUAL_MODEL)})

    def opened(self) -> Vectors:
        return open_vectors(self.vectors or self.model or MULTILINGUAL_MODEL)


def word_vectors(
    vectors: Vectors, batch: Batch, token: NDArray[np.integer]
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """The vectors of the distinct words among these tokens, and each token's row in them."""
    words, rows = np.unique(batch.words.of_token[token], return_inverse=True)
    return vectors.of(folded_forms(batch, batch.words.token[words])), rows


def folded_forms(batch: Batch, token: NDArray[np.integer]) -> list[str]:
    """A word is the same in simplified and traditional characters, but `batch.forms` has whichever came first."""
    return slices(characters().folded[batch.points], batch.tokens.start[token], batch.tokens.end[token])
