"""A phrase's one spelling as a tag: lower case, its head in the dictionary form, and hyphens only where they belong."""

import re

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import AHEAD, lean_kernel, prefetch, unsigned, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.characters import string
from tagwright.tagging.text.languages.agreement import agree
from tagwright.tagging.text.languages.letters import amended
from tagwright.tagging.text.languages.lexicon import Pairs, pair_bits, pairs
from tagwright.tagging.text.languages.profiles import PROFILES
from tagwright.tagging.text.phrases.names import has_ampersand
from tagwright.tagging.text.tokens.joiners import is_apostrophe, is_initials
from tagwright.tagging.text.tokens.tokeniser import Tokens
from tagwright.tagging.text.tokens.word_classes import ABBREVIATION, CAPITALISED, SMALL
from tagwright.tagging.text.tokens.words import Words, looks_like_name, traits_at

# In tenths of a Zipf value. The lexicon knows which of the commoner words ending in s are abbreviations.
_RARE, _WELL_KNOWN = 25, 35
# A word that has a capital this often, in percent, is taken for a name where its place would give it one anyway.
_OFTEN_CAPITALISED = 40
_NOTHING, _SPACE, _HYPHEN, _APOSTROPHE, _DOT = 0, ord(" "), ord("-"), ord("'"), ord("·")
# English texts use these without ever defining them.
_IN_FULL = {
    "us": "united states",
    "usa": "united states",
    "united states of america": "united states",
    "uk": "united kingdom",
    "un": "united nations",
    "eu": "european union",
}


def spell(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    token: NDArray[np.int64],
    length: NDArray[np.int64],
    singular: bool = True,
) -> list[str]:
    """The tag for each span of tokens."""
    languages = words.language[words.of_token[token]]
    present = np.bincount(languages).nonzero()[0].tolist()
    if len(present) > 1:
        names = np.empty(len(token), object)
        for language in present:
            own = languages == language
            names[own] = spell(points, tokens, words, cases, token[own], length[own], singular)
        return list(names)
    return _spell_language(points, tokens, words, cases, (token, length), present[0], singular) if present else []


def _spell_language(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    spans: tuple[NDArray[np.int64], NDArray[np.int64]],
    language: int,
    singular: bool,
) -> list[str]:
    profile, (token, length) = PROFILES[language], spans
    out = np.empty(
        int((tokens.end[token + length - 1] - tokens.start[token] + length * f.ENTRY_COLUMNS).sum()), np.uint32
    )
    lines = string(
        out[: _spell(points, amended(profile.letters).lower, tokens, words, cases, pairs(), spans, singular, out)]
    )
    for letter, final in zip(*profile.letters.final, strict=True) if profile.letters else ():
        lines = re.sub(rf"(?<=\w){letter}\b", final, lines)
    names = lines.split("\n")[:-1]
    if singular and profile.agreement and len(rows := (length > 1).nonzero()[0]):
        written = _spell_language(points, tokens, words, cases, (token[rows], length[rows]), language, False)
        for row, as_written in zip(rows.tolist(), written, strict=True):
            own = words.of_token[token[row] : token[row] + length[row]]
            # A word that is borrowed from another lexicon has no gender.
            entries = words.entry[own] * (words.language[own] == language)[:, None]
            names[row] = agree(names[row], as_written, entries, profile)
    if singular and profile.traits.tagged and not _IN_FULL.keys().isdisjoint(names):
        names = [_IN_FULL.get(name, name) for name in names]
    return names


@lean_kernel
def _head(flags: NDArray[np.uint16], words: Words, first: int, last: int) -> int:
    """The last word that takes its dictionary form: the one before "of" or before a genitive, or else the last."""
    word, entry, language, head = words.of_token, words.entry, traits_at(words, first), first
    while head < last:
        ends = entry[word[head + 1], f.TRAITS] & f.LINK != 0
        if language.genitive_follows and entry[word[head], f.CLASS] == f.NOUN:
            ends |= not (language.adjectives_follow and head + 1 == last and entry[word[last], f.CLASS] == f.ADJECTIVE)
        if ends and not flags[head + 1] & f.HYPHEN:
            break
        head += 1
    return head


