"""Phrases that pages and forms carry whatever their subject. They are tags only for a text that dwells on them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import Table, find, table
from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.phrases.candidates import Candidates

_PHRASES = (
    "advertisement, sponsored content, email, e-mail, email address, e-mail address, url, link, full name, "
    "phone number, newsletter, privacy policy, cookie policy, terms of use, terms of service, copyright, "
    "reprint permission, photo credit, getty images"
)
_DWELLS = 3


@cache
def furniture() -> Table:
    batch = Batch([Text("", f"the {phrase}", "en") for phrase in _PHRASES.split(", ")])
    found = batch.candidates
    words = np.repeat(np.diff(batch.tokens.first) - 1, np.diff(found.first))
    return table(found.key[found.length == words])


@lean_kernel
def is_furniture(listed: Table, found: Candidates, flags: NDArray[np.uint16], candidate: int) -> bool:
    """`listed` is `furniture()`."""
    if find(listed.keys, listed.slots, found.key[candidate]) < 0:
        return False
    return bool(found.count[candidate] < _DWELLS and not flags[found.token[candidate]] & f.TITLE)
