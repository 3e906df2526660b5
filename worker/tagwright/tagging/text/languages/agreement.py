"""A phrase in its dictionary form, where adjectives take their noun's gender: "солнечная энергия"."""

import re

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.profiles import GENDERS, Profile

_BETWEEN_WORDS = re.compile("([ -])")


def agree(name: str, written: str, entries: NDArray[np.uint16], profile: Profile) -> str:
    """`name` has each word's own dictionary form, and `entries` [words, ENTRY_COLUMNS] what is known of them.

    Where the noun's gender is not known, the phrase stays as it was `written`, which at least is grammatical.
    """
    parts = _BETWEEN_WORDS.split(name)  # Words, and what is between them.
    classes = entries[:, f.CLASS].tolist()
    if len(parts) != 2 * len(classes) - 1:
        return written
    # Of words with hyphens between them, only the last inflects.
    free = [place for place in range(len(classes)) if parts[2 * place + 1 : 2 * place + 2] != ["-"]]
    head = next((place for place in free if classes[place] != f.ADJECTIVE), free[-1])
    adjectives = [place for place in free if place < head]
    if profile.traits.adjectives_follow and free[-2:-1] == [head] and classes[-1] == f.ADJECTIVE:
        # After a noun that needs no change, it agrees already or is a genitive.
        if parts[2 * head] in written.split(" "):
            return written
        adjectives.append(free[-1])
    if not adjectives:
        return name
    gender = GENDERS[entries[head, f.KIND] if classes[head] <= f.NAME else 0]
    if entries[head, f.CUE] == f.PLURAL and name.rpartition(" ")[2] == written.rpartition(" ")[2]:
        gender = "plural"
    if gender not in profile.agreement:
        return written
    for place in adjectives:
        for pattern, ending in profile.agreement[gender]:
            parts[2 * place], changed = re.subn(f"{pattern}$", ending, parts[2 * place], count=1)
            if changed:
                break
    return "".join(parts)
