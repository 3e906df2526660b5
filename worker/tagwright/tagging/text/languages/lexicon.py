"""What we know of each language's words: how common, which class, and the dictionary form. Built by training/."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, Table, find, may_hold, sieve, table, with_word
from tagwright.tagging.compute.kernels import lean_kernel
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
    sieve: NDArray[np.uint8]


@cache
def pairs() -> Pairs:
    with np.load(DATA / "pairs.npz") as stored:
        return Pairs(*table(keys := stored["keys"]), stored["bits"], sieve(keys))


@lean_kernel
def pair_bits(known: Pairs, left: np.uint64, right: np.uint64) -> int:
    """What is known of the words with the keys `left` and `right`, one after the other."""
    key = with_word(with_word(SEED, left), right)
    row = find(known.keys, known.slots, key) if may_hold(known.sieve, key) else -1
    return int(known.bits[row]) if row >= 0 else 0
