"""What a collection's own words say about which of its documents belong together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.utils.extmath import randomized_svd

from tagwright.tagging.categories.sparse.solver import Solver
from tagwright.tagging.categories.sparse.term_vectors import Features
from tagwright.tagging.categories.sparse.terms import PHRASE, kinds
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.method import Progress
from tagwright.tagging.text.batch import Text
from tagwright.tagging.topics.neighbours import neighbour_graph

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]

DIMENSIONS = 200
MOST_TERMS = 50_000
NEIGHBOURS = 15
SPREADING_ROUNDS = 5
FOLDS = 3
COST = 0.2


class Structure:
    """The documents as sparse vectors of terms, and as dense ones by latent semantic analysis (LSA)."""

    def __init__(self, texts: Sequence[Text], seed: int, progress: Progress = lambda step, done, total: None) -> None:
        self.texts, self.seed, self.progress = texts, seed, progress
        self.features = Features.learn(texts)
        self.rows = self.features.all_rows(texts, progress)
        progress("Comparing documents", 0, 1)
        # The commonest terms come first.
        self._kept = np.flatnonzero(kinds(self.features.keys) != PHRASE)[:MOST_TERMS]
        self.terms = self.rows.matrix(len(self.features))[:, self._kept]
        dimensions = min(DIMENSIONS, len(texts) // 5 + 2, *self.terms.shape)
        places, lengths, self._axes = randomized_svd(self.terms, dimensions, n_iter=3, random_state=seed)
        self._places: Floats = unit(places * lengths)
        self.vectors = centred(self._places)

    def likeness(self, phrases: Sequence[str]) -> Floats:  # [documents, phrases]
        """How far each document uses a phrase's words, and the words that go with those in this collection."""
        terms = self.features.all_rows([Text("", phrase) for phrase in phrases]).matrix(len(self.features))
        cosines: Floats = self._places @ unit(terms[:, self._kept] @ self._axes.T).T
        return cosines

    def graph(self, vectors: Floats, labels: int) -> csr_matrix:
        """Neighbours by `vectors`. A small collection has fewer, or they would reach into other labels."""
        return neighbour_graph(vectors, int(np.clip(len(vectors) / labels / 4, 1, NEIGHBOURS)), self.seed)

    @cached_property
    def smoothed(self) -> Floats:
        """Each document's vector, drawn towards its neighbours'."""
        return unit(spread(self.graph(self.vectors, 10), self.vectors, 0.6))

    def margins(self, learn: Numbers, given: Numbers, labels: int, scored: Numbers) -> Floats:
        """[scored, labels] by support vector machines that learn the label `given[i]` for document `learn[i]`."""
        solver = Solver(self.rows, learn, len(self.features), COST)
        by_term = self.rows.matrix(len(self.features))[scored].tocsc()
        margins = np.full((len(scored), labels), -1, np.float32)
        for label in np.unique(given):
            terms, weights, bias = solver.machine(learn[given == label], learn[given != label], self.seed % 2**31)
            margins[:, label] = by_term[:, terms] @ weights + bias
        return margins

    def second_opinion(self, rows: Numbers, given: Numbers, labels: int) -> Floats:
        """As `margins`, for the documents that have the labels. Each is judged by machines that never saw it."""
        margins, fold = np.zeros((len(rows), labels), np.float32), np.arange(len(rows)) % FOLDS
        for one in range(FOLDS if len(rows) > FOLDS else 0):
            self.progress("Cleaning the labels", one, FOLDS)
            margins[fold == one] = self.margins(rows[fold != one], given[fold != one], labels, rows[fold == one])
        return margins


def centred(vectors: Floats) -> Floats:
    """Without what all documents share, at length 1."""
    return unit(unit(vectors) - unit(vectors).mean(axis=0))


def spread(graph: csr_matrix, own: Floats, share: float) -> Floats:
    """Label propagation (Zhou et al. 2004): each row takes `share` of its values from its neighbours."""
    mixed = own
    for _ in range(SPREADING_ROUNDS):
        mixed = (1 - share) * own + share * (graph @ mixed)
    return mixed.astype(np.float32)


def scaled(scores: Floats) -> Floats:
    """With a standard deviation of 1 around the labels' means."""
    result: Floats = scores / max(float((scores - scores.mean(axis=0)).std()), 1e-6)
    return result


def softmax(scores: Floats, sharpness: float = 2.0) -> Floats:
    chances: Floats = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances
