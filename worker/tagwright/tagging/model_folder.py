"""A trained model: the method's own files, and `model.json`, which says what they are."""

from pathlib import Path
from typing import Any

import msgspec

from tagwright.errors import TagwrightError
from tagwright.tagging.digests import file_digest, is_inner_name, value_digest, visible_files

FORMAT = 1
MANIFEST = "model.json"


class Manifest(msgspec.Struct, frozen=True):
    """`files` has each file's SHA-256, `hash` covers them all, and `training` holds the settings that were used.

    `fields` are those that the model learned from, and is empty where they were the conventional ones.
    `seen` is a sketch of the texts that it learned from, by which `evaluate` knows them again.
    """

    format: int
    method: str
    hash: str
    files: dict[str, str]
    training: dict[str, Any]
    summary: dict[str, Any]
    fields: tuple[str, ...] = ()
    seen: str = ""


class _Stamp(msgspec.Struct):
    format: int


def write_manifest(
    folder: Path,
    method: str,
    training: dict[str, Any],
    summary: dict[str, Any],
    fields: tuple[str, ...] = (),
    seen: str = "",
) -> Manifest:
    files = {name: file_digest(folder / name) for name in visible_files(folder) if name != MANIFEST}
    manifest = Manifest(FORMAT, method, value_digest(files), files, training, summary, fields, seen)
    # Summaries are computed with NumPy, whose numbers and arrays all have `tolist`.
    encoded = msgspec.json.encode(manifest, enc_hook=lambda value: value.tolist())
    (folder / MANIFEST).write_bytes(msgspec.json.format(encoded, indent=1) + b"\n")
    return read_manifest(folder)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise TagwrightError(f"{folder} is not a model: there is no {path}. Make one with `tagwright train`.")
    try:
        content = path.read_text(encoding="utf-8-sig")
        if (found := msgspec.json.decode(content, type=_Stamp).format) != FORMAT:
            raise TagwrightError(f"{path} has format {found}, and this Tagwright reads {FORMAT}. Upgrade Tagwright.")
        manifest = msgspec.json.decode(content, type=Manifest)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise TagwrightError(f"Cannot read {path}: {error}. Copy the model again, or train it again.") from error
    if outside := [name for name in manifest.files if not is_inner_name(name)]:
        raise TagwrightError(f"{path} names {outside[0]!r}, which is outside its folder. Train the model again.")
    return manifest


def is_model(folder: Path) -> bool:
    try:
        read_manifest(folder)
    except TagwrightError:
        return False
    return True


def verified_manifest(folder: Path) -> Manifest:
    """The manifest of a model whose files are all as they were written."""
    manifest = read_manifest(folder)
    for name, digest in manifest.files.items():
        if not (folder / name).is_file() or file_digest(folder / name) != digest:
            raise TagwrightError(f"{folder / name} is missing or damaged. Copy the model again, or train it again.")
    return manifest
