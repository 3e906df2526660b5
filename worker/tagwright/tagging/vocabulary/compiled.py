"""What is compiled from a vocabulary, kept on disk so that each worker and each run need not compile it again.

It is memory-mapped from there, so all the workers of a machine share one copy.
"""

import contextlib
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from tagwright import locations
from tagwright.tagging.compute.mapped_arrays import mapped_arrays
from tagwright.tagging.digests import value_digest, visible_files

Arrays = list[NDArray[Any]]


@cache
def _compiler() -> str:
    """Changes with the code and the lexicons that terms are read with."""
    here = Path(__file__).parent
    files = [folder / name for folder in (here, here.parent / "text") for name in visible_files(folder)]
    kept = [(file.name, file.stat()) for file in files if file.parent.name != "__pycache__"]
    return value_digest([(name, status.st_size, status.st_mtime_ns) for name, status in kept])


def cached(key: Any, make: Callable[[], Arrays]) -> Arrays:
    name = value_digest([_compiler(), key])
    # A cache that is missing, damaged or read-only costs time only.
    with contextlib.suppress(Exception):
        return _mapped(locations.cache("vocabularies") / name)
    arrays = make()
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=locations.cache("vocabularies")) as scratch:
        draft = Path(scratch, name)
        draft.write_bytes(safetensors.numpy.save({str(place): array for place, array in enumerate(arrays)}))
        return _mapped(draft.replace(Path(scratch).parent / name))
    return arrays


def _mapped(path: Path) -> Arrays:
    arrays = mapped_arrays(path)
    return [arrays[str(place)] for place in range(len(arrays))]
