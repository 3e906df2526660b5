"""The documents for `train` and `evaluate`: from a file or from an index."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

from tagwright.cli.file_options import Format, Separator
from tagwright.cli.options import DEFAULT_URL, Url
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.indexing.jobs.retraining import Predecessor
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.examples import ExampleReader, Sample

File = Annotated[Path | None, Argument(metavar="[FILE]", help="JSON Lines, CSV or another format, or a folder.")]
Query = Annotated[
    str | None,
    Option("--query", metavar="QUERY", help="With --index, only documents that match: JSON or a query string."),
]
FromIndex = Annotated[
    str | None, Option("--index", metavar="INDEX", help="Read a sample of this index, in place of a file.")
]


class Source(NamedTuple):
    file: File = None
    from_index: FromIndex = None
    query: Query = None
    file_format: Format = None
    separator: Separator = None
    url: Url = DEFAULT_URL

    def check(self) -> None:
        if (self.file is None) == (self.from_index is None):
            raise TagwrightError("Give either a FILE or --index INDEX.")
        if self.query and self.from_index is None:
            raise TagwrightError("--query selects documents of an index. Give --index, or leave it out.")

    @property
    def name(self) -> str:
        return self.from_index or (self.file.name if self.file else "")

    def own_labels(self) -> str | None:
        """The field of labels in a format that has one, such as Annif's and fastText's."""
        from tagwright.tagging.formats.document_files import own_labels

        return own_labels(self.file, self.file_format) if self.file else None

    def job_fields(self) -> tuple[str, ...]:
        """The fields that the index is being tagged from, if it is."""
        if self.from_index is None:
            return ()
        from tagwright.engine.rest import connect
        from tagwright.indexing.jobs.ownership import find_job

        job = find_job(connect(self.url), self.from_index)
        return tuple(job.fields) if job else ()

    def job_pipeline(self) -> "Pipeline | None":
        if self.from_index is None:
            return None
        from tagwright.engine.rest import connect
        from tagwright.indexing.jobs.ownership import find_job, job_pipeline

        job = find_job(engine := connect(self.url), self.from_index)
        return job_pipeline(engine, job) if job else None

    def predecessor(self, tagger: str | None) -> "Predecessor | None":
        """The classifier that the index has now, and the corrections of its labels."""
        if self.from_index is None:
            return None
        from tagwright.engine.rest import connect
        from tagwright.indexing.jobs.retraining import Predecessor

        return Predecessor(connect(self.url), self.from_index, tagger)

    def sample(
        self, reader: "ExampleReader", most: int, tagger: str, progress: Callable[[str, int, int], None]
    ) -> "Sample":
        """`tagger` is the one whose corrections apply."""
        from tagwright.tagging.examples import file_sample

        if self.file is not None:
            return file_sample(self.file, reader, most, self.file_format)
        from tagwright.engine.rest import connect
        from tagwright.indexing.jobs.sample import index_sample

        return index_sample(connect(self.url), self.name, reader, most, self.query, tagger, progress)
