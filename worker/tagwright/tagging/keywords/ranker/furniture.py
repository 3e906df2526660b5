"""Phrases that pages and forms carry whatever their subject. They are tags only for a text that dwells on them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text

_PHRASES = (
    "advertisement, sponsored content, email, e-mail, email address, e-mail address, url, link, full name, "
    "phone number, newsletter, privacy policy, cookie policy, terms of use, terms of service, copyright, "
    "reprint permission, photo credit, getty images"
)
_DWELLS = 3


@cache
def _keys() -> NDArray[np.uint64]:
    batch = Batch([Text("", f"the {phrase}", "en") for phrase in _PHRASES.split(", ")])
    found = batch.candidates
    words = np.repeat(np.diff(batch.tokens.first) - 1, np.diff(found.first))
    return np.sort(found.key[found.length == words])


def is_furniture(batch: Batch) -> NDArray[np.bool_]:  # [candidates]
    found, keys = batch.candidates, _keys()
    listed: NDArray[np.bool_] = keys.take(keys.searchsorted(found.key), mode="clip") == found.key
    rows = listed.nonzero()[0]
    listed[rows] = (found.count[rows] < _DWELLS) & (batch.tokens.flags[found.token[rows]] & f.TITLE == 0)
    return listed
