"""Files by their content."""

import contextlib
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from tagwright import locations
from tagwright.errors import TagwrightError

# Below this, hashing takes a few milliseconds, and is safer than trusting a time stamp.
REMEMBERED_FROM_BYTES = 8 << 20


def value_digest(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def file_digest(path: Path) -> str:
    """A file's SHA-256. A large file's is remembered until its size, inode or change time moves."""
    try:
        status = path.stat()
        if status.st_size < REMEMBERED_FROM_BYTES:
            return _read_digest(path)
        key = value_digest([status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])
        with contextlib.suppress(OSError):
            if len(known := (locations.cache("digests") / key).read_text()) == 64:
                return known
        digest = _read_digest(path)
        with contextlib.suppress(OSError):  # A read-only home costs time only.
            (locations.cache("digests") / key).write_text(digest)
        return digest
    except OSError as error:
        raise TagwrightError(f"Cannot read {path}: {error.strerror}.") from error


@cache
def shipped_digest(*paths: Path) -> str:
    """One short hash of files that were installed with the code, and so do not change while it runs."""
    return value_digest([_read_digest(path) for path in paths])[:16]


def _read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def visible_files(folder: Path) -> list[str]:
    """The files under a folder, as sorted relative names, without hidden ones such as `.git`."""
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        names += [Path(parent, name).relative_to(folder).as_posix() for name in files if not name.startswith(".")]
    return sorted(names)


def is_inner_name(name: str) -> bool:
    """Whether a name read from a model or from the cluster stays inside the folder that it is joined to."""
    return bool(name) and not Path(name).anchor and ".." not in Path(name).parts
