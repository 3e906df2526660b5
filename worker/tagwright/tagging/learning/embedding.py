"""From word counts to document vectors in which subjects stand apart, and to word vectors that reproduce them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tagwright.errors import TagwrightError
from tagwright.tagging.learning.reading import Collection
from tagwright.tagging.topics.neighbours import Vectors, members, neighbour_graph, unit
from tagwright.tagging.topics.space import WordVectors

DIMENSIONS, MOST_WORDS, NEIGHBOURS = 128, 60_000, 12
# A language with fewer documents, or a smaller share of them, is counted with the commonest one.
_FEWEST_IN_LANGUAGE, _LEAST_LANGUAGE_SHARE = 25, 0.03
RIDGE, RIDGE_STEPS, SPECTRUM, IDF, PRIOR, CENTRE, ENC, BRIDGE = 2.0, 5, 1.5, 1.4, 0.25, 1.0, 1.0, 0.25


class Embedded(NamedTuple):
    words: WordVectors
    smoothed: Vectors  # [documents, dimensions] drawn towards their neighbours
    own: Vectors  # [documents, dimensions] from their own words alone, as a tagger will see them
    plain: Vectors  # [documents, dimensions] before any smoothing
    language: NDArray[np.int64]  # [documents] 0 for the commonest language


def embed(collection: Collection, encoded: Vectors | None, seed: int) -> Embedded:
    """`encoded` holds a sentence encoder's vectors of the documents, which then shape the space too."""
    language = _language_groups(collection.languages)
    columns, weights = _weights(collection, language)
    matrix = collection.word_counts[:, columns]
    matrix.data = np.log1p(matrix.data)
    matrix = csr_matrix(normalize(matrix @ diags(weights)), dtype=np.float32)
    # A small collection supports few dimensions: more would only hold its noise.
    size = max(2, min(DIMENSIONS, matrix.shape[0] // 6, len(columns) - 1))
    left, singular, _ = randomized_svd(matrix, size, n_iter=3, power_iteration_normalizer="LU", random_state=seed)
    vectors = plain = _centred(unit(left * singular**SPECTRUM), language)
    if language.any():
        vectors = _bridged(matrix, vectors, language, seed)
    if encoded is not None:
        vectors = unit(np.hstack([vectors, ENC * _centred(unit(encoded), language)]))
    vectors = unit(_smoothed(vectors, _graph(vectors, seed)))
    if encoded is not None:
        vectors = unit(vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -size:])
    word_vectors = _regress(matrix, vectors)
    scales = np.abs(word_vectors).max(axis=1).clip(1e-9) / 127
    directions = np.rint(word_vectors / scales[:, None]).astype(np.int8)
    words = WordVectors(collection.word_keys[columns], weights, directions, scales)
    return Embedded(words, vectors, unit(matrix @ word_vectors), plain, language)


def _language_groups(languages: Sequence[str]) -> NDArray[np.int64]:
    fewest = max(_FEWEST_IN_LANGUAGE, _LEAST_LANGUAGE_SHARE * len(languages))
    large = [language for language, count in Counter(languages).most_common() if count >= fewest]
    return np.array([large.index(language) if language in large else 0 for language in languages])


def _weights(collection: Collection, language: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The words to keep, and their weights: high for one that is rare in its language and often in a keyword."""
    spread = (members(language, language.max() + 1) @ (collection.word_counts > 0)).toarray()
    documents = spread.sum(axis=0)
    columns = np.sort(np.argsort(-documents, kind="stable")[: min(MOST_WORDS, np.count_nonzero(documents >= 3))])
    if len(columns) < 10:
        raise TagwrightError("The documents have almost no words in common. Name the fields with their text: --fields.")
    rarity = -np.log(((spread[:, columns] + 1) / np.bincount(language)[:, None]).max(axis=0))
    keyness = (collection.word_shares[columns] + 0.1) / (documents[columns] + 2)
    return columns, (rarity.clip(0.05) ** IDF * keyness**PRIOR).astype(np.float32)


def _centred(vectors: Vectors, language: NDArray[np.int64]) -> Vectors:
    """Without what all the documents of a language share. A document with no words stays at zero."""
    means = members(language, language.max() + 1) @ vectors / np.bincount(language)[:, None]
    return unit((vectors - CENTRE * means[language]) * vectors.any(axis=1, keepdims=True))


def _graph(vectors: Vectors, seed: int) -> csr_matrix:
    graph = neighbour_graph(vectors, min(NEIGHBOURS, len(vectors) // 12), seed)
    return csr_matrix(normalize(graph + graph.T, "l1"))


def _smoothed(vectors: Vectors, graph: csr_matrix) -> Vectors:
    """Averaged with their neighbours. A vector ends short where those disagree."""
    for _ in range(3):
        vectors = (0.3 * vectors + 0.7 * (graph @ vectors)).astype(np.float32)
    return vectors


def _bridged(matrix: csr_matrix, vectors: Vectors, language: NDArray[np.int64], seed: int) -> Vectors:
    """Moves documents in other languages to where those on the same subject lie in the commonest language.

    Names and technical terms are often the same in both, and they place a document roughly. Its neighbours in its own
    language then even out the errors. Where they find no common place, it stays among them.
    """
    main = language == 0
    held = matrix[main]
    word_places = held.T @ unit(_smoothed(vectors[main], _graph(vectors[main], seed)))
    word_places /= np.asarray(held.sum(axis=0)).T + 0.3
    moved = vectors.copy()
    for group in range(1, language.max() + 1):
        own = language == group
        guessed = _centred(unit(matrix[own] @ word_places), np.zeros(own.sum(), np.int64))
        agreed = _smoothed(guessed, _graph(vectors[own], seed))
        moved[own] = unit(agreed * np.linalg.norm(agreed, axis=1, keepdims=True) + BRIDGE**2 * vectors[own])
    return moved


def _regress(matrix: csr_matrix, targets: Vectors) -> Vectors:  # [words, dimensions]
    """Ridge regression of the targets on the words, by a few steps of conjugate gradients in all dimensions at once."""
    transposed = matrix.T.tocsr()
    residual = transposed @ targets
    solution, direction, error = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0) + 1e-12
    for _ in range(RIDGE_STEPS):
        change = transposed @ (matrix @ direction) + RIDGE * direction
        step = error / ((direction * change).sum(axis=0) + 1e-12)
        solution += step * direction
        residual -= step * change
        error, earlier = (residual**2).sum(axis=0) + 1e-12, error
        direction = residual + error / earlier * direction
    return np.asarray(solution, np.float32)
