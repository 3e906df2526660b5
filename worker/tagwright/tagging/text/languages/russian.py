"""A Russian phrase in its dictionary form."""

import re

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text import flags as f

# The lexicon's KIND of a Russian noun.
MASCULINE, FEMININE, NEUTER = range(3)
_ADJECTIVE_ENDING = re.compile(r"(?:ый|ой|ий)(?=ся$|$)")


def agree(name: str, entries: NDArray[np.uint16]) -> str:  # entries [words, ENTRY_COLUMNS]
    """Give the adjectives, which come in the masculine, their noun's gender: "солнечная энергия"."""
    words = name.split(" ")
    nouns = (entries[:, f.CLASS] == f.NOUN).nonzero()[0]
    if len(words) != len(entries) or not len(nouns) or entries[nouns[0], f.KIND] == MASCULINE:
        return name
    feminine = entries[nouns[0], f.KIND] == FEMININE
    for place, word in enumerate(words[: nouns[0]]):
        if entries[place, f.CLASS] == f.ADJECTIVE and (found := _ADJECTIVE_ENDING.search(word)):
            stem, soft = word[: found.start()], found[0] == "ий"
            if feminine:
                ending = "яя" if soft and stem.endswith("н") else "ая"
            else:
                ending = "ее" if soft and not stem.endswith(("г", "к", "х")) else "ое"
            words[place] = stem + ending + word[found.end() :]
    return " ".join(words)
