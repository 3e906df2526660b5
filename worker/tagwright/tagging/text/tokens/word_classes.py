"""Each token's class in its sentence: a small linear tagger for English, and rules for the other languages."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, unsigned, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.words import Words

# What a token's letter case shows. In a headline, or a sentence in capitals, it shows nothing.
SMALL, FIRST, CAPITALISED, ABBREVIATION, HEADLINE = range(5)
# The tagger adds up one row of weights for each clue. Each clue has KINDS rows, and the last stands for punctuation.
KINDS, CLUES = 1024, 8
_EDGE = KINDS - 1
# The classes, padded to a length that fills a cache line.
_PADDED = 16


@cache
def _weights() -> NDArray[np.float32]:  # [CLUES * KINDS, _PADDED]
    with np.load(DATA / "tagger.npz") as stored:
        weights: NDArray[np.float32] = stored["weights"].astype(np.float32)
    return weights


def letter_cases(tokens: Tokens) -> NDArray[np.uint8]:  # [tokens]
    cases = np.empty(len(tokens.flags), np.uint8)
    _letter_cases(tokens, cases)
    return cases


def classify(tokens: Tokens, words: Words, cases: NDArray[np.uint8]) -> NDArray[np.uint8]:  # [tokens]
    classes = np.empty(len(cases), np.uint8)
    _classify(tokens.flags, cases, words, _weights(), classes)
    return classes


@lean_kernel
def _letter_cases(tokens: Tokens, cases: NDArray[np.uint8]) -> None:
    _, start, end, _, flags = tokens
    begin = 0
    while begin < len(flags):
        stop, big, small, shouted = begin, 0, 0, 0
        while stop < len(flags) and (stop == begin or not flags[stop] & f.SENTENCE):
            own, letters = flags[unsigned(stop)], end[unsigned(stop)] - start[unsigned(stop)]
            big += own & f.CAPITAL != 0
            shouted += own & (f.CAPITAL | f.UPPER) == f.CAPITAL | f.UPPER
            small += (letters > 3) & (own & (f.CAPITAL | f.NUMBER | f.HYPHEN) == 0)
            stop += 1
        headline = (big > 4 * small and big >= 2) if flags[begin] & f.TITLE else (big > 7 * small and big >= 4)
        for token in range(begin, stop):
            own = flags[unsigned(token)]
            case = HEADLINE if headline else (FIRST if token == begin else CAPITALISED) if own & f.CAPITAL else SMALL
            cases[unsigned(token)] = ABBREVIATION if own & f.UPPER and not (headline and 2 * shouted > big) else case
        begin = stop


@lean_kernel
def clues(
    flags: NDArray[np.uint16],
    cases: NDArray[np.uint8],
    word: NDArray[np.int32],
    entry: NDArray[np.uint16],
    classes: NDArray[np.uint8],
    token: int,
) -> tuple[int, int, int, int, int, int, int, int]:
    """The rows of weights for a token, given the classes of the tokens before it."""
    before = after = _EDGE
    last = second_last = next_class = second_next = f.WORD_CLASSES
    own = entry[unsigned(word[token]), f.CLASS]
    hyphens = 1 if flags[token] & f.HYPHEN else 0
    if not flags[token] & f.BREAK:
        before, last = entry[unsigned(word[token - 1]), f.KIND], classes[token - 1]
        if flags[token - 1] & f.POSSESSIVE:
            before, last = f.DETERMINER, f.DETERMINER
        elif not flags[token - 1] & f.BREAK:
            second_last = classes[token - 2]
    elif not flags[token] & f.SENTENCE:
        last, second_last = f.WORD_CLASSES + 1, classes[token - 1]
    if token + 1 < len(flags) and not flags[token + 1] & f.BREAK:
        following = entry[unsigned(word[token + 1])]
        after, next_class = following[f.KIND], following[f.CLASS]
        hyphens += 2 if flags[token + 1] & f.HYPHEN else 0
        if token + 2 < len(flags) and not flags[token + 2] & f.BREAK:
            second_next = entry[unsigned(word[token + 2]), f.CLASS]
    return (
        wide(entry[unsigned(word[token]), f.KIND]),
        KINDS + wide(before),
        2 * KINDS + wide(after),
        3 * KINDS + 16 * wide(last) + wide(second_last),
        4 * KINDS + 16 * wide(next_class) + wide(second_next),
        5 * KINDS + 64 * wide(cases[token]) + 16 * hyphens + wide(own),
        6 * KINDS + 16 * wide(last) + wide(own),
        7 * KINDS + 16 * wide(next_class) + wide(own),
    )


@lean_kernel
def _classify(
    flags: NDArray[np.uint16],
    cases: NDArray[np.uint8],
    words: Words,
    weights: NDArray[np.float32],
    classes: NDArray[np.uint8],
) -> None:
    assert weights.shape[1] == _PADDED
    word, entry = words.of_token, words.entry
    for token in range(len(flags)):
        row, case = unsigned(word[token]), cases[token]
        language = words.traits[unsigned(words.language[row])]
        best, stop = wide(entry[row, f.CLASS]), entry[row, f.TRAITS] & f.STOP
        if stop and best >= f.NUMERAL:
            # Capitals make a name of "US" and "WHO", but only stress "NOT" and "THE".
            if case == ABBREVIATION and entry[row, f.TRAITS] & f.OFTEN_NAME:
                best = f.NAME
            # "São Paulo", where "são" is otherwise "are".
            elif case == CAPITALISED and best == f.FUNCTION and language.head_first:
                usable = _name_follows(flags, cases, token) and not entry[row, f.TRAITS] & f.USER_STOP
                best = f.NAME if usable and not flags[token] & f.BREAK else best
        elif language.tagged:
            a, b, c, d, e, g, h, i = clues(flags, cases, word, entry, classes, token)
            top = np.float32(-np.inf)
            for choice in range(f.NUMERAL):
                score = weights[a, choice] + weights[b, choice] + weights[c, choice] + weights[d, choice]
                score += weights[e, choice] + weights[g, choice] + weights[h, choice] + weights[i, choice]
                if score > top:
                    best, top = choice, score
        elif language.capital_nouns:
            if case in (CAPITALISED, ABBREVIATION) and best > f.NAME:
                # "die Europäische Union"
                best = best if best == f.ADJECTIVE and _name_follows(flags, cases, token) else f.NOUN
            elif not flags[token] & f.CAPITAL and best <= f.NAME and _has_capitals_nearby(flags, token):
                best = f.VERB
        elif case in (CAPITALISED, ABBREVIATION) or (
            case == FIRST and best == f.NOUN and _name_follows(flags, cases, token)
        ):
            best = best if language.genitive_follows and best == f.ADJECTIVE else f.NAME
        elif language.auxiliaries_follow:
            goes_on = token + 1 < len(flags) and not flags[token + 1] & f.BREAK
            after = wide(entry[word[token + 1], f.CLASS]) if goes_on else f.FUNCTION
            if after == f.AUXILIARY:
                best = f.VERB
            elif after == f.PREPOSITION and entry[row, f.TRAITS] & f.ALSO_NOUN:
                best = f.NOUN
        elif best == f.NOUN and language.head_first:
            # The lexicon cannot tell their nouns from their adjectives, but adjectives follow the noun.
            if not flags[token] & (f.BREAK | f.HYPHEN) and classes[token - 1] <= f.NAME:
                best = f.ADJECTIVE
            elif not flags[token] & f.BREAK and entry[word[token - 1], f.TRAITS] & f.COPULA:
                goes_on = token + 1 < len(flags) and not flags[token + 1] & f.BREAK
                modified = goes_on and (
                    entry[word[token + 1], f.CLASS] == f.NOUN or entry[word[token + 1], f.TRAITS] & f.LINK != 0
                )
                best = best if modified else f.ADJECTIVE
        elif entry[row, f.TRAITS] & f.ALSO_NOUN:
            opens = flags[token] & f.BREAK or classes[token - 1] == f.DETERMINER or classes[token - 1] == f.PREPOSITION
            best = f.NOUN if opens else best
        classes[token] = best


@lean_kernel
def _name_follows(flags: NDArray[np.uint16], cases: NDArray[np.uint8], token: int) -> bool:
    return bool(token + 1 < len(flags) and cases[token + 1] == CAPITALISED and not flags[token + 1] & f.BREAK)


@lean_kernel
def _has_capitals_nearby(flags: NDArray[np.uint16], token: int) -> bool:
    """Whether the sentence is written with capitals at all."""
    earliest = token - 8
    while token > earliest and not flags[token] & (f.CAPITAL | f.SENTENCE):
        token -= 1
    return token == earliest or bool(flags[token] & f.CAPITAL)
