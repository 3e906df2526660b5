"""Finding any number of phrases in a batch's tokens, in time that does not grow with their number.

Every beginning of a phrase is in one hash table, so it works as a trie: from each word of a text we extend a hash for
as long as the table has it. Words are compared by their singular. Chinese is compared a character at a time, since
the same term is cut into words differently from one sentence to the next.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.batching import batches
from tagwright.tagging.compute.hashing import SEED, first_slot, table, with_word
from tagwright.tagging.compute.kernels import kernel, lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.tokens.tokeniser import Tokens

# What a text must show for a phrase that is also an everyday word: "Go" its capital, "WHO" all of them.
ANY_CASE, CAPITAL, UPPER = range(3)

# Marks that are mixed into hashes. _PAUSE is added to a key, so it lies beyond the code points.
_EXACT, _ADDRESS, _PAUSE = np.uint64(1), np.uint64(2), np.uint64(1 << 40)
# A table entry is a phrase's number above these bits. _SHARED: other phrases end here too, and each also has an entry
# under its exact hash.
_TAKEN, _ENDS, _SHARED, _FLAG_BITS = 1, 2, 4, 3
# So many Chinese characters in a row are the term, wherever the segmenter cut. Shorter ones must fit its cuts.
_SURE_CHARACTERS = 4
COMPILED_AT_ONCE = 50_000


class Units(NamedTuple):
    """Tokens, with Chinese ones taken apart into characters."""

    first: NDArray[np.int32]  # [texts + 1]
    key: NDArray[np.uint64]  # [units] of the singular
    exact: NDArray[np.uint64]  # [units] of the lower-case form
    flags: NDArray[np.uint16]  # [units] its token's
    start: NDArray[np.int32]  # [units] into Batch.joined
    end: NDArray[np.int32]  # [units]
    inner: NDArray[np.bool_]  # [units + 1] whether it continues the token before


class Matches(NamedTuple):
    """In order of text and place. A match that lies inside another is left out."""

    text: NDArray[np.int32]
    phrase: NDArray[np.int32]
    first: NDArray[np.int32]  # its first unit
    last: NDArray[np.int32]


class Phrases(NamedTuple):
    """Phrases as one language reads them."""

    cells: NDArray[np.uint64]  # [slots, 2] a key and its entry, side by side, so that a look-up waits for memory once
    sieve: NDArray[np.uint8]  # A bit for each key. It fits the processor's cache, and turns away most that are none.
    needs: NDArray[np.int8]  # [phrases]
    rarity: NDArray[np.float32]  # [phrases] summed over its words, in powers of ten

    @property
    def findable(self) -> NDArray[np.int32]:
        """The phrases that were neither left out nor hidden by an earlier one."""
        entries = self.cells[:, 1].astype(np.int64)
        return np.unique(entries[entries & _ENDS != 0] >> _FLAG_BITS).astype(np.int32)


def units_of(batch: Batch) -> Units:
    tokens, words = batch.tokens, batch.words
    return Units(*_units(batch.points, characters().folded, tokens, words.of_token, words.key))


def compile_phrases(phrases: Sequence[str], language: str, foreign: NDArray[np.bool_] | None = None) -> Phrases:
    """Where two phrases read alike, the earlier wins. A `foreign` one that is a common word here is left out."""
    # In a list that is all in capitals, as old thesauri are, they say nothing.
    shouting = 2 * sum(map(str.isupper, phrases)) > len(phrases) >= 20
    parts = [_describe(part, language) for part in batches(phrases, COMPILED_AT_ONCE)]
    prefixes, key, exact, needs, rarity, common = map(np.concatenate, zip(*parts, strict=True))
    needs *= not shouting
    usable = np.flatnonzero((key != SEED) & ~(common & (False if foreign is None else foreign)))
    usable = usable[np.argsort(needs[usable], kind="stable")]
    _, group, sizes = np.unique(key[usable], return_inverse=True, return_counts=True)
    alike = usable[sizes[group] > 1]
    keys, firsts = np.unique(np.concatenate([key[usable], exact[alike], prefixes]), return_index=True)
    ends = np.concatenate([usable, alike])
    entries = np.pad(ends << _FLAG_BITS | _ENDS | _SHARED * np.isin(ends, alike), (0, len(prefixes)))[firsts] | _TAKEN
    slots = table(keys).slots
    cells = np.zeros((len(slots), 2), np.uint64)
    cells[slots >= 0] = np.column_stack([keys, entries.astype(np.uint64)])[slots[slots >= 0]]
    bits = np.zeros(8 * len(slots), np.bool_)
    bits[keys & np.uint64(len(bits) - 1)] = True
    return Phrases(cells, np.packbits(bits, bitorder="little"), needs, rarity)


def _describe(phrases: Sequence[str], language: str) -> tuple[NDArray[np.generic], ...]:
    batch = Batch([Text("", phrase, language) for phrase in phrases])
    units, tokens, words = units_of(batch), batch.tokens, batch.words
    prefixes, key, exact = _hashes(units.first, units.key, units.exact, units.flags, units.inner)
    sums = np.concatenate([[0], np.cumsum(np.clip(7 - words.zipf, 0.5, 5)[words.of_token], dtype=np.float64)])
    rarity = (sums[tokens.first[1:]] - sums[tokens.first[:-1]]).astype(np.float32)

    lone = np.flatnonzero(np.diff(tokens.first) == 1)
    flags, word = tokens.flags[tokens.first[lone]], words.of_token[tokens.first[lone]]
    common, needs = np.zeros(len(phrases), np.bool_), np.zeros(len(phrases), np.int8)
    common[lone] = words.zipf[word] >= 3.5
    counted = words.traits["tagged"][words.language[word]]
    small = np.where(counted, words.entry[word, f.MARKED] <= 30, words.word_class[word] != f.NAME)
    everyday = small & (words.zipf[word] >= 4) & (flags & (f.NUMBER | f.SYMBOL) == 0)
    idle = everyday & ((words.word_class[word] >= f.VERB) | (words.zipf[word] >= 6))
    needs[lone[idle & (flags & f.CAPITAL != 0)]] = CAPITAL
    needs[lone[everyday & (flags & f.UPPER != 0)]] = UPPER
    return prefixes, key, exact, needs, rarity, common


def find_phrases(phrases: Phrases, units: Units, texts: NDArray[np.intp]) -> Matches:
    arrays = units.first, units.key, units.exact, units.flags, units.inner
    found = np.empty((len(Matches._fields), len(units.key)), np.int32)
    return Matches(*found[:, : _match(*phrases[:-1], texts, *arrays, np.empty(len(units.key), np.int32), found)])


@kernel
def _units(
    points: NDArray[np.uint32],
    folded: NDArray[np.uint32],
    tokens: Tokens,
    of_token: NDArray[np.int32],
    keys: NDArray[np.uint64],
) -> tuple[NDArray[np.generic], ...]:
    first, start, end, hashes, flags = tokens
    room = 0
    for token in range(len(flags)):
        room += end[token] - start[token] if flags[token] & f.HAN else 1
    firsts, inner = np.zeros(len(first), np.int32), np.zeros(room + 1, np.bool_)
    key, exact, own = np.empty(room, np.uint64), np.empty(room, np.uint64), np.empty(room, np.uint16)
    starts, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    unit = 0
    for text in range(len(first) - 1):
        for token in range(first[text], first[text + 1]):
            if flags[token] & f.HAN:
                for at in range(start[token], end[token]):
                    key[unit] = exact[unit] = folded[points[at]]
                    own[unit], starts[unit], ends[unit], inner[unit] = flags[token], at, at + 1, at > start[token]
                    unit += 1
                continue
            key[unit], exact[unit] = keys[of_token[token]], hashes[token]
            if flags[token] & f.ADDRESS:  # "example" is not in "bob@example.com".
                key[unit] = with_word(key[unit], _ADDRESS)
            own[unit], starts[unit], ends[unit] = flags[token], start[token], end[token]
            unit += 1
        firsts[text + 1] = unit
    return firsts, key, exact, own, starts, ends, inner


@lean_kernel
def _extended(state: np.uint64, key: np.uint64, flags: np.uint16, starts_word: bool) -> np.uint64:
    """Punctuation is hashed too: "machine, learning" is not "machine learning", but "Smith, J" can be a term."""
    return np.uint64(with_word(state, key + np.uint64(starts_word * (flags & f.BREAK)) * _PAUSE))


@lean_kernel
def _exact_hash(exact: NDArray[np.uint64], first: int, stop: int) -> np.uint64:
    state = with_word(SEED, _EXACT)
    for unit in range(first, stop):
        state = with_word(state, exact[unit])
    return np.uint64(state)


@kernel
def _hashes(
    first: NDArray[np.int32],
    key: NDArray[np.uint64],
    exact: NDArray[np.uint64],
    flags: NDArray[np.uint16],
    inner: NDArray[np.bool_],
) -> tuple[NDArray[np.uint64], ...]:
    count = len(first) - 1
    prefixes, whole, spelled = np.empty(len(key), np.uint64), np.empty(count, np.uint64), np.empty(count, np.uint64)
    for phrase in range(count):
        state = SEED
        for unit in range(first[phrase], first[phrase + 1]):
            state = _extended(state, key[unit], flags[unit], unit > first[phrase] and not inner[unit])
            prefixes[unit] = state
        if first[phrase] < first[phrase + 1]:
            prefixes[first[phrase]] = state  # Nearly every word begins some phrase, so beginnings count from two words.
        whole[phrase], spelled[phrase] = state, _exact_hash(exact, first[phrase], first[phrase + 1])
    return prefixes, whole, spelled


@lean_kernel
def _shows(needs: int, flags: np.uint16, alone: bool) -> bool:
    if needs == ANY_CASE or alone or flags & f.UPPER:
        return True
    return bool(needs == CAPITAL and flags & f.CAPITAL and (flags & f.TITLE or not flags & f.SENTENCE))


@lean_kernel
def _entry(cells: NDArray[np.uint64], key: np.uint64) -> int:
    """0 for a key that is not there."""
    slot = first_slot(key, len(cells) - 1)
    while cells[slot, 1] and cells[slot, 0] != key:
        slot = (slot + 1) & (len(cells) - 1)
    return int(np.int64(cells[slot, 1]))


@lean_kernel
def _passes(sieve: NDArray[np.uint8], key: np.uint64) -> int:
    bit = np.int64(key) & (8 * len(sieve) - 1)
    return int(sieve[bit >> 3] >> (bit & 7) & 1)


@lean_kernel
def _match(
    cells: NDArray[np.uint64],
    sieve: NDArray[np.uint8],
    needs: NDArray[np.int8],
    texts: NDArray[np.intp],
    first: NDArray[np.int32],
    key: NDArray[np.uint64],
    exact: NDArray[np.uint64],
    flags: NDArray[np.uint16],
    inner: NDArray[np.bool_],
    begins: NDArray[np.int32],
    found: NDArray[np.int32],
) -> int:
    count = 0
    for text in texts:
        covered, stop = -1, first[text + 1]
        alone = stop - first[text] == 1
        # Where a phrase can begin is found without a branch, since the processor could not foresee one.
        likely = 0
        for begin in range(first[text], stop):
            after, one = min(begin + 1, stop - 1), with_word(SEED, key[begin])
            begins[likely] = begin
            likely += _passes(sieve, one) | _passes(sieve, _extended(one, key[after], flags[after], not inner[after]))
        for place in range(likely):
            begin = int(begins[place])
            state, best, last = SEED, -1, -1
            for unit in range(begin, stop):
                state = _extended(state, key[unit], flags[unit], unit > begin and not inner[unit])
                entry = _entry(cells, state) if _passes(sieve, state) else 0
                if not entry and unit > begin:
                    break
                length, cuts = unit + 1 - begin, int(inner[begin]) + int(inner[unit + 1])
                if not entry & _ENDS or (cuts and length + (cuts == 1) < _SURE_CHARACTERS):
                    continue
                phrase = entry >> _FLAG_BITS
                # Of "Windows" and "window", the one that is spelled as in the text.
                same = _entry(cells, _exact_hash(exact, begin, unit + 1)) if entry & _SHARED else 0
                if same and _shows(needs[same >> _FLAG_BITS], flags[begin], alone):
                    phrase = same >> _FLAG_BITS
                if length > 1 or _shows(needs[phrase], flags[begin], alone):
                    best, last = phrase, unit
            if last > covered:
                found[0, count], found[1, count], found[2, count], found[3, count] = text, best, begin, last
                count, covered = count + 1, last
    return count
