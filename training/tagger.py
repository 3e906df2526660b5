"""Fit the English word-class tagger to spaCy's tags: python -m training.tagger WORK"""

import json
import sys
from pathlib import Path

import numpy as np
from numba import njit

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.cleaning.plain_text import plain
from tagwright.tagging.text.tokens.word_classes import CLUES, HEADLINE, KINDS, SMALL, clues

CLASSES = {"NN": f.NOUN, "NNS": f.NOUN, "NNP": f.NAME, "NNPS": f.NAME, "JJ": f.ADJECTIVE, "JJR": f.ADJECTIVE}
CLASSES |= {"JJS": f.ADJECTIVE, "RB": f.ADVERB, "RBR": f.ADVERB, "RBS": f.ADVERB, "IN": f.ADVERB, "UH": f.ADVERB}
CLASSES |= dict.fromkeys(("VB", "VBD", "VBP", "VBZ", "VBG", "VBN", "MD"), f.VERB)
# A noun taken for a verb loses a keyword for good, while the ranker can still reject the reverse.
NOUN_LEAD = 0.7


def word_class(before: str, tag: str, after: str) -> int:
    follows_verb = before.startswith(("VB", "PRP", "MD")) and before != "PRP$"
    if tag == "VBG" and not follows_verb and before != "RB" and after not in ("DT", "PRP", "PRP$", "TO", "RP", "CD"):
        return f.GERUND
    if tag == "VBN" and not follows_verb and after.startswith(("NN", "JJ")):
        return f.PARTICIPLE
    return CLASSES.get(tag, -1)


def teacher_classes(work: Path) -> tuple[Batch, np.ndarray]:
    """The teacher's texts, and its class for each of our tokens: -1 where it has none of the open ones."""
    rows = [row for row in map(json.loads, (work / "tagged.jsonl").open()) if plain(row[0]) == row[0]]
    batch = Batch([Text("", text, "en") for text, _ in rows])
    by_offset = np.full(len(batch.joined), -1, np.int8)
    offset = 0
    for text, tagged in rows:
        offset = batch.joined.index(text, offset)
        tags = ["", *(tag for _, tag in tagged), ""]
        for place, (start, tag) in enumerate(tagged):
            by_offset[offset + start] = word_class(tags[place], tag, tags[place + 2])
        offset += len(text)
    return batch, by_offset[batch.tokens.start]


@njit
def descend(order, targets, flags, cases, word, entry, classes, weights, rate):
    """One pass of stochastic gradient descent on the softmax loss. Returns the share that it got right."""
    right = 0
    for token in order:
        rows = clues(flags, cases, word, entry, classes, token)
        scores = np.zeros(f.NUMERAL)
        for row in rows:
            for choice in range(f.NUMERAL):
                scores[choice] += weights[row, choice]
        right += scores.argmax() == targets[token]
        chances = np.exp(scores - scores.max())
        total = chances.sum()
        for row in rows:
            for choice in range(f.NUMERAL):
                weights[row, choice] -= rate * (chances[choice] / total - (choice == targets[token]))
    return right / len(order)


def main(work: Path) -> None:
    batch, targets = teacher_classes(work)
    words, flags = batch.words, batch.tokens.flags
    is_open = (targets >= 0) & ~words.stop[words.of_token]
    classes = np.where(is_open, targets, words.word_class[words.of_token]).astype(np.uint8)
    random = np.random.default_rng(0)
    tokens = is_open.nonzero()[0]
    held_out = tokens // 2000 % 20 == 0
    weights = np.zeros((CLUES * KINDS, 16), np.float32)
    for rate in (0.05, 0.03, 0.01, 0.004):
        # Some tokens hide their letter case, as in a headline or in text typed without capitals.
        draw = random.random(len(flags))
        cases = np.where(draw < 0.1, HEADLINE, np.where(draw < 0.15, SMALL, batch.letter_cases)).astype(np.uint8)
        descend(
            random.permutation(tokens[~held_out]),
            targets,
            flags,
            cases,
            words.of_token,
            words.entry,
            classes,
            weights,
            rate,
        )
    agreement = descend(
        tokens[held_out], targets, flags, batch.letter_cases, words.of_token, words.entry, classes, weights, 0.0
    )
    print(f"Agrees with the teacher on {agreement:.1%} of held-out content words, given the right classes before them.")
    weights[:KINDS, f.NOUN] += NOUN_LEAD
    np.savez_compressed(DATA / "tagger.npz", weights=weights.astype(np.float16))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
