"""Lexicons for Arabic and Hebrew, which write "and", "in" and "the" as part of the next word.

simplemma knows few such forms, so frequencies decide: a word is rarer with a prefix than without, and only a noun or
an adjective is common with the article.
"""

import re

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from training.lexicons.entries import Entry, apply_word_lists, stop_words
from training.lexicons.inflected import CLASSES, Paradigms
from training.sources import Source


class Semitic(Paradigms):
    def takes_article(self, word: str) -> bool:
        return self.zipf(self.recipe.article + word) > max(1.5, self.zipf(word) - 1.3)

    def without_prefix(self, word: str) -> str:
        """The word less its conjunctions and prepositions."""
        if self.takes_article(word):
            return word
        for rule in self.own.words("proclitics"):
            prefix, _, restored = rule.partition(":")
            rest = restored + word.removeprefix(prefix)
            lead = 1 if word in self.lemmas else 0.1
            if (
                word.startswith(prefix)
                and len(rest) > 2 - (word not in self.lemmas)
                and self.zipf(rest) > self.zipf(word) + lead
            ):
                return self.without_prefix(rest)
        return word

    def without_article(self, word: str) -> str:
        rest = word.removeprefix(self.recipe.article)
        is_word = len(rest) > 1 and self.zipf(rest) > self.zipf(word) - 1.5
        return rest if is_word and not self.takes_article(word) and self.lemmas.get(word, rest) != word else word

    def entry(self, word: str) -> Entry:
        unprefixed = self.without_prefix(word)
        is_verb = self.class_of(self.lemmas.get(unprefixed, unprefixed)) == f.VERB
        bare = unprefixed if is_verb else self.without_article(unprefixed)
        lemma, is_nominal = self.lemmas.get(bare, bare), bare != unprefixed or self.takes_article(bare)
        entry = Entry(self.zipf(word), cue=f.OBLIQUE if unprefixed != word else 0)
        fits = (name for name, pattern in self.recipe.forms.items() if re.search(pattern, bare))
        shape = CLASSES.get(next(fits, ""))
        if not is_nominal and (self.class_of(lemma) == f.VERB or shape == f.VERB):
            entry.word_class = f.VERB
        elif is_nominal and shape == f.ADJECTIVE and self.zipf(lemma) > self.zipf(bare) - 0.5:
            entry.word_class = f.ADJECTIVE
        # A noun that the dictionary knows only as a verb's form keeps its own.
        if not self.takes_article(lemma) or self.class_of(lemma) == f.VERB or self.zipf(lemma) < self.zipf(bare) - 1:
            lemma = bare
        if shape == f.VERB and lemma[0] != bare[0]:
            lemma = bare
        if self.recipe.keeps_article and self.zipf(self.recipe.article + lemma) > self.zipf(lemma) - 0.7:
            lemma = self.recipe.article + lemma
        if lemma != word and len(lemma) <= f.ENTRY_COLUMNS - f.ENDING:
            entry.change = (f.WHOLE_WORD, lemma)
        return entry


def build(own: Source) -> dict[str, Entry]:
    paradigms, stops = Semitic(own), {*stop_words(own), *own.words("function")} - set(own.words("content"))
    entries = {}
    for word in {*paradigms.words(), *stops}:
        is_stop = word in stops or paradigms.without_prefix(word) in stops or paradigms.zipf(word) >= 6.2
        entries[word] = Entry(paradigms.zipf(word) or 3, f.FUNCTION, f.STOP) if is_stop else paradigms.entry(word)
    for form, lemma in paradigms.lemmas.items():
        if paradigms.class_of(lemma) == f.VERB:
            entries.setdefault(form, Entry(2, f.VERB))
    apply_word_lists(own, entries)
    for rule in own.words("proclitics"):
        if ":" not in rule:
            entries[rule + AFFIX_MARK] = Entry()
    for rule in own.words("sure_proclitics"):
        prefix, _, rest = rule.partition("+")
        entries[prefix + rest + AFFIX_MARK] = Entry(change=(len(prefix), ""))
    return entries | {AFFIX_MARK: Entry()}
