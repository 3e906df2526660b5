"""Words and phrases as 64-bit hashes, the same on every machine, and tables to find them in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, unsigned

SEED = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
# Keys that are looked up together, so that the processor waits for all of their cache misses at once.
_TOGETHER = 64


@lean_kernel
def with_character(state: np.uint64, character: np.uint32) -> np.uint64:
    """One step of FNV-1a. A word's hash is SEED taken through its folded characters."""
    return (state ^ np.uint64(character)) * _PRIME


@lean_kernel
def with_word(state: np.uint64, word: np.uint64) -> np.uint64:
    """A phrase's hash is SEED taken through its words' hashes."""
    mixed = (state ^ word) * _GOLDEN
    return mixed ^ (mixed >> _HALF)


@lean_kernel
def first_slot(key: np.uint64, mask: int) -> int:
    return int(np.int64((key * _GOLDEN) >> _HALF) & mask)


@lean_kernel
def table_size(keys: int) -> int:
    """A power of two that leaves at least half of the slots free."""
    size = 16
    while size < 2 * keys:
        size *= 2
    return size


class Table(NamedTuple):
    keys: NDArray[np.uint64]  # [rows]
    slots: NDArray[np.int32]  # [a power of two] a row, or -1

    def rows(self, wanted: NDArray[np.uint64]) -> NDArray[np.int32]:
        """The row of each key, or -1."""
        rows = np.empty(len(wanted), np.int32)
        find_all(self.keys, self.slots, wanted, rows)
        return rows


@lean_kernel
def find_slot(keys: NDArray[np.uint64], slots: NDArray[np.int32], mask: int, key: np.uint64) -> int:
    """The slot that holds the row of `key`, or else the free one where it belongs."""
    slot = first_slot(key, mask)
    while slots[unsigned(slot)] >= 0 and keys[unsigned(slots[unsigned(slot)])] != key:
        slot = (slot + 1) & mask
    return int(slot)


@lean_kernel
def find(keys: NDArray[np.uint64], slots: NDArray[np.int32], key: np.uint64) -> int:
    """The row of `key`, or -1."""
    return int(slots[unsigned(find_slot(keys, slots, len(slots) - 1, key))])


@lean_kernel
def find_all(
    keys: NDArray[np.uint64], slots: NDArray[np.int32], wanted: NDArray[np.uint64], rows: NDArray[np.int32]
) -> None:
    """As `find` for each of `wanted`, but quicker in a table that is larger than the processor's cache."""
    mask = len(slots) - 1
    for begin in range(0, len(wanted), _TOGETHER):
        some, found = wanted[begin : begin + _TOGETHER], rows[begin:]
        # The first two loops have no branches. Most keys are in their first slot, and -2 marks the others.
        for at in range(len(some)):
            found[at] = slots[unsigned(first_slot(some[at], mask))]
        for at in range(len(some) if len(keys) else 0):
            row = found[at]
            found[at] = row if (row < 0) | (keys[unsigned(max(row, 0))] == some[at]) else -2
        for at in range(len(some)):
            if found[at] == -2:
                found[at] = find(keys, slots, some[at])


@lean_kernel
def _fill(keys: NDArray[np.uint64], slots: NDArray[np.int32]) -> None:
    for row in range(len(keys)):
        slots[find_slot(keys, slots, len(slots) - 1, keys[row])] = row


def table(keys: NDArray[np.uint64]) -> Table:
    slots = np.full(table_size(len(keys)), -1, np.int32)
    _fill(keys, slots)
    return Table(keys, slots)


def sieve(keys: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """A bit for each key, among many more. It rules most others out, and unlike a table fits the processor's cache."""
    bits = np.zeros(table_size(len(keys)), np.uint8)
    _set_bits(keys, bits)
    return bits


@lean_kernel
def _set_bits(keys: NDArray[np.uint64], bits: NDArray[np.uint8]) -> None:
    for key in keys:
        bit = first_slot(key, 8 * len(bits) - 1)
        bits[bit >> 3] |= 1 << (bit & 7)


@lean_kernel
def may_hold(bits: NDArray[np.uint8], key: np.uint64) -> bool:
    """False for a key that is surely not one of the `sieve`'s."""
    bit = first_slot(key, 8 * len(bits) - 1)
    return bool(bits[unsigned(bit >> 3)] >> (bit & 7) & 1)
