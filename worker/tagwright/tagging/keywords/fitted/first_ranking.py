"""The phrases of each text, with the weight that `auto` gives them before the collection has a say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.keywords.ranker.evidence import Evidence, gather
from tagwright.tagging.keywords.ranker.model import Ranker
from tagwright.tagging.text.batch import Batch


class Mentions(NamedTuple):
    evidence: Evidence
    key: NDArray[np.uint64]  # [rows]
    share: NDArray[np.float32]  # [rows] the logarithm of its share of the text's weight
    own: NDArray[np.bool_]  # [rows] the text has it outside its boilerplate


def mentions(batch: Batch, ranker: Ranker, repeated: NDArray[np.bool_]) -> Mentions:
    """`repeated` [tokens] marks the boilerplate."""
    evidence, found = gather(batch), batch.candidates
    logits, own = ranker.logits(batch, evidence), np.ones(len(evidence.candidate), np.bool_)
    if repeated.any():
        uses = np.bincount(found.seen_candidate[~repeated[found.seen_token]], minlength=len(found.key))
        own = uses[evidence.candidate] > 0
        logits += np.log(np.maximum(uses, 0.01) / found.count.clip(1))[evidence.candidate]
    return Mentions(evidence, found.key[evidence.candidate], logits - log_totals(logits, evidence), own)


def log_totals(logits: NDArray[np.float32], evidence: Evidence) -> NDArray[np.float32]:  # [rows]
    """For each row, the log-sum-exp of its text's logits."""
    totals = np.bincount(evidence.text, np.exp(logits.astype(np.float64)))
    return np.asarray(np.log(totals.clip(1e-30)), np.float32)[evidence.text]
