"""Whether documents are among those that a model learned from.

A model keeps the smallest of its texts' hashes. Any other set's hashes in that range are a random sample of that set,
and the share of them that the model has is an estimate for the whole.
"""

import base64
import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.batch import Text

KEPT = 2000
# The start of a long text is enough to know it by.
CHARS = 2000
FEWEST_MATCHES = 3


def sketch(texts: Iterable[Text]) -> str:
    """At most 11 kB, from which no text can be read."""
    return base64.b64encode(np.unique(_hashes(texts))[:KEPT].tobytes()).decode()


def share_seen(seen: str, texts: Iterable[Text]) -> float:
    """The share of `texts` that the sketch `seen` was made from, and 0 where there is too little to tell by."""
    try:
        known = np.frombuffer(base64.b64decode(seen), "<u4")
    except ValueError:
        return 0.0
    hashes = _hashes(texts)
    sample = hashes[hashes <= known.max()] if len(known) == KEPT else hashes
    matches = int(np.isin(sample, known).sum())
    return matches / len(sample) if matches and matches >= min(FEWEST_MATCHES, len(hashes)) else 0.0


def _hashes(texts: Iterable[Text]) -> NDArray[np.uint32]:
    lines = (" ".join(f"{text.title[:CHARS]} {text.body[:CHARS]}".casefold().split()) for text in texts)
    digests = (hashlib.blake2b(line.encode(errors="replace"), digest_size=4).digest() for line in lines)
    return np.frombuffer(b"".join(digests), "<u4")
