"""Choose each text's tags: the best candidates, less those that nearly repeat a better one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.keywords.ranker.evidence import IN_NAME, Evidence
from tagwright.tagging.text.batch import Batch

_DROPPED = np.float32(-1e30)
_NAME_PART_COST = np.float32(2)
# A candidate that crowding has cost this much is dropped, even where that leaves a text with fewer tags.
_MOST_LOST = 2.5


class Chosen(NamedTuple):
    counts: NDArray[np.int64]  # [texts]
    row: NDArray[np.int64]  # [tags] of the evidence, each text's best first
    logit: NDArray[np.float32]  # [tags] after the cost of crowding
    total: NDArray[np.float32]  # [tags] the log-sum-exp of all the logits of its text


class _Spans(NamedTuple):
    """The candidates that are ranked."""

    token: NDArray[np.int32]  # [rows]
    length: NDArray[np.int32]  # [rows]
    uses: NDArray[np.int32]  # [rows]
    concept: NDArray[np.int32]  # [tokens]


def choose(batch: Batch, evidence: Evidence, logits: NDArray[np.float32], top: int, crowding: float) -> Chosen:
    """`crowding` is what a logit loses for each better tag that holds the candidate or is held by it."""
    room = int(np.minimum(np.diff(evidence.first), top).sum())
    counts, row = np.empty(len(batch), np.int64), np.empty(room, np.int64)
    logit, total = np.empty(room, np.float32), np.empty(room, np.float32)
    found, kept = batch.candidates, evidence.candidate
    spans = _Spans(found.token[kept], found.length[kept], found.count[kept], evidence.concept[batch.words.of_token])
    checked, lost = np.zeros(len(kept), np.int32), np.zeros(len(kept), np.float32)
    # One word of a name, which the text never has without the rest: "paulo".
    remaining = np.where(evidence.sums[:, IN_NAME] == spans.uses, logits - _NAME_PART_COST, logits)
    tags = _choose(evidence.first, spans, remaining, checked, lost, top, crowding, Chosen(counts, row, logit, total))
    return Chosen(counts, row[:tags], logit[:tags], total[:tags])


@lean_kernel
def _cost(spans: _Spans, one: int, other: int, crowding: float) -> float:
    token, length, count, concept = spans
    short, long = (one, other) if length[one] <= length[other] else (other, one)
    shared = 0
    for mine in range(token[short], token[short] + length[short]):
        for theirs in range(token[long], token[long] + length[long]):
            if concept[mine] == concept[theirs]:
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
def _choose(
    first: NDArray[np.int32],
    spans: _Spans,
    logits: NDArray[np.float32],
    checked: NDArray[np.int32],
    lost: NDArray[np.float32],
    top: int,
    crowding: float,
    out: Chosen,
) -> int:
    counts, rows, chosen_logits, totals = out
    tags = 0
    for text in range(len(counts)):
        own, total = tags, 0.0
        for row in range(first[text], first[text + 1]):
            total += np.exp(np.float64(logits[row]))
        while tags - own < top:
            best, highest = -1, _DROPPED
            for row in range(first[text], first[text + 1]):
                if logits[row] > highest:
                    best, highest = row, logits[row]
            if best < 0:
                break
            # Costs only lower a logit, so only the leader needs comparing with the tags chosen since it last led.
            for tag in range(own + checked[best], tags):
                cost = _cost(spans, best, rows[tag], crowding)
                logits[best], lost[best] = logits[best] - cost, lost[best] + cost
            if lost[best] >= _MOST_LOST:
                logits[best] = _DROPPED
            checked[best] = tags - own
            if logits[best] == highest:
                rows[tags], chosen_logits[tags], totals[tags] = best, highest, np.log(total)
                logits[best] = _DROPPED
                tags += 1
        counts[text] = tags - own
    return tags
