"""A language's own rules of letter case, accents and vowel marks."""

from functools import cache

from tagwright.tagging.text.characters import Characters, characters
from tagwright.tagging.text.languages.profiles import PROFILES, Letters


def letters_of(language: int) -> Characters:
    """The table of characters as this language reads them. A mark that it ignores has the form 0."""
    return amended(PROFILES[language].letters)


@cache
def amended(letters: Letters | None) -> Characters:
    if letters is None:
        return characters()
    kind, lower, folded = characters()
    lower, folded = lower.copy(), folded.copy()
    for big, small in zip(*letters.lower, strict=True):
        lower[ord(big)] = folded[ord(big)] = ord(small)
    for variant, usual in zip(*letters.alike, strict=True):
        folded[lower == ord(variant)] = ord(usual)
    for mark in letters.ignored:
        lower[ord(mark)] = folded[ord(mark)] = 0
    return Characters(kind, lower, folded)
