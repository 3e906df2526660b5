"""Chinese words in groups of like meaning, so that a few examples teach a classifier words that it has not seen."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import table
from tagwright.tagging.text.word_hashes import hash_lines

CLUSTERS_FILE = Path(__file__).with_name("chinese_clusters.npz")


class Clusters(NamedTuple):
    keys: NDArray[np.uint64]  # [words] their hashes
    slots: NDArray[np.int32]
    numbers: NDArray[np.uint16]  # [words, levels] from coarse to fine


@cache
def clusters(needed: bool) -> Clusters:
    """Empty where not `needed`, so that other languages never wait for the file."""
    if not needed:
        return Clusters(*table(np.empty(0, np.uint64)), np.empty((0, 0), np.uint16))
    with np.load(CLUSTERS_FILE) as stored:
        return Clusters(*table(hash_lines(stored["words"].tobytes().decode("utf-16-le"))), stored["clusters"])
