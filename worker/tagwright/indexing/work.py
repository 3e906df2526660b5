"""What the feed and its workers say to each other. A task holds no text and no secret, and can be done twice."""

from typing import Literal, Protocol

import msgspec

from tagwright.engine.shards import View
from tagwright.errors import TagwrightError
from tagwright.indexing.feed.spans import Spans

FORMAT = 2

# A document's id and routing.
DocumentKey = tuple[str, str | None]

Problem = Literal[
    "busy",  # The engine is overloaded or out of reach.
    "loading",  # The worker is still fetching or loading the pipeline's models.
    "waiting",  # The application is at work on the index, and will finish.
    "blocked",  # The index takes no writes until someone changes a setting.
    "refused",  # Writing would do harm, or cannot work.
    "mismatch",  # This worker would give other tags than the job's.
    "lost",  # No worker took the task.
    "crashed",
    "hung",
]


class Halt(TagwrightError):
    """Work cannot go on for now, and nothing is lost."""

    def __init__(self, problem: Problem, reason: str) -> None:
        super().__init__(reason)
        self.problem: Problem = problem


class Counts(msgspec.Struct):
    """`conflicts` are writes that we dropped because the application wrote first."""

    tagged: int = 0
    unchanged: int = 0
    skipped: int = 0
    failed: int = 0
    conflicts: int = 0

    def add(self, other: "Counts", sign: int = 1) -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + sign * getattr(other, name))

    @property
    def total(self) -> int:
        return self.tagged + self.unchanged + self.skipped + self.failed


class Task(msgspec.Struct, frozen=True):
    """Tag about `limit` of the documents numbered within `spans`. With no spans, tag those named in `ids`.

    With neither, only load the pipeline. Without `retag`, tags that an earlier pipeline gave to the same text stay.
    `quiet` says that these are old documents, and that the feed has not lately seen the application write to the index.
    """

    job: str
    index: str
    uuid: str
    history: str
    shard: int
    node: str
    spans: Spans
    limit: int = 1
    view: View = View()
    retag: bool = True
    ids: tuple[DocumentKey, ...] = ()
    quiet: bool = False
    format: int = FORMAT


class Outcome(msgspec.Struct):
    """`rest` is what the task did not get to, `found` the numbers that had a document, `own` those of its writes."""

    counts: Counts = msgspec.field(default_factory=Counts)
    rest: Spans = ()
    found: Spans = ()
    own: Spans = ()
    config: str = ""
    left_outdated: bool = False
    documents: int = 0
    size: int = 0
    seconds: float = 0.0
    tagging_seconds: float = 0.0
    problem: Problem | None = None
    reason: str = ""

    @property
    def died(self) -> bool:
        return self.problem in ("crashed", "hung")


class Runner(Protocol):
    """Gets tasks done somewhere. Each submitted task comes back from `collect` once, with an outcome."""

    def has_room(self, urgent: bool) -> bool: ...

    def submit(self, task: Task) -> None: ...

    def collect(self, seconds: float) -> list[tuple[Task, Outcome]]:
        """Waits up to `seconds` for the first outcome."""

    def close(self) -> None: ...
