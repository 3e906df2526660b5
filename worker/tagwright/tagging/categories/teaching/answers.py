"""People's labels laid over a teacher's. Each one also mends the teacher's labels for documents like it."""

from collections.abc import Sequence

import numpy as np

from tagwright.tagging.categories.support.decisions import NONE
from tagwright.tagging.categories.teaching.structure import Floats, Numbers, Structure
from tagwright.tagging.embeddings.rows import unit

# A document's labels as people gave them: empty for "none of these", and None where they said nothing.
Answer = list[str] | None

PEOPLES_WEIGHT = 5.0
# The regression takes time by the cube of this.
MOST_TO_MEND_BY = 3000
DOCUMENTS_AT_ONCE = 2000
# Two documents are alike by their subject, which counts 1, by their very words, and by what the teacher made of them.
WORDS_WEIGHT, TEACHER_WEIGHT = 2.0, 0.7
NOISE = 0.4
# With one label a document, the teacher's is trusted this far beside what the answers show.
TRUST = 0.7
FAINTEST = 0.1


def lessons(
    structure: Structure, chances: Floats, labels: list[str], answers: Sequence[Answer], many: bool
) -> tuple[list[Answer], Floats]:
    """Each document's labels to learn, and their weight. `chances` [documents, labels] are the teacher's."""
    answered = np.flatnonzero([answer is not None for answer in answers])
    if len(answered):
        chosen = np.random.default_rng(structure.seed).permutation(answered)[:MOST_TO_MEND_BY]
        number = {label: column for column, label in enumerate(labels)}
        truth = np.zeros((len(chosen), len(labels)), np.float32)
        for place, row in enumerate(chosen):
            truth[place, [number[label] for label in answers[row] or [NONE]]] = 1
        chances = _mended(structure, chances if many else TRUST * chances, chosen, truth)
    best = chances.argmax(axis=1)
    weights = chances.max(axis=1).clip(0, 1)
    taught: list[Answer] = []
    for row, answer in enumerate(answers):
        if answer is None and weights[row] > (0.3 if many else min(FAINTEST, 0.5 / len(labels))):
            columns = {best[row], *(np.flatnonzero(chances[row] >= 0.5) if many else ())}
            answer = [labels[column] for column in sorted(columns) if labels[column] != NONE]
        taught.append(answer)
    weights /= max(float(weights.mean()), 1e-6)
    weights[answered] = PEOPLES_WEIGHT
    return taught, weights


def _mended(structure: Structure, chances: Floats, rows: Numbers, truth: Floats) -> Floats:
    """The teacher's errors on the documents `rows`, carried over to all by kernel ridge regression."""
    verdicts, answered_terms = unit(np.sqrt(chances.clip(0))), structure.terms[rows].T.tocsr()

    def likeness(part: Numbers) -> Floats:
        table: Floats = structure.smoothed[part] @ structure.smoothed[rows].T
        table += WORDS_WEIGHT * (structure.terms[part] @ answered_terms).toarray()
        table += TEACHER_WEIGHT * (verdicts[part] @ verdicts[rows].T) ** 2
        return table

    shares = np.linalg.solve(likeness(rows) + NOISE * np.eye(len(rows), dtype=np.float32), truth - chances[rows])
    parts = np.array_split(np.arange(len(chances)), len(chances) // DOCUMENTS_AT_ONCE + 1)
    return np.concatenate([chances[part] + likeness(part) @ shares for part in parts])
