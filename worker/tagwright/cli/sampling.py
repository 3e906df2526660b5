"""The documents for `train` and `evaluate`: from a file or from an index."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.examples import ExampleReader, Sample
    from tagwright.tagging.pipeline import Pipeline


@dataclass(frozen=True)
class Source:
    file: Path | None
    index: str | None
    url: str
    query: str | None
    file_format: str | None
    separator: str | None

    def __post_init__(self) -> None:
        if (self.file is None) == (self.index is None):
            raise TagwrightError("Give either a FILE or --index INDEX.")
        if self.query and self.index is None:
            raise TagwrightError("--query selects documents of an index. Give --index, or leave it out.")

    @property
    def name(self) -> str:
        return self.index or (self.file.name if self.file else "")

    def job_fields(self) -> tuple[str, ...]:
        """The fields that the index is being tagged from, if it is."""
        if self.index is None:
            return ()
        from tagwright.engine.client import connect
        from tagwright.indexing.jobs import find_job

        job = find_job(connect(self.url), self.index)
        return tuple(job.fields) if job else ()

    def job_pipeline(self) -> "Pipeline | None":
        if self.index is None:
            return None
        from tagwright.engine.client import connect
        from tagwright.indexing.jobs import find_job, job_pipeline

        job = find_job(engine := connect(self.url), self.index)
        return job_pipeline(engine, job) if job else None

    def sample(
        self, reader: "ExampleReader", most: int, tagger: str, progress: Callable[[str, int, int], None]
    ) -> "Sample":
        """`tagger` is the one whose corrections apply."""
        from tagwright.tagging.examples import file_sample

        if self.file is not None:
            return file_sample(self.file, reader, most, self.file_format)
        from tagwright.engine.client import connect
        from tagwright.indexing.sample import index_sample

        return index_sample(connect(self.url), self.name, reader, most, self.query, tagger, progress)
