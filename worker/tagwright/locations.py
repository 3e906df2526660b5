"""Where our files are on this machine."""

import os
from pathlib import Path


def shipped(folder: str) -> Path:
    """`pipelines`, `mappings` or `kernels`: at the top of a checkout, and inside the package in a wheel."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "shipped" / folder
    return in_wheel if in_wheel.is_dir() else package.parents[1] / folder


def cache(folder: str) -> Path:
    """A folder for things that can be fetched or computed again."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = Path(os.environ.get("TAGWRIGHT_CACHE") or home / "tagwright") / folder
    path.mkdir(parents=True, exist_ok=True)
    return path
