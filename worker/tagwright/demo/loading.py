"""Puts the demo's documents into a new index."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from tagwright.engine.indices import put_mapping
from tagwright.engine.rest import Engine, describe
from tagwright.engine.writes import REQUEST_BYTES
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import clean, conventional_among, field_paths
from tagwright.tagging.formats.document_files import Record
from tagwright.tagging.translations import WILDCARD, named_paths

MAX_ID_BYTES = 512
# The engine refuses a source that has one of its own metadata fields, and exported documents often do.
RESERVED = frozenset(
    ("_id", "_ignored", "_index", "_routing", "_source", "_type", "_version", "_seq_no", "_primary_term")
)


def create(engine: Engine, index: str, pipeline: Pipeline) -> None:
    # Only what is read gets mapped, so that a column of mixed types elsewhere in a file rejects no document.
    mappings = {"dynamic": pipeline.query is not None}
    engine.request("PUT", f"/{index}", {"settings": {"number_of_replicas": 0}, "mappings": mappings})


def load(engine: Engine, index: str, records: Iterable[Record], pipeline: Pipeline, warn: Callable[[str], None]) -> int:
    """Gives the number of documents indexed."""
    indexed = 0
    for lines, body, keys in _requests(records, pipeline):
        fields = pipeline.source_fields if pipeline.fields else (*pipeline.source_fields, *conventional_among(keys))
        used = [name for name in named_paths(fields, keys) if name in keys or name.partition(".")[0] in keys]
        put_mapping(engine, index, {"properties": {name: {"type": "text"} for name in used}})
        for line, item in zip(lines, engine.request("POST", f"/{index}/_bulk", body, wait=600)["items"], strict=True):
            if error := item["index"].get("error"):
                warn(f"The engine refused the document at line {line}: {describe(error)[1]}")
            else:
                indexed += 1
    engine.request("POST", f"/{index}/_refresh")
    return indexed


def _requests(records: Iterable[Record], pipeline: Pipeline) -> Iterator[tuple[list[int], bytes, set[str]]]:
    """For each bulk request: its documents' lines in the file, its body, and the names of their fields."""
    taken: set[str] = set()
    wildcards = any(name.endswith(WILDCARD) for name in pipeline.source_fields)
    lines: list[int] = []
    body, keys = bytearray(), set[str]()
    for record in records:
        document = record.document
        if isinstance(document, str):
            document = {pipeline.fields[-1] if pipeline.fields else "text": document}
        source = {key: value for key, value in document.items() if key not in RESERVED}
        # Where a file repeats an id, the engine makes one up, and no document replaces another.
        name = str(record.id)
        usable = name not in taken and name.isprintable() and len(name.encode()) <= MAX_ID_BYTES
        taken.add(name)
        body += _line({"index": {"_id": name} if usable else {}}) + _line(source)
        lines.append(record.line)
        keys.update(source, field_paths([source]) if wildcards else ())
        if len(body) >= REQUEST_BYTES:
            yield lines, bytes(body), keys
            lines, body, keys = [], bytearray(), set()
    if lines:
        yield lines, bytes(body), keys


def _line(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value) + b"\n"
    except UnicodeEncodeError:  # Half of a surrogate pair, which can make the engine index none of the field.
        return clean(json.dumps(value, ensure_ascii=False)).encode() + b"\n"
