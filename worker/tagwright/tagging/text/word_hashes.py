"""Listed words as the hashes that the tokeniser gives them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, with_character
from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text.characters import Characters, characters, code_points


@lean_kernel
def _hash_lines(points: NDArray[np.uint32], folded: NDArray[np.uint32], hashes: NDArray[np.uint64]) -> None:
    line, state = 0, SEED
    for point in points:
        if point == 10:
            hashes[line] = state
            line, state = line + 1, SEED
        elif folded[point]:
            state = with_character(state, folded[point])


def hash_lines(lines: str, letters: Characters | None = None) -> NDArray[np.uint64]:
    """The hash of each word, where a newline ends each. `letters` are those of a language with rules of its own."""
    hashes = np.empty(lines.count("\n"), np.uint64)
    _hash_lines(code_points(lines), (letters or characters()).folded, hashes)
    return hashes


def hash_words(words: Sequence[str], letters: Characters | None = None) -> NDArray[np.uint64]:
    """What `Tokens.hash` holds for each of these words, in any letter case."""
    return hash_lines("".join(word.replace("\n", " ") + "\n" for word in words), letters)
