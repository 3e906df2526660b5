"""Compiling loops over arrays with Numba, and keeping the machine code for the next process."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import njit
from numba.core import caching

from tagwright.locations import shipped

# In a kernel, `int` leaves a narrow or unsigned integer as it is. This makes it one that arithmetic is safe with.
if TYPE_CHECKING:
    wide = int
else:
    wide = np.int64

IMPORT = re.compile(r"^from (tagwright\S*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """No kernel divides by zero, and leaving out the checks for it lets loops be vectorised."""
    compiled = njit(nogil=True, error_model="numpy", **options)(function)
    # This is what `cache=True` sets.
    compiled._cache = _Cache(function)
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Any:
    """For a kernel that makes no array. It counts no references to its arguments, which can cost more than its work."""
    return kernel(function, _nrt=False, forceinline=True)


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """The text of one of our modules, and the names of those that it imports at its top. Both are empty for others."""
    path = Path(__file__).parents[3].joinpath(*module.split(".")).with_suffix(".py")
    text = path.read_bytes() if path.is_file() else b""
    imported = []
    for origin, names in IMPORT.findall(text.decode()):
        imported += [origin, *(f"{origin}.{name}" for name in re.findall(r"\b[a-z]\w*", names))]
    return text, imported


@cache
def _stamp(module: str) -> bytes:
    """Numba's own stamp covers one file, but machine code also holds the constants and kernels that it imports."""
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _source(name)[1]
    return hashlib.sha256(b"".join(_source(name)[0] for name in sorted(reached))).digest()


class _Nowhere(caching.InTreeCacheLocator):
    """Numba's last resort is an error. With no writable folder, we can still read the code that was installed."""

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Nowhere":
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _Nowhere)


class _Files(caching.IndexDataCacheFile):
    """A key names the processor and Numba's version, so code that was compiled for others is passed over."""

    def __init__(self, folder: str, name: str, stamp: bytes) -> None:
        super().__init__(folder, name, stamp)
        self._stamp = stamp
        self._installed = caching.IndexDataCacheFile(str(shipped("kernels")), name, stamp)

    def save(self, key: Any, code: Any) -> None:
        # Numba reuses its files' names and writes the index first, so workers that start together can find other code.
        super().save(key, (self._stamp, key, code))

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            found = self._installed.load(key) or super().load(key)
            return found[2] if found and found[:2] == (self._stamp, key) else None
        return None


class _Cache(caching.FunctionCache):
    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, _stamp(function.__module__))

    def save_overload(self, signature: Any, code: Any) -> None:
        # A read-only or full disk only means that the next process compiles too.
        with suppress(OSError):
            super().save_overload(signature, code)
