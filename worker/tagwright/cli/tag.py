"""`tagwright tag`: files in, tags out."""

import functools
import gc
import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tagwright.cli.file_options import Format, Separator
from tagwright.cli.options import Json, PipelineOptions, Workers
from tagwright.cli.terminal import printable, tell
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.method import Tag

Rows = list[dict[str, list["Tag"]]]

ERRORS_SHOWN = 20


def tag(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="JSON Lines, CSV, text, or a folder of pages. - is standard input."),
    ],
    *,
    choices: PipelineOptions,
    scores: Annotated[bool, typer.Option("--scores", help="Add each tag's score and the text's spelling.")] = False,
    file_format: Format = None,
    separator: Separator = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Tag the documents in files. Prints JSON Lines, or a readable list on a terminal."""
    from tagwright.tagging.file_run import FileRun
    from tagwright.tagging.formats.document_files import Reading
    from tagwright.tagging.streaming import Stream
    from tagwright.tagging.tagger import Tagger

    if missing := [path for path in files if str(path) != "-" and not path.exists()]:
        raise TagwrightError(f"There is no file {str(missing[0])!r}. To tag text, pipe it in and give - as the file.")
    tagger = Tagger(**choices._asdict())
    # What is loaded by now stays to the end, so the collector need not keep looking at it.
    gc.freeze()
    preferred = tuple(settings.prefer for settings in tagger.pipeline.taggers.values() if settings.prefer)
    render = _readable if sys.stdout.isatty() and not as_json else _json_lines
    output = _Output(as_json)
    stream = Stream(tagger, functools.partial(render, scores), output.write, workers)
    run = FileRun(stream, Reading(tagger.pipeline.source_fields, preferred, file_format, separator), output.skip)
    run.run(files)
    output.clear()
    if run.count:
        for name in run.unseen:
            output.warn(f"No document has the field {name!r}.")
    if output.skipped:
        noun = "document was" if output.skipped == 1 else "documents were"
        raise TagwrightError(f"{output.skipped:,} {noun} skipped. Any others were tagged.")


class _Output:
    """Tags go to standard output. Warnings go to standard error, as does a count while the tags are redirected."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.counting = sys.stderr.isatty() and sys.stdout.seekable() and not sys.stdout.isatty() and not as_json
        self.started = time.monotonic()
        self.written = self.skipped = 0

    def write(self, lines: bytes) -> None:
        sys.stdout.buffer.write(lines)
        sys.stdout.buffer.flush()
        if self.counting:
            self.written += lines.count(b"\n")
            rate = self.written / (time.monotonic() - self.started)
            print(f"\r{self.written:,} documents, {rate:,.0f} a second\x1b[K", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.counting:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.clear()
        tell(message, self.as_json)

    def skip(self, error: Exception) -> None:
        self.skipped += 1
        if self.skipped <= ERRORS_SHOWN:
            self.warn(str(error))


def _json_lines(scores: bool, ids: list[Any], rows: Rows) -> bytes:
    import msgspec

    lines = []
    for own, row in zip(ids, rows, strict=True):
        line = {"id": own}
        for name, tags in row.items():
            line[name] = [tag.name for tag in tags]
        if scores:
            line["_scores"] = {name: [_details(tag) for tag in tags] for name, tags in row.items()}
        lines.append(line)
    try:
        return msgspec.json.Encoder().encode_lines(lines)
    except UnicodeEncodeError:  # An id holds half of a surrogate pair, which only an escape can spell.
        return "".join(json.dumps(line) + "\n" for line in lines).encode()


def _details(tag: "Tag") -> dict[str, Any]:
    return {"tag": tag.name, "score": round(tag.score, 4), "spelling": tag.spelling}


def _readable(scores: bool, ids: list[Any], rows: Rows) -> bytes:
    lines = []
    for own, row in zip(ids, rows, strict=True):
        lines.append(typer.style(printable(str(own)), bold=True))
        width = max(map(len, row))
        for name, tags in row.items():
            shown = ", ".join(f"{tag.name} ({tag.score:.2f})" if scores else tag.name for tag in tags)
            lines.append(f"  {typer.style(name.ljust(width), dim=True)}  {printable(shown) or '(none)'}")
    return "\n".join([*lines, ""]).encode(sys.stdout.encoding, "replace")
