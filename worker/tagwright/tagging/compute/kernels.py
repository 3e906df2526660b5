"""Compiling loops over arrays with Numba, and keeping the machine code for the next process."""

import hashlib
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
def _sources() -> bytes:
    """Numba's own stamp covers one file, but machine code also holds the constants and kernels of others."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


class _Nowhere(caching.InTreeCacheLocator):
    """Numba's last resort is an error. With no writable folder, we can still read the code that was installed."""

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Nowhere":
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _Nowhere)


class _Files(caching.IndexDataCacheFile):
    """A key names the processor and Numba's version, so code that was compiled for others is passed over."""

    def __init__(self, folder: str, name: str) -> None:
        super().__init__(folder, name, _sources())
        self._installed = caching.IndexDataCacheFile(str(shipped("kernels")), name, _sources())

    def save(self, key: Any, code: Any) -> None:
        # Numba reuses its files' names and writes the index first, so workers that start together can find other code.
        super().save(key, (_sources(), key, code))

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            found = self._installed.load(key) or super().load(key)
            return found[2] if found and found[:2] == (_sources(), key) else None
        return None


class _Cache(caching.FunctionCache):
    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base)

    def save_overload(self, signature: Any, code: Any) -> None:
        # A read-only or full disk only means that the next process compiles too.
        with suppress(OSError):
            super().save_overload(signature, code)
