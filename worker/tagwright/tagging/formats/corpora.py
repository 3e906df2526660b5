"""The files of other tools: the engine's `_bulk` format, and the labelled lines of fastText and Annif."""

import re
from collections.abc import Iterator
from typing import Any

from tagwright.tagging.documents import DocumentError

# What a reader yields: a line number, and the document there or what is wrong with it.
Found = Iterator[tuple[int, Any]]

# The field that holds a document's tags, where its format has no names for fields.
LABELS = "labels"

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_ANNIF_SUBJECTS = re.compile(r"(?:[ \t]*+<?[a-z][\w+.-]*+:[^\s<>]++>?)++\s*+")
_ACTIONS = frozenset(["index", "create", "update", "delete"])
_ACTION_KEYS = frozenset(["routing", "pipeline", "version", "version_type", "retry_on_conflict", "require_alias"])


def corpus_format(first: str) -> str | None:
    """The name of fastText's or Annif's format, for a file whose first line shows one of them."""
    if first.lstrip().startswith("__label__") or re.search(r"\s__label__\S+\s*\Z", first[-300:]):
        return "fasttext"
    _, subjects = _annif_cells(first)
    return "annif" if "<" in subjects and _ANNIF_SUBJECTS.fullmatch(subjects) else None


def _annif_cells(line: str) -> tuple[str, str]:
    """A spreadsheet may have put the subjects in quotes."""
    text, _, subjects = line.partition("\t")
    return text.strip(), subjects.strip().strip('"')


def fasttext_document(line: str) -> dict[str, Any]:
    text = _FASTTEXT_LABEL.sub("", line).strip().lstrip(", ")
    return {"text": text} | ({LABELS: labels} if (labels := _FASTTEXT_LABEL.findall(line)) else {})


def annif_document(line: str) -> dict[str, Any] | DocumentError:
    text, subjects = _annif_cells(line)
    if subjects and not _ANNIF_SUBJECTS.fullmatch(subjects):
        return DocumentError(f"After the tab stands {subjects!r:.60}. Write subjects as <URI> <URI>, and no other tab.")
    return {"text": text} | ({LABELS: [uri.strip("<>") for uri in subjects.split()]} if subjects else {})


def without_actions(found: Found) -> Found:
    """The documents of a `_bulk` file, each with the id in its action. Other files pass through as they are."""
    for line, value in found:
        if not _is_action(value):
            yield line, value
            yield from found
            return
        yield from _bulk_documents(found, value)


def _bulk_documents(found: Found, action: dict[str, Any] | None) -> Found:
    for line, value in found:
        if _is_action(value) and (action is None or "delete" in action or any(value.values())):
            action = value
            continue
        if action and isinstance(value, dict):
            [(kind, target)] = action.items()
            source = value.get("doc", value.get("upsert")) if kind == "update" else value
            value = {"_id": target["_id"], "_source": source} if "_id" in target else source
            if not isinstance(source, dict):
                value = DocumentError("This update has a script and no `doc`, so it holds no text.")
        yield line, value
        action = None


def _is_action(value: Any) -> bool:
    if type(value) is not dict or len(value) != 1:
        return False
    [(kind, target)] = value.items()
    return kind in _ACTIONS and type(target) is dict and all(key[:1] == "_" or key in _ACTION_KEYS for key in target)
