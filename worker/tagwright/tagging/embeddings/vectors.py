"""Word vectors, memory-mapped so that all the workers of a machine share one copy."""

import json
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tagwright import locations
from tagwright.errors import TagwrightError
from tagwright.tagging.digests import file_digest
from tagwright.tagging.embeddings.hub import folder_of, pinned
from tagwright.tagging.embeddings.rows import summed_rows
from tagwright.tagging.embeddings.vector_files import Rows, Subwords, opened, read_vectors
from tagwright.tagging.registry import require
from tagwright.tagging.text.word_hashes import hash_words

FORMAT = 1
_LAYOUT, _MATRIX, _INDEX = "vectors.json", "vectors.f32", "vector-index.npy"


class Vectors(Protocol):
    dimensions: int

    def of(self, words: Sequence[str]) -> NDArray[np.float32]:  # [words, dimensions]
        """Zeros for a word that is unknown."""

    def commonest(self, count: int) -> tuple[NDArray[np.uint64], NDArray[np.float32]]:
        """The hashes and vectors of up to `count` words. Files list their commonest words first."""


def prepared(source: Path | str) -> Path | str:
    """Download and pin a Hugging Face model, or convert a file to the form that can be mapped. Each happens once."""
    if isinstance(source, str):
        if source.lower().endswith((".bin", ".vec", ".txt", ".gz")):
            raise TagwrightError(f"There is no file {source!r} of word vectors.")
        return pinned(source)
    if not source.is_dir():
        _converted(source)
    return source


def open_vectors(source: Path | str) -> Vectors:
    """`source` is a file of vectors, a folder from `tagwright train`, or a Hugging Face model's name or folder."""
    if isinstance(source, Path) and not source.is_dir():
        return StoredVectors(_converted(source))
    if isinstance(source, Path) and (source / _LAYOUT).is_file():
        return StoredVectors(source)
    from tagwright.tagging.embeddings.piece_vectors import piece_vectors

    return piece_vectors(folder_of(source))


class StoredVectors:
    """A folder written by `store`."""

    def __init__(self, folder: Path) -> None:
        layout = json.loads((folder / _LAYOUT).read_text())
        if layout["format"] != FORMAT:
            raise TagwrightError(f"The vectors in {folder} have format {layout['format']}. Upgrade Tagwright.")
        self.dimensions: int = layout["dimensions"]
        self._subwords = Subwords(*layout["subwords"]) if layout["subwords"] else None
        if self._subwords:
            require("gensim", "A fastText model with subwords")
        self._matrix = np.asarray(np.memmap(folder / _MATRIX, "<f4", "r")).reshape(-1, self.dimensions)
        self._hashes, self._rows = np.asarray(np.load(folder / _INDEX, mmap_mode="r"))

    def of(self, words: Sequence[str]) -> NDArray[np.float32]:
        wanted = hash_words(words)
        at = np.minimum(np.searchsorted(self._hashes, wanted), len(self._hashes) - 1)
        known = self._hashes[at] == wanted
        vectors: NDArray[np.float32] = self._matrix[self._rows[at]]
        vectors[~known] = 0
        if self._subwords:
            from gensim.models.fasttext import ft_ngram_hashes

            rows = [ft_ngram_hashes(word.lower(), *self._subwords) for word in words]
            sums, counts = summed_rows(self._matrix[-self._subwords.buckets :], rows)
            vectors = (vectors + sums) / np.maximum(counts + known[:, None], 1)
        return vectors

    def commonest(self, count: int) -> tuple[NDArray[np.uint64], NDArray[np.float32]]:
        # With subwords, a row is only a part of its word's vector, and the spelling is not stored.
        first = self._rows < (0 if self._subwords else count)
        order = np.argsort(self._rows[first])
        return self._hashes[first][order], self._matrix[self._rows[first][order]]


def store(folder: Path, rows: Rows, subwords: Subwords | None = None) -> None:
    """Of the spellings of one word, the lower-case one is kept, or else the first."""
    words, dimensions = [], 0
    with (folder / _MATRIX).open("wb") as matrix:
        for word, vector in rows:
            if not np.isfinite(vector).all():
                raise ValueError(f"the vector of {word!r} holds something other than numbers")
            if word is not None:
                words.append(word)
            dimensions = len(vector)
            matrix.write(vector.astype("<f4").tobytes())
    if not words:
        raise ValueError("it holds no words")
    order = np.argsort([word != word.lower() for word in words], kind="stable")
    hashes, first = np.unique(hash_words(words)[order], return_index=True)
    np.save(folder / _INDEX, np.stack([hashes, order[first].astype(np.uint64)]))
    (folder / _LAYOUT).write_text(json.dumps({"format": FORMAT, "dimensions": dimensions, "subwords": subwords}))


def _converted(path: Path) -> Path:
    folder = locations.cache("vectors") / f"{file_digest(path)}-{FORMAT}"
    if folder.is_dir():
        return folder
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, opened(path) as file:
            (draft := Path(scratch, "new")).mkdir()
            store(draft, *read_vectors(file))
            draft.rename(folder)
    except (ValueError, EOFError, OSError, zlib.error) as error:
        # Another process may have converted the same file meanwhile.
        if not folder.is_dir():
            raise TagwrightError(
                f"Cannot read {path} as word vectors: {error}. Name a fastText, GloVe or word2vec file."
            ) from error
    return folder
