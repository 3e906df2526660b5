"""Keywords as the centres of clusters of phrases: chapter 2 of Shen's thesis on keyword tagging (Concordia
University, 2021), "Unsupervised Keyword Extraction Integrating Word Embedding with Clustering".
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.keywords.support import clusterers
from tagwright.tagging.keywords.support.clusterers import Clusters, Floats
from tagwright.tagging.keywords.support.corpus import Corpus
from tagwright.tagging.keywords.support.ranking import PhraseOptions, best_rows, best_tags
from tagwright.tagging.keywords.support.vector_options import VectorOptions, word_vectors
from tagwright.tagging.keywords.support.vector_training import VectorTraining, train_vectors
from tagwright.tagging.keywords.tfidf import tf_idf
from tagwright.tagging.method import Method, Tag, Training
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.phrases.noun_phrases import Phrases, noun_phrases

# A phrase that is not its cluster's keyword keeps this share of its score.
_FOLLOWER = 0.5


class ClusterOptions(PhraseOptions, VectorOptions):
    clusterer: Literal["affinity-propagation", "mean-shift", "k-means"] = Field(
        "affinity-propagation", description="How phrases are grouped."
    )
    clusters: int | None = Field(
        None, ge=1, description="For k-means and mean shift. The default is the number that affinity propagation finds."
    )
    bandwidth: float | None = Field(None, gt=0, description="For mean shift, in place of `clusters`.")
    weighted: bool = Field(True, description="Favour phrases that weigh much in the text. The thesis does not.")
    fill: bool = Field(True, description="Add the clusters' other phrases, at half their score, up to `top`.")
    max_phrases: int = Field(100, ge=1, le=2000, description="Only so many are clustered: those of the best TF-IDF.")


class Picture(NamedTuple):
    """A document's clusters in the plane of their first two principal components."""

    phrases: list[str]
    points: list[tuple[float, float]]
    clusters: list[int]
    keywords: list[bool]


class _Grouped(NamedTuple):
    rows: NDArray[np.int64]  # [points] in the batch's phrases
    points: Floats  # [points, dimensions]
    clusters: Clusters
    scores: Floats  # [points]


class Cluster(Method[ClusterOptions]):
    options_type = ClusterOptions
    training_type = VectorTraining
    learns_from_labels = False

    def __init__(self, options: ClusterOptions) -> None:
        super().__init__(options)
        self._vectors = options.opened()
        self._corpus = Corpus(options.model)

    @classmethod
    def prepare(cls, options: ClusterOptions) -> ClusterOptions:
        return options.prepared()

    @classmethod
    def train(cls, training: Training, options: VectorTraining) -> dict[str, Any]:
        return train_vectors(training, options)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        phrases = noun_phrases(batch, self.options.min_words, self.options.max_words)
        scores = np.zeros(len(phrases.token))
        for grouped in self._group(batch, phrases):
            scores[grouped.rows] = grouped.scores
        return best_tags(batch, phrases, scores, top)

    def picture(self, text: Text | str) -> Picture:
        batch = Batch([Text("", text) if isinstance(text, str) else text])
        phrases = noun_phrases(batch, self.options.min_words, self.options.max_words)
        for rows, points, clusters, _ in self._group(batch, phrases):
            left, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
            plane = np.pad(left * sizes, ((0, 0), (0, 1)))[:, :2]
            names, _ = batch.spell(phrases.token[rows], phrases.length[rows])
            keywords = np.isin(np.arange(len(rows)), clusters.exemplars)
            return Picture(names, [(x, y) for x, y in plane.tolist()], clusters.labels.tolist(), keywords.tolist())
        return Picture([], [], [], [])

    def _group(self, batch: Batch, phrases: Phrases) -> Iterator[_Grouped]:
        """The clusters of each text that has phrases. A phrase's point is the mean of its known words' vectors."""
        idf = self._corpus.idf(batch)
        weights = tf_idf(phrases, idf)
        keep = np.zeros(len(weights), np.bool_)
        keep[best_rows(phrases, weights, self.options.max_phrases)] = True
        rows, kept = keep.nonzero()[0], phrases.where(keep)
        phrase, token = kept.members()
        table, word = word_vectors(self._vectors, batch, token)
        shares = np.asarray(table.any(axis=1))[word] * (idf[token] if self.options.weighted else idf[token] > 0)
        shares = shares / np.maximum(np.bincount(phrase, shares), 1e-12)[phrase]
        if self.options.weighted:
            table = unit(table)
        edges = np.concatenate([[0], np.cumsum(kept.length)])
        for start, end in pairwise(kept.first.tolist()):
            if start < end:
                own = slice(edges[start], edges[end])
                points = np.add.reduceat(table[word[own]] * shares[own, None], edges[start:end] - edges[start])
                if self.options.weighted:
                    points = unit(points)
                yield _Grouped(rows[start:end], points, *self._choose(points, weights[rows[start:end]]))

    def _choose(self, points: Floats, weights: Floats) -> tuple[Clusters, Floats]:
        if self.options.weighted:
            weights = _salience(points, weights)
        # A phrase with no known word is like no other, so it forms a cluster of its own.
        known, unknown = np.flatnonzero(points.any(axis=1)), np.flatnonzero(~points.any(axis=1))
        labels, exemplars = np.empty(len(points), np.int64), unknown
        labels[unknown] = np.arange(len(unknown))
        if len(known):
            found = self._cluster(points[known], weights[known])
            labels[known], exemplars = found.labels + len(unknown), np.concatenate([unknown, known[found.exemplars]])
        if not self.options.weighted:
            # The thesis gives its keywords no order. Here the larger cluster comes first.
            weights = np.bincount(labels)[labels].astype(np.float64)
            weights[unknown] = _FOLLOWER
        scores = weights * (_FOLLOWER if self.options.fill else 0)
        scores[exemplars] = weights[exemplars]
        return Clusters(labels, exemplars), scores

    def _cluster(self, points: Floats, weights: Floats) -> Clusters:
        options = self.options
        distances = clusterers.squared_distances(points)
        if options.clusterer == "mean-shift" and options.bandwidth:
            return clusterers.mean_shift(distances, options.bandwidth)
        clusters = options.clusters
        if options.clusterer == "affinity-propagation" or clusters is None:
            preference = _preference(distances, weights) if options.weighted else None
            found = clusterers.affinity_propagation(distances, preference)
            if options.clusterer == "affinity-propagation":
                return found
            clusters = len(found.exemplars)
        if options.clusterer == "k-means":
            return clusterers.k_means(points, clusters)
        return clusterers.mean_shift_to(distances, clusters)


def _salience(points: Floats, weights: Floats) -> Floats:
    """TF-IDF, raised for a phrase that lies near the text's subject."""
    closeness = np.maximum(points @ unit(weights @ points), 0)
    salience: Floats = weights * (0.1 + closeness)
    return salience


def _preference(distances: Floats, weights: Floats) -> Floats:
    """The weightiest phrase costs nothing as an exemplar, and the lightest as much as it does in the thesis."""
    places = np.argsort(np.argsort(-weights, kind="stable"))
    preference: Floats = -np.median(distances) * (places + 1) / len(places)
    return preference
