"""What we know of each language's words: how common, which class, and the singular. Built by training/lexicons.py."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, Table, find, table, with_character, with_word
from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.profiles import LANGUAGES
from tagwright.tagging.text.word_hashes import hash_lines

# A word that a lexicon lacks takes the entry of its longest listed ending, such as "*tions". Every lexicon lists "*".
ENDING_MARK = "*"
LONGEST_ENDING = 6
_ENDING_SEED = np.uint64((int(SEED) ^ ord(ENDING_MARK)) * 0x100000001B3 % 2**64)


class Lexicon(NamedTuple):
    words: Table
    entries: NDArray[np.uint16]  # [words, ENTRY_COLUMNS]


@cache
def lexicon(language: int) -> Lexicon:
    code = LANGUAGES[language]
    own = DATA / f"lexicon-{code}.npz"
    with np.load(own if own.exists() else DATA / "lexicon-others.npz") as stored:
        words = hash_lines(stored[f"{code}.words"].tobytes().decode())
        return Lexicon(table(words), np.ascontiguousarray(stored[f"{code}.columns"].T))


class Pairs(NamedTuple):
    keys: NDArray[np.uint64]  # [pairs]
    slots: NDArray[np.int32]
    bits: NDArray[np.uint8]  # [pairs]


@cache
def pairs() -> Pairs:
    with np.load(DATA / "pairs.npz") as stored:
        return Pairs(*table(stored["keys"]), stored["bits"])


@lean_kernel
def pair_bits(known: Pairs, left: np.uint64, right: np.uint64) -> int:
    """What is known of the words with the keys `left` and `right`, one after the other."""
    row = find(known.keys, known.slots, with_word(with_word(SEED, left), right))
    return int(known.bits[row]) if row >= 0 else 0


@lean_kernel
def find_ending(points: NDArray[np.uint32], folded: NDArray[np.uint32], start: int, end: int, known: Lexicon) -> int:
    """The row for the unlisted word `points[start:end]`. An ending leaves at least two characters before it."""
    length = max(0, min(LONGEST_ENDING, end - start - 2))
    while True:
        state = _ENDING_SEED
        for at in range(end - length, end):
            state = with_character(state, folded[points[at]])
        row = find(known.words.keys, known.words.slots, state)
        if row >= 0 or length == 0:
            return int(row)
        length -= 1
