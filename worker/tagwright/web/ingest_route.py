"""POST /ingest: tags for the documents that the ingest plugin holds. The other end is the plugin's Service.java.

A request is a line of JSON that names the index, and then a line for each document. The node sends only the fields in
the `selection` that we last gave it. Where that is missing or out of date, it gets the right one and no tags.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tagwright.engine import alias
from tagwright.engine.rest import Engine
from tagwright.engine.source import read_source, strict
from tagwright.engine.state import Store
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.stamping import Incoming, Stamper
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import CONVENTIONAL, FIELD
from tagwright.tagging.translations import named_paths

FORMAT = 1
THREADS = 16
# What `_simulate` calls the index of a document that names none.
NO_INDEX = "_index"
UNREADABLE = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)


class Selection(msgspec.Struct):
    """The field for the tags, and those to send: dotted `paths`, and top-level names in `any_case`."""

    output: str
    paths: list[str]
    any_case: list[str]


class Head(msgspec.Struct):
    format: int
    index: str
    selection: Selection | None = None


class Excerpt(msgspec.Struct, gc=False):
    """`offered` names the fields that were held back, though a path such as `title_*` may stand for them."""

    source: dict[str, Any]
    id: str | None = None
    routing: str | None = None
    offered: tuple[str, ...] = ()


_head, _excerpts = msgspec.json.Decoder(Head), msgspec.json.Decoder(Excerpt)


class IngestRoute:
    """Answers before `others`, the rest of the API, is asked. Every write waits here, and FastAPI would add a tenth.

    It serves every job of the cluster. `default` is the index of a simulated document that names none.
    """

    path = "/ingest"

    def __init__(self, others: ASGIApp, engine: Engine, default: str | None) -> None:
        self._others, self._engine, self._default = others, engine, default
        self._threads = ThreadPoolExecutor(THREADS)
        # Read-only, because the engine has not yet said whether the document's sender may write.
        self._stamper = Stamper(engine, read_only=True, in_pipeline=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (scope["method"], scope["path"]) != ("POST", self.path):
            return await self._others(scope, receive, send)
        scope["route"] = self
        try:
            body = await Request(scope, receive).body()
            reply = await asyncio.get_running_loop().run_in_executor(self._threads, self._answer, body)
            response = Response(reply, media_type="application/json")
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code)
        except ClientDisconnect:
            return None
        return await response(scope, receive, send)

    def _answer(self, body: bytes) -> bytes:
        head, documents = _decoded(body)
        try:
            reply = self._tags(head, documents)
        except TagwrightError as error:
            # Not an HTTP error, which the node would take to mean that the service is out of order for all indices.
            reply = {"refused": str(error)}
        return msgspec.json.encode({"format": FORMAT} | reply)

    def _tags(self, head: Head, documents: list[Excerpt]) -> dict[str, Any]:
        if head.format != FORMAT:
            raise TagwrightError(f"The plugin speaks format {head.format}, and the service {FORMAT}. Build it anew.")
        if head.index.startswith(alias.PREFIX):
            # A worker's own write has its tags already, and they may be newer than what we know of the job.
            return {"selection": Selection(FIELD, [], []), "values": [None] * len(documents)}
        index = (self._default or _only_job(self._engine)) if head.index == NO_INDEX else head.index
        offered = {path for document in documents for path in document.offered}
        if (selection := _selection(self._stamper.pipeline(index), head.selection, offered)) != head.selection:
            return {"selection": selection}
        incoming = [Incoming(document.id, document.source, document.routing) for document in documents]
        return {"selection": selection, "values": self._stamper.stamp(index, incoming)}


def _selection(pipeline: Pipeline, earlier: Selection | None, offered: set[str]) -> Selection:
    names = pipeline.source_fields
    paths = sorted({*names, *named_paths(names, offered.union(earlier.paths if earlier else ()))})
    conventional = any(not (tagger.fields or pipeline.fields) for tagger in pipeline.taggers.values())
    return Selection(pipeline.output, paths, list(CONVENTIONAL) if conventional else [])


def _only_job(engine: Engine) -> str:
    if len(jobs := list(Store(engine).find(Job))) != 1:
        raise TagwrightError("Give the simulated document an _index, to say which job is to tag it.")
    return jobs[0].target


def _decoded(body: bytes) -> tuple[Head, list[Excerpt]]:
    head, *lines = body.split(b"\n")
    try:
        return _head.decode(head), [_document(line) for line in lines]
    except UNREADABLE:
        raise HTTPException(400, "This path is for the ingest plugin. To tag documents, use /tag.") from None


def _document(line: bytes) -> Excerpt:
    try:
        try:
            return _excerpts.decode(line)
        except msgspec.DecodeError:
            # Half of a surrogate pair, which is read here as a worker reads it.
            return msgspec.convert(read_source(strict(line)), Excerpt)
    except UNREADABLE:
        # It goes untagged, as one with no text does, and the others of its batch are not held up.
        return Excerpt({})
