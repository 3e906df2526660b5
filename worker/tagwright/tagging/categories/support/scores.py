"""What a classifier says about texts, before calibration."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Scores:
    """Logits or margins: any scale on which more means likelier."""

    values: NDArray[np.floating[Any]]  # [texts, columns]
    # False for a text that is empty or has no word that the model knows. Such a text gets no label.
    known: NDArray[np.bool_]  # [texts]
    # Where there are too many labels for a column each: the label in each cell, or -1 in an empty one.
    shortlist: NDArray[np.int32] | None = None  # [texts, columns]

    @property
    def labels(self) -> NDArray[np.int32]:
        """The label in each cell of `values`."""
        if self.shortlist is not None:
            return self.shortlist
        return np.broadcast_to(np.arange(self.values.shape[1], dtype=np.int32), self.values.shape)

    @property
    def usable(self) -> NDArray[np.bool_]:
        """The cells whose label can be given."""
        return (self.labels >= 0) & self.known[:, None]
