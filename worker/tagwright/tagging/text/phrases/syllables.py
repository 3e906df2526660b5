"""Words that are written with a space between their syllables: "cà phê", "doanh nghiệp"."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import find, with_character
from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.languages.lexicon import Lexicon, lexicon
from tagwright.tagging.text.phrases.roles import ALONE, CLOSES, FOLLOWS, INSIDE, OPENS
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.words import Words

_MOST_SYLLABLES = 4
# In tenths of a Zipf value. A commoner syllable is a tag only as part of a word, since it has many meanings.
_RARE = 50


def join_syllables(
    points: NDArray[np.uint32], tokens: Tokens, words: Words, aside: NDArray[np.bool_], roles: NDArray[np.uint8]
) -> None:
    """Amend `roles`, so that the syllables of a listed word enter a phrase together or not at all."""
    for language in words.traits["spaced_syllables"].nonzero()[0].tolist():
        if (own := words.language == language).any():
            usable = own[words.of_token] & ~aside & (tokens.flags & f.ADDRESS == 0)
            usable &= words.entry[words.of_token, f.TRAITS] & f.USER_STOP == 0
            _join(points, characters().folded, tokens, words, lexicon(language), usable, roles)


@lean_kernel
def _longest(
    points: NDArray[np.uint32],
    folded: NDArray[np.uint32],
    tokens: Tokens,
    known: Lexicon,
    usable: NDArray[np.bool_],
    first: int,
) -> tuple[int, int]:
    """The last token and the row of the longest listed word that starts here. The row is -1 for a lone syllable."""
    state, last, row = tokens.hash[first], first, -1
    for token in range(first + 1, min(first + _MOST_SYLLABLES, len(usable))):
        if tokens.flags[token] & f.BREAK or not usable[token]:
            break
        state = with_character(state, np.uint32(ord(" ")))
        for at in range(tokens.start[token], tokens.end[token]):
            state = with_character(state, folded[points[at]])
        found = find(known.words.keys, known.words.slots, state)
        if found >= 0:
            last, row = token, found
    return last, row


@lean_kernel
def _join(
    points: NDArray[np.uint32],
    folded: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    known: Lexicon,
    usable: NDArray[np.bool_],
    roles: NDArray[np.uint8],
) -> None:
    flags, first = tokens.flags, 0
    while first < len(flags):
        if not usable[first]:
            first += 1
            continue
        last, row = _longest(points, folded, tokens, known, usable, first)
        word_class = known.entries[row, f.CLASS] if row >= 0 else f.NAME
        if flags[first] & f.CAPITAL and (not flags[first] & f.SENTENCE or word_class == f.NAME):
            # Each syllable of a name has a capital.
            end = first
            while (
                end + 1 < len(flags)
                and usable[end + 1]
                and flags[end + 1] & (f.CAPITAL | f.BREAK | f.UPPER) == f.CAPITAL
            ):
                end += 1
            if max(last, first + 1) <= end < first + _MOST_SYLLABLES and (
                not flags[first] & f.SENTENCE or roles[first] & OPENS
            ):
                last, word_class, row = end, f.NAME, -1
        if last > first:
            follows = roles[first] & FOLLOWS if word_class != f.NAME else 0
            for token in range(first, last + 1):
                roles[token] = INSIDE | FOLLOWS if word_class <= f.VERB else 0
            if word_class <= f.VERB:
                # An adjective only adds to the noun before it.
                is_noun = word_class <= f.NAME and (row < 0 or not known.entries[row, f.TRAITS] & f.VAGUE)
                roles[first] = INSIDE | follows | (OPENS if is_noun else 0)
                roles[last] |= CLOSES
        elif words.entry[words.of_token[first], f.ZIPF] > _RARE and not flags[first] & f.UPPER:
            roles[first] &= ~ALONE
        first = last + 1
