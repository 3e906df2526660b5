"""How a collection treats each of its tags: how many documents have it, how they use it, and how alike they are."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from tagwright.tagging.compute.hashing import table
from tagwright.tagging.learning.embedding import Embedded, spread
from tagwright.tagging.learning.reading import USAGE, Collection
from tagwright.tagging.text.phrases.noun_phrases import span_keys
from tagwright.tagging.topics.neighbours import members, unit

Values = NDArray[np.float64]


class Traits:
    """Each array has a value for each of `names`. Phrases that `merges` join count as one tag."""

    def __init__(self, collection: Collection, embedded: Embedded, merges: Mapping[str, str]) -> None:
        final = [merges.get(name, name) for name in collection.names]
        self.names = sorted(set(final))
        self.row = {name: row for row, name in enumerate(self.names)}
        self.of_phrase = np.array([self.row[name] for name in final], np.int64)
        joining = members(self.of_phrase, len(self.names))
        self.shares = csc_matrix(collection.shares @ joining.T)  # [documents, tags]
        self.present = csc_matrix(self.shares > 0, dtype=np.float32)
        self.size = self.shares.shape[0]
        self.documents: Values = np.diff(self.present.indptr).clip(1).astype(np.float64)
        self.share: Values = np.asarray(self.shares.sum(axis=0))[0] / self.documents

        # The means of `reading.USAGE` over its documents.
        means = joining @ collection.usage / (joining @ collection.shares.getnnz(axis=0))[:, None]
        self.usage: dict[str, Values] = dict(zip(USAGE.names or (), means.T, strict=True))

        self.spread = spread(self.present, embedded.language)

        # The mean cosine between two of its documents: 0 for a word of any subject, 1 for that of one narrow topic.
        sums, count = self.present.T @ embedded.smoothed, self.documents
        self.coherence: Values = ((sums**2).sum(axis=1) - count) / (count * (count - 1) + 2)
        self.places = unit(sums)

        # For a tag of one word, how much the word says about the rest of its documents. See `Embedded`.
        words = np.arange(len(embedded.words.keys), dtype=np.int32)
        word = table(span_keys(embedded.words.keys, words, np.ones_like(words))).rows(collection.phrase_keys)
        self.telling = np.full(len(self.names), np.inf)
        np.minimum.at(self.telling, self.of_phrase[word >= 0], embedded.telling[word[word >= 0]])

    def holders(self, row: int) -> NDArray[np.int32]:
        """The documents that have a tag."""
        found: NDArray[np.int32] = self.present.indices[self.present.indptr[row] : self.present.indptr[row + 1]]
        return found

    def together(self, one: int, other: int) -> int:
        return len(np.intersect1d(self.holders(one), self.holders(other), assume_unique=True))

    def likeness(self, one: int, other: int) -> float:
        """The cosine between the documents of one tag and those of another."""
        return float(self.places[one] @ self.places[other])

    @cached_property
    def parts(self) -> list[list[int]]:
        """For each tag, the shorter tags that it starts or ends with."""
        found = []
        for name in self.names:
            spaced = " " in name or name[-1] < "⺀"
            cuts = [at for at, letter in enumerate(name) if letter == " "] if spaced else range(2, len(name) - 1)
            ends = (part.strip() for cut in cuts for part in (name[cut:], name[:cut]))
            found.append([self.row[part] for part in dict.fromkeys(ends) if part in self.row])
        return found

    def inputs(self) -> NDArray[np.float32]:  # [tags + 1, inputs]
        """What the re-ranking network sees of each tag. The last row is for a phrase that no other document has."""
        count, usage = self.documents, self.usage
        longer = np.bincount([part for parts in self.parts for part in parts], minlength=len(count))
        # A few documents say little, so their means are drawn towards zero.
        trust = (count - 1) / (count + 2)
        columns = (
            np.ones_like(count),
            np.log(count.clip(max=100)),
            np.log(self.spread.clip(0.002) / 0.002),
            trust * np.log(self.share.clip(0.002) / 0.02),
            trust * self.coherence,
            np.log1p(longer / count * 10),
            *(trust * usage[name] for name in ("titled", "leading", "top", "whole", "uses", "numeric", "named")),
        )
        known = np.vstack([np.column_stack(columns), np.zeros(len(columns))])
        size = np.full(len(known), np.log(np.clip(self.size, 300, 5000) / 1000))
        return np.column_stack([known, size]).astype(np.float32)
