"""POST /tag and /playground."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from tagwright.batching import batches
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.taggers import tagger_of
from tagwright.indexing.write.stored import Tags
from tagwright.tagging.documents import Document, DocumentError, check_fields, read_text
from tagwright.tagging.tagger import Tagger
from tagwright.tagging.text.batch import Text
from tagwright.web.hits import ScoredTag
from tagwright.web.playground import Playground
from tagwright.web.problems import router
from tagwright.web.served_index import ServedIndex

MAX_DOCUMENTS = 10_000
PLAYGROUND_CHARS = 200_000
# Compiled code may keep the interpreter to itself, so a large request is tagged a little at a time.
SLICE = 100
THREADS = 16


class TagRequest(BaseModel):
    """Either `documents`, or the fields of one document."""

    model_config = ConfigDict(
        extra="allow",
        json_schema_extra={"examples": [{"documents": [{"title": "Heat pumps", "text": "They move heat."}]}]},
    )

    documents: Annotated[list[dict[str, Any] | str], Field(max_length=MAX_DOCUMENTS)] | None = None


class Tagged(BaseModel):
    """One key for each tagger, with its tags best first. `id` is the document's own, where it has one."""

    model_config = ConfigDict(extra="allow")

    scores: dict[str, list[ScoredTag]] = Field({}, alias="_scores", description="Only with `scores=true`.")


class ManyTagged(BaseModel):
    documents: list[Tagged]


class Trial(BaseModel):
    title: str = Field("", max_length=1000)
    text: str = Field(max_length=PLAYGROUND_CHARS)
    method: str | None = Field(None, description="One that /about lists. The default is the server's own pipeline.")


class TrialTags(BaseModel):
    tags: dict[str, list[ScoredTag]]


def tag_routes(served: ServedIndex | None, own: Tagger | None, playground: Playground) -> APIRouter:
    """`own` is the tagger that the command line asked for. Without it, the job's is used, or else the default."""
    routes = router()
    # Threads of their own, so that slow tagging never takes those that searches run on.
    tagging, trying = CapacityLimiter(THREADS), CapacityLimiter(THREADS)

    if served and not own and (job := served.known.job):
        # Loading goes on in the background: the search page does not need it.
        with suppress(TagwrightError):
            tagger_of(served.engine, job, wait=0)

    def pipeline() -> tuple[Tagger, Callable[[Tags], Tags]]:
        if served and (known := served.known).job:
            return own or tagger_of(served.engine, known.job), known.correct
        return own or playground.tagger("auto"), dict

    def answer(request: TagRequest, scores: bool) -> bytes:
        if request.documents is None and not request.model_extra:
            raise TagwrightError('Send {"documents": [...]}, or one document such as {"title": "...", "text": "..."}.')
        documents = [request.model_extra or {}] if request.documents is None else request.documents
        tagger, correct = pipeline()
        rows = [
            _row(document, correct(tags), scores)
            for document, tags in zip(documents, _scored(tagger, documents), strict=True)
        ]
        return msgspec.json.encode(rows[0] if request.documents is None else {"documents": rows})

    def attempt(trial: Trial) -> TrialTags:
        tagger, correct = (playground.tagger(trial.method), dict) if trial.method else pipeline()
        # Whatever the pipeline calls its fields, each of its taggers reads this title and this text.
        text = read_text({"title": trial.title, "text": trial.text}, ("title", "text"), tagger.pipeline.language)
        [tags] = tagger.scored_inputs([tuple(text if isinstance(part, Text) else part for part in tagger.inputs(""))])
        return TrialTags(tags={name: ScoredTag.all(found) for name, found in correct(tags).items()})

    @routes.post("/tag", response_model=ManyTagged | Tagged)
    async def tag(
        request: TagRequest, scores: Annotated[bool, Query(description="Add scores and spellings.")] = False
    ) -> Response:
        """Tags for one document or many. Nothing is stored."""
        body = await to_thread.run_sync(answer, request, scores, limiter=tagging)
        return Response(body, media_type="application/json")

    @routes.post("/playground")
    async def try_method(trial: Trial) -> TrialTags:
        """Tags for one text by one method, with its default settings."""
        return await to_thread.run_sync(attempt, trial, limiter=trying)

    return routes


def _scored(tagger: Tagger, documents: list[dict[str, Any]] | list[dict[str, Any] | str]) -> list[Tags]:
    pipeline = tagger.pipeline
    named = pipeline.fields or any(its.fields or its.prefer for its in pipeline.taggers.values())
    check_fields(documents, pipeline.source_fields if named else ())
    inputs = []
    for number, document in enumerate(documents):
        try:
            inputs.append(tagger.inputs(document))
        except DocumentError as error:
            raise DocumentError(f"documents.{number}: {error}") from None
    return [tags for part in batches(inputs, SLICE) for tags in tagger.scored_inputs(part)]


def _row(document: Document, tags: Tags, scores: bool) -> dict[str, Any]:
    """As a line of `tagwright tag`."""
    row: dict[str, Any] = {}
    if not isinstance(document, str) and isinstance(id := document.get("id", document.get("_id")), str | int):
        row["id"] = id
    row |= {name: [tag.name for tag in found] for name, found in tags.items()}
    if scores:
        row["_scores"] = {name: [tag.model_dump() for tag in ScoredTag.all(found)] for name, found in tags.items()}
    return row
