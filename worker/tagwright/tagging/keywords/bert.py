"""Shouhao Zhang, "Unsupervised Keyword Extraction Algorithm Based on Bert Model".

A text passes through the encoder once, a window at a time. A candidate's vector is the mean of its tokens' vectors
there, and candidates are ranked by their cosine to the text's vector.
"""

from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.embeddings.hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, pinned
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.keywords.support.masked_segmentation import SegmentedBatch
from tagwright.tagging.keywords.support.ranking import PhraseOptions, best_tags
from tagwright.tagging.method import Method, Tag
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.text.phrases.noun_phrases import Phrases, noun_phrases, owners

# Few tokenizers average more. It bounds how much of a very long text is tokenised.
_CHARS_A_PIECE = 8


class BertOptions(PhraseOptions):
    encoder: Path | str | None = Field(None, description="A Hugging Face encoder's name or folder.")
    other_encoder: Path | str | None = Field(None, description="A second encoder, for texts that are not in English.")
    layers: int = Field(4, ge=1, description="The number of last layers that are summed.")
    document: Literal["cls", "mean"] = Field(
        "cls", description="The text's vector: its first token's, as in the paper, or the mean of all."
    )
    window: int = Field(256, ge=16, description="The tokens of one forward pass.")
    max_windows: int = Field(32, ge=1, description="The rest of a longer text is not read.")
    max_similarity: float = Field(1.0, gt=0, le=1, description="Drop a tag whose cosine to a better one is higher.")
    segmentation: Literal["dictionary", "model"] = Field("dictionary", description="What finds the words of Chinese.")
    quantise: bool = Field(True, description="Compute in 8-bit integers on a CPU, which is several times as fast.")


class _Window(NamedTuple):
    text: int
    pieces: list[int]
    # The occurrences of phrases in it: each one's row in the phrases, and the range of its pieces.
    phrase: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]


class Bert(Method[BertOptions]):
    options_type = BertOptions
    version = 2

    def __init__(self, options: BertOptions) -> None:
        super().__init__(options)
        self._most_chars = options.window * options.max_windows * _CHARS_A_PIECE
        self._encoders: dict[Path | str, Encoder] = {}
        # The other one is loaded when a text needs it, which in an English index is never.
        self._encoder(english=True)
        if options.segmentation == "model" and self._encoder(english=False).mask is None:
            raise TagwrightError('The encoder has no mask token. Set segmentation = "dictionary".')

    @classmethod
    def prepare(cls, options: BertOptions) -> BertOptions:
        other = options.other_encoder or (None if options.encoder else MULTILINGUAL_MODEL)
        exact = {"encoder": pinned(options.encoder or ENGLISH_MODEL), "other_encoder": other and pinned(other)}
        return options.model_copy(update=exact)

    def _encoder(self, english: bool) -> Encoder:
        source = (None if english else self.options.other_encoder) or self.options.encoder or ENGLISH_MODEL
        if source not in self._encoders:
            self._encoders[source] = Encoder(source, self.options.quantise, layers=self.options.layers)
        return self._encoders[source]

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        options = self.options
        if options.segmentation == "model" and "zh" in batch.languages:
            batch = SegmentedBatch(batch, self._encoder(english=False))
        phrases = noun_phrases(batch, options.min_words, options.max_words)
        starts = batch.tokens.start
        read = starts[phrases.token] - starts[batch.tokens.first[owners(phrases.first)]] < self._most_chars
        phrases = phrases.where(read)
        scores = np.zeros(len(phrases.token))
        english = np.array(batch.languages) == "en"
        for wanted in (True, False):
            if texts := ((english == wanted) & (np.diff(phrases.first) > 0)).nonzero()[0].tolist():
                self._score(self._encoder(wanted), batch, phrases, texts, top, scores)
        return best_tags(batch, phrases, scores, top, relative=False)

    def _score(
        self, encoder: Encoder, batch: Batch, phrases: Phrases, texts: list[int], top: int, scores: NDArray[np.float64]
    ) -> None:
        windows = self._windows(encoder, batch, phrases, texts)
        waiting = np.bincount([window.text for window in windows], minlength=len(batch))
        # For the texts that are partly done: their phrases' summed vectors, and last their own.
        sums: dict[int, NDArray[np.float32]] = {}
        for number, states in encoder.states([window.pieces for window in windows]):
            text, pieces, phrase, start, end = windows[number]
            low, high = phrases.first[text], phrases.first[text + 1]
            if text not in sums:
                sums[text] = np.zeros((high - low + 1, states.shape[1]), np.float32)
            inner = states[len(encoder.opening) :][: len(pieces)]
            for row, left, right in zip((phrase - low).tolist(), start.tolist(), end.tolist(), strict=True):
                sums[text][row] += inner[left:right].sum(axis=0) / (right - left)
            sums[text][-1] += states[0] * len(pieces) if self.options.document == "cls" else inner.sum(axis=0)
            waiting[text] -= 1
            if not waiting[text]:
                scores[low:high] = self._rank(unit(sums.pop(text)), top)

    def _rank(self, vectors: NDArray[np.float32], top: int) -> NDArray[np.float32]:
        """Cosines, moved to lie between 0 and 1. A phrase that was not read, or repeats a better one, scores 0."""
        phrases = vectors[:-1]
        scores: NDArray[np.float32] = np.clip((1 + phrases @ vectors[-1]) / 2, 0, 1) * phrases.any(axis=1)
        if self.options.max_similarity < 1:
            free, kept = scores > 0, np.zeros(len(scores), np.bool_)
            while free.any() and kept.sum() < top:
                best = (scores * free).argmax()
                free &= phrases @ phrases[best] <= self.options.max_similarity
                kept[best], free[best] = True, False
            scores *= kept
        return scores

    def _windows(self, encoder: Encoder, batch: Batch, phrases: Phrases, texts: list[int]) -> list[_Window]:
        tokens, found = batch.tokens, batch.candidates
        rows = np.full(len(found.token), -1)
        rows[phrases.source] = np.arange(len(phrases.source))
        seen = (rows[found.seen_candidate] >= 0).nonzero()[0]
        phrase, token = rows[found.seen_candidate[seen]], found.seen_token[seen]
        starts, ends = tokens.start[token], tokens.end[token + found.seen_length[seen] - 1]
        first_seen = np.searchsorted(token, tokens.first)

        room = encoder.room(self.options.window)
        most = room * self.options.max_windows
        windows = []
        for text in texts:
            begin, own = tokens.start[tokens.first[text]], slice(first_seen[text], first_seen[text + 1])
            stop = min(int(tokens.end[tokens.first[text + 1] - 1]) + 1, int(begin) + self._most_chars)
            encoded = encoder.tokenizer.encode(batch.joined[begin:stop], add_special_tokens=False)
            if not (ids := encoded.ids[:most]):
                continue
            offsets = np.array(encoded.offsets) + begin
            start = np.searchsorted(offsets[:, 1], starts[own], side="right")
            end = np.searchsorted(offsets[:, 0], ends[own])
            # Windows of equal length, since a short last one would have little context.
            for left, right in pairwise(np.linspace(0, len(ids), -(-len(ids) // room) + 1).astype(int).tolist()):
                inside = (start >= left) & (start < right) & (end > start)
                ranges = start[inside] - left, np.minimum(end[inside], right) - left
                windows.append(_Window(text, ids[left:right], phrase[own][inside], *ranges))
        return windows
