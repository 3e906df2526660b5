"""Boilerplate: sentences and lines that many documents of a collection repeat, such as menus and footers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import table
from tagwright.tagging.formats.lines import read_lines, whole
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.phrases.noun_phrases import owners, span_keys

MAX_FILE_CHARS = 10_000_000
_FEWEST = 5
# From each length in tokens on, the share of the documents that makes a sentence boilerplate. A short line may be a
# document's own subject, as under "Category", unless a great many have it.
_SHARES = ((12, 0.01), (5, 0.02), (0, 0.25))
_MOST_SENTENCES, _LONGEST_CHARS = 5000, 1500


class Boilerplate:
    def __init__(self, sentences: Sequence[str]) -> None:
        self.sentences = sentences
        self._known = table(np.unique(_sentences(Batch([Text("", sentence) for sentence in sentences]))[2]))

    @classmethod
    def read(cls, path: Path | None) -> "Boilerplate":
        text = whole(read_lines(path), path, MAX_FILE_CHARS, "Delete some lines.") if path else ""
        return cls([line.strip() for line in text.split("\n") if line.strip()])

    def tokens(self, batch: Batch) -> NDArray[np.bool_]:  # [tokens]
        """Whether each token is boilerplate. A title never is."""
        if not self.sentences:
            return np.zeros(len(batch.tokens.flags), np.bool_)
        starts, lengths, keys = _sentences(batch)
        return np.repeat((self._known.rows(keys) >= 0) & (batch.tokens.flags[starts] & f.TITLE == 0), lengths)


def _sentences(batch: Batch) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint64]]:
    """The first token, the length and the key of each."""
    tokens = batch.tokens
    opens = np.append(tokens.flags & f.SENTENCE > 0, True)
    opens[tokens.first] = True
    edges = opens.nonzero()[0].astype(np.int32)
    return edges[:-1], np.diff(edges), span_keys(tokens.hash, edges[:-1], np.diff(edges))


def repeated_sentences(batches: Iterable[Batch]) -> list[str]:
    """The boilerplate of some distinct documents, the commonest first."""
    counts: Counter[int] = Counter()
    written: dict[int, tuple[str, int]] = {}
    documents = 0
    for batch in batches:
        documents += len(batch)
        tokens, (starts, lengths, keys) = batch.tokens, _sentences(batch)
        words = np.append(0, (~batch.words.stop[batch.words.of_token]).cumsum())
        kept = ((tokens.flags[starts] & f.TITLE == 0) & (words[starts + lengths] > words[starts])).nonzero()[0]
        pairs = zip(owners(tokens.first)[starts[kept]].tolist(), keys[kept].tolist(), strict=True)
        for (_, key), row in dict(zip(pairs, kept.tolist(), strict=True)).items():
            counts[key] += 1
            if counts[key] == _FEWEST:
                text = batch.joined[tokens.start[starts[row]] : tokens.end[starts[row] + lengths[row] - 1]]
                written[key] = " ".join(text.split()), lengths[row]
    found = [
        (-counts[key], text)
        for key, (text, length) in written.items()
        if counts[key] >= documents * next(share for shortest, share in _SHARES if length >= shortest)
        and len(text) <= _LONGEST_CHARS
    ]
    return [text for _, text in sorted(found)[:_MOST_SENTENCES]]
