"""The words that a network reads, and the vector that each starts with."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.support.known_words import FIRST_WORD, Hashes, KnownWords, commonest_words, in_batches
from tagwright.tagging.embeddings.vectors import open_vectors, prepared
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.slices import slices

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

Table = NDArray[np.float32]  # [ids, dimensions]

DIMENSIONS = 300
# At two bytes each, a table of this many numbers still travels to workers through the cluster.
MOST_NUMBERS = 30_000_000
# In a larger set, a vector for a word seen once only helps to learn that document by heart.
SMALL_SET = 1000
# The root mean square of a vector's numbers. GloVe's is near the first, and word2vec's and fastText's far below it.
PRETRAINED_SCALE, RANDOM_SCALE = 0.38, 0.2


def learnable_table(texts: Sequence[Hashes], task: "Task") -> tuple[KnownWords, Table]:
    words, counts = commonest_words(texts, task.learn)
    words = words[often_enough(counts, task)][: MOST_NUMBERS // DIMENSIONS]
    return table_of(words, random_vectors(len(words), DIMENSIONS, task))


def pretrained_table(texts: Sequence[Hashes], task: "Task", source: Path | str) -> tuple[KnownWords, Table]:
    """The training set's words and, in the room left, the commonest of the rest, which new documents will bring."""
    pretrained = open_vectors(prepared(source))
    room = MOST_NUMBERS // pretrained.dimensions
    words, counts = commonest_words(texts, task.learn)
    words, counts = words[:room], counts[:room]
    vectors = pretrained.of(spellings(words, task))
    found = vectors.any(axis=1)
    if not found.any():
        raise TagwrightError(f"{source} has no word of the documents. Name vectors for their language, or none.")
    if (share := counts[found].sum() / counts.sum()) < 0.5:
        task.warnings.append(f"Only {share:.0%} of the documents' words have a vector. Is it for their language?")
    scale = np.float32(PRETRAINED_SCALE / np.sqrt(np.square(vectors[found]).mean()))
    vectors *= scale
    # A fixed random vector is enough to recognise a product's name or a term of trade by.
    vectors[~found] = random_vectors((~found).sum(), pretrained.dimensions, task)
    kept = found | often_enough(counts, task)
    common, common_vectors = pretrained.commonest(room)
    new = np.flatnonzero(~np.isin(common, words))[: room - kept.sum()]
    return table_of(
        np.concatenate([words[kept], common[new]]), np.concatenate([vectors[kept], common_vectors[new] * scale])
    )


def often_enough(counts: NDArray[np.intp], task: "Task") -> NDArray[np.bool_]:
    return counts >= (1 if len(task.learn) < SMALL_SET else 2)


def spellings(words: Hashes, task: "Task") -> list[str]:
    spelling = dict.fromkeys(words.tolist(), "")
    for batch in in_batches(task.texts):
        tokens = batch.script_tokens
        hashes, firsts = np.unique(tokens.hash, return_index=True)
        forms = slices(characters().lower[batch.points], tokens.start[firsts], tokens.end[firsts])
        pairs = zip(hashes.tolist(), forms, strict=True)
        spelling.update((word, form) for word, form in pairs if word in spelling)
    return list(spelling.values())


def random_vectors(count: int, dimensions: int, task: "Task") -> Table:
    random = np.random.default_rng(task.seed)
    return random.standard_normal((count, dimensions), np.float32) * np.float32(RANDOM_SCALE)


def table_of(words: Hashes, vectors: Table) -> tuple[KnownWords, Table]:
    """Padding and unknown words are zeros."""
    order = words.argsort()
    return KnownWords(words[order]), np.pad(vectors[order], ((FIRST_WORD, 0), (0, 0)))
