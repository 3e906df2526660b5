"""For each text, a shortlist of labels and what speaks for each."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.sparse.postings import Floats, Postings, multiply, row_length
from tagwright.tagging.categories.sparse.term_vectors import Rows
from tagwright.tagging.compute.kernels import kernel, lean_kernel, unsigned

# The columns of the evidence. A lead is over the best other label on the shortlist. The NAME_ shares say how much of
# the label's name the text holds. From COMMONNESS on they come from the label's own row of `Weights.traits`.
MARGIN, MARGIN_LEAD, LIKENESS, LIKENESS_LEAD, TEXT_LENGTH = range(5)
NAME_WORDS, NAME_PARTS, NAME_PHRASES, NAME_IN_TITLE, NAME_WEIGHT, NAMED, NAMED_IN_TITLE, NAME_TRUST = range(5, 13)
COMMONNESS, NAME_LENGTH, NAME_RARITY, NAME_PRECISION, NAME_RECALL = range(13, 18)
COLUMNS: Final = 18
# Shares are stored in half precision, so a whole name adds up to a little more or less than 1.
WHOLE: Final = 0.99
# What earns a place on the shortlist, beside likeness to the centroid and the weight of the name in the text.
MARGIN_PROMISE: Final = np.float32(0.2)
WORDS_PROMISE: Final = np.float32(0.15)
PARTS_PROMISE: Final = np.float32(0.05)


class Weights(NamedTuple):
    learned: Postings  # a cell is a label for its machine, and labels + label for its centroid
    names: Postings  # a cell is (0 for a word, 1 for a part, 2 for a phrase) * labels + label
    bias: Floats  # [labels] minus infinity for a label that had no example
    traits: Floats  # [labels, COLUMNS - COMMONNESS]


def shortlist(
    rows: Rows, texts: NDArray[np.intp], weights: Weights, length: int
) -> tuple[NDArray[np.int32], Floats]:  # [texts, length] and [texts, length, COLUMNS]
    labels = np.full((len(texts), length), -1, np.int32)
    evidence = np.zeros((len(texts), length, COLUMNS), np.float32)
    _shortlist(*rows[:4], texts, weights.learned, *weights.names, weights.bias, weights.traits, labels, evidence)
    return labels, evidence


@kernel
def _shortlist(
    first: NDArray[np.int64],
    column: NDArray[np.int32],
    value: Floats,
    in_title: NDArray[np.int64],
    texts: NDArray[np.intp],
    postings: Postings,
    name_first: NDArray[np.uint32],
    name_cell: NDArray[np.uint32],
    name_share: Floats,
    bias: Floats,
    traits: Floats,
    labels: NDArray[np.int32],
    evidence: Floats,
) -> None:
    count = len(bias)
    learned, promise = np.empty(row_length(2 * count), np.float32), np.empty(count, np.float32)
    # By cell of the names: the share in the text, the share in its title, and the share times the term's weight.
    held, titled, weighed = np.zeros((3, 3 * count), np.float32)
    named_terms = np.empty(len(name_first), np.int32)
    for row, text in enumerate(texts):
        begin, stop, names = first[text], first[text + 1], 0
        multiply(column[begin:], value[begin:stop], postings, learned)
        for entry in range(begin, stop):
            term = column[unsigned(entry)]
            if term < len(name_first) - 1:
                amount, named_terms[names], names = value[entry], term, names + 1
                title = np.float32(entry - first[text] < in_title[text])
                for at in range(name_first[term], name_first[term + 1]):
                    held[name_cell[at]] += name_share[at]
                    titled[name_cell[at]] += name_share[at] * title
                    weighed[name_cell[at]] += name_share[at] * amount

        for label in range(count):
            words, parts = held[label], held[unsigned(count + label)]
            name = WORDS_PROMISE * words * words + PARTS_PROMISE * parts * parts + weighed[label]
            promise[label] = learned[unsigned(count + label)] + MARGIN_PROMISE * (learned[label] + bias[label]) + name
        chosen = best_first(promise, labels[row])

        text_length = np.log1p(np.float32(first[text + 1] - first[text])) / 2 - 2
        for place in range(chosen):
            label, own = unsigned(labels[row, place]), evidence[row, place]
            second, its_traits = unsigned(count + labels[row, place]), traits[label]
            # A name of one word has no phrases.
            phrases = label if its_traits[NAME_LENGTH - COMMONNESS] == 0 else unsigned(2 * count + labels[row, place])
            words, named = held[label], min(held[label], held[phrases]) > WHOLE
            own[MARGIN] = learned[label] + bias[label]
            own[LIKENESS] = 4 * learned[second]
            own[TEXT_LENGTH] = text_length
            own[NAME_WORDS] = words
            own[NAME_PARTS] = max(held[second], words)
            own[NAME_PHRASES] = held[phrases]
            own[NAME_IN_TITLE] = max(titled[second], titled[label])
            own[NAME_WEIGHT] = 4 * weighed[label]
            own[NAMED] = named
            own[NAMED_IN_TITLE] = min(titled[label], titled[phrases]) > WHOLE
            own[NAME_TRUST] = 2 * named * its_traits[NAME_PRECISION - COMMONNESS]
            for trait in range(COLUMNS - COMMONNESS):
                own[COMMONNESS + trait] = its_traits[trait]
        _leads(evidence[row, :chosen], MARGIN, MARGIN_LEAD)
        _leads(evidence[row, :chosen], LIKENESS, LIKENESS_LEAD)

        for term in named_terms[:names]:
            for at in range(name_first[term], name_first[term + 1]):
                held[name_cell[at]] = titled[name_cell[at]] = weighed[name_cell[at]] = 0


@lean_kernel
def best_first(promise: Floats, labels: NDArray[np.int32]) -> int:
    """Fill `labels` with the most promising, best first, and return how many there are."""
    chosen, bar = 0, np.float32(-np.inf)
    for label in range(len(promise)):
        if promise[label] > bar:
            chosen = min(chosen + 1, len(labels))
            place = chosen - 1
            while place and promise[unsigned(labels[unsigned(place - 1)])] < promise[label]:
                labels[unsigned(place)] = labels[unsigned(place - 1)]
                place -= 1
            labels[place] = label
            if chosen == len(labels):
                bar = promise[labels[-1]]
    return chosen


@lean_kernel
def _leads(evidence: Floats, score: int, lead: int) -> None:
    if len(evidence) < 2:
        return
    best = second = np.float32(-np.inf)
    for place in range(len(evidence)):
        best, second = max(best, evidence[place, score]), max(second, min(best, evidence[place, score]))
    for place in range(len(evidence)):
        evidence[place, lead] = evidence[place, score] - (second if evidence[place, score] == best else best)
