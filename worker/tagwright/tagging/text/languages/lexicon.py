"""What we know of each language's words: how common, which class, and the dictionary form. Built by training/."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, Table, find, first_slot, table, with_word
from tagwright.tagging.compute.kernels import lean_kernel, prefetch
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.letters import letters_of
from tagwright.tagging.text.languages.profiles import LANGUAGES
from tagwright.tagging.text.word_hashes import hash_lines


class Lexicon(NamedTuple):
    words: Table
    entries: NDArray[np.uint16]  # [words, up to ENTRY_COLUMNS] without the columns that no ending reaches


@cache
def lexicon(language: int) -> Lexicon:
    with np.load(DATA / f"lexicon-{LANGUAGES[language]}.npz") as stored:
        words = hash_lines(stored["words"].tobytes().decode(), letters_of(language))
        return Lexicon(table(words), np.ascontiguousarray(stored["columns"].T))


class Pairs(NamedTuple):
    keys: NDArray[np.uint64]  # [pairs]
    slots: NDArray[np.int32]
    bits: NDArray[np.uint8]  # [pairs]


@cache
def pairs() -> Pairs:
    with np.load(DATA / "pairs.npz") as stored:
        return Pairs(*table(stored["keys"]), stored["bits"])


@lean_kernel
def expect_pair(known: Pairs, left: np.uint64, right: np.uint64) -> None:
    """Call it for many pairs before their `pair_bits`, so that the processor waits for memory only once."""
    prefetch(known.keys, known.slots[first_slot(with_word(with_word(SEED, left), right), len(known.slots) - 1)])


@lean_kernel
def pair_bits(known: Pairs, left: np.uint64, right: np.uint64) -> int:
    """What is known of the words with the keys `left` and `right`, one after the other."""
    row = find(known.keys, known.slots, with_word(with_word(SEED, left), right))
    return int(known.bits[row]) if row >= 0 else 0
