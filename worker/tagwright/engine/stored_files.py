"""Models and word lists on their way to workers: stored in chunks in a second hidden index, by SHA-256."""

import base64
import hashlib
import tempfile
from collections.abc import Collection
from pathlib import Path

from tagwright.engine.rest import Engine, quoted
from tagwright.engine.state import ensure_index, files_index
from tagwright.errors import TagwrightError

MAX_FILE_BYTES = 100 * 1000 * 1000
CHUNK_BYTES = 3 << 20


def _chunk(digest: str, number: int) -> str:
    return f"/{quoted(files_index())}/_doc/{digest}-{number}"


def upload(engine: Engine, digest: str, path: Path) -> None:
    if engine.optional("GET", _chunk(digest, 0), _source=False):
        return
    ensure_index(engine, files_index(), "files")
    chunks = max(1, -(-path.stat().st_size // CHUNK_BYTES))
    with path.open("rb") as file:
        # The first chunk goes last, so that its presence says that the file is whole.
        for number in reversed(range(chunks)):
            file.seek(number * CHUNK_BYTES)
            chunk = {"format": 1, "digest": digest, "chunks": chunks, "data": file.read(CHUNK_BYTES)}
            engine.request("PUT", _chunk(digest, number), chunk)


def download(engine: Engine, digest: str, path: Path) -> None:
    """`path` appears whole or not at all, however many processes fetch it at once."""
    hashed = hashlib.sha256()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with (partial := Path(folder, "partial")).open("wb") as file:
            number, chunks = 0, 1
            while number < chunks and (found := engine.optional("GET", _chunk(digest, number))):
                data = base64.b64decode(found["_source"]["data"])
                hashed.update(data)
                file.write(data)
                number, chunks = number + 1, found["_source"]["chunks"]
        if hashed.hexdigest() != digest:
            raise TagwrightError(
                f"A file of the pipeline ({digest[:12]}) is missing from {files_index()} or damaged. "
                "Run `tagwright backfill` or `run` with the pipeline's --config or --model to store it again."
            )
        partial.replace(path)


def keep_only(engine: Engine, digests: Collection[str]) -> None:
    index = f"/{quoted(files_index())}"
    if engine.optional("POST", f"{index}/_refresh"):
        unused = {"query": {"bool": {"must_not": {"terms": {"digest": list(digests)}}}}}
        engine.request("POST", f"{index}/_delete_by_query", unused, conflicts="proceed")
