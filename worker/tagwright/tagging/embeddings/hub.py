"""Models from Hugging Face, named as `owner/name` or `owner/name@revision`, or as a local folder."""

import contextlib
from pathlib import Path

from tagwright import locations
from tagwright.errors import TagwrightError
from tagwright.tagging.digests import value_digest

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# A repository often holds the same weights in five formats, most of them in subfolders.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_OLDER_WEIGHTS = ["pytorch_model*.bin"]


def pinned(source: Path | str) -> Path | str:
    """Download the model if it is missing, and return `owner/name@commit`. A local folder is returned as it is.

    A name keeps the commit that it first had on this machine, so a push to the hub changes nobody's tags.
    """
    if isinstance(source, Path):
        return folder_of(source)
    with contextlib.suppress(OSError, TagwrightError):
        known = _note(source).read_text()
        folder_of(known)
        return known
    folder = _snapshot(source, _FILES, download=True)
    exact = f"{source.partition('@')[0]}@{folder.name}"
    if not any(folder.glob("*.safetensors")):
        _snapshot(exact, _OLDER_WEIGHTS, download=True)
    with contextlib.suppress(OSError):
        # Written last, so an interrupted download is taken up again.
        _note(source).write_text(exact)
        _note(exact).write_text(exact)
    return exact


def folder_of(source: Path | str) -> Path:
    """Where the files of a pinned model are. Nothing is downloaded."""
    folder = source if isinstance(source, Path) else _snapshot(source, _FILES, download=False)
    if not (folder / "config.json").is_file():
        raise TagwrightError(f"{source} is not a Hugging Face model: it has no config.json. Name the model's folder.")
    return folder


def _note(source: str) -> Path:
    return locations.cache("hub") / value_digest(source)


def _snapshot(source: str, files: list[str], download: bool) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = source.partition("@")
    try:
        found = snapshot_download(
            name, revision=revision or None, allow_patterns=files, ignore_patterns="*/*", local_files_only=not download
        )
    except Exception as error:  # The hub's errors and its HTTP library's have no common base.
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise TagwrightError(
            f"Cannot get the model {source!r} from Hugging Face: {reason}. Check the name, or copy the model here "
            "and give its path, starting with ./ or /."
        ) from error
    return Path(found)
