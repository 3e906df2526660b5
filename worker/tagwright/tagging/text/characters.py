"""Text as arrays of code points, and what each code point is."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).parent / "data"


class Characters(NamedTuple):
    """Each is indexed by code point. They are shipped, so that tags do not vary with Python's Unicode version."""

    kind: NDArray[np.uint8]
    lower: NDArray[np.uint32]
    folded: NDArray[np.uint32]  # Lower case, and simplified for Chinese: the form that words are compared in.


@cache
def characters() -> Characters:
    with np.load(DATA / "characters.npz") as stored:
        kind = stored["kind"]
        lower = np.arange(len(kind), dtype=np.uint32)
        changed, into = stored["lower"]
        lower[changed] = into
        folded = lower.copy()
        changed, into = stored["folded"]
        folded[changed] = into
    return Characters(kind, lower, folded)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def string(points: NDArray[np.uint32]) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")
