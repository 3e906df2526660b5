"""A batch as a pretrained encoder is to read it, for `transformer` and `zero-shot`."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.categories.support.known_words import in_batches
from tagwright.tagging.text import flags
from tagwright.tagging.text.batch import Batch, Text

if TYPE_CHECKING:
    from tagwright.tagging.embeddings.encoder import Encoder

# A tokenizer spells out any string. It takes real words in pieces of about this many letters, and noise in smaller.
LETTERS_A_PIECE = 4
# Short texts are sometimes taken for another language.
ONE_LANGUAGE_SHARE = 0.9


def main_language(texts: Sequence[Text]) -> str:
    """The language of nearly all the texts, or "und" if they are in several."""
    sample = texts[:: max(1, len(texts) // 1000)]
    [(language, count)] = Counter(found for batch in in_batches(sample) for found in batch.languages).most_common(1)
    return language if count >= ONE_LANGUAGE_SHARE * len(sample) else "und"


def running_texts(batch: Batch) -> list[str]:
    """Title and body as one line: markup and white space would use up the few tokens that are read."""
    return [" ".join(f"{text.title} {text.body}".split()) for text in batch.plain]


def has_familiar_word(batch: Batch, encoder: "Encoder", most_words: int) -> NDArray[np.bool_]:
    """Whether the encoder knows any of each text's first words. Most texts are settled by their very first."""
    first, rows = batch.tokens.first.tolist(), batch.words.of_token
    verdicts: dict[int, bool] = {}

    def familiar(token: int) -> bool:
        if (row := int(rows[token])) not in verdicts:
            verdicts[row] = is_familiar(batch.forms[row], int(batch.tokens.flags[token]), encoder)
        return verdicts[row]

    openings = (range(first[text], first[text + 1])[:most_words] for text in range(len(batch)))
    return np.array([any(map(familiar, tokens)) for tokens in openings], np.bool_)


def is_familiar(word: str, token_flags: int, encoder: "Encoder") -> bool:
    if word.isascii() and not any(map(str.isalpha, word)):
        return False
    pieces = encoder.tokenizer.encode(f" {word}", add_special_tokens=False).ids
    # Decoding drops the piece for unknown characters, and SentencePiece can give the space a piece of its own.
    count = sum(bool(encoder.tokenizer.decode([piece]).strip()) for piece in pieces)
    return 0 < count <= (len(word) if token_flags & flags.HAN else max(1, len(word) // LETTERS_A_PIECE))
