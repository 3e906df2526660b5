"""Ranking the terms found in each text together with the keywords that a method offered for it."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import kernel, lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.vocabulary.phrase_finder import ANY_CASE


@lean_kernel
def _least(values: NDArray[np.float64], count: int, most: int, order: NDArray[np.int32]) -> int:
    """Fills `order` with the places of the `most` least of the first `count` values, the earlier of equals first."""
    filled = 0
    for place in range(count):
        if filled < most or values[place] < values[order[filled - 1]]:
            filled = min(filled + 1, most)
            at = filled - 1
            while at and values[order[at - 1]] > values[place]:
                order[at] = order[at - 1]
                at -= 1
            order[at] = place
    return filled


@kernel
def rank_terms(
    texts: NDArray[np.intp],
    match_text: NDArray[np.int32],
    match_phrase: NDArray[np.int32],
    match_first: NDArray[np.int32],
    match_last: NDArray[np.int32],
    tag_of: NDArray[np.int32],
    rarity: NDArray[np.float32],
    needs: NDArray[np.int8],
    unit_first: NDArray[np.int32],
    unit_flags: NDArray[np.uint16],
    unit_start: NDArray[np.int32],
    unit_end: NDArray[np.int32],
    offered_first: NDArray[np.int64],
    offered_phrase: NDArray[np.int32],
    offered_score: NDArray[np.float64],
    place_of: NDArray[np.int32],
    only: bool,
    top: int,
) -> tuple[NDArray[np.generic], ...]:
    """For each tag kept: its place among those offered or -1, its term or -1, its score and its span of the text.

    A term's weight grows with its mentions, more for those in the title or near the start, and with the rarity of its
    words. The method's own score for it counts as further, independent evidence.
    """
    room = len(match_text) + len(offered_phrase)
    first = np.zeros(len(texts) + 1, np.int64)
    kept, scores = np.empty((4, room), np.int32), np.empty(room, np.float64)
    own, mentions, doubt = np.empty((4, room), np.int32), np.empty(room, np.float64), np.empty(room, np.float64)
    order = np.empty(top, np.int32)
    match = count = 0
    for row, text in enumerate(texts):
        terms, best_free = 0, 0.0
        while match < len(match_text) and match_text[match] == text:
            term, unit = tag_of[match_phrase[match]], match_first[match]
            if place_of[term] < 0:
                place_of[term], mentions[terms], doubt[terms] = terms, 0.0, rarity[match_phrase[match]]
                own[0, terms], own[1, terms] = -1, term
                own[2, terms], own[3, terms] = unit_start[unit], unit_end[match_last[match]]
                terms += 1
            early = 50 / (50 + unit - unit_first[text])
            mentions[place_of[term]] += 3 if unit_flags[unit] & f.TITLE else 1 + early
            match += 1
        for place in range(terms):
            doubt[place] = 1 / (1 + doubt[place] ** 2 * mentions[place] / 150)
        for offer in range(offered_first[row], offered_first[row + 1]):
            phrase = offered_phrase[offer]
            term = tag_of[phrase] if phrase >= 0 else -1
            # The keyword "cat" is not the term "CAT" unless the text showed the capitals.
            if term < 0 or (place_of[term] < 0 and needs[phrase] != ANY_CASE):
                offered_phrase[offer] = -1
                best_free = 0.0 if only else max(best_free, offered_score[offer])
                continue
            if place_of[term] < 0:
                place_of[term], doubt[terms] = terms, 1.0
                own[0, terms], own[1, terms], own[2, terms], own[3, terms] = offer, term, 0, 0
                terms += 1
            doubt[place_of[term]] *= 1 - offered_score[offer]
        for place in order[: _least(doubt, terms, top, order)]:
            for column in range(4):
                kept[column, count] = own[column, place]
            # Lifted above the best free keyword, so that scores still fall along the list.
            scores[count] = max(best_free, 1 - doubt[place] * (1 - best_free))
            count += 1
        for place in range(terms):
            place_of[own[1, place]] = -1
        for offer in range(offered_first[row], offered_first[row + 1]):
            if not only and offered_phrase[offer] < 0 and count - first[row] < top:
                kept[0, count], kept[1, count], kept[2, count], kept[3, count], scores[count] = offer, -1, 0, 0, 0.0
                count += 1
        first[row + 1] = count
    return first, kept[0, :count], kept[1, :count], scores[:count], kept[2, :count], kept[3, :count]
