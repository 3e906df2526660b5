"""Aliases and block lists, applied to the names of tags."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.tagging.config.patterns import Pattern
from tagwright.tagging.method import Tag
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.vocabulary.concepts import tidy
from tagwright.tagging.vocabulary.phrase_finder import Phrases, compile_phrases, find_phrases, units_of

# A tag's name, and the language of the text that it was given to.
Name = tuple[str, str]
# Of a hundred uses of an English word.
_MOSTLY_CAPITAL = 80


def final_aliases(aliases: Mapping[str, str]) -> dict[str, str]:
    """With chains followed to their end: a to b and b to c make a to c."""
    steps = {tidy(alias).casefold(): tidy(tag) for alias, tag in aliases.items()}
    if not all(steps) or not all(steps.values()):
        raise TagwrightError("An alias or its tag is empty. To drop a tag, put it under `block`.")
    ends: dict[str, str] = {}
    for alias in steps:
        passed = {(step := alias): None}
        while step not in ends and (following := steps[step].casefold()) in steps and following != step:
            if following in passed:
                raise TagwrightError(f"The aliases {step!r} and {following!r} lead to each other. Keep one direction.")
            passed[step := following] = None
        ends |= dict.fromkeys(passed, ends.get(step, steps[step]))
    return {tidy(alias): ends[tidy(alias).casefold()] for alias in aliases}


class _Finder:
    """Finds listed phrases in names, in any case and number, as a vocabulary's are found in texts."""

    def __init__(self, phrases: Iterable[str]) -> None:
        # Tags are in lower case, so a capital can be no evidence here.
        self.phrases = [phrase.lower() for phrase in phrases]
        self._compiled: dict[str, Phrases] = {}

    def find(self, names: Sequence[Name]) -> dict[Name, tuple[str, list[tuple[int, int, int, bool]]]]:
        """For each name that has any: its plain text, and each phrase's number, span and whether it is all of it."""
        found: dict[Name, tuple[str, list[tuple[int, int, int, bool]]]] = {}
        if not names or not self.phrases:
            return found
        batch = Batch([Text("", name, language) for name, language in names])
        units, languages = units_of(batch), np.array([language for _, language in names])
        for language in set(languages.tolist()):
            if language not in self._compiled:
                self._compiled[language] = compile_phrases(self.phrases, language)
            matches = find_phrases(self._compiled[language], units, np.flatnonzero(languages == language))
            for text, phrase, first, last in zip(*(column.tolist() for column in matches), strict=True):
                low, high = units.first[text], units.first[text + 1] - 1
                base = units.start[low]
                spans = found.setdefault(names[text], (batch.joined[base : units.end[high]], []))[1]
                spans.append((phrase, units.start[first] - base, units.end[last] - base, (first, last) == (low, high)))
        return found


def _names(rows: list[list[Tag]], languages: Sequence[str]) -> list[Name]:
    return list({(tag.name, language) for tags, language in zip(rows, languages, strict=True) for tag in tags})


class Aliases:
    def __init__(self, aliases: Mapping[str, str]) -> None:
        # A tag that differs from an alias's target only in case or number takes its spelling too.
        self.targets = [*aliases.values(), *aliases.values()]
        self.count = len(aliases)
        self.finder = _Finder([*aliases, *aliases.values()])

    def apply(self, rows: list[list[Tag]], batch: Batch, inside: bool) -> list[list[Tag]]:
        """`inside` also replaces an alias that is part of a longer tag, "k8s cluster", unless that tag is a name."""
        renamed, rewritten = {}, {}
        for name, (text, spans) in self.finder.find(_names(rows, batch.languages)).items():
            if spans[0][3]:
                renamed[name] = self.targets[spans[0][0]]
            elif inside and (aliased := [span for span in spans if span[0] < self.count]):
                reached, rest = len(text), text
                for phrase, start, end, _ in reversed(aliased):
                    if end <= reached:
                        text, reached = text[:start] + self.targets[phrase].lower() + text[end:], start
                        rest = f"{rest[:start]} {rest[end:]}"
                rewritten[name] = text, rest
        others = dict(
            zip(rewritten, _other_words([(rest, name[1]) for name, (_, rest) in rewritten.items()]), strict=True)
        )
        changed = []
        for number, (tags, language) in enumerate(zip(rows, batch.languages, strict=True)):
            kept: dict[str, Tag] = {}
            for tag in tags:
                new = renamed.get(name := (tag.name, language), tag.name)
                if name in rewritten and not _is_name(tag, others[name], batch.plain[number].body):
                    new = rewritten[name][0]
                kept.setdefault(new, tag if new == tag.name else Tag(new, tag.score, tag.spelling))
            changed.append(list(kept.values()))
        return changed


class _Word(NamedTuple):
    """A word that stands beside an alias in a tag."""

    form: str
    is_usually_name: bool
    # False in a language whose every noun has a capital.
    capital_tells: bool


def _other_words(rests: list[Name]) -> list[list[_Word]]:
    if not rests:
        return []
    batch = Batch([Text("", rest, language) for rest, language in rests])
    words = batch.words
    traits = words.traits[words.language]
    named = np.where(traits["tagged"], words.entry[:, f.MARKED] > _MOSTLY_CAPITAL, words.word_class == f.NAME)
    described = list(map(_Word, batch.forms, named.tolist(), (~traits["capital_nouns"]).tolist()))
    tokens = (words.of_token[start:end].tolist() for start, end in pairwise(batch.tokens.first.tolist()))
    return [[described[word] for word in own if not words.stop[word]] for own in tokens]


def _is_name(tag: Tag, others: list[_Word], body: str) -> bool:
    """Whether the words beside an alias make a name with it: "Thomas Jefferson", "Thomas Cook"."""
    written = tag.spelling or tag.name
    if written.islower():
        # A text without capitals shows nothing, so the lexicon decides.
        return any(word.is_usually_name for word in others) and body.islower()
    capitals = [word.lower() for word in re.findall(r"\w+", written) if word[0].isupper()]
    for word in others:
        # Titles give any word a capital.
        means_it = word.is_usually_name or (word.capital_tells and written in body and not written.isupper())
        if means_it and len(capitals) > 1 and any(own.startswith(word.form[:-2] or word.form) for own in capitals):
            return True
    return False


class BlockList:
    def __init__(self, words: Iterable[str], patterns: Iterable[str]) -> None:
        self.finder = _Finder(words)
        self.patterns = [Pattern(pattern) for pattern in patterns]

    def apply(
        self, rows: list[list[Tag]], languages: Sequence[str], inside: bool, is_term: Callable[[str], bool]
    ) -> list[list[Tag]]:
        """`inside` also drops a tag that has a blocked word among others, unless it is one of the user's terms."""
        names = _names(rows, languages)
        found = self.finder.find(names)
        blocked = {name for name, (_, spans) in found.items() if spans[0][3] or (inside and not is_term(name[0]))}
        for pattern in self.patterns:
            blocked.update(name for name in names if pattern.is_in(name[0]))
        pairs = zip(rows, languages, strict=True)
        return [[tag for tag in tags if (tag.name, language) not in blocked] for tags, language in pairs]
