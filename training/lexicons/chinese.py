"""The Chinese lexicon, from the tables of jieba."""

from importlib.resources import files

import stopwordsiso

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from training.lexicons.entries import Entry, apply_word_lists
from training.sources import Source

# jieba's parts of speech that can be in a term. A Chinese word's KIND is the place of its part here.
CHINESE_PARTS = {
    **{"unlisted": f.NOUN, "n": f.NOUN, "nr": f.NAME, "ns": f.NAME, "nt": f.NAME, "nz": f.NOUN, "nrt": f.NAME},
    **{"nrfg": f.NAME, "vn": f.GERUND, "v": f.VERB, "a": f.ADJECTIVE, "an": f.NOUN, "b": f.ADJECTIVE, "j": f.NOUN},
    **{"l": f.NOUN, "i": f.NOUN, "s": f.NOUN, "ng": f.NOUN, "other": f.NOUN},
}


def build(own: Source) -> dict[str, Entry]:
    zipfs = own.frequencies(400_000)
    idf = dict(line.split() for line in (files("jieba") / "analyse" / "idf.txt").read_text("utf-8").splitlines())
    kinds = {part: kind for kind, part in enumerate(CHINESE_PARTS)}
    entries = {AFFIX_MARK: Entry(marked=90)}
    for word, count, part in map(str.split, (files("jieba") / "dict.txt").read_text("utf-8").splitlines()):
        if word.isascii() or (int(count) < 12 and zipfs.get(word, 0) < 2.2 and part[0] in "nv"):
            continue
        entry = entries[word] = Entry(zipfs.get(word, 0), marked=2 * round(3.5 * float(idf.get(word, 12))))
        # The dictionary files many rare terms under odd parts, so only common words are trusted to be function words.
        closed = part[0] in "cdefmopqrtuyz" and (entry.zipf > 3.3 or (part[0] in "mrt" and len(word) < 3))
        part = part if part in kinds else "other"
        entry.word_class, entry.kind = CHINESE_PARTS[part], kinds[part]
        if closed:
            entry.word_class, entry.traits = f.FUNCTION, f.STOP
    for word in stopwordsiso.stopwords(own.code):
        entries[word] = Entry(zipfs.get(word, 0), f.FUNCTION, f.STOP)
    entries |= {word: Entry(zipfs[word], f.ADJECTIVE, f.HOLLOW) for word in own.words("prefix")}
    apply_word_lists(own, entries)
    return entries
