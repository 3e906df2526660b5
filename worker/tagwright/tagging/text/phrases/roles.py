"""The part that each token can play in a keyword, by its language's grammar."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, unsigned
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.languages.lexicon import Pairs, pair_bits, pairs
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.words import Words, traits_at

# It can be in a phrase, open one, close one, and be one alone; it links two; it can follow the token before it.
INSIDE, OPENS, CLOSES, ALONE, LINKS, FOLLOWS = 1, 2, 4, 8, 16, 32
# Below this, in tenths of a Zipf value, a word is too rare for its class to be trusted.
_RARE = 20
# Few acronyms have more letters.
_ACRONYM = 4


def find_roles(
    tokens: Tokens, words: Words, classes: NDArray[np.uint8], aside: NDArray[np.bool_]
) -> NDArray[np.uint8]:  # [tokens]
    roles = np.empty(len(classes), np.uint8)
    _find_roles(tokens, words, classes, aside, pairs(), roles)
    _join_hyphenated(tokens, words, aside, roles)
    return roles


@lean_kernel
def _among_small(flags: NDArray[np.uint16], token: int) -> bool:
    """Whether a word beside it is not in capitals."""
    after = flags[token + 1] if token + 1 < len(flags) and not flags[token + 1] & f.SENTENCE else f.UPPER
    before = f.UPPER if flags[token] & f.SENTENCE else flags[token - 1]
    return not before & after & f.UPPER


@lean_kernel
def _find_roles(
    tokens: Tokens,
    words: Words,
    classes: NDArray[np.uint8],
    aside: NDArray[np.bool_],
    known_pairs: Pairs,
    roles: NDArray[np.uint8],
) -> None:
    _, start, end, _, flags = tokens
    word, key, entry = words.of_token, words.key, words.entry
    for token in range(len(flags)):
        row, own = unsigned(word[token]), classes[token]
        traits, cue, letters = entry[row, f.TRAITS], entry[row, f.CUE], end[token] - start[token]
        language = words.traits[unsigned(words.language[row])]
        role = 0
        if aside[token] or flags[token] & f.ADDRESS:
            pass
        elif traits & f.VAGUE and flags[token] & f.UPPER and letters > _ACRONYM and _among_small(flags, token):
            # A blank in a template or a masked text: "call NUMBER".
            pass
        elif traits & f.USER_STOP or (traits & f.STOP and own != f.NAME):
            after_link = (
                language.head_first and own == f.DETERMINER and not flags[token] & f.BREAK and roles[token - 1] & LINKS
            )
            role = LINKS if traits & f.LINK or after_link else 0
        elif own <= f.PARTICIPLE or (language.isolating and own == f.VERB):
            role = INSIDE | OPENS
            if own in (f.NOUN, f.NAME, f.GERUND) or language.isolating:
                role |= CLOSES | ALONE
            elif language.head_first:
                role = INSIDE if traits & f.EMPTY else INSIDE | CLOSES
            elif own == f.ADJECTIVE and entry[row, f.ZIPF] < _RARE and (language.tagged or flags[token] & f.CAPITAL):
                role |= CLOSES | ALONE
            elif own == f.ADJECTIVE and language.adjectives_follow and not flags[token] & f.BREAK:
                role |= CLOSES if classes[token - 1] <= f.NAME else 0
            if traits & f.EMPTY and (own != f.NAME or traits & f.VAGUE):
                role &= ~OPENS
            if traits & (f.VAGUE | f.PREFIX | f.EMPTY) or letters == 1:
                role &= ~ALONE
            if cue == f.UNIT and not flags[token] & f.UPPER:
                role = 0 if not flags[token] & f.SENTENCE and entry[word[token - 1], f.CUE] == f.UNIT else role & ~ALONE
            # "UN" is no prefix, and "MT" no mountain.
            if traits & f.OFTEN_NAME and flags[token] & f.UPPER and 1 < letters <= _ACRONYM and role & CLOSES:
                role |= ALONE
            if traits & f.HOLLOW and (own != f.NAME or traits & f.EMPTY):
                role &= ~(CLOSES | ALONE)
            if letters == 1 and flags[token] & (f.BREAK | f.SENTENCE | f.CAPITAL | f.HAN) == f.BREAK:
                role &= ~OPENS
            # The tagger leans to nouns, which is right inside a phrase. Alone, "silly" is no tag.
            if (
                own <= f.NAME
                and entry[row, f.ZIPF] > _RARE
                and language.tagged
                and entry[row, f.CLASS] in (f.ADJECTIVE, f.ADVERB)
                and not traits & f.ALSO_NOUN
            ):
                role &= ~ALONE

        follows = not flags[token] & f.BREAK
        if follows and flags[token - 1] & f.POSSESSIVE:
            follows = pair_bits(known_pairs, key[word[token - 1]], key[row]) & f.EPONYM != 0
        elif follows and cue == f.BOUND and not aside[token] and not entry[word[token - 1], f.TRAITS] & f.USER_STOP:
            # "in vitro" describes a noun, and is no tag by itself.
            role, roles[token - 1] = (INSIDE, INSIDE | OPENS) if role else (0, 0)
        elif follows and f.OBLIQUE in (cue, entry[word[token - 1], f.CUE]):
            follows = False
        elif follows and (flags[token] | flags[token - 1]) & f.HAN:
            follows = start[token] == end[token - 1]
            # Without its prefix, a Chinese noun means something else, or the opposite: 可再生能源, 非政府组织.
            prefixed = entry[word[token - 1], f.TRAITS] & f.PREFIX and roles[token - 1] & OPENS
            if follows and prefixed and language.isolating and own == f.NOUN:
                role &= ~OPENS
        elif follows and own <= f.NAME and classes[token - 1] == f.ADJECTIVE and traits_at(words, token - 1).gendered:
            follows = language.gendered and entry[row, f.KIND] != 0
        elif follows and not language.open_compounds and classes[token - 1] <= f.NAME and role & INSIDE:
            if language.closed_compounds:
                # These write compounds as one word, so a noun ends its phrase.
                follows = own == f.NAME and classes[token - 1] == f.NAME
            elif language.head_first or language.genitive_follows:
                # "le président Obama" is a title and a name.
                follows = own != f.NAME or classes[token - 1] == f.NAME
                # A noun in its dictionary form is no genitive.
                if language.genitive_follows and own == f.NOUN and entry[row, f.KIND]:
                    follows = entry[row, f.CUT] != 0 or entry[row, f.ENDING] != 0
            elif language.particles:
                # A particle ends its phrase.
                follows = entry[word[token - 1], f.CUT] == 0
        if cue == f.BOUND:
            role &= ~(OPENS | ALONE)
        roles[token] = role | FOLLOWS if follows else role


@lean_kernel
def _join_hyphenated(tokens: Tokens, words: Words, aside: NDArray[np.bool_], roles: NDArray[np.uint8]) -> None:
    """Words with hyphens between them enter a phrase together or not at all: "peer-to-peer", "covid-19"."""
    _, start, end, _, flags = tokens
    word, entry = words.of_token, words.entry
    last = -1
    for second in range(len(flags)):
        if second <= last or not flags[second] & f.HYPHEN:
            continue
        first = last = second - 1
        while last + 1 < len(flags) and flags[last + 1] & f.HYPHEN:
            last += 1
        content, usable = False, not aside[first] and not flags[first] & f.NUMBER
        for token in range(first, last + 1):
            traits = entry[word[token], f.TRAITS]
            content |= not traits & (f.STOP | f.VAGUE) or (
                flags[token] & f.CAPITAL != 0 and flags[last] & f.NUMBER != 0
            )
            usable &= not flags[token] & f.ADDRESS and not traits & f.USER_STOP
            usable &= not (flags[token] & f.NUMBER and (end[token] - start[token] > 4 or token < last))
        closes = roles[last] & CLOSES or flags[last] & f.NUMBER or entry[word[last], f.TRAITS] & f.STOP
        follows = roles[first] & FOLLOWS
        for token in range(first, last + 1):
            roles[token] = INSIDE | FOLLOWS if content and usable else 0
        if content and usable:
            roles[first] = INSIDE | OPENS | follows
            roles[last] |= CLOSES if closes else 0
