"""A language's file in profiles/, and the word frequencies that go with it."""

import importlib.util
import math
import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import wordfreq

from tagwright.tagging.text.languages.profiles import Profile

FOLDER = Path(__file__).parent / "profiles"


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    """A profile's `[lexicon]` table: how its lexicon is built."""

    builder: str = "plain"  # A module of training/lexicons/.
    size: int = 2000  # How many of the commonest words are listed.
    wordfreq: str | None = None  # wordfreq's code for the language, where it is another.
    # Patterns by word class: "verb", "adjective" or "adverb". They are searched for in a word's paradigm, which is its
    # dictionary form and all its forms: "ride: ride rides rode ". A word that fits none is a noun.
    paradigms: dict[str, str] = {}
    # The same, searched for in the word itself. They are tried first.
    forms: dict[str, str] = {}
    # Patterns by gender, searched for in a noun's paradigm. The first that fits counts.
    genders: dict[str, str] = {}
    # The rest of a noun after its dictionary form, in the forms that can be part of a phrase. Empty for all.
    in_phrases: str = ""
    # For accents that move: list every form of the common nouns and adjectives, and guess none from its ending.
    all_forms: bool = False
    # Also list every dictionary form, so that the endings of rare words can be taken off.
    all_lemmas: bool = False
    # Nouns have many forms, and names have them too. Words that the dictionary lacks are grouped by analogy.
    names_inflect: bool = False
    # The definite article, where it is written as part of its noun, and whether a noun's tag usually keeps it.
    article: str = ""
    keeps_article: bool = False


class Source:
    def __init__(self, code: str) -> None:
        table: dict[str, Any] = tomllib.loads((FOLDER / f"{code}.toml").read_text(encoding="utf-8"))
        self.code = code
        self._lists: dict[str, str] = table.pop("words", {})
        self.recipe = msgspec.convert(table.pop("lexicon", {}), Recipe)
        self.profile = msgspec.convert({"code": code} | table, Profile)

    def words(self, name: str) -> list[str]:
        """One of its `[words]` lists."""
        return self._lists.get(name, "").split()

    def frequencies(self, most: int) -> dict[str, float]:
        """The Zipf values of the commonest words."""
        if self.profile.usual_for == "thai":
            return _thai_frequencies()
        code, found = self.recipe.wordfreq or self.code, {}
        if code not in wordfreq.available_languages("best"):
            return found
        for centibels, words in enumerate(wordfreq.get_frequency_list(code, "best" if most > 20_000 else "small")):
            found |= {word: 9 - centibels / 100 for word in words if word[0].isalpha()}
            if len(found) >= most:
                break
        return found


source = cache(Source)


def package_folder(name: str) -> Path:
    """For a package whose tables alone are read, since importing it would load models."""
    return Path(next(iter(importlib.util.find_spec(name).submodule_search_locations)))


def _thai_frequencies() -> dict[str, float]:
    rows = (package_folder("pythainlp") / "corpus" / "tnc_freq.txt").read_text("utf-8-sig").splitlines()
    counts = {unicodedata.normalize("NFKC", word): int(count) for word, count in (row.split("\t") for row in rows)}
    total = sum(counts.values())
    words = (word for word, count in counts.items() if count >= 8 and re.fullmatch("[\u0e01-\u0e4e]{2,}", word))
    return {word: 9 + math.log10(counts[word] / total) for word in words}


def lines(words: list[str]) -> np.ndarray:
    return np.frombuffer("".join(word + "\n" for word in words).encode(), np.uint8)
