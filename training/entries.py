"""A lexicon as it is built and stored."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.lexicon import ENDING_MARK, LONGEST_ENDING
from training.characters import lines

CLOSED_CLASSES = {
    "stop": f.FUNCTION,
    "function": f.FUNCTION,
    "numeral": f.NUMERAL,
    "auxiliary": f.AUXILIARY,
    "preposition": f.PREPOSITION,
    "determiner": f.DETERMINER,
}

TRAITS = {
    "link": f.LINK,
    "prefix": f.PREFIX,
    "also_name": f.OFTEN_NAME,
    "company": f.COMPANY,
    "copula": f.COPULA,
    "computing": f.COMPUTING,
}


@dataclass
class Entry:
    zipf: float = 0
    word_class: int = f.NOUN
    traits: int = 0
    kind: int = 0
    marked: float = 0
    change: tuple[int, str] = (0, "")


@cache
def word_list(code: str, name: str) -> list[str]:
    profile = tomllib.loads((Path(__file__).parent / f"profiles/{code}.toml").read_text(encoding="utf-8"))
    return profile.get("words", {}).get(name, "").split()


def change(word: str, singular: str) -> tuple[int, str]:
    """How many characters to cut, and what to add."""
    shared = next((at for at, pair in enumerate(zip_longest(word, singular)) if pair[0] != pair[1]), len(word))
    fits = len(singular) - shared <= f.ENTRY_COLUMNS - f.ENDING
    return (len(word) - shared, singular[shared:]) if fits else (0, "")


def changed(word: str, entry: Entry) -> str:
    return word[: len(word) - entry.change[0]] + entry.change[1]


def apply_word_lists(code: str, entries: dict[str, Entry]) -> None:
    for name, trait in (("vague", f.VAGUE), ("empty", f.EMPTY), ("hollow", f.HOLLOW | f.VAGUE)):
        listed = set(word_list(code, name))
        for word in listed:
            entries.setdefault(word, Entry())
        for word, entry in entries.items():
            if word in listed or changed(word, entry) in listed:
                entry.traits |= trait
    for name, word_class in CLOSED_CLASSES.items():
        for word in word_list(code, name):
            entries[word] = replace(entries.get(word, Entry(5)), word_class=word_class, traits=f.STOP, change=(0, ""))
    for name, trait in TRAITS.items():
        for word in word_list(code, name):
            entries.setdefault(word, Entry()).traits |= trait


def endings(examples: Iterable[tuple[str, Entry]], fewest: int = 12) -> dict[str, Entry]:
    """Entries for unlisted words: for each ending, what most of the examples with that ending have."""
    classes: dict[str, Counter] = defaultdict(Counter)
    changes: dict[str, Counter] = defaultdict(Counter)
    for word, entry in examples:
        for length in range(1, min(LONGEST_ENDING, len(word) - 2) + 1):
            classes[word[-length:]][entry.word_class, entry.kind] += 1
            changes[word[-length:]][entry.change if entry.change[0] <= length else (0, "")] += 1
    found = {ENDING_MARK: Entry()}
    for ending in sorted(classes, key=lambda ending: (len(ending), ending)):
        if classes[ending].total() >= fewest:
            word_class, kind = classes[ending].most_common(1)[0][0]
            entry = Entry(word_class=word_class, kind=kind, change=changes[ending].most_common(1)[0][0])
            if entry != by_ending(found, "__" + ending):
                found[ENDING_MARK + ending] = entry
    return found


def by_ending(entries: dict[str, Entry], word: str) -> Entry:
    lengths = range(max(0, min(LONGEST_ENDING, len(word) - 2)), -1, -1)
    return next(entries[key] for length in lengths if (key := ENDING_MARK + word[len(word) - length :]) in entries)


def save(name: str, lexicons: dict[str, dict[str, Entry]]) -> None:
    arrays = {}
    for code, entries in lexicons.items():
        words = sorted(entries)
        rows = np.zeros((len(words), f.ENTRY_COLUMNS), np.uint16)
        for row, entry in zip(rows, map(entries.__getitem__, words), strict=True):
            cut, ending = entry.change
            values = [round(10 * entry.zipf), entry.word_class, entry.traits, entry.kind, round(entry.marked), cut]
            row[: f.ENDING + len(ending)] = [*values, *map(ord, ending)]
        arrays |= {f"{code}.words": lines(words), f"{code}.columns": np.ascontiguousarray(rows.T)}
    np.savez_compressed(DATA / f"lexicon-{name}.npz", **arrays)
