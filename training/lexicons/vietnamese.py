"""The Vietnamese lexicon: wordfreq's syllables and pyvi's words, with the classes that pyvi gives them."""

import re

from pyvi import ViPosTagger

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from training.lexicons.entries import Entry, apply_word_lists, stop_words
from training.sources import Source, package_folder

CLASSES = {"N": f.NOUN, "Ny": f.NOUN, "Np": f.NOUN, "V": f.GERUND, "A": f.VERB}
# The tone mark of "hoà" is also written "hòa".
TONES = dict(
    zip(
        ["oà", "oá", "oả", "oã", "oạ", "oè", "oé", "oẻ", "oẽ", "oẹ", "uỳ", "uý", "uỷ", "uỹ", "uỵ"],
        ["òa", "óa", "ỏa", "õa", "ọa", "òe", "óe", "ỏe", "õe", "ọe", "ùy", "úy", "ủy", "ũy", "ụy"],
        strict=True,
    )
)


def spellings(word: str) -> set[str]:
    found = {word}
    for one, other in TONES.items():
        found |= {
            re.sub(rf"{old}\b", new, own) for own in found for old, new in ((one, other), (other, one)) if old in own
        }
    return found


def build(own: Source) -> dict[str, Entry]:
    zipfs = own.frequencies(own.recipe.size)
    listed = (package_folder("pyvi") / "models" / "words.txt").read_text("utf-8").lower().splitlines()
    entries = {}
    for word in {*zipfs, *(word for word in listed if 0 < word.count(" ") < 4)}:
        part = ViPosTagger.postagging(word.replace(" ", "_"))[1][0]
        # The tagger takes any word that it has not seen for foreign.
        word_class = CLASSES.get(part, f.FUNCTION if zipfs.get(word, 5) > 4 and part not in "FX" else f.NOUN)
        # A verb of several syllables is as often a noun: "xuất khẩu".
        word_class = word_class if word_class != f.GERUND else f.NOUN if " " in word else f.VERB
        for spelling in spellings(word):
            entries[spelling] = Entry(zipfs.get(word, 0), word_class, f.STOP if word_class == f.FUNCTION else 0)
    entries |= {word: Entry(zipfs.get(word, 0), f.FUNCTION, f.STOP) for word in stop_words(own) if word in entries}
    apply_word_lists(own, entries)
    return entries | {AFFIX_MARK: Entry()}
