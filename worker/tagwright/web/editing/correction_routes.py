"""Making, listing and undoing corrections. These routes exist only under `--curate`."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from tagwright.engine.search import Hit
from tagwright.engine.shards import refresh
from tagwright.indexing.curate.corrections import Place, place_of
from tagwright.indexing.curate.curation import MOST_CORRECTIONS, Curation
from tagwright.indexing.curate.objections import Conflict, CorrectionError, UnknownLabel
from tagwright.indexing.curate.whereabouts import text_hash
from tagwright.indexing.jobs.ownership import index_uuids
from tagwright.tagging.documents import DocumentError
from tagwright.web.editing.applier import Applier, Progress
from tagwright.web.editing.correction_forms import FORMAT, Change, Changes, Correction, change_of, shown, wish_of
from tagwright.web.hits import Address, title_of
from tagwright.web.problems import Problem, router
from tagwright.web.served_index import ServedIndex

# Titles are looked up for each listing, so that our state holds no text of the documents.
TITLES = 500


class Corrections(BaseModel):
    corrections: list[Correction] = Field(description=f"Newest first. The first {TITLES} documents have their titles.")


class Objection(Problem):
    conflict: Correction | None = Field(None, description="The block or merge in the way, if it can be undone here.")
    instead: str | None = Field(None, description="The tag that a merge leads to.")


class Refusal(Problem):
    position: int = Field(description="In the list that was sent, from 0.")


class Outcome(BaseModel):
    made: list[Correction]
    existing: int = Field(description="How many had been made before.")
    refused: list[Refusal]


class Ids(BaseModel):
    ids: list[str] = Field(max_length=MOST_CORRECTIONS)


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
    def corrections(
        overruled: Annotated[bool, Query(description="List those that others have overruled instead.")] = False,
    ) -> Corrections:
        """The corrections in force."""
        records = curation.listing()[overruled][::-1]
        places = list(dict.fromkeys(filter(None, map(place_of, records))))[:TITLES]
        searcher = served.searcher()
        hits = searcher.documents(places, searcher.fields[:2])
        titles: dict[Place | None, str] = {
            place: title_of(searcher, hit) for place, hit in zip(places, hits, strict=True) if hit
        }
        return Corrections(corrections=[shown(one, titles.get(place_of(one))) for one in records])

    @routes.post("/corrections", status_code=202, response_model=Correction, responses={409: {"model": Objection}})
    def correct(change: Annotated[Change, Body(discriminator="action")]) -> Any:
        """Stores a correction, unless it is in force already. The documents are rewritten afterwards: see /progress."""
        hit = served.document(*_place(address)) if (address := getattr(change, "document", None)) else None
        try:
            record = curation.make(wish_of(change, _place(hit) if hit else None))
        except Conflict as error:
            ours = any(one.key == error.rule.key for one in curation.corrections())
            objection = Objection(
                detail=str(error), conflict=shown(error.rule) if ours else None, instead=error.instead
            )
            return JSONResponse(objection.model_dump(mode="json"), 409)
        except UnknownLabel as error:
            return JSONResponse({"detail": str(error), "unknown": error.label, "nearest": error.nearest}, 422)
        changed()
        return shown(record, title_of(served.searcher(), hit) if hit else None)

    @routes.get("/export", response_model=Changes)
    def export_corrections() -> Response:
        """The corrections in force, oldest first, as /import takes them."""
        changes = Changes(corrections=list(map(change_of, curation.corrections())))
        return Response(changes.model_dump_json(indent=1, exclude_none=True), media_type="application/json")

    @routes.post("/import", status_code=202)
    def import_corrections(changes: Changes) -> Outcome:
        """Stores many corrections. One that is refused does not stop the others."""
        if changes.format != FORMAT:
            raise CorrectionError(
                f"The file has format {changes.format}, and this Tagwright reads {FORMAT}. Upgrade it."
            )
        places = _found(served, changes.corrections)
        refused = {at: "This index does not have its document." for at, place in places.items() if place is None}
        wishes = {
            at: wish_of(change, places.get(at)) for at, change in enumerate(changes.corrections) if at not in refused
        }
        known = {record.key for record in curation.corrections()}
        made = {}
        for at, outcome in zip(wishes, curation.make_all(list(wishes.values())), strict=True):
            if isinstance(outcome, CorrectionError):
                refused[at] = str(outcome)
            elif outcome.key not in known:
                made[outcome.key] = shown(outcome)
        changed()
        refusals = [Refusal(position=at, detail=refused[at]) for at in sorted(refused)]
        existing = len(changes.corrections) - len(made) - len(refused)
        return Outcome(made=list(made.values()), existing=existing, refused=refusals)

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

    @routes.post("/undo", status_code=202)
    def undo_many(which: Ids) -> Progress:
        """Undoes corrections. Those that have been undone already are passed over."""
        curation.undo(which.ids)
        changed()
        return applier.progress

    return routes


def _place(document: Address | Hit) -> Place:
    return Place(document.index, document.id, document.routing)


def _found(served: ServedIndex, changes: list[Change]) -> dict[int, Place | None]:
    """By position, the document of each change that names one, or None where the index does not have it."""
    asked = {at: _place(address) for at, change in enumerate(changes) if (address := getattr(change, "document", None))}
    present, job, searcher = index_uuids(served.engine, served.target), served.known.job, served.searcher()
    here = {at: place for at, place in asked.items() if place.index in present}
    found = dict(zip(here, searcher.documents(list(here.values()), ()), strict=True))
    # In another index, the same id can be another document. Its text tells.
    if job and len(present) == 1:
        moved = {at: place._replace(index=next(iter(present))) for at, place in asked.items() if at not in here}
        for at, hit in zip(moved, searcher.documents(list(moved.values()), job.fields or None), strict=True):
            with suppress(DocumentError):
                if hit and text_hash(job, hit.source) == getattr(changes[at], "text_hash", None):
                    found[at] = hit
    return {at: _place(hit) if (hit := found.get(at)) else None for at in asked}
