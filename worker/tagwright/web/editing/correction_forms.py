"""Corrections as the API takes and shows them."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from tagwright.indexing.curate.corrections import Place
from tagwright.indexing.curate.curation import MOST_CORRECTIONS, Wish
from tagwright.indexing.jobs import records
from tagwright.tagging.documents import MAX_TAG_CHARS, MAX_TAGS
from tagwright.web.hits import Address

FORMAT = 1

TagText = Annotated[str, Field(min_length=1, max_length=MAX_TAG_CHARS)]
New = Annotated[bool, Field(strict=True, description="Accept a category that the model does not have.")]
TextHash = Annotated[str | None, Field(max_length=64, description="In an export: finds the document in another index.")]


class _Change(BaseModel):
    # A block with a `document` must not pass for a change to that document alone.
    model_config = ConfigDict(extra="forbid")

    tagger: str = Field("keywords", max_length=64)


class Block(_Change):
    action: Literal["block"]
    tag: TagText


class Merge(_Change):
    action: Literal["merge"]
    tag: TagText
    into: TagText
    new: New = False


class Edit(_Change):
    action: Literal["add", "remove"]
    tag: TagText
    document: Address
    text_hash: TextHash = None
    new: New = False


class Review(_Change):
    action: Literal["confirm", "replace"]
    tags: list[TagText] = Field(max_length=MAX_TAGS, description="All of the document's tags, which may be none.")
    document: Address
    text_hash: TextHash = None
    new: New = False


Change = Block | Merge | Edit | Review
_CHANGE: TypeAdapter[Change] = TypeAdapter(Annotated[Change, Field(discriminator="action")])


class Changes(BaseModel):
    """Corrections in the order in which to make them. This is also the file that the page exports."""

    model_config = ConfigDict(extra="forbid")

    format: int = Field(FORMAT, ge=1, strict=True)
    corrections: list[Annotated[Change, Field(discriminator="action")]] = Field(max_length=MOST_CORRECTIONS)


class Correction(BaseModel):
    id: str
    action: str
    tagger: str
    tag: str
    into: str | None
    tags: list[str]
    document: Address | None
    title: str | None = Field(description="The document's, where it is known.")
    at: datetime


def wish_of(change: Change, place: Place | None) -> Wish:
    details = change.model_dump(include={"tag", "into", "tags", "new"})
    return Wish(change.action, change.tagger, place=place, **details)


def change_of(record: records.Correction) -> Change:
    """What makes the same correction again. Its categories were accepted once, so they count as declared."""
    details: dict[str, Any] = {"action": record.kind, "tagger": record.tagger}
    details |= {"tag": record.tag} if record.tag else {"tags": record.tags}
    details |= {"into": record.into} if record.into else {}
    if address := _address(record):
        details |= {"document": address, "text_hash": (record.traits and record.traits.text) or None}
    return _CHANGE.validate_python(details | ({} if record.kind in ("block", "remove") else {"new": True}))


def shown(record: records.Correction, title: str | None = None) -> Correction:
    return Correction(
        id=record.key,
        action=record.kind,
        tagger=record.tagger,
        tag=record.tag,
        into=record.into,
        tags=record.tags,
        document=_address(record),
        title=title,
        at=datetime.fromtimestamp(record.at, UTC),
    )


def _address(record: records.Correction) -> Address | None:
    return Address(index=record.index, id=record.id, routing=record.routing) if record.index and record.id else None
