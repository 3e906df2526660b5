"""Phrases that pages and forms carry whatever their subject. They are tags only for a text that dwells on them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, table
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text

_PHRASES = (
    "advertisement, sponsored content, email, e-mail, email address, e-mail address, url, link, full name, "
    "phone number, newsletter, privacy policy, cookie policy, terms of use, terms of service, copyright, "
    "reprint permission, photo credit, getty images"
)
_DWELLS = 3


@cache
def _keys() -> Table:
    batch = Batch([Text("", f"the {phrase}", "en") for phrase in _PHRASES.split(", ")])
    found = batch.candidates
    words = np.repeat(np.diff(batch.tokens.first) - 1, np.diff(found.first))
    return table(found.key[found.length == words])


def is_furniture(batch: Batch) -> NDArray[np.bool_]:  # [candidates]
    found = batch.candidates
    listed = _keys().rows(found.key) >= 0
    rows = listed.nonzero()[0]
    listed[rows] = (found.count[rows] < _DWELLS) & (batch.tokens.flags[found.token[rows]] & f.TITLE == 0)
    return listed
