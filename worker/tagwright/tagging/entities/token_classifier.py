"""Mentions by a Hugging Face token classifier. A long text is read in windows that overlap."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.embeddings.encoder import Encoder
from tagwright.tagging.entities.mentions import Mention

WINDOW = 384
# A window's verdicts are not used this near to an edge that cuts the text: the next window sees more there.
CONTEXT = 16
# Chinese and Japanese begin here. They have no spaces, so each character is judged for itself.
FIRST_UNSPACED = "\u2e80"


class TokenClassifier:
    def __init__(self, source: Path | str) -> None:
        self.encoder = Encoder(source, token_classifier=True)
        names = self.encoder.config.id2label
        # Each class's place in a name (B for beginning, I for inside, and so on), and its type.
        self.classes = [_parsed(names[number]) for number in range(len(names))]
        self.types = {type for _, type in self.classes if type}
        self._named = np.array([bool(type) for _, type in self.classes])

    def mentions(self, texts: Sequence[str]) -> list[list[Mention]]:
        encoded = self.encoder.tokenizer.encode_batch(list(texts), add_special_tokens=False)
        pieces = [own.ids for own in encoded]
        windows = [(text, *window) for text, ids in enumerate(pieces) for window in self._windows(len(ids))]
        best = [np.zeros(len(ids), np.intp) for ids in pieces]
        sure = [np.zeros(len(ids), np.float32) for ids in pieces]
        for number, logits in self.encoder.states([pieces[text][read] for text, read, _ in windows]):
            text, read, used = windows[number]
            logits = logits[len(self.encoder.opening) + used.start - read.start :][: used.stop - used.start]
            best[text][used] = logits.argmax(axis=1)
            sure[text][used] = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
        return [self._spans(*own) for own in zip(texts, (own.offsets for own in encoded), best, sure, strict=True)]

    def _windows(self, length: int) -> Iterator[tuple[slice, slice]]:
        """The pieces that each window reads, and those whose verdicts it gives."""
        room = self.encoder.room(WINDOW)
        context, done = min(CONTEXT, room // 4), 0
        while done < length:
            start = max(0, done - context)
            stop = length if start + room >= length else start + room - context
            yield slice(start, start + room), slice(done, stop)
            done = stop

    def _spans(
        self, text: str, offsets: list[tuple[int, int]], best: NDArray[np.intp], sure: NDArray[np.float32]
    ) -> list[Mention]:
        """A word's first piece speaks for all of it."""
        found: list[Mention] = []
        last_piece, closed = -1, True
        for piece in np.flatnonzero(self._named[best]).tolist():
            if _inside_word(text, offsets, piece):
                continue
            place, type = self.classes[best[piece]]
            follows = piece == last_piece + 1 and bool(found) and found[-1].type == type
            last_piece = piece
            while _inside_word(text, offsets, last_piece + 1):
                last_piece += 1
            start, end = offsets[piece][0], offsets[last_piece][1]
            # Models often begin anew within "Jean-Paul" or "U.S.".
            touches = follows and found[-1].end == start and text[start : start + 1] < FIRST_UNSPACED
            goes_on = follows and not closed and place not in ("B", "S", "U")
            if touches or (goes_on and "\n\n" not in text[found[-1].end : start + 1]):
                found[-1] = found[-1]._replace(end=end, confidence=max(found[-1].confidence, float(sure[piece])))
            else:
                found.append(Mention(start, end, type, float(sure[piece])))
            closed = place in ("E", "L", "S", "U")
        return found


def _parsed(name: str) -> tuple[str, str]:
    if found := re.fullmatch(r"([BIMELSU])[-_](.+)", name):
        return found[1], found[2]
    return "I", "" if name == "O" else name


def _inside_word(text: str, offsets: list[tuple[int, int]], piece: int) -> bool:
    if not 0 < piece < len(offsets) or offsets[piece - 1][1] < (start := offsets[piece][0]) or not start:
        return False
    pair = text[start - 1 : start + 1]
    return pair.isalnum() and all(not FIRST_UNSPACED <= letter < "\uac00" for letter in pair)
