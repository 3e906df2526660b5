"""Where our files are on this machine."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from tagwright.errors import TagwrightError


class NoCacheError(TagwrightError, OSError):
    """No folder can be written. Code that can do without a cache catches this as an OSError."""


def shipped(folder: str) -> Path:
    """`pipelines`, `mappings` or `kernels`: at the top of a checkout, and inside the package in a wheel."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "shipped" / folder
    return in_wheel if in_wheel.is_dir() else package.parents[1] / folder


def cache(folder: str) -> Path:
    """A writable folder for things that can be fetched or computed again.

    Where the usual place cannot be written, as in a container with no home, it is among the temporary files.
    """
    for root in (_usual_cache, _temporary_cache):
        # A user with no home folder gets a RuntimeError.
        with suppress(OSError, RuntimeError):
            (path := root() / folder).mkdir(parents=True, exist_ok=True)
            if os.access(path, os.W_OK):
                return path
    raise NoCacheError("Neither the cache nor the temporary folder can be written. Set TAGWRIGHT_CACHE to a folder.")


def _usual_cache() -> Path:
    if chosen := os.environ.get("TAGWRIGHT_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tagwright"


def _temporary_cache() -> Path:
    (path := Path(tempfile.gettempdir()) / f"tagwright-{os.geteuid()}").mkdir(0o700, exist_ok=True)
    # Any user could have made a folder of this name, and what we find in it decides the tags.
    if (found := path.lstat()).st_uid != os.geteuid() or found.st_mode & 0o077:
        raise PermissionError(f"{path} is not private.")
    return path
