"""Static word vectors from the embedding table of a Hugging Face model, read without PyTorch."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tagwright.errors import TagwrightError
from tagwright.tagging.compute.mapped_arrays import mapped_arrays
from tagwright.tagging.embeddings.rows import summed_rows
from tagwright.tagging.text.word_hashes import hash_words

# The table's name in BERT and its kin, and in model2vec.
_TABLES = ("word_embeddings.weight", "tok_embeddings.weight", "embeddings")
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
        encoded = self._tokenizer.encode_batch_fast(list(words), add_special_tokens=False)
        sums, counts = summed_rows(self._table, [[one for one in own.ids if one not in self._empty] for own in encoded])
        sums /= np.maximum(counts, 1)
        return sums

    def commonest(self, count: int) -> tuple[NDArray[np.uint64], NDArray[np.float32]]:
        """The pieces that are whole words. A tokenizer numbers the commoner ones first."""
        pieces = (self._tokenizer.id_to_token(number) or "" for number in range(self._tokenizer.get_vocab_size()))
        words = list(
            islice(dict.fromkeys(word for one in pieces if (word := one.lstrip("▁Ġ").lower()).isalpha()), count)
        )
        hashes = hash_words(words)
        first = np.sort(np.unique(hashes, return_index=True)[1])
        return hashes[first], self.of(words)[first]


@lru_cache(maxsize=4)
def _shared(folder: Path, changed: int) -> PieceVectors:
    return PieceVectors(folder)


def piece_vectors(folder: Path) -> PieceVectors:
    """A multilingual tokenizer takes a second and much memory to load, so the methods of a process share it."""
    return _shared(folder, max(entry.stat().st_mtime_ns for entry in folder.iterdir()))


def _mapped_table(path: Path) -> NDArray[Any]:
    for name, array in mapped_arrays(path).items():
        if name.endswith(_TABLES) and array.dtype.kind == "f" and array.ndim == 2:
            return array
    raise ValueError("it has no embedding table in float32 or float16")
