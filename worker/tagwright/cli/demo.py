"""`tagwright demo`: everything, on a local OpenSearch that it starts itself."""

import signal
import sys
import time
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

FACETS_SHOWN = 15
USUAL_PORT = 8000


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
    """Start a local OpenSearch and Redis, tag a sample or FILE through Celery, and serve a search page until Ctrl-C."""
    if sys.platform == "win32":
        raise TagwrightError("The demo needs Linux or macOS. On Windows, run it under WSL.")
    from tagwright.demo.loading import create, load
    from tagwright.demo.process import free_port, listening
    from tagwright.demo.stack import INDEX, SAMPLE, Stack
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.documents import check_fields
    from tagwright.tagging.formats.document_files import Reading, read_documents
    from tagwright.threads import cores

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
    tell(f"Starting OpenSearch {'with the ingest plugin' if ingest else 'and Redis'}", False, "info")
    with Stack(pipeline, port or (free_port() if once or listening(USUAL_PORT) else USUAL_PORT), ingest) as stack:
        create(stack.engine, INDEX, pipeline)
        if ingest:
            stack.attach()
            tell("Indexing the documents, which the engine's ingest pipeline tags", False, "info")
        total = load(stack.engine, INDEX, chain(first, records), pipeline, skip)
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
    if skipped:
        raise TagwrightError(f"{skipped:,} of the file's documents could not be used. The others were tagged.")


def _show_facets(stack: "Stack", total: int) -> None:
    for tagger, counts in stack.facets(FACETS_SHOWN).items():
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
