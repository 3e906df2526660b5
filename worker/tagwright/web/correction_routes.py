"""Making, listing and undoing corrections. These routes exist only under `--curate`."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from tagwright.engine.shards import refresh
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs import records
from tagwright.tagging.documents import MAX_TAG_CHARS
from tagwright.web.applier import Applier, Progress
from tagwright.web.hits import Address
from tagwright.web.problems import router
from tagwright.web.served_index import ServedIndex

TagText = Annotated[str, Field(min_length=1, max_length=MAX_TAG_CHARS)]


class _Change(BaseModel):
    # A block with a `document` must not pass for a change to that document alone.
    model_config = ConfigDict(extra="forbid")

    tagger: str = Field("keywords", max_length=64)
    tag: TagText


class Block(_Change):
    action: Literal["block"]


class Merge(_Change):
    action: Literal["merge"]
    into: TagText


class Edit(_Change):
    action: Literal["add", "remove"]
    document: Address


class Correction(BaseModel):
    id: str
    action: str
    tagger: str
    tag: str
    into: str | None
    document: Address | None
    at: datetime


class Corrections(BaseModel):
    corrections: list[Correction] = Field(description="Newest first.")


def correction_routes(served: ServedIndex, settle: float) -> APIRouter:
    routes = router()
    curation = Curation(served.engine, served.target)

    def apply() -> None:
        curation.apply(settle)
        refresh(served.engine, served.target)

    applier = Applier(apply)
    if (job := served.known.job) and job.applied != job.revision:
        applier.ask()

    def changed() -> None:
        served.forget()
        applier.ask()

    @routes.get("/corrections")
    def corrections() -> Corrections:
        """The corrections in force."""
        return Corrections(corrections=[_shown(record) for record in reversed(curation.corrections())])

    @routes.post("/corrections", status_code=202)
    def correct(change: Annotated[Block | Merge | Edit, Body(discriminator="action")]) -> Correction:
        """Stores a correction. The documents are rewritten afterwards: see /progress."""
        if isinstance(change, Block):
            record = curation.block(change.tagger, change.tag)
        elif isinstance(change, Merge):
            record = curation.merge(change.tagger, change.tag, change.into)
        else:
            hit = served.document(change.document.index, change.document.id, change.document.routing)
            edit = curation.add if change.action == "add" else curation.remove
            record = edit(hit.index, hit.id, hit.routing, change.tagger, change.tag)
        changed()
        return _shown(record)

    @routes.get("/progress")
    async def progress() -> Progress:
        """Whether the documents show the corrections yet."""
        return applier.progress

    @routes.delete("/corrections/{id}", status_code=202)
    def undo(id: str) -> Progress:
        """Undoes a correction."""
        if not curation.undo(id):
            raise HTTPException(404, f"There is no correction {id!r:.80}. It may have been undone already.")
        changed()
        return applier.progress

    return routes


def _shown(record: records.Correction) -> Correction:
    document = Address(index=record.index, id=record.id, routing=record.routing) if record.index and record.id else None
    return Correction(
        id=record.key,
        action=record.kind,
        tagger=record.tagger,
        tag=record.tag,
        into=record.into,
        document=document,
        at=datetime.fromtimestamp(record.at, UTC),
    )
