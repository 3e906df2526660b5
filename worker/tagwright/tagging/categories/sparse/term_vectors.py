"""Texts as sparse vectors of weighted terms."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.sparse.terms import (
    BY_JIEBA,
    KIND_BITS,
    PHRASE,
    TERMS_FORMATS,
    WORD,
    count_terms,
    kinds,
)
from tagwright.tagging.compute.hashing import table
from tagwright.tagging.compute.kernels import AHEAD, lean_kernel, prefetch, unsigned
from tagwright.tagging.text.batch import Batch, Text, batches_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# As in BM25, each repeat of a term adds less: its weight rises from 1 towards 1 + SATURATION.
SATURATION: Final = 1.0
TITLE_BONUS: Final = 2.0
# What each kind of term counts for: word, mark, part, phrase, Chinese part.
KIND_WEIGHTS = np.array([1.0, 1.0, 0.8, 0.9, 1.4], np.float32)
MOST_TERMS = 1_500_000
CHARACTERS_AT_ONCE = 2_000_000


class Rows(NamedTuple):
    first: NDArray[np.int64]  # [texts + 1] text i has the entries first[i]:first[i + 1]
    column: NDArray[np.int32]  # [entries] a row of `Features.keys`
    value: NDArray[np.float32]  # [entries]
    in_title: NDArray[np.int64]  # [texts] how many of its entries, which come first, are in the title
    known: NDArray[np.bool_]  # [texts] whether it has a word that training saw

    def part(self, start: int, stop: int) -> "Rows":
        first, texts = self.first[start : stop + 1], slice(start, stop)
        own = slice(first[0], first[-1])
        return Rows(first - first[0], self.column[own], self.value[own], self.in_title[texts], self.known[texts])

    def matrix(self, columns: int) -> "csr_array":
        from scipy.sparse import csr_array

        # A copy, since SciPy sorts entries in place.
        parts = self.value, self.column, self.first.astype(np.int32)
        return csr_array(parts, shape=(len(self.known), columns), copy=True)


class Features:
    """The terms that training saw, each with a weight for its rarity and kind."""

    def __init__(self, keys: NDArray[np.uint64], rarity: NDArray[np.float32], triples: bool, terms_format: int) -> None:
        self.keys, self.rarity, self.triples, self.terms_format = keys, rarity, triples, terms_format
        self._table = table(keys)
        # By kind: an unknown term is as rare as the rarest word.
        self.unseen = rarity[kinds(keys) == WORD].max(initial=1) * KIND_WEIGHTS

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def learn(
        cls,
        texts: Sequence[Text],
        triples: bool = False,
        first: NDArray[np.uint64] | None = None,
        terms_format: int = BY_JIEBA,
    ) -> "Features":
        """The terms in `first` come first and are kept even if no text has them. The others follow, commonest first."""
        first = np.empty(0, np.uint64) if first is None else first
        keys, uses = first, np.zeros(len(first))
        waiting: list[NDArray[np.uint64]] = []
        for batch in batches(texts):
            waiting.append(count_terms(batch, triples, terms_format).key.copy())
            if sum(map(len, waiting)) > len(keys):
                keys, uses = _tally(keys, uses, waiting)
        keys, uses = _tally(keys, uses, waiting)
        if not uses[kinds(keys) == WORD].any():
            raise TagwrightError("The documents hold no words to learn from. Name the fields with text: --fields A,B.")
        wanted = np.isin(keys, first)
        kept = np.flatnonzero(wanted | (uses > (kinds(keys) == PHRASE)))
        kept = kept[np.lexsort((-uses[kept], ~wanted[kept]))][: MOST_TERMS + len(first)]
        rarity = (1 + np.log((1 + len(texts)) / (1 + uses[kept]))) * KIND_WEIGHTS[kinds(keys[kept])]
        return cls(keys[kept], rarity.astype(np.float32), triples, terms_format)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "term_keys": self.keys,
            "term_rarity": self.rarity,
            "triples": np.array([self.triples]),
            "terms_format": np.array([self.terms_format]),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> "Features":
        if (found := int(arrays.get("terms_format", np.zeros(1))[0])) not in TERMS_FORMATS:
            raise TagwrightError("This model was made by a Tagwright that reads text differently. Train it again.")
        return cls(arrays["term_keys"], arrays["term_rarity"], bool(arrays["triples"][0]), found)

    def only(self, kept: NDArray[np.bool_]) -> "Features":
        """Leaving out phrases changes no other value in `rows`, since they are no part of a text's length."""
        return Features(self.keys[kept], self.rarity[kept], self.triples, self.terms_format)

    def commonest(self, count: int, phrases: bool) -> "Features":
        wanted = (kinds(self.keys) != PHRASE) | phrases
        return self.only(wanted & (wanted.cumsum() <= count))

    def rows(self, batch: Batch) -> Rows:
        terms = count_terms(batch, self.triples, self.terms_format)
        room, texts = len(terms.key), len(batch)
        first, in_title, known = np.zeros(texts + 1, np.int64), np.zeros(texts, np.int64), np.zeros(texts, np.bool_)
        column, value = self._table.rows(terms.key), np.empty(room, np.float32)
        if len(self):
            _weigh(*terms, self.rarity, self.unseen, first, column, value, in_title, known)
        return Rows(first, column[: first[-1]], value[: first[-1]], in_title, known)

    def all_rows(self, texts: Sequence[Text], progress: Callable[[str, int, int], None] | None = None) -> Rows:
        """For more texts than fit in one batch."""
        parts, done = [], 0
        for batch in batches(texts):
            parts.append(self.rows(batch))
            done += len(batch)
            if progress:
                progress("Reading", done, len(texts))
        first = np.concatenate([[0], *(np.diff(part.first) for part in parts)]).cumsum()
        return Rows(first, *(np.concatenate(same) for same in list(zip(*parts, strict=True))[1:]))


