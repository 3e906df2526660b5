"""How rare each word is: in the user's own corpus, counted by `tagwright train`, or else in its language."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from tagwright.errors import TagwrightError
from tagwright.tagging.method import Training
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import BATCH_CHARS, Batch, batches_of
from tagwright.tagging.text.phrases.noun_phrases import terms

_FILE = "corpus.safetensors"
# General frequencies are turned into the share of documents, of this many words each, that hold a word.
_TYPICAL_WORDS = 200
# The lexicons list few words that are rarer, so an unlisted one counts as this.
_RAREST_ZIPF = 2.0
# Keeps a word that is in every document above a score of 0.
_LEAST_IDF = 0.01


def batches(training: Training, step: str) -> Iterator[tuple[int, Batch]]:
    """The training texts, a part at a time, each with the number of its first text."""
    for start, batch in batches_of(training.texts, BATCH_CHARS):
        yield start, batch
        training.progress(step, start + len(batch), len(training.texts))


def title_words(batch: Batch) -> NDArray[np.int64]:  # [texts]
    """The words of each title, stop words aside."""
    counted = (batch.tokens.flags & f.TITLE > 0) & ~batch.words.stop[batch.words.of_token]
    return np.diff(np.searchsorted(counted.nonzero()[0], batch.tokens.first))


def count_corpus(training: Training) -> dict[str, Any]:
    """Write the number of documents that hold each word."""
    holders: Counter[int] = Counter()
    titles = 0
    for _, batch in batches(training, "Counting words"):
        words = batch.words
        found, _ = terms(batch, ~words.stop[words.of_token])
        keys, counts = np.unique(words.key[words.of_token[found.token]], return_counts=True)
        holders.update(dict(zip(keys.tolist(), counts.tolist(), strict=True)))
        titles += int(title_words(batch).sum())
    if not holders:
        raise TagwrightError("The documents hold no words to count. Name the fields that have the text: --fields A,B.")
    ordered = sorted(holders)
    arrays = {
        "keys": np.array(ordered, np.uint64),
        "holders": np.array([holders[key] for key in ordered], np.int64),
        "totals": np.array([len(training.texts), titles], np.int64),
    }
    (training.out / _FILE).write_bytes(save(arrays))
    return {"distinct_words": len(ordered)}


class Corpus:
    """Never looks at a batch's other texts, so a document's tags do not depend on them."""

    def __init__(self, model: Path | None) -> None:
        self._counts = load_file(model / _FILE) if model else None
        totals: list[int] = self._counts["totals"].tolist() if self._counts else [0, 0]
        self.documents, self.title_words = totals

    def idf(self, batch: Batch) -> NDArray[np.float64]:  # [tokens]
        """The inverse document frequency of each token's word, and 0 for a stop word."""
        words = batch.words
        if self._counts:
            # A corpus that was counted before its language had dictionary forms holds the words as they are written.
            holders = np.maximum(
                self._holders(words.key), self._holders(words.hash) * ~words.traits["tagged"][words.language]
            )
            share = (holders + 1) / (self.documents + 1)
        else:
            uses = _TYPICAL_WORDS * 10 ** (np.maximum(words.zipf, _RAREST_ZIPF).astype(np.float64) - 9)
            share = -np.expm1(-uses)
        idf: NDArray[np.float64] = np.where(words.stop, 0, np.maximum(-np.log(share), _LEAST_IDF))[words.of_token]
        return idf

    def _holders(self, wanted: NDArray[np.uint64]) -> NDArray[np.int64]:
        assert self._counts
        keys = self._counts["keys"]
        at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[at] == wanted, self._counts["holders"][at], 0)
