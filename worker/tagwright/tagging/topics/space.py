"""A collection's word space: a vector for each of its words, whose weighted sum shows what a text is about."""

from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tagwright.caching import Recent
from tagwright.errors import TagwrightError
from tagwright.tagging.compute.hashing import table
from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.compute.model_arrays import Arrays, load_arrays, save_arrays
from tagwright.tagging.digests import file_digest
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.topics.boilerplate import Boilerplate

FILE = "words.safetensors"
# Of a learned model's files, and of the tables that go with it.
FORMAT = 1
# A word of the title counts as this many of the body.
TITLE_WEIGHT = 3
# A text whose words are unknown or point apart sums to less than this, and its vector then stays short.
_FULL_STRENGTH = 0.3
_UNKNOWN, _SKIPPED = -1, -2


class WordVectors(NamedTuple):
    keys: NDArray[np.uint64]  # [words] as in `Batch.words.key`
    weights: NDArray[np.float32]  # [words] how much each says about a text's subject
    directions: NDArray[np.int8]  # [words, dimensions]
    scales: NDArray[np.float32]  # [words] a word's vector is its direction times this


class Placed(NamedTuple):
    vectors: NDArray[np.float32]  # [texts, dimensions] of length one at most
    fit: NDArray[np.float32]  # [tokens] the cosine between a word and the rest of its text
    repeated: NDArray[np.bool_]  # [tokens] it is boilerplate


def topical(batch: Batch, repeated: NDArray[np.bool_]) -> NDArray[np.bool_]:  # [tokens]
    """The tokens that can show what a text is about."""
    return ~(batch.words.stop[batch.words.of_token] | (batch.tokens.flags & f.ADDRESS > 0) | batch.aside | repeated)


def learned_arrays(folder: Path, file: str) -> Arrays:
    arrays = load_arrays(folder, file)
    if (found := int(arrays.pop("format", np.zeros(1))[0])) != FORMAT:
        raise TagwrightError(f"{folder / file} has format {found}, and this Tagwright reads {FORMAT}. Upgrade it.")
    return arrays


def save_learned(folder: Path, file: str, arrays: Arrays) -> None:
    save_arrays(folder, {"format": np.array([FORMAT])} | arrays, file)


class WordSpace:
    def __init__(self, words: WordVectors, boilerplate: Boilerplate) -> None:
        self.words, self.boilerplate = words, boilerplate
        self._known = table(words.keys)
        self._norms = np.linalg.norm(words.directions.astype(np.float32), axis=1).clip(1)
        self._unknown_weight = np.float32(np.median(words.weights) if len(words.weights) else 1)
        self._placed: WeakKeyDictionary[Batch, Placed] = WeakKeyDictionary()

    def save(self, folder: Path) -> None:
        save_learned(folder, FILE, self.words._asdict())

    def place(self, batch: Batch) -> Placed:
        """Computed once for a batch, however many taggers ask."""
        if (placed := self._placed.get(batch)) is None:
            repeated, words = self.boilerplate.tokens(batch), batch.words
            rows = np.where(topical(batch, repeated), self._known.rows(words.key)[words.of_token], np.int32(_SKIPPED))
            vectors = np.zeros((len(batch), self.words.directions.shape[1]), np.float32)
            placed = self._placed[batch] = Placed(vectors, np.zeros(len(rows), np.float32), repeated)
            _place(batch.tokens.first, batch.tokens.flags, rows, self.words, self._norms, self._unknown_weight, placed)
        return placed


_OPEN: Recent[tuple[str, str | None], WordSpace] = Recent(4)


def open_space(folder: Path, boilerplate: Path | None) -> WordSpace:
    """Taggers that were learned together get the same object."""

    def read() -> WordSpace:
        return WordSpace(WordVectors(**learned_arrays(folder, FILE)), Boilerplate.read(boilerplate))

    return _OPEN.get((file_digest(folder / FILE), file_digest(boilerplate) if boilerplate else None), read)


def _dot(one: NDArray[np.float32], other: NDArray[np.float32]) -> float:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * np.float32(other[at])
    return total  # type: ignore[return-value]


# Reordering the sum lets it be vectorised. Its order then depends on the dimensions alone, never on the batch.
dot = kernel(_dot, fastmath=True)


@kernel
def cosines(vectors: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """`vectors @ others.T`, with each row the same to the bit in any batch, which BLAS does not promise."""
    found = np.empty((len(vectors), len(others)), np.float32)
    for row in range(len(vectors)):
        for column in range(len(others)):
            found[row, column] = dot(vectors[row], others[column])
    return found


@kernel
def _place(
    first: NDArray[np.int32],
    flags: NDArray[np.uint16],
    rows: NDArray[np.int32],
    words: WordVectors,
    norms: NDArray[np.float32],
    unknown_weight: np.float32,
    placed: Placed,
) -> None:
    # `leader` is the first token of the present text that has the word, and `tally` is kept by that token.
    leader, tally = np.full(len(norms), -1, np.int32), np.zeros(len(rows), np.float32)
    for text in range(len(first) - 1):
        begin, stop, vector, energy = first[text], first[text + 1], placed.vectors[text], 0.0
        for token in range(begin, stop):
            row = rows[token]
            if row >= 0:
                if leader[row] < begin:
                    leader[row] = token
                tally[leader[row]] += TITLE_WEIGHT if flags[token] & f.TITLE else 1
            elif row == _UNKNOWN:
                energy += float(unknown_weight) ** 2 / 4
        for token in range(begin, stop):
            if tally[token]:
                row = rows[token]
                weight = np.log1p(tally[token]) * words.weights[row]
                energy += weight**2
                tally[token] = weight * words.scales[row]
                scale, direction = tally[token], words.directions[row]
                for at in range(len(vector)):
                    vector[at] += scale * np.float32(direction[at])
        square = dot(vector, vector)
        for token in range(begin, stop):
            row = rows[token]
            if row >= 0 and leader[row] == token:
                own, along = tally[token] * norms[row], dot(vector, words.directions[row]) / norms[row]
                rest = max(square - 2 * own * along + own**2, 0.01 * energy, 1e-12)
                placed.fit[token] = (along - own) / np.sqrt(rest)
            elif row >= 0:
                placed.fit[token] = placed.fit[leader[row]]
        length = np.float32(max(np.sqrt(square), _FULL_STRENGTH * np.sqrt(energy), 1e-9))
        for at in range(len(vector)):
            vector[at] /= length
