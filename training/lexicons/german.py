"""The German lexicon. Nouns and their genders are Wiktionary's, by way of german-nouns; the rest is simplemma's."""

import csv
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.profiles import GENDERS
from training.lexicons import inflected
from training.lexicons.entries import Entry, change
from training.sources import Source, package_folder

# simplemma has some of these only as nouns: "die Erneuerbaren".
ADJECTIVE = re.compile("(.{4,}(?:(?<!nach)bar|lich|(?<![eftw])isch)e)[mnrs]?")
PARTICIPLE = re.compile("(.{3,}(?:end|iert)e|.*ge.{2,}te|verein(?:ig)?te)[mnrs]?")
GENDER_NAMES = {"m": "masculine", "f": "feminine", "n": "neuter", "": "plural"}


class Noun(NamedTuple):
    lemma: str
    gender: int
    only_plural: bool  # The form is no singular's.
    is_name: bool


class German(inflected.Paradigms):
    @cached_property
    def nouns(self) -> dict[str, list[Noun]]:
        """By each form, in small letters."""
        found = defaultdict(list)
        with (package_folder("german_nouns") / "nouns.csv").open(encoding="utf-8") as table:
            for row in csv.DictReader(table):
                lemma, is_name = row["lemma"], bool(re.search("name|Toponym", row["pos"]))
                if not lemma.isalpha() or "adjektivisch" in row["pos"] or lemma.isupper():
                    continue
                forms = {
                    number: {form for case, form in row.items() if number in case and form}
                    for number in ("singular", "plural")
                }
                gender = row["genus"] or row["genus 1"]
                kind = (
                    GENDERS.index(GENDER_NAMES[gender]) if gender or (forms["plural"] and not forms["singular"]) else 0
                )
                for form in {lemma, *forms["singular"], *forms["plural"]}:
                    found[form.lower()].append(
                        Noun(lemma.lower(), kind, form not in forms["singular"] | {lemma}, is_name)
                    )
        return found

    def knows(self, word: str) -> bool:
        return word in self.nouns or super().knows(word)

    def words(self) -> list[str]:
        """wordfreq writes "ß" as "ss"."""
        words = super().words()
        common = set(words)
        spelled = sorted({form.lower() for form in (*self.lemmas, *self.nouns) if "ß" in form})
        return words + [form for form in spelled if form.casefold() in common]

    def is_adjective(self, lemma: str) -> bool:
        forms = self.forms.get(lemma, [])
        return any(form.endswith(("em", "es")) for form in forms) and not lemma.endswith(("en", "ern", "eln"))

    def entry(self, word: str) -> Entry:
        entry, lemma, name = Entry(self.zipf(word)), self.lemmas.get(word), self.lemmas.get(word.capitalize())
        lemma = lemma if lemma and lemma.islower() else None
        found = ADJECTIVE.fullmatch(word) if not (lemma and lemma.endswith("en")) else None
        # The past tense also ends in -te and -ten, but has no "ge".
        if found := found or (
            PARTICIPLE.fullmatch(word)
            if lemma and word not in self.nouns and not word.endswith(("ierte", "ierten"))
            else None
        ):
            return Entry(entry.zipf, f.ADJECTIVE, change=change(word, found[1]))
        noun = self.noun(word)
        if lemma and self.is_adjective(lemma):
            if word != lemma:
                return Entry(entry.zipf, f.ADJECTIVE, change=change(word, re.sub("(?<=e)[mnrs]$", "", word)))
            return Entry(entry.zipf, f.ADVERB, kind=noun.gender if noun and noun.lemma == word else 0)
        if noun:
            is_rare = self.zipf(noun.lemma) < entry.zipf - 1.2
            entry.word_class, entry.kind = f.NAME if noun.is_name else f.NOUN, noun.gender
            entry.cue = f.PLURAL if noun.only_plural else 0
            entry.change = (0, "") if is_rare or word in self.own.words("invariant") else change(word, noun.lemma)
        elif name and name[0].isupper() and len(name) < 10:
            entry.word_class = f.NAME if set(self.forms[name]) <= {name, f"{name}s"} else f.NOUN
            entry.change = (
                change(word, name.lower()) if word == f"{name.lower()}s" and self.zipf(name) > entry.zipf else (0, "")
            )
        elif lemma and not (name and name[0].isupper()):
            entry.word_class = f.VERB if self.class_of(lemma) == f.VERB else f.ADVERB
        elif len(word) < 10:
            entry.word_class = f.NAME
        elif not self.is_borrowed(word):
            entry.traits = f.UNSURE
        return entry

    def noun(self, word: str) -> Noun | None:
        """A word is its own dictionary form where it can be, unless it is mostly a commoner noun's plural."""

        def merit(noun: Noun) -> tuple[float, bool]:
            return self.zipf(noun.lemma) + (0.3 if noun.lemma == word else 0) - noun.is_name, noun.only_plural

        return max(self.nouns.get(word, []), key=merit, default=None)


def build(own: Source) -> dict[str, Entry]:
    return inflected.build(own, German)