@lean_kernel
def _inflects(
    points: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    token: int,
    span: tuple[int, int, int],
) -> bool:
    """Whether a word takes its dictionary form, in a language without open compounds."""
    first, head, last = span
    flags, language, row = tokens.flags, traits_at(words, token), words.of_token[token]
    opens_compound = token < last and flags[token + 1] & f.HYPHEN != 0
    if token > head or (language.phrases_as_written and first < last) or flags[last] & f.NUMBER:
        return False
    # "GNOME" is no plural, but "LEDs" is.
    if cases[token] == ABBREVIATION and points[tokens.end[token] - 1] <= ord("Z"):
        return False
    if language.head_first:
        # Where one word's singular is not known, the others must go on agreeing with it.
        for other in range(first, head + 1):
            own = words.entry[words.of_token[other]]
            if (own[f.TRAITS] & f.UNSURE or (own[f.CUE] == f.PLURAL and other > first)) and not flags[
                other
            ] & f.CAPITAL:
                return False
        in_name = opens_compound or flags[token] & f.HYPHEN or cases[head] == CAPITALISED
        return not (in_name and flags[token] & f.CAPITAL)
    # A name with a word that cannot be made to agree: "Stanach Zjednoczonych".
    if first < last and cases[last] == CAPITALISED and words.entry[words.of_token[last], f.CLASS] > f.ADJECTIVE:
        return bool(language.capital_nouns and not opens_compound)
    # "die Vereinten Nationen"
    if words.entry[row, f.CUE] == f.PLURAL and token > first and not flags[token] & f.HYPHEN:
        return bool(cases[token - 1] != CAPITALISED)
    return not opens_compound


@lean_kernel
def _keeps_hyphen(
    start: NDArray[np.int32], end: NDArray[np.int32], flags: NDArray[np.uint16], token: int, last: int
) -> bool:
    """Whether the hyphen before an English word is part of a name: "objective-c", "k-nn", "git-gc", "sars-cov-2"."""
    if flags[token] & f.DIGITS or (token < last and flags[token + 1] & f.HYPHEN and flags[token + 1] & f.DIGITS):
        return True
    opens = end[token - 1] - start[token - 1] == 1 and not flags[token - 1] & (f.HYPHEN | f.NUMBER)
    return bool(opens or end[token] - start[token] <= (2 if token == last else 1))


@lean_kernel
def _separator(points: NDArray[np.uint32], gap: int, width: int, bits: int) -> int:
    """What goes between two words, where the text has `points[gap : gap + width]`."""
    if width == 0 or bits & f.CLOSED:
        return _NOTHING
    if width == 1 and points[gap] == _DOT:
        return _DOT
    if width == 1 and is_apostrophe(points[gap]):
        return _APOSTROPHE
    return _HYPHEN if bits & f.HYPHENATED else _SPACE


@lean_kernel
def _opens_name(
    flags: NDArray[np.uint16],
    cases: NDArray[np.uint8],
    word: NDArray[np.int32],
    entry: NDArray[np.uint16],
    first: int,
    head: int,
) -> bool:
    """Whether the words before `head` start a name, as in "the Red Wings" and "Texas Instruments".

    Capitals alone do not show it, since people also write "for sale: Floppy Drives".
    """
    if entry[word[head - 1], f.CLASS] == f.FUNCTION and not flags[head] & f.HYPHEN:
        # Only a name has "and" in it: "Hotels and Resorts".
        return True
    named = not flags[first] & f.BREAK and entry[word[first - 1], f.CLASS] == f.DETERMINER
    for token in range(first, head):
        named |= entry[word[token], f.MARKED] >= _OFTEN_CAPITALISED
    return bool(named and cases[head - 1] != SMALL)


@lean_kernel
def _ends_name(flags: NDArray[np.uint16], words: Words, cases: NDArray[np.uint8], first: int, head: int) -> bool:
    """Whether a plural with a capital is part of a name whatever word it is: "De Beers", "the Florida Keys"."""
    word, entry = words.of_token, words.entry
    if entry[word[head - 1], f.CUE] == f.PARTICLE:
        return True
    after_article = not flags[first] & f.BREAK and entry[word[first - 1], f.CLASS] == f.DETERMINER
    # A common name, unlike that in "the Petri Nets", is a place's or a company's.
    is_known = entry[word[first], f.ZIPF] >= _WELL_KNOWN and entry[word[first], f.CLASS] == f.NAME
    return bool(after_article and is_known and cases[first] == CAPITALISED and looks_like_name(words, first))


@lean_kernel
def _is_name(entry: NDArray[np.uint16], row: int, case: int, written: NDArray[np.uint32], in_name: bool) -> bool:
    """Whether an English word that looks like a plural is a name: "Windows", "Red Wings", "MEMS"."""
    often_name = entry[row, f.TRAITS] & f.OFTEN_NAME != 0
    if written[len(written) - 1] == ord("S"):
        return bool((entry[row, f.ZIPF] == 0 and often_name) or (len(written) <= 4 and entry[row, f.ZIPF] < _RARE))
    if case == CAPITALISED:
        return bool(often_name or (in_name and not entry[row, f.TRAITS] & f.TERM_HEAD))
    is_abbreviation = len(written) > 1 and written[1] <= ord("Z")
    return bool(case != SMALL and often_name and not is_abbreviation and entry[row, f.MARKED] >= _OFTEN_CAPITALISED)


