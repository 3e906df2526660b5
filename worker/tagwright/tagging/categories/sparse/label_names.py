"""Labels' names as terms to find in a text, and how far finding each can be trusted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from tagwright.tagging.categories.sparse.shortlist import WHOLE
from tagwright.tagging.categories.sparse.term_vectors import Features, Rows
from tagwright.tagging.categories.sparse.terms import WORD, count_terms, kinds
from tagwright.tagging.text.batch import Batch, Text

# The group in `Weights.names` of each kind of term: word, mark, part, phrase, Chinese part.
GROUP_OF_KIND = np.array([0, 0, 1, 2, 1])
DOCUMENTS_AT_ONCE = 1000
# A name starts with the record of names in general, counted as this many documents.
BENEFIT_OF_DOUBT = 2


def name_texts(labels: Sequence[str]) -> list[Text]:
    """A text would name only the last level of a path, and would write no underscores."""
    return [Text("", label.rstrip("/").rpartition("/")[2].replace("_", " ")) for label in labels]


def name_keys(labels: Sequence[str], terms_format: int) -> NDArray[np.uint64]:
    return np.unique(count_terms(Batch(name_texts(labels)), False, terms_format).key)


class Names:
    def __init__(self, labels: Sequence[str], features: Features, rows: Rows) -> None:
        """`features` begins with `name_keys`, and `rows` are the training documents."""
        count, terms = len(labels), len(name_keys(labels, features.terms_format))
        known = Features(features.keys[:terms], features.rarity[:terms], False, features.terms_format)
        own = known.all_rows(name_texts(labels))
        cell = GROUP_OF_KIND[kinds(features.keys[own.column])] * count + np.repeat(range(count), np.diff(own.first))
        rarity = features.rarity[own.column]
        totals = np.bincount(cell, rarity, minlength=3 * count)
        # [terms, 3 * labels] a rare word is a larger share of a name than a common one.
        self.shares = csr_array((rarity / totals[cell], (own.column, cell)), (terms, 3 * count), np.float32)
        self.phrases = np.bincount(cell, minlength=3 * count)[2 * count :]
        self.rarity = totals[:count] / features.unseen[WORD]
        self.named = self._named(rows, len(features))

    def _named(self, rows: Rows, terms: int) -> csr_array:
        """[documents, labels] 1 where the document holds the whole name."""
        count = len(self.phrases)
        whole = self.shares[:, :count] + self.shares[:, 2 * count :]
        found = []
        for start in range(0, len(rows.known), DOCUMENTS_AT_ONCE):
            part = rows.part(start, start + DOCUMENTS_AT_ONCE).matrix(terms)[:, : whole.shape[0]].sign() @ whole
            part.data = (part.data > WHOLE + (self.phrases[part.indices] > 0)).astype(np.float32)
            part.eliminate_zeros()
            found.append(part.copy())
        return vstack(found, format="csr")

    def traits(self, targets: csr_array, learn: NDArray[np.intp]) -> NDArray[np.float32]:
        """`Weights.traits`, from the documents `learn`. Each is scaled to lie within a few units of 0."""
        named, targets = self.named[learn], targets[learn]
        examples, mentions, both = (table.sum(axis=0) for table in (targets, named, named.multiply(targets)))

        def rate(trials: NDArray[np.float32]) -> NDArray[np.float32]:
            usual = (both.sum() + 1) / (trials.sum() + 2)
            smoothed: NDArray[np.float32] = (both + BENEFIT_OF_DOUBT * usual) / (trials + BENEFIT_OF_DOUBT)
            return smoothed

        commonness = np.log((examples + 1) / (examples.mean() + 1))
        traits = commonness, np.log1p(self.phrases), np.minimum(self.rarity, 3), rate(mentions), rate(examples)
        return np.stack(traits, axis=1).astype(np.float32)
