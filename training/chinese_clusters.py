"""Group Chinese words by meaning, for the classifiers: `python -m training.chinese_clusters`.

The words are the commonest of jieba's dictionary (MIT licence). Their vectors come from a multilingual MiniLM of
Sentence Transformers (Apache 2.0). Trained models refer to clusters by number, so new clusters need new TERMS_FORMATS.
"""

import re
from pathlib import Path

import jieba
import numpy as np
from sklearn.cluster import KMeans

from tagwright.tagging.categories.sparse.clusters import CLUSTERS_FILE
from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.embeddings.hub import pinned

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WORDS = 100_000
LEVELS = (100, 500, 2000)


def commonest_words():
    rows = [line.split() for line in (Path(jieba.__file__).parent / "dict.txt").read_text("utf-8").splitlines()]
    ranked = (row[0] for row in sorted(rows, key=lambda row: -int(row[1])))
    return [word for word in ranked if re.fullmatch("[\u3400-\u9fff]+", word)][:WORDS]


def save(words, vectors):
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = [
        KMeans(count, init="random", n_init=1, max_iter=8, random_state=0).fit_predict(vectors) for count in LEVELS
    ]
    clusters = np.stack(found, axis=1) + np.cumsum([0, *LEVELS[:-1]])
    # In order of their clusters, the words compress better.
    order = np.lexsort(clusters.T[::-1])
    lines = "".join(f"{words[row]}\n" for row in order).encode("utf-16-le")
    np.savez_compressed(CLUSTERS_FILE, words=np.frombuffer(lines, np.uint8), clusters=clusters[order].astype(np.uint16))


if __name__ == "__main__":
    listed = commonest_words()
    save(listed, Encoder(pinned(ENCODER)).embed(listed, max_length=16))
