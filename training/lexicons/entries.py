"""A lexicon as it is built and stored."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import stopwordsiso

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from tagwright.tagging.text.languages.letters import amended
from tagwright.tagging.text.word_hashes import hash_words
from training.sources import Source, lines, source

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


CUES = {
    "unit": f.UNIT,
    "label": f.LABEL,
    "grade": f.GRADE,
    "honorific": f.HONORIFIC,
    "particle": f.PARTICLE,
    "bound": f.BOUND,
}
# An ending is sure where this share of the words that have it, and this many, change alike.
SURE_SHARE, SURE_WORDS = 0.94, 30


@dataclass
class Entry:
    zipf: float = 0
    word_class: int = f.NOUN
    traits: int = 0
    kind: int = 0
    marked: float = 0
    cue: int = 0
    change: tuple[int, str] = (0, "")


def stop_words(own: Source) -> list[str]:
    return sorted(unicodedata.normalize("NFKC", word) for word in stopwordsiso.stopwords(own.code))


def change(word: str, singular: str) -> tuple[int, str]:
    """How many characters to cut, and what to add."""
    shared = next((at for at, pair in enumerate(zip_longest(word, singular)) if pair[0] != pair[1]), len(word))
    fits = len(singular) - shared <= f.ENTRY_COLUMNS - f.ENDING
    return (len(word) - shared, singular[shared:]) if fits else (0, "")


def changed(word: str, entry: Entry) -> str:
    return word[: max(0, len(word) - entry.change[0])] + entry.change[1]


def apply_word_lists(own: Source, entries: dict[str, Entry]) -> None:
    for name, trait in (("vague", f.VAGUE), ("empty", f.EMPTY), ("hollow", f.HOLLOW | f.VAGUE)):
        listed = {word.replace("_", " ") for word in own.words(name)}
        for word in listed:
            entries.setdefault(word, Entry())
        for word, entry in entries.items():
            if word in listed or changed(word, entry) in listed:
                entry.traits = (entry.traits | trait) & ~f.UNSURE
    for name, word_class in CLOSED_CLASSES.items():
        for word in own.words(name):
            entries[word] = replace(entries.get(word, Entry(5)), word_class=word_class, traits=f.STOP, change=(0, ""))
    for name, trait in TRAITS.items():
        for word in own.words(name):
            entries.setdefault(word, Entry()).traits |= trait
    for name, cue in CUES.items():
        # The lists of "und" hold for every language.
        listed = {*own.words(name), *source("und").words(name)}
        for word in listed:
            entries.setdefault(word, Entry(2))
        for word, entry in entries.items():
            if word in listed or (cue == f.UNIT and changed(word, entry) in listed):
                entry.cue, entry.traits = cue, entry.traits & ~f.UNSURE


def endings(
    examples: Iterable[tuple[str, Entry]], longest: int, checked: bool, ever_sure: bool = True, fewest: int = 12
) -> dict[str, Entry]:
    """Entries for unlisted words: for each ending, what most of the examples with that ending have.

    Where they are `checked`, endings whose examples disagree are marked UNSURE, as all are unless `ever_sure`.
    """
    classes: dict[str, Counter] = defaultdict(Counter)
    changes: dict[str, Counter] = defaultdict(Counter)
    for word, entry in examples:
        for length in range(1, min(longest, len(word) - 2) + 1):
            classes[word[-length:]][entry.word_class, entry.kind] += 1
            changes[word[-length:]][entry.change if entry.change[0] <= length else (0, "")] += 1
    found = {AFFIX_MARK: Entry(traits=f.UNSURE if checked else 0)}
    for ending in sorted(classes, key=lambda ending: (len(ending), ending)):
        if classes[ending].total() >= fewest:
            word_class, kind = classes[ending].most_common(1)[0][0]
            entry = Entry(word_class=word_class, kind=kind, change=changes[ending].most_common(1)[0][0])
            alike = changes[ending][entry.change]
            shorter = by_ending(found, "__" + ending)
            # A short ending is also that of many foreign words, though most of those take a plural's "s" as well.
            is_sure = alike >= SURE_SHARE * changes[ending].total() and len(ending) >= 4 - (
                entry.change == (1, "") and ending.endswith("s")
            )
            if checked and not (
                ever_sure and is_sure and (alike >= SURE_WORDS or (shorter.change, shorter.traits) == (entry.change, 0))
            ):
                # Such a change is made only where it gives a listed word, so one that few have is worth trying.
                others = [own for own, _ in changes[ending].most_common(2) if own != (0, "")]
                entry.traits, entry.change = f.UNSURE, others[0] if others else (0, "")
            if entry != shorter:
                found[AFFIX_MARK + ending] = entry
    return found


def by_ending(entries: dict[str, Entry], word: str) -> Entry:
    lengths = range(max(0, len(word) - 2), -1, -1)
    return next(entries[key] for length in lengths if (key := AFFIX_MARK + word[len(word) - length :]) in entries)


def save(own: Source, entries: dict[str, Entry]) -> None:
    """Of words that the language compares as one, the commonest is kept."""
    by_use = sorted(entries, key=lambda word: (entries[word].zipf, word))
    words = sorted(dict(zip(hash_words(by_use, amended(own.profile.letters)).tolist(), by_use, strict=True)).values())
    rows = np.zeros((len(words), f.ENDING + 1 + max(len(entry.change[1]) for entry in entries.values())), np.uint16)
    for row, entry in zip(rows, map(entries.__getitem__, words), strict=True):
        cut, ending = entry.change
        values = [round(10 * entry.zipf), entry.word_class, entry.traits, entry.kind, round(entry.marked), entry.cue]
        row[: f.ENDING + len(ending)] = [*values, cut, *map(ord, ending)]
    columns = np.ascontiguousarray(rows.T[: f.ENTRY_COLUMNS])
    np.savez_compressed(DATA / f"lexicon-{own.code}.npz", words=lines(words), columns=columns)


def load(code: str) -> dict[str, Entry]:
    """The shipped lexicon."""
    with np.load(DATA / f"lexicon-{code}.npz") as stored:
        words, rows = stored["words"].tobytes().decode().split("\n")[:-1], stored["columns"].T.tolist()
    return {
        word: Entry(
            row[f.ZIPF] / 10, *row[f.CLASS : f.CUT], (row[f.CUT], "".join(map(chr, row[f.ENDING :])).rstrip("\0"))
        )
        for word, row in zip(words, rows, strict=True)
    }
