"""Which of our two writes is safe for the application's `_version` numbers.

A conditional write raises `_version` by one. That takes the number which an application with external versions means to
use next, and nothing in an index proves that it has none. So by default we index the document again at its own version.
"""

import re

from tagwright.engine.alias import our_aliases
from tagwright.engine.indices import Settings
from tagwright.engine.rest import Engine
from tagwright.indexing.jobs.application import ExternalVersions
from tagwright.indexing.jobs.hazards import INLINE
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Halt

# A write that keeps the version is sent this soon after a real-time read, or not at all.
DEADLINE_SECONDS = 5.0
# The engine must remember a deletion for that long, and for as long as a request of ours can take.
LEAST_GC_SECONDS = 30.0

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 1e-3}


class Unanswered(Halt):
    """Only the application's owner can tell whether a write is safe. `why` says what rules the usual one out."""

    def __init__(self, why: str) -> None:
        super().__init__(
            "refused",
            f"{why} Say whether the application indexes with version_type=external: pass --external-versions none "
            "if it does not, or spaced if its versions never rise by just one, as with timestamps. It is remembered.",
        )
        self.why = why


def keeps_version(index: str, declared: ExternalVersions, settings: Settings, obstacle: str | None) -> bool:
    """True for the write that keeps `_version`, and False for the conditional one. Raises where neither is safe.

    `obstacle` says why the index's documents cannot be indexed again.
    """
    if declared in ("none", "spaced"):
        return False
    if declared == "repeated":
        raise Halt("refused", f"{index} was declared to get new content at the same external version. {INLINE}")
    remembered = str(settings.get("index.gc_deletes", "60s"))
    if obstacle is None and _seconds(remembered) < LEAST_GC_SECONDS:
        obstacle = f"with index.gc_deletes at {remembered}, keeping it could bring a deleted document back"
    if obstacle is None:
        return True
    why = f"A write to {index} has to raise a document's _version by one, since {obstacle}."
    if declared == "consecutive":
        raise Halt("refused", f"{why} The application was declared to need that number for its next write. {INLINE}")
    raise Unanswered(why)


def raised_versions_before(engine: Engine, job: Job | None, index: str, uuid: str) -> bool:
    """Whether a job from release 0.1, which always raised `_version`, has been writing to this index. It goes on."""
    return bool(job and job.key and not job.release and our_aliases(engine, index, uuid))


def _seconds(duration: str) -> float:
    found = re.fullmatch(r"(\d+)\s*([a-z]+)", duration.strip().lower())
    return int(found[1]) * _UNITS.get(found[2], 0) if found else 0.0
