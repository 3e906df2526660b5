"""A model's arrays on disk."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from tagwright.errors import TagwrightError

ARRAYS_FILE = "model.safetensors"

Arrays = dict[str, NDArray[Any]]


def save_arrays(folder: Path, arrays: Arrays, file: str = ARRAYS_FILE) -> None:
    (folder / file).write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def load_arrays(folder: Path, file: str = ARRAYS_FILE) -> Arrays:
    try:
        return load_file(folder / file)
    except (OSError, SafetensorError) as error:
        raise TagwrightError(f"Cannot read {folder / file}: {error}. Train the model again.") from error
