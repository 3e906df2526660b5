"""How `zero-shot` tells that a text is about none of its labels: another subject fits it far better than they do."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.embeddings.rows import unit

SUBJECTS_FILE = Path(__file__).with_name("other_subjects.txt")
# Labels like these can fit a text on any subject, so a set of them has no rivals.
TONES = (
    *("positive", "negative", "neutral", "happy", "angry", "sad", "afraid", "praise", "offensive", "spam"),
    *("urgent", "high priority", "a complaint", "a question", "a request", "other"),
)
MAX_TOKENS = 32
# Labels name subjects if the median one has this cosine with one of ours.
LEAST_LIKE_SUBJECTS = 0.35
# A subject with this cosine to a label may be a part of it, and is no rival.
RELATED = 0.3
# A text is foreign if its cosine with the best label is under SHARE of that with the best rival, by more than SLACK.
SHARE, SLACK = 0.5, 0.04


class Rivals:
    def __init__(self, encoder: Encoder, labels: NDArray[np.float64]) -> None:
        """`labels` is [labels, dimensions], at length 1."""
        lines = [line for line in SUBJECTS_FILE.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
        subjects, tones = (unit(encoder.embed(own, MAX_TOKENS)).astype(np.float64) for own in (lines, TONES))
        cosines = labels @ subjects.T
        topical = np.median(cosines.max(axis=1)) > max(LEAST_LIKE_SUBJECTS, np.median((labels @ tones.T).max(axis=1)))
        self.vectors = subjects[topical & (cosines.max(axis=0) < RELATED)]

    def win(self, texts: NDArray[np.float32], best_label: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Whether each text is foreign, from its vector and its highest cosine with a label."""
        if not len(self.vectors):
            return np.zeros(len(texts), np.bool_)
        foreign: NDArray[np.bool_] = best_label < SHARE * (texts @ self.vectors.T).max(axis=1) - SLACK
        return foreign
