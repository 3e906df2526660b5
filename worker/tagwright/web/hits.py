"""A stored document as the API shows it. Only the fields that are tagged are shown, as stored but for HTML."""

import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from tagwright.engine.search import Choice, Hit, Searcher
from tagwright.indexing.write.stored import read_tags
from tagwright.tagging.documents import DocumentError, read_text
from tagwright.tagging.method import Tag
from tagwright.tagging.text.cleaning.html_text import shown_text
from tagwright.web.marks import Segment, segments, snippet, unbroken

TITLE_CHARS = 300
OPENING_CHARS = 80
TEXT_CHARS = 200_000

_BLANK_LINES = re.compile(r"\n\s*\n")


class ScoredTag(BaseModel):
    tag: str
    score: float = Field(description="From 0 to 1.")
    spelling: str = Field(description="How the text wrote it. Empty for a tag that the text does not hold.")

    @classmethod
    def all(cls, tags: Iterable[Tag]) -> list["ScoredTag"]:
        return [cls(tag=tag.name, score=round(tag.score, 4), spelling=tag.spelling) for tag in tags]


class Address(BaseModel):
    index: str = Field(min_length=1, max_length=255, description="The concrete index, as a hit names it.")
    id: str = Field(min_length=1, max_length=512)
    routing: str | None = None


class ListedHit(Address):
    title: list[Segment]
    snippet: list[Segment]
    tags: dict[str, list[str]]


class DocumentView(Address):
    title: list[Segment]
    text: list[Segment]
    truncated: bool = Field(description=f"Whether the text goes on past {TEXT_CHARS:,} characters.")
    tags: dict[str, list[ScoredTag]]


def listed_hit(searcher: Searcher, hit: Hit, words: Sequence[str], wanted: Sequence[Choice]) -> ListedHit:
    """What is marked is what was searched for: the query's words or, without any, the required tags."""
    title, text, _ = _shown(searcher, hit)
    tags = _tags(searcher, hit)
    phrases = {word.lower(): [word] for word in (*words, *hit.matched)} or _spellings(
        {name: [tag for tag in its if (name, tag.name) in wanted] for name, its in tags.items()}
    )
    return ListedHit(
        index=hit.index,
        id=hit.id,
        routing=hit.routing,
        title=unbroken(segments(title, phrases)),
        snippet=unbroken(snippet(text, phrases)),
        tags={name: [tag.name for tag in its] for name, its in tags.items()},
    )


def document_view(searcher: Searcher, hit: Hit) -> DocumentView:
    title, text, truncated = _shown(searcher, hit)
    tags = _tags(searcher, hit)
    phrases = _spellings(tags)
    return DocumentView(
        index=hit.index,
        id=hit.id,
        routing=hit.routing,
        title=segments(title, phrases),
        text=segments(_BLANK_LINES.sub("\n\n", text), phrases),
        truncated=truncated,
        tags={name: ScoredTag.all(its) for name, its in tags.items()},
    )


def title_of(searcher: Searcher, hit: Hit) -> str:
    """The title, or else the beginning of the text."""
    title, text, _ = _shown(searcher, hit)
    return title or " ".join(text[:OPENING_CHARS].split()) + "…" * (len(text) > OPENING_CHARS)


def _shown(searcher: Searcher, hit: Hit) -> tuple[str, str, bool]:
    try:
        stored = read_text(hit.source, tuple(searcher.fields))
    except DocumentError:
        return "", "", True
    # Cut only after parsing: markup, such as an inline image, can be far longer than the text.
    title, text = (shown_text(part).strip() for part in (stored.title, stored.body))
    if len(title) > TITLE_CHARS:
        # The first field need not be a real title.
        title, text = "", f"{title}\n\n{text}"
    return title, text[:TEXT_CHARS], len(text) > TEXT_CHARS


def _tags(searcher: Searcher, hit: Hit) -> dict[str, list[Tag]]:
    stored = read_tags(hit.source, searcher.output)
    return {name: stored.get(name, []) for name in searcher.taggers}


def _spellings(tags: dict[str, list[Tag]]) -> dict[str, list[str]]:
    """A category is not marked just because its name is also a word of the text."""
    found = [tag for name, its in tags.items() for tag in its if tag.spelling or name == "keywords"]
    return {tag.name: [tag.name, tag.spelling] for tag in found}
