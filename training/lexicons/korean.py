"""The Korean lexicon: wordfreq's stems with the classes that MeCab gives them, and the particles that follow nouns."""

import re

import mecab_ko

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from training.lexicons.entries import Entry, apply_word_lists, stop_words
from training.sources import Source


def word_class(tagger: mecab_ko.Tagger, word: str) -> int:
    """By the Sejong tags of its morphemes. A noun is read before a particle, and a verb's stem before an ending."""

    def tags(text: str) -> str:
        return " ".join(row.split("\t")[1].partition(",")[0] for row in tagger.parse(text).splitlines()[:-1])

    alone = tags(word)
    if re.fullmatch(r"((NN[GP]|XPN|XSN) ?)+", alone) and "NN" in alone:
        return f.NOUN
    if (
        len(word) > 1
        and not re.match("M|NP|NR|NNB|XR|V[VA]\\+ETM", alone)
        and re.fullmatch("NN[GP] JKB", tags(f"{word}에서"))
    ):
        return f.NOUN
    return f.VERB if re.search("V[VAX]|XS[VA]|XR", alone) else f.FUNCTION


def build(own: Source) -> dict[str, Entry]:
    tagger, zipfs = mecab_ko.Tagger(), own.frequencies(own.recipe.size)
    particles, verb_endings = own.words("particles"), own.words("verb_endings")
    entries = {}
    for word, zipf in zipfs.items():
        if re.fullmatch("[가-힣]+", word):
            found = word_class(tagger, word)
            entries[word] = Entry(zipf, found, f.STOP if found == f.FUNCTION else 0)
    entries |= {word: Entry(zipfs.get(word, 4), f.FUNCTION, f.STOP) for word in stop_words(own) if word not in entries}
    # An ending is only looked for after two syllables, so the forms of shorter words are listed.
    for stem, entry in sorted(entries.items(), key=lambda pair: -pair[1].zipf):
        for ending in (*particles, *verb_endings) if len(stem) == 1 and entry.zipf > 3.6 else ():
            if (word := stem + ending) not in entries and len(ending) <= 3:
                first, *rest = (row.split("\t") for row in tagger.parse(word).splitlines()[:-1])
                if first[0] == stem and first[1].startswith("NNG") and ending in particles:
                    entries[word] = Entry(entry.zipf, change=(len(ending), ""))
                elif first[0] == stem and rest and re.match("J|E|XS[VA]|VCP", rest[0][1]):
                    entries[word] = Entry(entry.zipf, f.VERB)
    apply_word_lists(own, entries)
    guesses = {ending: Entry(word_class=f.VERB) for ending in verb_endings}
    guesses |= {ending: Entry(change=(len(ending), "")) for ending in particles}
    # A compound that ends in a noun has no particle, whatever its last syllable: "고속도로".
    last = tuple(ending for ending in guesses if len(ending) == 1)
    nouns = (word for word, entry in entries.items() if entry.word_class == f.NOUN and not entry.change[0])
    guesses |= {word: Entry() for word in nouns if word.endswith(last) and len(word) > 2 and word not in guesses}
    guesses |= {word: Entry() for word in own.words("noun_endings")}
    return entries | {AFFIX_MARK + ending: entry for ending, entry in guesses.items()} | {AFFIX_MARK: Entry()}
