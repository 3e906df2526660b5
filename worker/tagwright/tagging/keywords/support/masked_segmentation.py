"""Chinese words found by an encoder: Wu, Chen, Kao and Liu's perturbed masking (ACL 2020).

Zhang says that BERT segments the text by Euclidean distance, and not how; this is our reading. Two characters belong
to one word when masking each moves the other's vector far. It takes two forward passes a character.
"""

import re
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.text.batch import Batch

# The cost grows with the square of a clause's length. The dictionary cuts what lies past these limits.
_CLAUSE = re.compile("[\u3400-\u9fff]{3,32}")
_MOST_CLAUSES = 40
_LONGEST_WORD = 4


class SegmentedBatch(Batch):
    def __init__(self, batch: Batch, encoder: Encoder) -> None:
        super().__init__(batch.texts, batch.stop_words)
        self._chinese = [number for number, language in enumerate(batch.languages) if language == "zh"]
        self._encoder = encoder

    def _word_starts(self) -> NDArray[np.uint8]:
        cuts = super()._word_starts()
        for text in self._chinese:
            clauses = _CLAUSE.finditer(self.joined, self._edges[2 * text], self._edges[2 * text + 2])
            for clause in islice(clauses, _MOST_CLAUSES):
                cuts[clause.start() + 1 : clause.end()] = cut(bonds(self._encoder, clause[0]))
        return cuts


def bonds(encoder: Encoder, clause: str) -> NDArray[np.float64]:  # [characters - 1]
    """How much each character and the next move each other."""
    pieces = [found.ids[-1] for found in encoder.tokenizer.encode_batch_fast(list(clause), add_special_tokens=False)]
    count, mask = len(pieces), encoder.mask or 0
    hidden = [(at,) for at in range(count)] + [(at, at + 1) for at in range(count - 1)]
    masked = [[mask if at in places else piece for at, piece in enumerate(pieces)] for places in hidden]
    vectors = {
        number: states[np.add(hidden[number], len(encoder.opening))] for number, states in encoder.states(masked)
    }
    alone = np.concatenate([vectors[at] for at in range(count)])
    paired = np.stack([vectors[count + at] for at in range(count - 1)])
    moved = np.linalg.norm(alone[:-1] - paired[:, 0], axis=1) + np.linalg.norm(alone[1:] - paired[:, 1], axis=1)
    return np.asarray(moved / 2, np.float64)


def cut(strengths: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cut the bonds that are weaker than their neighbours' mean, which needs no threshold for each encoder."""
    padded = np.pad(strengths, 1, constant_values=strengths.mean())
    cuts: NDArray[np.bool_] = strengths < (padded[:-2] + padded[2:]) / 2
    start = 0
    for at in range(len(cuts)):
        if not cuts[at] and at - start + 1 >= _LONGEST_WORD:
            start += int(strengths[start : at + 1].argmin())
            cuts[start], start = True, start + 1
        elif cuts[at]:
            start = at + 1
    return cuts
