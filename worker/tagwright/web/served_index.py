"""The index that a server was started on: its job, its fields and its taggers, kept up to date."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from tagwright.caching import Recent
from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.search import Hit, Searcher
from tagwright.engine.search.searchable import searchable
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.ownership import find_job, job_pipeline
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.stored import Tags
from tagwright.tagging.documents import CONVENTIONAL, FIELD, conventional_among, conventional_fields, listed
from tagwright.tagging.learning.advice import Advice, read_advice
from tagwright.web.facet_traits import FacetInfo, Spellings, facet_info, sampled_spellings, spellings_among

FRESH_SECONDS = 2.0
SPELLING_SECONDS = 60.0


class Known(NamedTuple):
    """`correct` applies the job's blocks and merges to tags."""

    job: Job | None
    searcher: Searcher
    facets: dict[str, FacetInfo]
    correct: Callable[[Tags], Tags]


class ServedIndex:
    def __init__(self, engine: Engine, target: str, fields: tuple[str, ...] = ()) -> None:
        """`fields` are searched and shown. The default is the job's, or else those with conventional names."""
        self.engine, self.target, self._fields = engine, target, fields
        self._looking = threading.Lock()
        self._advice: Recent[str, dict[str, Advice]] = Recent(1)
        self._spellings: Recent[str, Spellings] = Recent(1, SPELLING_SECONDS)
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
        [hit] = self.searcher().documents([(index, id, routing)])
        if hit:
            return hit
        raise EngineError(f"{self.target} has no document {id!r:.80} in {index!r:.80}. It may have been deleted.", 404)

    def trees(self) -> list[str]:
        return [name for name, facet in self.known.facets.items() if facet.separator]

    def classifiers(self) -> list[str]:
        known = self.known
        return [name for name, facet in known.facets.items() if known.job and facet.kind == "categories"]

    def advice(self) -> dict[str, Advice]:
        """By tagger, what was found when the job's pipeline was learned."""
        if (job := self.known.job) is None:
            return {}

        def read() -> dict[str, Advice]:
            return {name: read_advice(settings) for name, settings in job_pipeline(self.engine, job).taggers.items()}

        return self._advice.get(job.config, read)

    def spellings(self, tags: Iterable[tuple[str, str]]) -> Spellings:
        """The usual spellings of these taggers' tags: those that were learned, or else those of a sample."""
        known = self.known

        def find() -> Spellings:
            found: Spellings = {}
            # Tags can be shown as they are stored, where the pipeline's files or the sample cannot be read.
            with suppress(TagwrightError):
                found = sampled_spellings(known.searcher)
                found |= {name: advice.spellings for name, advice in self.advice().items() if advice.spellings}
            return found

        return spellings_among(self._spellings.get(known.job.config if known.job else "", find), tags)

    def _look_up(self) -> Known:
        try:
            job = find_job(self.engine, self.target)
        except EngineError as error:
            # Searching needs no right to read our state.
            if error.status != 403:
                raise
            job = None
        output = job.output if job else FIELD
        mapped = searchable(self.engine, self.target, output)
        texts, taggers = mapped.strings, mapped.taggers
        fields = self._fields or (_tagged_fields(job, texts) if job else conventional_fields(texts) if texts else ())
        if job:
            # The mapping keeps a tagger's field after the pipeline has dropped it.
            taggers = [name for name in taggers if name in job.taggers]
        correct = Curation(self.engine, self.target).corrector() if job and job.revision else dict
        searcher = Searcher(self.engine, self.target, fields, taggers, output, mapped)
        return Known(job, searcher, {name: facet_info(job, name) for name in taggers}, correct)


def _tagged_fields(job: Job, texts: list[str]) -> tuple[str, ...]:
    # The tagger also reads conventional fields that the mapping lacks.
    shared = job.fields or conventional_among({*texts, *CONVENTIONAL})
    lists = [tagger.get("fields") or shared for tagger in job.pipeline["taggers"].values()]
    return tuple(dict.fromkeys(name for fields in sorted(lists, key=len, reverse=True) for name in fields))
