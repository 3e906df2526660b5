"""What is compiled from a vocabulary, kept on disk so that each worker and each run need not compile it again."""

import contextlib
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from tagwright import locations
from tagwright.tagging.digests import value_digest, visible_files

T = TypeVar("T")


@cache
def _compiler() -> str:
    """Changes with the code and the lexicons that terms are read with."""
    here = Path(__file__).parent
    files = [folder / name for folder in (here, here.parent / "text") for name in visible_files(folder)]
    kept = [(file.name, file.stat()) for file in files if file.parent.name != "__pycache__"]
    return value_digest([(name, status.st_size, status.st_mtime_ns) for name, status in kept])


def cached(key: Any, make: Callable[[], T], encode: Callable[[T], bytes], decode: Callable[[bytes], T]) -> T:
    name = value_digest([_compiler(), key])
    # A cache that is missing, damaged or read-only costs time only.
    with contextlib.suppress(Exception):
        return decode((locations.cache("vocabularies") / name).read_bytes())
    value = make()
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=locations.cache("vocabularies")) as scratch:
        Path(scratch, name).write_bytes(encode(value))
        Path(scratch, name).replace(Path(scratch).parent / name)
    return value
