"""A bounded cache for what is costly to make and is shared by a process's threads."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Keeps the `size` values that were used last, each for at most `seconds` after it was made."""

    def __init__(self, size: int, seconds: float = math.inf) -> None:
        self._size, self._seconds = size, seconds
        self._entries: dict[K, tuple[float, V]] = {}
        self._lock = threading.Lock()

    def get(self, key: K, make: Callable[[], V]) -> V:
        """`make` runs outside the lock, so two threads may both call it. Both then get the value that came first."""
        if (entry := self._use(key, None)) is None:
            value = make()
            entry = self._use(key, (time.monotonic() + self._seconds, value))
            assert entry
        return entry[1]

    def forget(self, which: Callable[[K], bool] = lambda key: True) -> None:
        with self._lock:
            self._entries = {key: entry for key, entry in self._entries.items() if not which(key)}

    def _use(self, key: K, new: tuple[float, V] | None) -> tuple[float, V] | None:
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry := entry if entry and time.monotonic() < entry[0] else new:
                self._entries[key] = entry
                if len(self._entries) > self._size:
                    del self._entries[next(iter(self._entries))]
            return entry
