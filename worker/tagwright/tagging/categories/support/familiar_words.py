"""How much a text's words resemble those of the documents that a model learned from.

A word's score is the logarithm of how much commoner it is in those documents than in its language at large. A text's
familiarity is the mean score of its words and emoji, stop words aside.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse.longest_match import classifier_tokens
from tagwright.tagging.categories.sparse.term_vectors import batches
from tagwright.tagging.compute.hashing import Table, find_all, table, with_character
from tagwright.tagging.compute.kernels import kernel, lean_kernel, unsigned
from tagwright.tagging.compute.model_arrays import Arrays
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text

WORDS_READ: Final = 400
MOST_WORDS = 200_000
# The share of a collection's words that are taken to come from the language at large. It sets an unknown word's score.
GENERAL_SHARE = 0.25
UNKNOWN_SCORE: Final = float(np.log(GENERAL_SHARE))
# Many unknown words are names and slips of the pen, so each counts for less than a known word.
UNKNOWN_WEIGHT: Final = 0.3
HIGHEST_SCORE = 3.0
# A word that is rarer in its language, or not listed, counts as being this frequent.
LOWEST_ZIPF = 2.5
# Counting a word once a document takes most uses away from the stop words, which doubles the share of any other.
COUNTED_ONCE = 2.0
NO_WORD: Final = f.NUMBER | f.ADDRESS | f.DIGITS


class Familiarity(NamedTuple):
    mean: NDArray[np.float32]  # [texts]
    words: NDArray[np.float32]  # [texts] how many words the mean rests on
    any_known: NDArray[np.bool_]  # [texts] whether one of them is in the training documents

    @classmethod
    def empty(cls, texts: int) -> "Familiarity":
        return cls(np.empty(texts, np.float32), np.empty(texts, np.float32), np.empty(texts, np.bool_))

    def only(self, wanted: NDArray[np.bool_]) -> "Familiarity":
        return Familiarity(self.mean[wanted], self.words[wanted], self.any_known[wanted])


class FamiliarWords:
    def __init__(self, hashes: NDArray[np.uint64], scores: NDArray[np.float32], matched: bool = True) -> None:
        """A stop word's score is NaN. `matched` is as for `classifier_tokens`."""
        self.known, self.scores, self.matched = table(hashes), scores, matched

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "FamiliarWords":
        return cls(arrays["hashes"], arrays["scores"], bool(arrays.get("matched", np.zeros(1))[0]))

    def arrays(self) -> Arrays:
        return {"hashes": self.known.keys, "scores": self.scores, "matched": np.array([self.matched])}

    def of(self, batch: Batch) -> Familiarity:
        tokens, found = classifier_tokens(batch, self.matched), Familiarity.empty(len(batch))
        _average(
            tokens.first, tokens.hash, tokens.flags, self.known, self.scores, np.empty(WORDS_READ, np.int32), *found
        )
        return found


class WordCounts(NamedTuple):
    """The distinct words of some texts."""

    hashes: NDArray[np.uint64]
    singulars: NDArray[np.uint64]
    zipf: NDArray[np.float32]
    stop: NDArray[np.bool_]
    texts: NDArray[np.float64]  # how many of the texts hold each

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "WordCounts":
        return cls.joined([cls._of_batch(batch) for batch in batches(texts)])

    @classmethod
    def _of_batch(cls, batch: Batch) -> "WordCounts":
        tokens, words = classifier_tokens(batch, True), batch.words
        hashes, first, of_token = np.unique(tokens.hash, return_index=True, return_inverse=True)
        owner = np.repeat(np.arange(len(batch), dtype=np.int64), np.diff(tokens.first))
        pairs = np.sort(owner * len(hashes) + of_token)
        texts = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % max(len(hashes), 1), minlength=len(hashes))
        # Only training asks for the language. It can cut words otherwise, so they are matched by where they start.
        starts = tokens.start[first]
        rows = words.of_token[(np.searchsorted(batch.tokens.start, starts, "right") - 1).clip(0)]
        emoji = (tokens.flags[first] & f.SYMBOL > 0) & (batch.points[starts] > ord("?"))
        return cls(hashes, words.key[rows], words.zipf[rows], words.stop[rows] & ~emoji, texts.astype(np.float64))

    @classmethod
    def joined(cls, parts: Sequence["WordCounts"]) -> "WordCounts":
        every = cls(*(np.concatenate(same) for same in zip(*parts, strict=True)))
        # Parts can take a word for one of different languages. The part in which it is commonest speaks for it.
        order = np.argsort(-every.texts, kind="stable")
        hashes, first, row = np.unique(every.hashes[order], return_index=True, return_inverse=True)
        own = order[first]
        texts = np.bincount(row, every.texts[order]).astype(np.float64)
        return cls(hashes, every.singulars[own], every.zipf[own], every.stop[own], texts)

    def familiar(self) -> FamiliarWords:
        """A singular or plural that the texts lack has the score of the form that they hold."""
        general = COUNTED_ONCE * 10 ** (np.maximum(self.zipf, LOWEST_ZIPF) - 9.0)
        ratio = self.texts / max(self.texts.sum(), 1) / general
        scores = np.minimum(np.log(GENERAL_SHARE + (1 - GENERAL_SHARE) * ratio), HIGHEST_SCORE)
        kept = np.argsort(-self.texts, kind="stable")[:MOST_WORDS]
        forms = np.concatenate([self.hashes[kept], self.singulars[kept], _plurals(self.hashes[kept])])[:MOST_WORDS]
        hashes, first = np.unique(forms, return_index=True)
        return FamiliarWords(hashes, np.tile(np.where(self.stop, np.nan, scores)[kept], 3)[first].astype(np.float32))


@kernel
def _plurals(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    plurals = np.empty_like(hashes)
    for word in range(len(hashes)):
        plurals[word] = with_character(hashes[word], np.uint32(ord("s")))
    return plurals


@lean_kernel
def _average(
    first: NDArray[np.int32],
    hashes: NDArray[np.uint64],
    flags: NDArray[np.uint16],
    words_known: Table,
    scores: NDArray[np.float32],
    rows: NDArray[np.int32],
    mean: NDArray[np.float32],
    words: NDArray[np.float32],
    any_known: NDArray[np.bool_],
) -> None:
    for text in range(len(mean)):
        total, known, unknown = 0.0, 0, 0
        own = slice(first[text], min(first[text + 1], first[text] + WORDS_READ))
        find_all(words_known.keys, words_known.slots, hashes[own], rows)
        for at, flag in enumerate(flags[own]):
            is_word, row = flag & NO_WORD == 0, rows[at]
            score = scores[unsigned(max(row, 0))] if len(scores) else np.float32(0)
            counts = is_word & (row >= 0) & (score == score)
            total += float(score) if counts else 0.0
            known += counts
            unknown += is_word & (row < 0)
        weight = known + UNKNOWN_WEIGHT * unknown
        mean[text] = (total + UNKNOWN_SCORE * UNKNOWN_WEIGHT * unknown) / weight if weight else 0.0
        words[text], any_known[text] = weight, known > 0
