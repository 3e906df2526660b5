"""A lexicon of stop words and the commonest words, with no classes and no dictionary forms."""

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from training.lexicons.entries import Entry, apply_word_lists, stop_words
from training.sources import Source


def build(own: Source) -> dict[str, Entry]:
    zipfs = own.frequencies(own.recipe.size)
    entries = {word: Entry(zipf) if zipf < 6 else Entry(zipf, f.FUNCTION, f.STOP) for word, zipf in zipfs.items()}
    entries |= {word: Entry(zipfs.get(word, 4), f.FUNCTION, f.STOP) for word in stop_words(own)}
    apply_word_lists(own, entries)
    return entries | {AFFIX_MARK: Entry()}
