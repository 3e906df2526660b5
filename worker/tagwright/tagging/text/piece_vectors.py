"""Static word vectors from the embedding table of a Hugging Face model, read without PyTorch."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tagwright.errors import TagwrightError

# The table's name in BERT and its kin, and in model2vec.
_TABLES = ("word_embeddings.weight", "tok_embeddings.weight", "embeddings")
_TYPES = {"F32": "<f4", "F16": "<f2"}
_UNKNOWN = ("[UNK]", "<unk>")


class PieceVectors:
    """A word's vector is the mean of its pieces' vectors."""

    def __init__(self, folder: Path) -> None:
        try:
            self._table = _mapped_table(folder / "model.safetensors")
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The tokenizers library raises no narrower kind.
            raise TagwrightError(
                f"Cannot read word vectors from {folder}: {error}. Name a model that has model.safetensors and "
                "tokenizer.json, or a fastText, GloVe or word2vec file."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # SentencePiece writes a word's start as a piece of its own before Chinese, which would make all words alike.
        self._empty = {self._tokenizer.token_to_id(piece) for piece in (*_UNKNOWN, "▁")}
        self.dimensions: int = self._table.shape[1]

    def of(self, words: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(words), self.dimensions), np.float32)
        for number, found in enumerate(self._tokenizer.encode_batch_fast(list(words), add_special_tokens=False)):
            pieces = [piece for piece in found.ids if piece not in self._empty]
            if len(pieces) == 1:
                vectors[number] = self._table[pieces[0]]
            elif pieces:
                vectors[number] = self._table[pieces].sum(axis=0, dtype=np.float32) / len(pieces)
        return vectors

    def commonest(self, count: int) -> tuple[NDArray[np.uint64], NDArray[np.float32]]:
        """None: the table holds pieces of words."""
        return np.empty(0, np.uint64), np.empty((0, self.dimensions), np.float32)


@lru_cache(maxsize=4)
def _shared(folder: Path, changed: int) -> PieceVectors:
    return PieceVectors(folder)


def piece_vectors(folder: Path) -> PieceVectors:
    """A multilingual tokenizer takes a second and much memory to load, so the methods of a process share it."""
    return _shared(folder, max(entry.stat().st_mtime_ns for entry in folder.iterdir()))


def _mapped_table(path: Path) -> NDArray[Any]:
    """The safetensors library would copy the table into each process."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(length, path.stat().st_size)))
    for name, entry in header.items():
        if name.endswith(_TABLES) and entry["dtype"] in _TYPES and len(entry["shape"]) == 2:
            start = 8 + length + entry["data_offsets"][0]
            return np.asarray(np.memmap(path, _TYPES[entry["dtype"]], "r", start, tuple(entry["shape"])))
    raise ValueError("it has no embedding table in float32 or float16")
