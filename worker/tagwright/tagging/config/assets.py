"""The files and folders that a pipeline names, described by content so that another machine can rebuild them."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tagwright import locations
from tagwright.errors import TagwrightError
from tagwright.tagging import model_folder
from tagwright.tagging.digests import file_digest, is_inner_name, value_digest, visible_files

# A copy is safe from later edits of the original. Above this size it is not worth the disk, and we link.
COPIED_UP_TO_BYTES = 100 << 20


def describe(path: Path, found: dict[str, Path]) -> dict[str, Any]:
    """`{"$file": name, "sha256": …}` or `{"$folder": name, "files": {name: sha256}}`. Adds each file to `found`."""

    def digest(file: Path) -> str:
        found[sha256 := file_digest(file)] = file
        return sha256

    if not path.is_dir():
        return {"$file": path.name, "sha256": digest(path)}
    if model_folder.is_model(path):
        names = [model_folder.MANIFEST, *model_folder.read_manifest(path).files]
    else:
        names = visible_files(path)
    return {"$folder": path.name, "files": {name: digest(path / name) for name in names}}


def identity(path: Path) -> Any:
    """What decides the tags: the content, and a file's ending, which says how to read it."""
    description = describe(path, {})
    return description["files"] if "files" in description else [description["sha256"], path.suffix.lower()]


def is_description(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() in ({"$file", "sha256"}, {"$folder", "files"})


def rebuild(description: dict[str, Any], locate: Callable[[str], Path]) -> Path:
    """The described file or folder, under its own name in the cache. Several processes may do this at once."""
    name: str = description.get("$file") or description.get("$folder") or "folder"
    if "files" in description:
        files = {f"{name}/{inner}": digest for inner, digest in description["files"].items()}
    else:
        files = {name: description["sha256"]}
    if outside := [inner for inner in (name, *files) if not is_inner_name(inner)]:
        raise TagwrightError(f"The stored pipeline names {outside[0]!r}, outside its folder. Give --config again.")
    home = locations.cache("assets") / value_digest(files)[:32]
    for inner, digest in files.items():
        target = home / inner
        if not target.is_file() or file_digest(target) != digest:
            _place(locate(digest), target, digest)
    return home / name


def _place(source: Path, target: Path, digest: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        draft = Path(scratch, target.name)
        if source.stat().st_size > COPIED_UP_TO_BYTES:
            draft.symlink_to(os.path.realpath(source))
        else:
            shutil.copyfile(source, draft)
        if file_digest(draft) != digest:
            raise TagwrightError(f"{source} is not the {target.name} that the pipeline names (SHA-256 {digest}).")
        draft.replace(target)
