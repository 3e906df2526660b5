"""Build the lexicons: python -m training.lexicons SHARED WORDNET WORK [LANGUAGE...]"""

import sys
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import stopwordsiso

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.cleaning.plain_text import plain
from tagwright.tagging.text.languages.lexicon import ENDING_MARK
from tagwright.tagging.text.languages.profiles import LANGUAGES
from training import english, european
from training.characters import frequencies, thai_frequencies
from training.entries import Entry, apply_word_lists, by_ending, save, word_list

# jieba's parts of speech that can be in a term. A Chinese word's KIND is the place of its part here.
CHINESE_PARTS = {
    **{"unlisted": f.NOUN, "n": f.NOUN, "nr": f.NAME, "ns": f.NAME, "nt": f.NAME, "nz": f.NOUN, "nrt": f.NAME},
    **{"nrfg": f.NAME, "vn": f.GERUND, "v": f.VERB, "a": f.ADJECTIVE, "an": f.NOUN, "b": f.ADJECTIVE, "j": f.NOUN},
    **{"l": f.NOUN, "i": f.NOUN, "s": f.NOUN, "ng": f.NOUN, "other": f.NOUN},
}


def chinese() -> dict[str, Entry]:
    zipfs = frequencies("zh", 400_000)
    idf = dict(line.split() for line in (files("jieba") / "analyse" / "idf.txt").read_text("utf-8").splitlines())
    kinds = {part: kind for kind, part in enumerate(CHINESE_PARTS)}
    entries = {ENDING_MARK: Entry(marked=90)}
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
    for word in stopwordsiso.stopwords("zh"):
        entries[word] = Entry(zipfs.get(word, 0), f.FUNCTION, f.STOP)
    entries |= {word: Entry(zipfs[word], f.ADJECTIVE, f.HOLLOW) for word in word_list("zh", "prefix")}
    apply_word_lists("zh", entries)
    return entries


def other(code: str) -> dict[str, Entry]:
    """Stop words and the commonest words, with no classes."""
    particles = {ENDING_MARK + ending: Entry(change=(len(ending), "")) for ending in word_list(code, "endings")}
    particles |= {ENDING_MARK + ending: Entry(word_class=f.VERB) for ending in word_list(code, "verb_endings")}
    particles[ENDING_MARK] = Entry()
    if code == "und":
        return particles
    entries = {}
    for word, zipf in (thai_frequencies() if code == "th" else frequencies(code, 2000)).items():
        entries[word] = replace(by_ending(particles, word), zipf=zipf) if zipf < 6 else Entry(zipf, f.FUNCTION, f.STOP)
    for word in stopwordsiso.stopwords(code):
        word = plain(word)
        entries[word] = Entry(entries.get(word, Entry(4)).zipf, f.FUNCTION, f.STOP)
    return entries | particles


def main(shared: str, wordnet: str, work: str, *wanted: str) -> None:
    for name in wanted or ("en", "zh", *european.SIZES, "others"):
        if name == "others":
            save(name, {code: other(code) for code in LANGUAGES if code not in ("en", "zh", *european.SIZES)})
        elif name == "en":
            save(name, {name: english.build(Path(shared), Path(wordnet), Path(work))})
        else:
            save(name, {name: chinese() if name == "zh" else european.build(name)})


if __name__ == "__main__":
    main(*sys.argv[1:])
