"""An entry for a word that its lexicon lacks, from its ending, its last part or what is prefixed to it.

Each function takes the word as `letters[:size]`, in its folded form, and fills `entry` [ENTRY_COLUMNS].
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, find, with_character
from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.lexicon import Lexicon

# A lexicon lists endings as "*tions" and beginnings as "وال*". Every lexicon lists "*", which fits any word.
# An ending can have further entries, "**ami" and "***ami", which are tried in turn.
AFFIX_MARK, MOST_ALTERNATIVES = "*", 5
_LONGEST_BEGINNING = 4
_MARK = np.uint32(ord(AFFIX_MARK))
# The last part of a compound has this many letters at least. A long one counts even after an unknown first part.
_SHORTEST_PART, _LONG_PART = 4, 6
# In tenths of a Zipf value. Rarer short words turn up at the end of others by chance.
_COMMON_PART = 25


@lean_kernel
def _hash(state: np.uint64, letters: NDArray[np.uint32], begin: int, end: int) -> np.uint64:
    for at in range(begin, end):
        state = with_character(state, letters[at])
    return state


@lean_kernel
def _row(known: Lexicon, state: np.uint64) -> int:
    return int(find(known.words.keys, known.words.slots, state))


@lean_kernel
def copy_entry(known: Lexicon, row: int, entry: NDArray[np.uint16]) -> None:
    for column in range(known.entries.shape[1]):
        entry[column] = known.entries[row, column]


@lean_kernel
def dictionary_key(
    letters: NDArray[np.uint32], size: int, folded: NDArray[np.uint32], entry: NDArray[np.uint16]
) -> Any:
    """The hash of the word's dictionary form."""
    state = _hash(SEED, letters, 0, size - wide(entry[f.CUT]))
    for column in range(f.ENDING, len(entry)):
        if not entry[column]:
            break
        state = with_character(state, folded[entry[column]])
    return state


@lean_kernel
def _gives_listed_word(
    letters: NDArray[np.uint32], size: int, folded: NDArray[np.uint32], known: Lexicon, entry: NDArray[np.uint16]
) -> bool:
    """Whether the entry's change makes a listed dictionary form of the word. If so, it takes on that word's class."""
    if not (entry[f.CUT] or entry[f.ENDING]) or size - entry[f.CUT] + (entry[f.ENDING] != 0) < _SHORTEST_PART:
        return False
    stem = _row(known, dictionary_key(letters, size, folded, entry))
    if stem < 0 or known.entries[stem, f.TRAITS] & f.STOP or known.entries[stem, f.CUT]:
        return False
    # A word that is only known to occur could itself be inflected.
    if known.entries[stem, f.TRAITS] & f.UNSURE and (size < 2 * _LONG_PART or entry[f.ENDING]):
        return False
    for column in (f.CLASS, f.TRAITS, f.KIND):
        entry[column] = known.entries[stem, column]
    entry[f.TRAITS] &= ~f.UNSURE
    return True


@lean_kernel
def by_ending(
    letters: NDArray[np.uint32],
    size: int,
    most: int,
    folded: NDArray[np.uint32],
    known: Lexicon,
    entry: NDArray[np.uint16],
) -> None:
    """The entry of its longest listed ending, of at `most` so many letters.

    An ending that is UNSURE changes the word only into a dictionary form that is listed.
    """
    longest, has_alternatives = -1, known.entries[_row(known, with_character(SEED, _MARK)), f.TRAITS] & f.UNSURE
    for length in range(max(0, min(most, size - 2)), -1, -1):
        marks = SEED
        for alternative in range(MOST_ALTERNATIVES):
            marks = with_character(marks, _MARK)
            row = _row(known, _hash(marks, letters, size - length, size))
            if row < 0:
                if alternative or not has_alternatives:
                    break
                continue
            copy_entry(known, row, entry)
            if longest < 0 and not entry[f.TRAITS] & f.UNSURE:
                return
            longest = row if longest < 0 and not alternative else longest
            if _gives_listed_word(letters, size, folded, known, entry):
                return
    copy_entry(known, longest, entry)
    # It stays as it is written, and UNSURE if it looks inflected. Such an adjective could agree with no noun's tag.
    if not (entry[f.CUT] or entry[f.ENDING]):
        entry[f.TRAITS] &= ~f.UNSURE
    elif entry[f.CLASS] == f.ADJECTIVE:
        entry[f.CLASS] = f.ADVERB
    entry[f.CUT] = entry[f.ENDING] = entry[f.KIND] = entry[f.CUE] = 0


@lean_kernel
def by_last_part(letters: NDArray[np.uint32], size: int, known: Lexicon, entry: NDArray[np.uint16]) -> bool:
    """A compound inflects as its last part does: "Kommandozeilen" as "Zeilen". Returns whether it is one."""
    for split in range(3, size - _SHORTEST_PART + 1):
        row = _row(known, _hash(SEED, letters, split, size))
        if row < 0 or known.entries[row, f.TRAITS] & (f.STOP | f.UNSURE):
            continue
        word_class, is_long = known.entries[row, f.CLASS], size - split >= _LONG_PART
        if not is_long and known.entries[row, f.ZIPF] < _COMMON_PART:
            continue
        # The first part may end in a letter that only links the two: "Arbeit-s-zeit".
        begins_well = _row(known, _hash(SEED, letters, 0, split)) >= 0
        begins_well |= split > 3 and _row(known, _hash(SEED, letters, 0, split - 1)) >= 0
        if (word_class == f.NOUN and (begins_well or is_long)) or (word_class == f.ADJECTIVE and is_long):
            copy_entry(known, row, entry)
            entry[f.ZIPF] = entry[f.TRAITS] = 0
            entry[f.CUE] = f.PLURAL if entry[f.CUE] == f.PLURAL else 0
            return True
    return False


@lean_kernel
def ends_in_plural(letters: NDArray[np.uint32], size: int, known: Lexicon) -> bool:
    """Whether its last letters are a common word's plural: "nanofibers", but not "kwargs"."""
    for split in range(1, size - _SHORTEST_PART):
        row = _row(known, _hash(SEED, letters, split, size))
        if row >= 0 and known.entries[row, f.CUT] and known.entries[row, f.ZIPF] >= _COMMON_PART:
            return True
    return False


@lean_kernel
def by_beginning(letters: NDArray[np.uint32], size: int, known: Lexicon, entry: NDArray[np.uint16]) -> bool:
    """The word less the "and" or "in" that is written before it. Returns whether it has one.

    What remains must be listed, unless the beginning's own entry says how many letters to CUT from any word.
    """
    for length in range(1, min(_LONGEST_BEGINNING, size - 3) + 1):
        beginning = _row(known, with_character(_hash(SEED, letters, 0, length), _MARK))
        if beginning < 0:
            continue
        row = _row(known, _hash(SEED, letters, length, size))
        skipped = length if row >= 0 else wide(known.entries[beginning, f.CUT])
        if not skipped or size - skipped > f.ENTRY_COLUMNS - f.ENDING:
            continue
        copy_entry(known, row if row >= 0 else beginning, entry)
        if not entry[f.ENDING]:
            for at in range(skipped, size):
                entry[f.ENDING + at - skipped] = letters[at]
        entry[f.CUT], entry[f.CUE] = f.WHOLE_WORD, f.OBLIQUE
        return True
    return False
