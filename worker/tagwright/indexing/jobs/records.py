"""What the state index holds."""

from typing import Any, ClassVar, Literal

import msgspec

from tagwright.engine.state import Record
from tagwright.indexing.feed.spans import Spans
from tagwright.indexing.jobs.application import ExternalVersions
from tagwright.indexing.work import Counts, Problem
from tagwright.tagging.documents import FIELD


class Job(Record, kw_only=True):
    """A target and its pipeline. `files` has the pipeline's files by hash, with a path for those too large to store.

    `retag` has the UUIDs of the indices for which a backfill was asked under this pipeline. `revision` changes with
    each correction, and `applied` follows it once the documents have been brought in line. `taggers` are the
    pipeline's facets. `config` is the pipeline's id, as the version of Tagwright in `release` computed it.
    """

    type: ClassVar[str] = "job"

    target: str
    pipeline: dict[str, Any]
    config: str
    fields: list[str]
    taggers: list[str]
    files: dict[str, str] = msgspec.field(default_factory=dict)
    external_versions: ExternalVersions = "detect"
    during_loads: bool = False
    retag: list[str] = msgspec.field(default_factory=list)
    revision: str = ""
    applied: str = ""
    release: str = ""

    @property
    def output(self) -> str:
        """The field that holds our tags."""
        return str(self.pipeline.get("output", FIELD))

    @property
    def facet_paths(self) -> list[str]:
        return [f"{self.output}.{name}" for name in self.taggers]


class Owner(Record, kw_only=True):
    """The one job that may write to a concrete index. Its key is the index's UUID."""

    type: ClassVar[str] = "owner"

    index: str


class SavedCursor(msgspec.Struct):
    """Every write up to `seen` has been dealt with, but for those in `pending`."""

    history: str
    seen: int = -1
    pending: Spans = ()


class Progress(Record, kw_only=True):
    """How far one view of an index has been tagged. `config` is the pipeline of all those tags, or empty for a mix.

    `holder` is the feed that may move the cursors for as long as its heartbeat goes on.
    """

    type: ClassVar[str] = "progress"

    uuid: str
    config: str
    holder: str = ""
    cursors: dict[int, SavedCursor] = msgspec.field(default_factory=dict)
    counts: Counts = msgspec.field(default_factory=Counts)


class Heartbeat(Record, kw_only=True):
    """A running feed. `halts` says, by index name, why it is not working there."""

    type: ClassVar[str] = "heartbeat"

    target: str = ""
    at: float = 0.0
    rate: float = 0.0
    lag: float = 0.0
    halts: dict[str, tuple[Problem, str]] = msgspec.field(default_factory=dict)


class Failure(Record, kw_only=True):
    """A document that was left untagged. The record holds for as long as the document keeps this sequence number."""

    type: ClassVar[str] = "failure"

    kind: Literal["failed", "skipped"]
    index: str
    uuid: str
    id: str
    routing: str | None
    seq_no: int
    reason: str


class Traits(msgspec.Struct):
    """What tells a corrected document from others with its id, once its index has been rebuilt.

    `through` is the alias or pattern that it was corrected through, and `siblings` a hash of that name's other indices.
    `text` is a hash of its text at `seq_no`. It is None where the document has not been seen, and empty where another
    document had the same id and text.
    """

    through: str
    siblings: str
    text: str | None = None
    seq_no: int = -1


class Correction(Record, kw_only=True):
    """A person's decision about a tag: for the whole job, or with `id` for one document.

    "confirm" and "replace" give all of a document's tags, in `tags`. `separator` is set where the tags are paths.
    One that was made through a filtered alias has the filter in `within`. `copies` has the index and routing of the
    same document in rebuilt indices. An undone one keeps only its key, until its documents have been restored.
    """

    type: ClassVar[str] = "correction"

    kind: Literal["block", "merge", "add", "remove", "confirm", "replace", "undone"]
    at: float
    tagger: str = ""
    tag: str = ""
    into: str | None = None
    tags: list[str] = msgspec.field(default_factory=list)
    separator: str = ""
    id: str | None = None
    routing: str | None = None
    index: str | None = None
    uuid: str | None = None
    copies: list[tuple[str, str | None]] = msgspec.field(default_factory=list)
    traits: Traits | None = None
    within: dict[str, Any] | None = None
    missing_since: float | None = None
