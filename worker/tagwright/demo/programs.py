"""Fetches server programs from conda-forge, once, into a folder of their own."""

import asyncio
import fcntl
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.locations import cache


def programs_folder() -> Path:
    if chosen := os.environ.get("TAGWRIGHT_PROGRAMS"):
        return Path(chosen).resolve()
    # Under root the servers run as `nobody`, who cannot enter root's home.
    return Path("/var/cache/tagwright") if os.geteuid() == 0 else cache("programs")


def installed(*specs: str) -> Path:
    """The prefix that holds these conda packages and all that they need."""

    def fetch(prefix: Path) -> None:
        print(f"Fetching {specs[0]} from conda-forge into {prefix}. This happens once.", file=sys.stderr)
        asyncio.run(_fetch(specs, prefix))

    return made_once(re.sub(r"[^\w.]+", "-", "-".join(specs)), fetch)


def made_once(name: str, make: Callable[[Path], None]) -> Path:
    """A folder among the programs, which `make` creates unless an earlier call has finished it."""
    prefix = programs_folder() / name
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    umask = os.umask(0o022)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                make(prefix)
                complete.touch()
    except OSError as error:
        raise TagwrightError(f"Cannot install into {prefix}: {error}. Set TAGWRIGHT_PROGRAMS to a folder.") from None
    finally:
        os.umask(umask)
    return prefix


async def _fetch(specs: tuple[str, ...], prefix: Path) -> None:
    try:
        import rattler
    except ImportError:
        raise TagwrightError('Local servers need the demo extra. In the checkout: pip install ".[demo]"') from None
    try:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        # Files are hard links into the package cache and share its permissions, so that cache is ours too.
        await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=sys.stderr.isatty())
    except Exception as error:  # rattler's exceptions have no common base
        reason = " ".join(str(error).split())[:300].rstrip(".")
        raise TagwrightError(
            f"Cannot fetch {specs[0]} from conda-forge for {platform.system()} {platform.machine()}: {reason}. "
            "Check the network and the free disk space, then try again."
        ) from None
