"""The index that a server was started on: its job, its fields and its taggers, kept up to date."""

import threading
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.search import Hit, Searcher, searchable_fields
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.ownership import find_job
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.stored import Tags
from tagwright.tagging.documents import FIELD, conventional_among, conventional_fields, listed

FRESH_SECONDS = 2.0


class Known(NamedTuple):
    """`correct` applies the job's blocks and merges to tags."""

    job: Job | None
    searcher: Searcher
    correct: Callable[[Tags], Tags]


class ServedIndex:
    def __init__(self, engine: Engine, target: str, fields: tuple[str, ...] = ()) -> None:
        """`fields` are searched and shown. The default is the job's, or else those with conventional names."""
        self.engine, self.target, self._fields = engine, target, fields
        self._looking = threading.Lock()
        self._known = self._look_up()
        self._fresh_until = time.monotonic() + FRESH_SECONDS

    @property
    def known(self) -> Known:
        # One request looks again while the others go on with what is known, so a slow engine holds up only that one.
        if time.monotonic() > self._fresh_until and self._looking.acquire(blocking=False):
            try:
                self._known = self._look_up()
            except TagwrightError:
                # Tagging needs no engine, and a search will meet the same trouble and report it.
                pass
            finally:
                self._fresh_until = time.monotonic() + FRESH_SECONDS
                self._looking.release()
        return self._known

    def forget(self) -> None:
        self._fresh_until = 0.0

    def searcher(self, taggers: Iterable[str] = ()) -> Searcher:
        """Raises where one of `taggers` is unknown."""
        searcher = self.known.searcher
        for name in taggers:
            if name not in searcher.taggers:
                raise TagwrightError(f"There is no tagger {name!r:.80}. Choose from: {listed(searcher.taggers)}.")
        return searcher

    def document(self, index: str, id: str, routing: str | None) -> Hit:
        if hit := self.searcher().document(index, id, routing):
            return hit
        raise EngineError(f"{self.target} has no document {id!r:.80} in {index!r:.80}. It may have been deleted.", 404)

    def _look_up(self) -> Known:
        try:
            job = find_job(self.engine, self.target)
        except EngineError as error:
            # Searching needs no right to read our state.
            if error.status != 403:
                raise
            job = None
        output = job.output if job else FIELD
        texts, taggers = searchable_fields(self.engine, self.target, output)
        fields = self._fields or (_tagged_fields(job, texts) if job else conventional_fields(texts) if texts else ())
        if job:
            # The mapping keeps a tagger's field after the pipeline has dropped it.
            taggers = [name for name in taggers if name in job.taggers]
        correct = Curation(self.engine, self.target).corrector() if job and job.revision else dict
        return Known(job, Searcher(self.engine, self.target, fields, taggers, output), correct)


def _tagged_fields(job: Job, texts: list[str]) -> tuple[str, ...]:
    shared = job.fields or conventional_among(texts)
    lists = [tagger.get("fields") or shared for tagger in job.pipeline["taggers"].values()]
    return tuple(dict.fromkeys(name for fields in sorted(lists, key=len, reverse=True) for name in fields))
