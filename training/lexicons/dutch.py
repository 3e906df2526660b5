"""The Dutch lexicon. Adjectives stay as they are written, since we do not know which nouns take "het"."""

import re

from tagwright.tagging.text import flags as f
from training.lexicons import inflected
from training.lexicons.entries import Entry, change
from training.sources import Source


class Dutch(inflected.Paradigms):
    def is_adjective(self, lemma: str) -> bool:
        # A noun's forms in -e are diminutives, or old and rare.
        forms = (form for form in self.forms.get(lemma, []) if form != lemma and re.search("(?<![jki])e$|ijke$", form))
        return any(self.zipf(form) > max(1, self.zipf(lemma) - 1) for form in forms)

    def common_word(self, word: str, lemma: str, entry: Entry) -> None:
        entry.word_class = f.ADJECTIVE if self.is_adjective(lemma) else self.class_of(lemma)
        if entry.word_class == f.NOUN and self.zipf(lemma) > entry.zipf - 1.5:
            entry.change = change(word, lemma.lower())


def build(own: Source) -> dict[str, Entry]:
    return inflected.build(own, Dutch)
