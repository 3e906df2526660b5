"""`tagwright demo`: everything, on a local OpenSearch that it starts itself."""

import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagwright.cli.file_options import Format
from tagwright.cli.options import PipelineOptions, Workers
from tagwright.cli.terminal import print_table, steps, tell
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.demo.stack import Stack
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.formats.document_files import Record

FACETS_SHOWN, FACETS_READ = 15, 200
USUAL_PORT = 8000
LEARNED_FROM = 20_000


def demo(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Your own documents: a file or folder that `tag` reads.")
    ] = None,
    once: Annotated[bool, Option("--once", help="Show the top facets and exit.")] = False,
    ingest: Annotated[
        bool, Option("--ingest", help="Tag through the ingest plugin, inside the engine, instead of through Celery.")
    ] = False,
    port: Annotated[
        int | None,
        Option(
            "--port", min=1, max=65535, metavar="N", help="For the search page. The default is 8000, if it is free."
        ),
    ] = None,
    *,
    choices: PipelineOptions,
    file_format: Format = None,
    workers: Workers = None,
) -> None:
    """Learn topics from a sample or FILE, tag it in a local OpenSearch, and serve a search page until Ctrl-C."""
    if sys.platform == "win32":
        raise TagwrightError("The demo needs Linux or macOS. On Windows, run it under WSL.")
    from tagwright.demo.process import free_port, listening
    from tagwright.demo.stack import SAMPLE
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.documents import check_fields
    from tagwright.tagging.formats.document_files import Reading, read_documents

    skipped = 0

    def skip(problem: object) -> None:
        nonlocal skipped
        skipped += 1
        if skipped <= 20:
            tell(str(problem), False)

    # A wrong file, field or port should show before the servers are fetched, not after.
    pipeline = Pipeline.from_options(*choices).prepared()
    records = read_documents(file or SAMPLE, Reading(pipeline.source_fields, format=file_format), skip)
    if not (first := list(islice(records, 1000))):
        raise TagwrightError(f"{file} holds no documents.")
    check_fields([record.document for record in first], pipeline.fields)
    if port and listening(port):
        raise TagwrightError(f"Port {port} is taken. Choose another --port.")

    # A job that a script starts in the background inherits SIGINT as ignored.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="tagwright-demo-") as folder:
        if not (choices.config or choices.method or choices.model):
            first += islice(records, LEARNED_FROM - len(first))
            pipeline = _learned(pipeline, first, Path(folder))
        port = port or (free_port() if once or listening(USUAL_PORT) else USUAL_PORT)
        _run(pipeline, chain(first, records), skip, port, once, ingest, workers)
    if skipped:
        raise TagwrightError(f"{skipped:,} of the file's documents could not be used. The others were tagged.")


def _learned(base: "Pipeline", records: "list[Record]", folder: Path) -> "Pipeline":
    """With topics and fitted keywords, where the documents are enough to learn them from."""
    from tagwright.tagging.documents import DocumentError, language_of, read_text
    from tagwright.tagging.learning.learner import TooFewDocuments, learn

    texts = []
    for document in (record.document for record in records):
        with suppress(DocumentError):
            texts.append(read_text(document, base.fields, language_of(document, base.language_field, base.language)))
    try:
        with steps(False) as progress:
            learned = learn(texts, folder, base, progress=progress)
    except TooFewDocuments:
        tell("There are too few documents to learn topics from, so they get keywords only", False, "info")
        return base
    tell(f"Learned {len(learned.sidebar.topics)} topics from {learned.documents:,} documents", False, "info")
    return learned.pipeline


def _run(
    pipeline: "Pipeline",
    records: "Iterable[Record]",
    skip: Callable[[str], None],
    port: int,
    once: bool,
    ingest: bool,
    workers: int | None,
) -> None:
    from tagwright.demo.loading import create, load
    from tagwright.demo.stack import INDEX, Stack
    from tagwright.threads import cores

    tell(f"Starting OpenSearch {'with the ingest plugin' if ingest else 'and Redis'}", False, "info")
    with Stack(pipeline, port, ingest) as stack:
        create(stack.engine, INDEX, pipeline)
        if ingest:
            stack.attach()
            tell("Indexing the documents, which the engine's ingest pipeline tags", False, "info")
        total = load(stack.engine, INDEX, records, pipeline, skip)
        if not ingest:
            tell(f"Indexed {total:,} documents. Tagging them through a Celery worker", False, "info")
            with steps(False) as progress:
                stack.tag(workers or min(cores(), 1 + total // 5000), lambda done: progress("Tagging", done, total))
        _show_facets(stack, total)
        if not once:
            stack.follow()
            if not ingest:
                stack.serve()
            print(f"\nDocuments that you write to {stack.node.url}/{INDEX} are tagged too. Ctrl-C stops everything.")
            print(f"Search page: {stack.page}", flush=True)
            _stay_up(stack)


def _show_facets(stack: "Stack", total: int) -> None:
    for tagger, found in stack.facets(FACETS_READ).items():
        # A path such as "Energy/Wind turbines" is shown by its first part, where that is a tag too.
        names = {tag for tag, _ in found}
        counts = [(tag, n) for tag, n in found if "/" not in tag or tag.partition("/")[0] not in names][:FACETS_SHOWN]
        print()
        print_table([tagger, "documents"], [[tag, f"{documents:,}"] for tag, documents in counts])
    print(f"\n{stack.tagged():,} of {total:,} documents have tags.", flush=True)


def _stay_up(stack: "Stack") -> None:
    try:
        while True:
            time.sleep(1)
            stack.check()
    except KeyboardInterrupt:
        tell("Stopping", False, "info")
