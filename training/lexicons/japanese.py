"""The Japanese lexicon: wordfreq's words, which MeCab cut, with the classes that MeCab gives them."""

import re

import fugashi
import ipadic

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.guessing import AFFIX_MARK
from training.lexicons.entries import Entry, apply_word_lists, stop_words
from training.sources import Source

KANJI = re.compile("[\u3400-\u9fff々]")
# IPAdic's kinds of noun. The others are pronouns, numerals and nouns that serve as adverbs.
NOUNS = {"一般": f.NOUN, "サ変接続": f.NOUN, "固有名詞": f.NAME, "形容動詞語幹": f.ADJECTIVE, "ナイ形容詞語幹": f.NOUN}


def entry(tagger: fugashi.GenericTagger, word: str, zipf: float) -> Entry:
    parts = [node.feature for node in tagger(word)]
    part, kind = parts[-1][:2]
    kanji = len(KANJI.findall(word))
    if re.fullmatch("[ァ-ー]{2,}", word):
        return Entry(zipf)
    if part == "動詞" and kanji > 1 and [node.feature[1] for node in tagger(f"その{word}を")][1:-1] == ["一般"]:
        # A compound verb's stem is mostly used as a noun: "振り込み".
        return Entry(zipf)
    if kanji == len(word) == 1 and kind != "数":
        return Entry(zipf, traits=f.EMPTY if kind in ("接尾", "非自立", "副詞可能") else 0)
    if part == "名詞" and kind in NOUNS and (kanji or len(word) > 2):
        return Entry(zipf, NOUNS[kind])
    if (part, kind) == ("名詞", "一般") and len(word) == 2 and len(parts[-1]) > 7 and zipf < 5:
        # The dictionary has it, but so short a word is as often part of another: "そば".
        return Entry(zipf, f.VERB, f.ALSO_NOUN)
    if part == "名詞" and kind == "接尾" and kanji:
        return Entry(zipf, traits=f.EMPTY)
    return Entry(zipf, f.VERB) if part in ("動詞", "形容詞") and kanji else Entry(zipf, f.FUNCTION, f.STOP)


def build(own: Source) -> dict[str, Entry]:
    tagger, zipfs = fugashi.GenericTagger(ipadic.MECAB_ARGS), own.frequencies(own.recipe.size)
    entries = {word: entry(tagger, word, zipf) for word, zipf in zipfs.items() if min(word) >= "々"}
    entries |= {word: Entry(zipfs[word], f.FUNCTION, f.STOP) for word in stop_words(own) if word in zipfs}
    apply_word_lists(own, entries)
    return entries | {AFFIX_MARK: Entry()}