def batches(texts: Sequence[Text]) -> Iterator[Batch]:
    return (batch for _, batch in batches_of(texts, CHARACTERS_AT_ONCE))


def _tally(
    keys: NDArray[np.uint64], uses: NDArray[np.float64], waiting: list[NDArray[np.uint64]]
) -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """Count the keys in `waiting` into `uses`, and empty it."""
    new, counts = np.unique(np.concatenate([keys[:0], *waiting]), return_counts=True)
    waiting.clear()
    both = np.concatenate([keys, new])
    # Two sorted runs, which a stable sort merges in one pass.
    order = both.argsort(kind="stable")
    both, total = both[order], np.concatenate([uses, counts])[order]
    starts = np.flatnonzero(np.append(True, both[1:] != both[:-1])[: len(both)])
    keys, uses = both[starts], np.add.reduceat(total, starts)
    if len(keys) > 10 * MOST_TERMS:
        # Memory stays bounded, at the cost of counting some rare phrases short.
        kept = (uses != 1) | (kinds(keys) != PHRASE)
        return keys[kept], uses[kept]
    return keys, uses


@lean_kernel
def _weigh(
    first_term: NDArray[np.int64],
    key: NDArray[np.uint64],
    count: NDArray[np.int32],
    title_terms: NDArray[np.int64],
    rarity: NDArray[np.float32],
    unseen: NDArray[np.float32],
    first: NDArray[np.int64],
    column: NDArray[np.int32],
    value: NDArray[np.float32],
    in_title: NDArray[np.int64],
    known: NDArray[np.bool_],
) -> None:
    """`column` comes with each term's row, or -1, and the unknown terms are squeezed out of it."""
    entry = 0
    for text in range(len(known)):
        begin, stop = first_term[text], first_term[text + 1]
        length, words, titles, title_stop = 0.0, 0, 0, begin + title_terms[text]
        for number in range(begin, stop):
            prefetch(rarity, column[unsigned(min(number + AHEAD, len(column) - 1))])
            term = unsigned(number)
            row, kind, titled = column[term], key[term] & KIND_BITS, number < title_stop
            found, listed = row >= 0, rarity[unsigned(max(row, 0))]
            unlisted = unseen[kind]
            repeats = count[term] * (1 + SATURATION) / (count[term] + SATURATION)
            weight = (repeats + TITLE_BONUS * titled) * (listed if found else unlisted)
            # Unknown words count towards the length, so a text that is mostly unknown scores little.
            length += weight * weight * (kind != PHRASE)
            words += found & (kind == WORD)
            column[unsigned(entry)], value[unsigned(entry)] = row, weight
            entry += found
            titles += found & titled
        scale = np.float32(1 / np.sqrt(length))
        for at in range(first[text], entry):
            value[unsigned(at)] *= scale
        first[text + 1], in_title[text], known[text] = entry, titles, words > 0
