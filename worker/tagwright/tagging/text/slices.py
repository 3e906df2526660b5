"""Many short strings out of one array of code points, in half the time of slicing a string for each."""

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.kernels import lean_kernel, unsigned
from tagwright.tagging.text.characters import string


def slices(points: NDArray[np.uint32], starts: NDArray[np.int32], ends: NDArray[np.int32]) -> list[str]:
    """Each is on one line. One that would end before it starts is empty."""
    lines = np.empty(int(np.maximum(ends - starts, 0).sum()) + len(starts), np.uint32)
    _copy(points, starts, ends, lines)
    return string(lines).split("\n")[:-1]


@lean_kernel
def _copy(
    points: NDArray[np.uint32], starts: NDArray[np.int32], ends: NDArray[np.int32], lines: NDArray[np.uint32]
) -> None:
    used = 0
    for span in range(len(starts)):
        own = points[starts[span] : max(starts[span], ends[span])]
        for at in range(len(own)):
            lines[unsigned(used + at)] = ord(" ") if own[at] == ord("\n") else own[at]
        used += len(own)
        lines[used] = ord("\n")
        used += 1
