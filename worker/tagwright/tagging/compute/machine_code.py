"""Keeps kernels' machine code on disk. Only this module uses private parts of Numba, and kernels run without it."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching, config
from numba.core.runtime import rtsys

from tagwright.locations import shipped

IMPORT = re.compile(r"^from (tagwright\S*) import (\([^)]*\)|.*)", re.MULTILINE)


def keep(compiled: Any) -> None:
    """Give a compiled function our cache, in the place where `cache=True` puts Numba's."""
    compiled._cache = _Cache(compiled.py_func)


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
        found = self._installed.load(key) or super().load(key)
        return found[2] if found and found[:2] == (self._stamp, key) else None


class _Cache(caching.FunctionCache):
    """Whatever goes wrong here, such as a full disk, a damaged file or a changed Numba, only means compiling again."""

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba's key does not tell code with NUMBA_BOUNDSCHECK=1 from code without.
        name = self._impl.filename_base + ("-checked" if config.BOUNDSCHECK else "")
        self._cache_file = _Files(self.cache_path, name, _stamp(function.__module__))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that compiling needs, which takes a third of a command's start-up."""
        with suppress(Exception):
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)
