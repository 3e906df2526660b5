"""Tagging files: reads them in chunks, sets unusable documents aside, and notices a wrong field name."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tagwright.tagging.documents import Document, DocumentError, check_fields, has_field
from tagwright.tagging.formats.document_files import Reading, at_line, read_documents
from tagwright.tagging.streaming import Stream
from tagwright.tagging.tagger import Inputs
from tagwright.tagging.text.batch import BATCH_CHARS, BATCH_DOCUMENTS

# The first chunk is small, so that the first tags come at once even from a slow method. Then chunks double.
FIRST_CHUNK = 64


class FileRun:
    """`unseen` holds the fields that the pipeline names and that no document has had so far."""

    def __init__(self, stream: Stream, reading: Reading, on_error: Callable[[DocumentError], None]) -> None:
        self.stream, self.reading, self.on_error = stream, reading, on_error
        pipeline = stream.tagger.pipeline
        lists = [tagger.fields or pipeline.fields for tagger in pipeline.taggers.values()]
        self.named = list(dict.fromkeys(name for fields in lists for name in fields))
        self.unseen = list(self.named)
        self.conventional = () in lists
        self.first: list[Document] = []
        self.count = 0
        self._ids: list[Any] = []
        self._inputs: list[Inputs] = []

    def run(self, paths: Sequence[Path]) -> None:
        try:
            for path in paths:
                self._read(path)
            if self.named and self.unseen == self.named:
                check_fields(self.first, self.named)
            self._catch_up()
        finally:
            self.stream.close()

    def _read(self, path: Path) -> None:
        inputs_of, size_of = self.stream.tagger.inputs, self.stream.tagger.size
        chars, most = 0, FIRST_CHUNK
        for record in read_documents(path, self.reading, self.on_error, self._catch_up, self.count + 1):
            document = record.document
            if self.count < FIRST_CHUNK:
                self.first.append(document)
            if self.unseen:
                self.unseen = [name for name in self.unseen if not has_field(document, name)]
            self.count += 1
            try:
                inputs = inputs_of(document)
            except DocumentError as error:
                self.on_error(at_line(path, record.line, error))
                continue
            # Sent before it outgrows a batch, or its last document would make a batch of its own.
            if chars + (size := size_of(inputs)) > BATCH_CHARS:
                self._send()
                chars, most = 0, min(2 * most, BATCH_DOCUMENTS)
            self._ids.append(record.id)
            self._inputs.append(inputs)
            chars += size
            if len(self._ids) >= most:
                self._send()
                chars, most = 0, min(2 * most, BATCH_DOCUMENTS)

    def _send(self) -> None:
        if self._ids:
            if self.conventional:
                check_fields(self.first)
                self.conventional = False
            self.stream.add(self._ids, self._inputs)
            self._ids, self._inputs = [], []
            if self.unseen != self.named or not self.named:
                self.first.clear()

    def _catch_up(self) -> None:
        self._send()
        self.stream.drain()
