"""From word counts to document vectors in which subjects stand apart, and to word vectors that reproduce them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags, hstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tagwright.errors import TagwrightError
from tagwright.tagging.learning.reading import Collection
from tagwright.tagging.topics.neighbours import Vectors, members, neighbour_graph, unit
from tagwright.tagging.topics.space import WordVectors

DIMENSIONS, MOST_WORDS, NEIGHBOURS = 128, 60_000, 20
# A language with fewer documents, or a smaller share of them, is counted with the commonest one.
_FEWEST_IN_LANGUAGE, _LEAST_LANGUAGE_SHARE = 12, 0.01
# Texts with no more different words than this are titles or messages, and one word can decide their topic.
_SHORT_TEXT = 12
# Powers: of a word's rarity and of its keyness in its weight, and of a dimension's strength in its length.
_RARITY, _KEYNESS, _STRENGTH = 1.4, 0.25, 1.7
# Beside a document's words, the weight of its Chinese characters and that of an encoder's vector.
_CHARACTERS, _ENCODER = 1.5, 1.2
# What a document in another language keeps of its own place.
_OWN_PLACE = 0.02
_RIDGE, _RIDGE_STEPS = 2.0, 5


class Embedded(NamedTuple):
    words: WordVectors
    smoothed: Vectors  # [documents, dimensions] drawn towards their neighbours
    own: Vectors  # [documents, dimensions] from their own words alone, as a tagger will see them
    telling: NDArray[np.float32]  # [words] see `_telling`. It is infinite where texts are not short.
    language: NDArray[np.int64]  # [documents] 0 for the commonest language


def embed(collection: Collection, encoded: Vectors | None, seed: int) -> Embedded:
    """`encoded` holds a sentence encoder's vectors of the documents, which then shape the space too."""
    language = _language_groups(collection.languages)
    columns, all_weights = _weights(collection, language)
    counts = collection.word_counts[:, columns]
    # A small collection supports few dimensions: more would only hold its noise.
    size = max(2, min(DIMENSIONS, counts.shape[0] // 6, len(columns) - 1))
    telling = np.full(len(columns), np.inf, np.float32)
    if np.median(collection.word_counts.getnnz(axis=1)) <= _SHORT_TEXT:
        telling = _telling(_weighted(counts, all_weights[columns]), language, size, seed)
        all_weights[columns] *= np.sqrt(telling.clip(0.05, 1))
    matrix = features = _weighted(counts, weights := all_weights[columns])
    if collection.ideographs[columns].nnz:
        characters = _weighted(collection.word_counts, all_weights) @ collection.ideographs
        holders = characters.getnnz(axis=0)
        rarity = np.log(len(language) / holders[holders > 1]) ** 0.5
        features = hstack([matrix, _CHARACTERS * _weighted(characters[:, holders > 1], rarity)], "csr")
    left, singular, _ = randomized_svd(features, size, n_iter=3, power_iteration_normalizer="LU", random_state=seed)
    vectors = _centred(unit(left * singular**_STRENGTH), language)
    if language.any():
        vectors = _bridged(matrix, vectors, language, seed)
    if encoded is not None:
        vectors = unit(np.hstack([vectors, _ENCODER * _centred(unit(encoded), language)]))
    vectors = unit(_smoothed(vectors, _graph(vectors, seed)))
    if encoded is not None:
        vectors = unit(vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -size:])
    word_vectors = _regress(matrix, vectors)
    scales = np.abs(word_vectors).max(axis=1).clip(1e-9) / 127
    directions = np.rint(word_vectors / scales[:, None]).astype(np.int8)
    words = WordVectors(collection.word_keys[columns], weights, directions, scales)
    return Embedded(words, vectors, unit(matrix @ word_vectors), telling, language)


def _language_groups(languages: Sequence[str]) -> NDArray[np.int64]:
    fewest = max(_FEWEST_IN_LANGUAGE, _LEAST_LANGUAGE_SHARE * len(languages))
    large = [language for language, count in Counter(languages).most_common() if count >= fewest]
    return np.array([large.index(language) if language in large else 0 for language in languages])


def _weights(collection: Collection, language: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The words to keep, and their weights: high for one that is rare in its language and often in a keyword."""
    documents = collection.word_counts.getnnz(axis=0)
    columns = np.sort(np.argsort(-documents, kind="stable")[: min(MOST_WORDS, np.count_nonzero(documents >= 3))])
    if len(columns) < 10:
        raise TagwrightError("The documents have almost no words in common. Name the fields with their text: --fields.")
    rarity = -np.log(spread(collection.word_counts > 0, language) + 1 / len(language))
    keyness = (collection.word_shares + 0.1) / (documents + 2)
    return columns, (rarity.clip(0.05) ** _RARITY * keyness**_KEYNESS).astype(np.float32)


def spread(present: csr_matrix, language: NDArray[np.int64]) -> NDArray[np.float64]:  # [columns]
    """The share of the documents that have each column: of all, or of one language where it is clearly greater."""
    counts = (members(language, language.max() + 1) @ present).toarray().astype(np.float64)
    within = ((counts - 2) / (np.bincount(language)[:, None] + 10)).max(axis=0)
    return np.maximum(counts.sum(axis=0) / len(language), within)  # type: ignore[no-any-return]


def _telling(matrix: csr_matrix, language: NDArray[np.int64], size: int, seed: int) -> NDArray[np.float32]:  # [words]
    """For each word, how much the rest of its documents have in common, where 1 is the mean.

    Unless it lowers the word's weight, short texts fall into topics such as "A study of" and "Notes on".
    """
    basis = randomized_svd(matrix[:15_000], size, n_iter=1, power_iteration_normalizer="LU", random_state=seed)[2].T
    vectors = matrix @ basis
    vectors -= (members(language, language.max() + 1) @ vectors / np.bincount(language)[:, None])[language]
    present = csr_matrix(matrix > 0, dtype=np.float32).T
    count, own, own_squares = (np.asarray(one.sum(axis=1))[:, 0] for one in (present, matrix.T, matrix.power(2).T))
    # For each word, its documents' vectors without the word itself: their sum, and the sum of their squares.
    summed = present @ vectors - own[:, None] * basis
    squares = present @ (vectors**2).sum(axis=1) - 2 * (matrix.T @ vectors * basis).sum(axis=1)
    squares += own_squares * (basis**2).sum(axis=1)
    alike = ((summed**2).sum(axis=1) / squares.clip(1e-9) - 1) / (count - 1).clip(1)
    usual = max(float(np.average(alike, weights=count)), 1e-3)
    # A rare word gets the benefit of the doubt.
    alike = (alike * count + usual * 10) / (count + 10)
    return np.asarray(alike / usual, np.float32)


def _weighted(counts: csr_matrix, weights: NDArray[np.floating]) -> csr_matrix:
    return csr_matrix(normalize(counts.log1p() @ diags(weights)), dtype=np.float32)


def _centred(vectors: Vectors, language: NDArray[np.int64]) -> Vectors:
    """Without what all the documents of a language share. A document with no words stays at zero."""
    means = members(language, language.max() + 1) @ vectors / np.bincount(language)[:, None]
    return unit((vectors - means[language]) * vectors.any(axis=1, keepdims=True))


def _graph(vectors: Vectors, seed: int) -> csr_matrix:
    graph = neighbour_graph(vectors, min(NEIGHBOURS, max(2, len(vectors) // 16)), seed)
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
        moved[own] = unit(agreed * np.linalg.norm(agreed, axis=1, keepdims=True) + _OWN_PLACE * vectors[own])
    return moved


def _regress(matrix: csr_matrix, targets: Vectors) -> Vectors:  # [words, dimensions]
    """Ridge regression of the targets on the words, by a few steps of conjugate gradients in all dimensions at once."""
    transposed = matrix.T.tocsr()
    residual = transposed @ targets
    solution, direction, error = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0) + 1e-12
    for _ in range(_RIDGE_STEPS):
        change = transposed @ (matrix @ direction) + _RIDGE * direction
        step = error / ((direction * change).sum(axis=0) + 1e-12)
        solution += step * direction
        residual -= step * change
        error, earlier = (residual**2).sum(axis=0) + 1e-12, error
        direction = residual + error / earlier * direction
    return np.asarray(solution, np.float32)
