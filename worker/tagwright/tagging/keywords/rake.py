"""RAKE: Rose, Engel, Cramer and Cowley, "Automatic Keyword Extraction from Individual Documents" (2010), as in
section 2.1.1 of Shen's thesis (Concordia University, 2021).
"""

from typing import Literal

import numpy as np
from pydantic import Field

from tagwright.tagging.keywords.support.ranking import RepeatOptions, best_tags
from tagwright.tagging.method import Method, Tag
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import Phrases, distinct, noun_phrases, span_keys, terms


class RakeOptions(RepeatOptions):
    phrases: Literal["nouns", "between-stop-words"] = Field(
        "nouns", description="The candidates: noun phrases, or as in the paper, all that lies between stop words."
    )
    word_score: Literal["ratio", "degree", "frequency"] = Field(
        "ratio", description="A word's degree divided by its frequency, or one of the two."
    )


class Rake(Method[RakeOptions]):
    options_type = RakeOptions

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        options = self.options
        select = noun_phrases if options.phrases == "nouns" else between_stop_words
        phrases = select(batch, options.min_words, options.max_words)
        phrase, token = phrases.members()
        meaningful = ~batch.words.stop[batch.words.of_token[token]]
        phrase, token = phrase[meaningful], token[meaningful]
        wanted = np.zeros(len(batch.tokens.flags), np.bool_)
        wanted[token] = True
        word = terms(batch, wanted)[1][token]

        frequency = np.bincount(word, phrases.uses[phrase])
        degree = np.bincount(word, phrases.uses[phrase] * np.bincount(phrase)[phrase])
        scores = {"ratio": degree / frequency, "degree": degree, "frequency": frequency}[options.word_score]
        summed = np.bincount(phrase, scores[word], len(phrases.token))
        return best_tags(batch, phrases, summed * phrases.uses**options.repeats, top)


def between_stop_words(batch: Batch, min_words: int, max_words: int) -> Phrases:
    words, flags = batch.words, batch.tokens.flags
    inside = ~(words.stop[words.of_token] | batch.aside | (flags & f.ADDRESS > 0))
    # A text's first token always has BREAK, so no run leaves its text.
    joined = inside & np.roll(inside, 1) & (flags & f.BREAK == 0) & (np.roll(flags, 1) & f.POSSESSIVE == 0)
    token = (inside & ~joined).nonzero()[0].astype(np.int32)
    length = ((inside & ~np.roll(joined, -1)).nonzero()[0] + 1 - token).astype(np.int32)
    keys = span_keys(words.key[words.of_token], token, length)
    phrases, _ = distinct(np.searchsorted(token, batch.tokens.first), token, length, keys)
    return phrases.where((phrases.length >= min_words) & (phrases.length <= max_words))
