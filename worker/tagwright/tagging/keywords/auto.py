"""The default extractor."""

import numpy as np

from tagwright.tagging.method import Method, Options, Tag
from tagwright.tagging.text.batch import Batch


class Auto(Method[Options]):
    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        found = batch.candidates
        weights = found.whole * found.length + 0.1 * found.count
        tags = []
        for begin, end in zip(found.first[:-1], found.first[1:], strict=True):
            rows = begin + np.argsort(-weights[begin:end], kind="stable")[:top]
            scores = (weights[rows] / (weights[rows] + 3)).tolist()
            names, spellings = batch.candidate_tags(rows)
            tags.append(list(map(Tag, names, scores, spellings)))
        return tags
