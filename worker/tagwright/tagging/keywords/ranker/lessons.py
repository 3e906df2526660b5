"""Tagged documents as a ranker learns from them: each candidate's features, and whether it was a tag."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import SEED, table, with_word
from tagwright.tagging.keywords.ranker import priors
from tagwright.tagging.keywords.ranker.evidence import Evidence, gather
from tagwright.tagging.keywords.ranker.model import feature_blocks, input_count
from tagwright.tagging.keywords.ranker.network import by_candidate
from tagwright.tagging.keywords.ranker.priors import Priors
from tagwright.tagging.text.batch import Batch, Text

# A document's features use priors counted without its fold. Otherwise they would give its own tags away.
FOLDS = 10
# A phrase or word that was never in a tag is kept from this many documents on.
_FEWEST_SEEN = 3


class Example(NamedTuple):
    features: NDArray[np.float32]  # [candidates, inputs]
    targets: NDArray[np.float32]  # [candidates] above 0 for a tag
    weight: float = 1.0


class Tagged:
    """A batch, with the tags that people gave each text."""

    def __init__(self, texts: Sequence[Text], labels: Sequence[Sequence[str]]) -> None:
        self.batch = batch = Batch(texts)
        self.evidence: Evidence = gather(batch)
        self.phrases: list[dict[int, list[int]]] = []
        # Underscores stand for spaces in many sites' tags.
        pairs = zip(labels, batch.languages, strict=True)
        tags = Batch([Text("", tag.replace("_", " "), language) for given, language in pairs for tag in given])
        word_keys, edges = (
            tags.words.key[tags.words.of_token],
            iter(zip(tags.tokens.first, tags.tokens.first[1:], strict=False)),
        )
        names = iter(tags.plain)
        hits = np.zeros(len(self.evidence.candidate), np.bool_)
        keys = batch.candidates.key[self.evidence.candidate]
        for text, given in enumerate(labels):
            spans = [word_keys[slice(*next(edges))] for _ in given]
            written = {next(names).body.lower() for _ in given}
            self.phrases.append({_phrase_key(span): span.tolist() for span in spans if len(span)})
            rows = self.rows(text)
            hits[rows] = [key in self.phrases[text] for key in keys[rows].tolist()]
            if batch.words.traits["isolating"][batch.language_numbers[text]]:
                # A term on its own is not always cut into the words that it has in a sentence.
                hits[rows] |= np.array(
                    [name in written for name in batch.candidate_tags(self.evidence.candidate[rows])[0]], np.bool_
                )
        self.keys, self.hits = keys, hits

    def rows(self, text: int) -> slice:
        return slice(self.evidence.first[text], self.evidence.first[text + 1])

    def tallies(self, texts: Iterable[int]) -> list[Counter[int]]:
        """For each column of the priors, the number of these texts by key."""
        columns: list[Counter[int]] = [Counter() for _ in range(priors.COLUMNS)]
        first, words = self.batch.tokens.first, self.batch.words
        for text in texts:
            keys, tags = self.keys[self.rows(text)], self.phrases[text]
            chosen = keys[self.hits[self.rows(text)]].tolist()
            present = set(words.key[words.of_token[first[text] : first[text + 1]]].tolist())
            columns[priors.SEEN].update([*keys.tolist(), *present])
            columns[priors.CHOSEN].update(chosen)
            columns[priors.TAGGED].update({*tags, *chosen})
            columns[priors.INSIDE].update({word for tag in tags.values() for word in tag} & present)
            columns[priors.OPENING].update({tag[0] for tag in tags.values() if len(tag) > 1} & present)
            columns[priors.CLOSING].update({tag[-1] for tag in tags.values() if len(tag) > 1} & present)
        return columns

    def examples(self, texts: Sequence[int], tables: Sequence[Priors]) -> list[Example]:
        examples = []
        rows = np.isin(self.evidence.text, texts).nonzero()[0]
        described = np.empty((len(rows), input_count(len(tables))), np.float32)
        done = 0
        looked_up = [priors.look_up(own, self.batch) for own in tables]
        for block, features in feature_blocks(self.batch, self.evidence, rows, looked_up):
            described[done : done + len(block)] = by_candidate(features, len(block))
            done += len(block)
        for text in texts:
            own = self.rows(text)
            begin = np.searchsorted(rows, own.start)
            examples.append(Example(described[begin : begin + own.stop - own.start], self.hits[own].astype(np.float32)))
        return examples


def _phrase_key(words: NDArray[np.uint64]) -> int:
    state = SEED
    for word in words:
        state = np.uint64(with_word(state, word))
    return int(state)


def fold_priors(tallies: Iterable[tuple[int, list[Counter[int]]]]) -> tuple[Priors, list[Priors]]:
    """From tallies and the fold of each, the priors of all folds, and for each fold those of the others."""
    parts = [
        (
            fold,
            column,
            np.fromiter(counter, np.uint64, len(counter)),
            np.fromiter(counter.values(), np.int32, len(counter)),
        )
        for fold, columns in tallies
        for column, counter in enumerate(columns)
    ]
    keys = np.unique(np.concatenate([own for _, _, own, _ in parts]))

    def without(left_out: int) -> Priors:
        counts = np.zeros((len(keys), priors.COLUMNS), np.int32)
        for (fold, column, _, numbers), rows in zip(parts, places, strict=True):
            if fold != left_out:
                counts[rows, column] += numbers
        kept = (counts[:, priors.SEEN] >= _FEWEST_SEEN) | counts[:, priors.CHOSEN :].any(axis=1)
        return Priors(table(keys[kept]), np.minimum(counts[kept], np.iinfo(np.uint16).max).astype(np.uint16))

    places = [np.searchsorted(keys, own) for _, _, own, _ in parts]
    return without(-1), [without(fold) for fold in range(FOLDS)]
