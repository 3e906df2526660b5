"""The terms of each text: its words, their parts, and short runs of them, as 64-bit hashes.

They depend on no lexicon and no detected language, so a word is the same term in a tweet, a paper and a label's name.
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse.clusters import clusters
from tagwright.tagging.categories.sparse.longest_match import classifier_tokens
from tagwright.tagging.compute.hashing import SEED, find, first_slot, table_size, with_character, with_word
from tagwright.tagging.compute.kernels import kernel, lean_kernel, unsigned, wide
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.characters import characters

# A term's kind is the low bits of its key. A mark is a number, an emoji, "!" or "?". A part is the first letters of a
# longer word. A phrase is two or three words. A Chinese part is a word's cluster, or one or two of its characters.
WORD, MARK, PART, PHRASE, CHINESE_PART = range(5)
KIND_BITS: Final = np.uint64(7)
STEM_LETTERS: Final = 5
# Models hold only the keys, so other keys for a text need a new format. The two differ in Chinese. The second takes
# a third of the time, with no phrases and without the finest clusters. Only `linear` learns as well from it.
BY_JIEBA, BY_LONGEST_MATCH = TERMS_FORMATS = 1, 2
_LEVELS_USED: Final = 2


class Terms(NamedTuple):
    first: NDArray[np.int64]  # [texts + 1] text i has the distinct terms first[i]:first[i + 1]
    key: NDArray[np.uint64]  # [terms]
    times: NDArray[np.int32]  # [terms]
    in_title: NDArray[np.int64]  # [texts] how many of its terms, which come first, are in the title


def count_terms(batch: Batch, triples: bool, terms_format: int = BY_JIEBA) -> Terms:
    tokens = classifier_tokens(batch, terms_format == BY_LONGEST_MATCH)
    chinese = bool(np.bitwise_or.reduce(tokens.flags) & f.HAN)
    groups = clusters(chinese)
    # A token gives at most a word, a pair, a triple, a stem, its clusters, and two parts for each Chinese character.
    room = (4 + groups.numbers.shape[1]) * len(tokens.hash) + 2 * chinese * len(batch.points)
    first, in_title = np.zeros(len(batch) + 1, np.int64), np.zeros(len(batch), np.int64)
    key, count = np.empty(room, np.uint64), np.empty(room, np.int32)
    matched = batch.unspaced.chinese & (terms_format == BY_LONGEST_MATCH)
    _count(batch.points, characters().folded, *tokens, *groups, matched, triples, first, key, count, in_title)
    return Terms(first, key[: first[-1]], count[: first[-1]], in_title)


def kinds(keys: NDArray[np.uint64]) -> NDArray[np.uint8]:
    return (keys & KIND_BITS).astype(np.uint8)


@kernel
def _term(hashed: np.uint64, kind: int) -> np.uint64:
    return (hashed << np.uint64(3)) | np.uint64(kind)


@kernel
def _count(
    points: NDArray[np.uint32],
    folded: NDArray[np.uint32],
    first_token: NDArray[np.int32],
    start: NDArray[np.int32],
    end: NDArray[np.int32],
    hashes: NDArray[np.uint64],
    flags: NDArray[np.uint16],
    cluster_keys: NDArray[np.uint64],
    cluster_slots: NDArray[np.int32],
    cluster_numbers: NDArray[np.uint16],
    matched: NDArray[np.bool_],  # [titles and bodies] cut by the longest match
    triples: bool,
    first: NDArray[np.int64],
    key: NDArray[np.uint64],
    count: NDArray[np.int32],
    in_title: NDArray[np.int64],
) -> None:
    slots = np.empty(0, np.int32)
    for text in range(len(in_title)):
        keys, counts = key[first[text] :], count[first[text] :]
        written = title_written = 0
        last = last_pair = np.uint64(0)
        for token in range(first_token[text], first_token[text + 1]):
            begin, stop, word, flag = np.int64(start[token]), np.int64(end[token]), hashes[token], flags[token]
            brief = False
            if flag & f.HAN:
                brief = matched[2 * text + (not flag & f.TITLE)]
                listed = find(cluster_keys, cluster_slots, word)
                for level in range(0 if listed < 0 else _LEVELS_USED if brief else cluster_numbers.shape[1]):
                    keys[written] = _term(with_word(SEED, np.uint64(cluster_numbers[listed, level])), CHINESE_PART)
                    written += 1
                for at in range(begin, stop):
                    character = with_character(SEED, folded[points[at]])
                    keys[written] = _term(character, CHINESE_PART)
                    written += 1
                    if at + 1 < stop:
                        keys[written] = _term(with_character(character, folded[points[at + 1]]), CHINESE_PART)
                        written += 1
            elif not flag & (f.NUMBER | f.SYMBOL):
                # Harman's (1991) S stemmer: "cats" is "cat" and "queries" is "query", but "class" and "virus" stay.
                if points[stop - 1] | 32 == ord("s") and stop - begin > 3:
                    before = points[stop - 2] | 32
                    if before != ord("s") and before != ord("u"):
                        ies = before == ord("e") and points[stop - 3] | 32 == ord("i") and stop - begin > 4
                        word = SEED
                        for at in range(begin, stop - (3 if ies else 1)):
                            word = with_character(word, folded[points[at]])
                        if ies:
                            word = with_character(word, np.uint32(ord("y")))
                if stop - begin >= STEM_LETTERS:
                    stem = SEED
                    for letter in range(STEM_LETTERS):
                        stem = with_character(stem, folded[points[begin + letter]])
                    keys[written] = _term(stem, PART)
                    written += 1
            keys[written] = _term(word, MARK if flag & (f.NUMBER | f.SYMBOL) else WORD)
            written += 1
            alone, pair = with_word(SEED, word), np.uint64(0)
            if not brief and not flag & f.BREAK:
                pair = with_word(last, word)
                keys[written] = _term(pair, PHRASE)
                written += 1
                if triples and last_pair:
                    keys[written] = _term(with_word(last_pair, word), PHRASE)
                    written += 1
            last, last_pair = alone, pair
            if flag & f.TITLE:
                title_written = written

        # A roomy table spares most second probes.
        size = table_size(2 * written)
        if size > len(slots):
            slots = np.empty(size, np.int32)
        distinct, in_title[text] = _squeeze(keys[:written], counts, title_written, slots[:size])
        first[text + 1] = first[text] + distinct


@lean_kernel
def _squeeze(
    keys: NDArray[np.uint64], counts: NDArray[np.int32], titled: int, slots: NDArray[np.int32]
) -> tuple[int, int]:
    """Count repeats and take them out. Gives the number of distinct keys: in all, and among the first `titled`.

    Whether a key is new cannot be predicted, so nothing branches on it.
    """
    mask, distinct, in_title = len(slots) - 1, 0, 0
    for slot in range(len(slots)):
        slots[slot] = -1
    for at in range(len(keys)):
        key = keys[at]
        slot = first_slot(key, mask)
        row = wide(slots[unsigned(slot)])
        while (row >= 0) & (keys[unsigned(max(row, 0))] != key):
            slot = (slot + 1) & mask
            row = wide(slots[unsigned(slot)])
        counts[unsigned(distinct)] = 0
        own = unsigned(distinct if row < 0 else row)
        slots[unsigned(slot)], keys[own] = own, key
        counts[own] += 1
        distinct += row < 0
        in_title = distinct if at < titled else in_title
    return distinct, in_title