@lean_kernel
def _spell(
    points: NDArray[np.uint32],
    lower: NDArray[np.uint32],
    tokens: Tokens,
    words: Words,
    cases: NDArray[np.uint8],
    known_pairs: Pairs,
    spans: tuple[NDArray[np.int64], NDArray[np.int64]],
    singular: bool,
    out: NDArray[np.uint32],
) -> int:
    _, start, end, _, flags = tokens
    firsts, lengths = spans
    word, key, entry = words.of_token, words.key, words.entry
    used = 0
    for span in range(len(firsts)):
        far, near = firsts[min(span + 2 * AHEAD, len(firsts) - 1)], firsts[min(span + AHEAD, len(firsts) - 1)]
        prefetch(start, far)
        prefetch(word, far)
        prefetch(points, start[near])
        prefetch(entry, word[near])
        prefetch(key, word[near])
        prefetch(end, near)
        prefetch(flags, near)
        prefetch(cases, near)
        first, last = firsts[span], firsts[span] + lengths[span] - 1
        head = _head(flags, words, first, last)
        for token in range(first, last + 1):
            row, bits = word[token], 0
            language = traits_at(words, token)
            if token > first:
                before = word[token - 1]
                bits = pair_bits(known_pairs, key[before], key[row])
                prefix = entry[before, f.TRAITS] & f.PREFIX
                if flags[token] & f.HYPHEN:
                    if not language.open_compounds or prefix or _keeps_hyphen(start, end, flags, token, last):
                        bits |= f.HYPHENATED
                # The shortest prefixes are also words: "UN troops", "de Gaulle".
                elif prefix and end[token - 1] - start[token - 1] > 2:
                    bits |= f.HYPHENATED
                if bits & f.EPONYM:
                    out[used], out[used + 1] = _APOSTROPHE, ord("s")
                    used += 2
                if has_ampersand(points, end[token - 1], start[token] - end[token - 1]):
                    out[used], out[used + 1] = _SPACE, ord("&")
                    used, bits = used + 2, 0
                out[used] = _separator(points, end[token - 1], start[token] - end[token - 1], bits)
                used += out[used] != _NOTHING

            undotted = singular and is_initials(points, start[token], end[token])
            if not singular or undotted:
                inflects = False
            elif not language.open_compounds:
                inflects = _inflects(points, tokens, words, cases, token, (first, head, last))
            elif token == head and entry[row, f.CUT] and not bits & f.FIXED_PLURAL:
                in_name = (
                    token > first and not bits & f.COMPOUND and _opens_name(flags, cases, word, entry, first, token)
                )
                inflects = not _is_name(entry, row, cases[token], points[start[token] : end[token]], in_name)
                # Without its "s", an unknown word may be none: "kwargs". An abbreviation shows where it ends.
                inflects &= not entry[row, f.TRAITS] & f.UNSURE or flags[token] & f.UPPER != 0
                if token > first and cases[token] == CAPITALISED:
                    inflects &= not _ends_name(flags, words, cases, first, token)
                if token + 1 < len(flags) and flags[token + 1] & (f.BREAK | f.CAPITAL) == f.CAPITAL and token > first:
                    inflects &= not entry[word[token + 1], f.TRAITS] & f.COMPANY
            else:
                inflects = not entry[row, f.CUT] and token == head

            # A foreign word follows no language's own rules of case: "IBM" in Turkish.
            written, foreign = points[start[token] : end[token]], entry[row, f.ZIPF] == 0
            for at in range(len(written) if foreign else 0):
                foreign &= written[at] < 128
            for at in range(len(written) - (entry[row, f.CUT] if inflects else 0)):
                point = written[at]
                letter = _APOSTROPHE if is_apostrophe(point) else wide(lower[point])
                letter = point | 32 if foreign & (point >= ord("A")) & (point <= ord("Z")) else letter
                out[unsigned(used)] = letter
                used += (letter != 0) & ((point != ord(".")) | (not undotted))
            for column in range(f.ENDING, f.ENTRY_COLUMNS if inflects else 0):
                if not entry[row, column]:
                    break
                out[used] = entry[row, column]
                used += 1
        out[used] = ord("\n")
        used += 1
    return used
