"""Choose each text's tags: the best candidates, less those that nearly repeat a better one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, wide
from tagwright.tagging.keywords.ranker.evidence import IN_NAME, Evidence
from tagwright.tagging.text.batch import Batch

_DROPPED = np.float32(-1e30)
_NAME_PART_COST = np.float32(2)
# A candidate that crowding has cost this much is dropped, even where that leaves a text with fewer tags.
_MOST_LOST = 2.5
# All bits of a float but its sign.
_MAGNITUDE = (1 << 31) - 1


class Chosen(NamedTuple):
    counts: NDArray[np.int64]  # [texts]
    row: NDArray[np.int64]  # [tags] of the evidence, each text's best first
    logit: NDArray[np.float32]  # [tags] after the cost of crowding
    total: NDArray[np.float32]  # [tags] the log-sum-exp of all the logits of its text


class _Spans(NamedTuple):
    """The candidates that are ranked."""

    candidate: NDArray[np.int32]  # [rows]
    token: NDArray[np.int32]  # [candidates]
    length: NDArray[np.int32]  # [candidates]
    uses: NDArray[np.int32]  # [candidates]
    word: NDArray[np.int32]  # [tokens]
    concept: NDArray[np.int32]  # [words]


class _Running(NamedTuple):
    """What changes while a text's tags are chosen."""

    logit: NDArray[np.float32]  # [rows] less its costs so far
    lost: NDArray[np.float32]  # [rows] those costs
    checked: NDArray[np.int32]  # [rows] how many of the text's tags it has been compared with
    bits: NDArray[np.int64]  # [tags] their `_concept_bits`


def choose(batch: Batch, evidence: Evidence, logits: NDArray[np.float32], top: int, crowding: float) -> Chosen:
    """`crowding` is what a logit loses for each better tag that holds the candidate or is held by it."""
    room = min(len(logits), top * len(batch))
    counts, row = np.empty(len(batch), np.int64), np.empty(room, np.int64)
    logit, total = np.empty(room, np.float32), np.empty(room, np.float32)
    found, kept = batch.candidates, evidence.candidate
    spans = _Spans(kept, found.token, found.length, found.count, batch.words.of_token, evidence.concept)
    running = _Running(np.empty_like(logits), np.zeros(len(kept), np.float32), np.zeros_like(kept), np.empty_like(row))
    tags = _choose(evidence, spans, logits, running, top, crowding, Chosen(counts, row, logit, total))
    return Chosen(counts, row[:tags], logit[:tags], total[:tags])


@lean_kernel
def _concept_bits(spans: _Spans, row: int) -> int:
    """A bit for each of its words. Candidates without a common bit have no common word, and so no cost."""
    candidate, bits = spans.candidate[row], 0
    for token in range(spans.token[candidate], spans.token[candidate] + spans.length[candidate]):
        bits |= 1 << (wide(spans.concept[spans.word[token]]) & 63)
    return bits


@lean_kernel
def _cost(spans: _Spans, row: int, other_row: int, crowding: float) -> float:
    candidate, token, length, count, word, concept = spans
    one, other = candidate[row], candidate[other_row]
    short, long = (one, other) if length[one] <= length[other] else (other, one)
    shared = 0
    for mine in range(token[short], token[short] + length[short]):
        for theirs in range(token[long], token[long] + length[long]):
            if concept[word[mine]] == concept[word[theirs]]:
                shared += 1
                break
    if shared == 0:
        return 0.0
    overlap = token[short] < token[long] + length[long] and token[long] < token[short] + length[short]
    if shared == length[short]:
        # A part that the text has nowhere else, or the same words in another order, is no second concept.
        return np.inf if (overlap and count[short] <= count[long]) or shared == length[long] else crowding
    if overlap and count[short] == count[long]:
        return np.inf
    return crowding / 2 if shared > 1 else crowding / 8


@lean_kernel
def _leader(logits: NDArray[np.float32]) -> int:
    """The place of the first highest. As integers, floats are compared many at a time and without branches."""
    bits, best = logits.view(np.int32), -(1 << 63)
    for at in range(len(bits)):
        best = max(best, (wide(bits[at]) ^ (wide(bits[at]) >> 31 & _MAGNITUDE)) << 32 | _MAGNITUDE - at)
    return _MAGNITUDE - (best & _MAGNITUDE)


@lean_kernel
def _choose(
    evidence: Evidence,
    spans: _Spans,
    given: NDArray[np.float32],
    running: _Running,
    top: int,
    crowding: float,
    out: Chosen,
) -> int:
    (counts, rows, chosen_logits, totals), (logits, lost, checked, bits) = out, running
    tags = 0
    for text in range(len(counts)):
        begin, stop, own, total = evidence.first[text], evidence.first[text + 1], tags, 0.0
        for row in range(begin, stop):
            # One word of a name, which the text never has without the rest: "paulo".
            is_name_part = evidence.sums[row, IN_NAME] == spans.uses[spans.candidate[row]]
            logits[row] = given[row] - _NAME_PART_COST if is_name_part else given[row]
            total += np.exp(np.float64(logits[row]))
        log_total = np.log(total)
        while tags - own < min(top, stop - begin):
            best = begin + _leader(logits[begin:stop])
            highest, own_bits = logits[best], _concept_bits(spans, best)
            if not highest > _DROPPED:
                break
            # Costs only lower a logit, so only the leader needs comparing with the tags chosen since it last led.
            for tag in range(own + checked[best], tags):
                if own_bits & bits[tag]:
                    cost = _cost(spans, best, rows[tag], crowding)
                    logits[best], lost[best] = logits[best] - cost, lost[best] + cost
            if lost[best] >= _MOST_LOST:
                logits[best] = _DROPPED
            checked[best] = tags - own
            if logits[best] == highest:
                rows[tags], chosen_logits[tags], totals[tags], bits[tags] = best, highest, log_total, own_bits
                logits[best] = _DROPPED
                tags += 1
        counts[text] = tags - own
    return tags
