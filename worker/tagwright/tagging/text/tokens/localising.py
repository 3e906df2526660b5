"""Tokens as their text's language reads them, where that differs from what the script alone shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, with_character
from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import characters
from tagwright.tagging.text.languages.letters import letters_of
from tagwright.tagging.text.languages.profiles import PROFILES, TRAITS
from tagwright.tagging.text.tokens.joiners import is_apostrophe
from tagwright.tagging.text.tokens.tokeniser import Tokens, tokenise
from tagwright.tagging.text.tokens.unspaced import cut_by_lexicon

_RECUT = TRAITS["cut_by_lexicon"]
_REHASHED = (
    np.array([profile.letters is not None for profile in PROFILES]) | TRAITS["apostrophe_endings"] | TRAITS["particles"]
)
_FIRST_CJK, _BEYOND_LATIN = 0x3000, 0x250


def localise(
    points: NDArray[np.uint32],
    edges: NDArray[np.int64],
    cuts: NDArray[np.uint8],
    tokens: Tokens,
    languages: NDArray[np.int8],
) -> Tokens:
    """`tokens` came from `tokenise(points, edges, cuts)`, and is left as it is."""
    if (recut := _RECUT[languages]).any():
        cuts = cuts.copy()
        for text in recut.nonzero()[0].tolist():
            own = slice(edges[2 * text], edges[2 * text + 2])
            kinds = characters().kind.take(points[own])
            usable = (points[own] >= _FIRST_CJK) & (kinds >= f.IDEOGRAPH) & (kinds <= f.KATAKANA)
            cuts[own][usable] = 0
            cut_by_lexicon(points[own], usable, int(languages[text]), cuts[own])
        tokens = tokenise(points, edges, cuts)
    if (rehashed := _REHASHED[languages]).any():
        tokens = tokens._replace(end=tokens.end.copy(), hash=tokens.hash.copy(), flags=tokens.flags.copy())
        for language in np.unique(languages[rehashed]).tolist():
            texts = (languages == language).nonzero()[0]
            _rehash(points, letters_of(language).folded, texts, TRAITS[language], tokens)
    return tokens


@lean_kernel
def _rehash(
    points: NDArray[np.uint32], folded: NDArray[np.uint32], texts: NDArray[np.int64], traits: Any, tokens: Tokens
) -> None:
    """Also take off an ending that its writing sets apart, which ends its phrase: "Ankara'da", "Linux는"."""
    first, start, end, hashes, flags = tokens
    for text in texts:
        for token in range(first[text], first[text + 1]):
            state = SEED
            for at in range(start[token], end[token]):
                # An apostrophe after the first letter belongs to the name: "O'Brien".
                ends = traits.apostrophe_endings and is_apostrophe(points[at]) and at > start[token] + 1
                if traits.particles and at > start[token]:
                    ends = points[start[token]] < _BEYOND_LATIN and points[at] >= _FIRST_CJK
                    ends |= (is_apostrophe(points[at]) or points[at] == ord("/")) and points[at + 1] >= _FIRST_CJK
                if ends:
                    end[token] = at
                    if token + 1 < len(flags):
                        flags[token + 1] |= f.BREAK
                    break
                if folded[points[at]]:
                    state = with_character(state, folded[points[at]])
            hashes[token] = state
            if state == SEED:
                flags[token] |= f.SYMBOL
            elif traits.particles and flags[token] & f.DIGITS and points[end[token] - 1] <= ord("9"):
                # "2024년" has become a number.
                flags[token] |= f.NUMBER if points[start[token]] <= ord("9") else 0
