"""A random forest (Breiman 2001) on TF-IDF vectors: a baseline of Shen's thesis (2021)."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.tagging.categories.sparse.clusters import CLUSTERS_FILE
from tagwright.tagging.categories.sparse.term_vectors import Features, Rows
from tagwright.tagging.categories.support.classifier import Classifier, ClassifierOptions, ClassifierTraining, Fit
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.kernels import kernel
from tagwright.tagging.compute.model_arrays import load_arrays, save_arrays
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

MOST_LABELS = 200
MOST_TERMS = 20_000
# Added to every share of the votes, to keep its logarithm finite.
FEWEST_VOTES = 0.01


class ForestTraining(ClassifierTraining):
    trees: int = Field(100, ge=1, le=5000, description="More trees are a little more accurate, and slower.")


class Forest(NamedTuple):
    """All trees' nodes, one tree after another."""

    root: NDArray[np.int32]  # [trees]
    term: NDArray[np.int32]  # [nodes] negative in a leaf
    limit: NDArray[np.float32]  # [nodes] a text goes left where its value for the term is no more than this
    children: NDArray[np.int32]  # [nodes, 2]
    first_vote: NDArray[np.int32]  # [nodes + 1]
    label: NDArray[np.int32]  # [votes]
    share: NDArray[np.float32]  # [votes] of the leaf's examples that have the label

    def scores(self, rows: Rows, terms: int, labels: int, many: bool) -> Scores:
        votes = np.zeros((len(rows.known), labels), np.float32)
        _vote(rows.first, rows.column, rows.value, np.zeros(terms, np.float32), *self, votes)
        shares = votes / len(self.root)
        against = np.log(1 - shares + FEWEST_VOTES) if many else 0
        return Scores(np.log(shares + FEWEST_VOTES) - against, rows.known)


class RandomForest(Classifier[ClassifierOptions]):
    training_type = ForestTraining
    data_files = (CLUSTERS_FILE,)

    def __init__(self, options: ClassifierOptions) -> None:
        super().__init__(options)
        arrays = load_arrays(options.model)
        self.features = Features.from_arrays(arrays)
        self.forest = Forest(*(arrays[part] for part in Forest._fields))

    def scores(self, batch: Batch) -> Scores:
        return self.forest.scores(self.features.rows(batch), len(self.features), self.columns, self.many)

    @classmethod
    def fit(cls, task: "Task", options: ForestTraining) -> Fit:
        from sklearn.tree import DecisionTreeRegressor

        task.limit_labels("random-forest", MOST_LABELS)
        texts = [task.texts[row] for row in task.learn]
        features = Features.learn(texts).commonest(MOST_TERMS, phrases=False)
        vectors = features.all_rows(texts, task.progress).matrix(len(features)).tocsc()
        targets = task.targets[task.learn].toarray().astype(np.float64)
        random = np.random.default_rng(options.seed)
        trees = []
        for number in range(options.trees):
            # Squared error on 0s and 1s is the Gini impurity, and serves for several labels a document too.
            tree = DecisionTreeRegressor(max_features="sqrt", random_state=int(random.integers(2**31)))
            drawn = np.bincount(random.integers(len(texts), size=len(texts)), minlength=len(texts))
            trees.append(_flattened(tree.fit(vectors, targets, sample_weight=drawn).tree_))
            task.progress("Growing trees", number + 1, options.trees)
        forest = _joined(trees)
        save_arrays(task.out, features.arrays() | forest._asdict())
        held_out = features.all_rows([task.texts[row] for row in task.held_out])
        return Fit(task.held_out, forest.scores(held_out, len(features), len(task.labels), task.many))


def _flattened(tree: Any) -> tuple[NDArray[Any], ...]:
    """Only a leaf's own labels are kept: scikit-learn stores every label for every node."""
    node, label = np.nonzero(tree.value[:, :, 0] * (tree.feature < 0)[:, None])
    children = np.stack([tree.children_left, tree.children_right], axis=1)
    votes = np.bincount(node, minlength=tree.node_count)
    return tree.feature.copy(), tree.threshold.copy(), children, votes, label, tree.value[node, label, 0]


def _joined(trees: list[tuple[NDArray[Any], ...]]) -> Forest:
    term, limit, children, votes, label, share = (np.concatenate(same) for same in zip(*trees, strict=True))
    sizes = [len(tree[0]) for tree in trees]
    root = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    return Forest(
        root,
        term.astype(np.int32),
        limit.astype(np.float32),
        (children + np.repeat(root, sizes)[:, None]).astype(np.int32),
        np.append(0, votes).cumsum(dtype=np.int32),
        label.astype(np.int32),
        share.astype(np.float32),
    )


@kernel
def _vote(
    first: NDArray[np.int64],
    column: NDArray[np.int32],
    value: NDArray[np.float32],
    vector: NDArray[np.float32],
    root: NDArray[np.int32],
    term: NDArray[np.int32],
    limit: NDArray[np.float32],
    children: NDArray[np.int32],
    first_vote: NDArray[np.int32],
    label: NDArray[np.int32],
    share: NDArray[np.float32],
    votes: NDArray[np.float32],
) -> None:
    reached, walking = np.empty_like(root), np.empty_like(root)
    for text in range(len(votes)):
        for entry in range(first[text], first[text + 1]):
            vector[column[entry]] = value[entry]
        count = 0
        for tree in range(len(root)):
            reached[tree], walking[count] = root[tree], tree
            count += term[root[tree]] >= 0
        # Each step waits for memory, so the trees take their steps in turn, and their waits overlap.
        while count:
            still = 0
            for place in range(count):
                tree = walking[place]
                node = reached[tree]
                node = children[node, int(vector[term[node]] > limit[node])]
                reached[tree], walking[still] = node, tree
                still += term[node] >= 0
            count = still
        for node in reached:
            for vote in range(first_vote[node], first_vote[node + 1]):
                votes[text, label[vote]] += share[vote]
        for entry in range(first[text], first[text + 1]):
            vector[column[entry]] = 0
