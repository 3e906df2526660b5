"""Lexicons for the Romance languages, where only the plural comes off and adjectives keep their gender."""

import re

from tagwright.tagging.text import flags as f
from training.lexicons import inflected
from training.lexicons.entries import Entry, change
from training.sources import Source


class Romance(inflected.Paradigms):
    def is_verb(self, lemma: str) -> bool:
        return len(self.forms.get(lemma, [])) > 6 and self.class_of(lemma) == f.VERB

    def only_looks_like_verb(self, word: str, lemma: str) -> bool:
        """The words "solar" and "militares" are also forms of verbs, whose participles are rarer than their plurals."""
        found = re.fullmatch("(.{3,})ar(?:e|es|i)?", word)
        if not found or lemma.removesuffix("e") != found[1] + "ar":
            return False
        participle = max(self.zipf(found[1] + ending) for ending in ("ado", "ato", "ando"))
        return self.zipf(found[1] + ("ari" if lemma.endswith("e") else "ares")) > participle

    def unknown_word(self, word: str, entry: Entry) -> None:
        """A plural in -s is safe to take off where the singular is about as common."""
        singulars = inflected.swaps(word, self.own.words("plurals")) if word.endswith("s") and len(word) > 5 else []
        singular = max(singulars, key=self.zipf, default="")
        if self.zipf(singular) > entry.zipf - 0.7:
            entry.change = change(word, singular)
        else:
            super().unknown_word(word, entry)

    def common_word(self, word: str, lemma: str, entry: Entry) -> None:
        if self.is_verb(lemma) and not self.only_looks_like_verb(word, lemma):
            entry.word_class = f.VERB
            return
        singulars = inflected.swaps(word, self.own.words("plurals"))
        looks_plural = any(self.zipf(form) > entry.zipf - 0.7 for form in singulars)
        # A feminine adjective can be listed as a noun of its own: "classica".
        singulars = [
            form
            for form in singulars
            if lemma in (form, self.lemmas.get(form)) or (form in self.lemmas and form[:-1] == lemma[:-1])
        ]
        singular = max(singulars, key=self.zipf) if singulars and word != lemma else word
        if self.zipf(singular) > entry.zipf - 1.2:
            entry.change = change(word, singular)
        entry.cue = f.PLURAL if looks_plural and entry.change == (0, "") else 0
        infinitives = filter(self.is_verb, inflected.swaps(word, self.own.words("verb_forms")))
        if re.search("mente?$", word) and len(self.forms[lemma]) < 2:
            entry.word_class = f.ADVERB
        elif any(self.zipf(verb) > entry.zipf - 0.7 for verb in infinitives):
            entry.word_class, entry.traits = f.VERB, f.ALSO_NOUN


def build(own: Source) -> dict[str, Entry]:
    return inflected.build(own, Romance)
