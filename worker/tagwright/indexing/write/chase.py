"""Tagging documents that are written too often to settle, by getting a write in between two of the application's."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from tagwright.engine import reads
from tagwright.engine.reads import Hit, ShardReader
from tagwright.engine.rest import Engine
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Counts, DocumentKey, Task
from tagwright.indexing.write import crossings
from tagwright.indexing.write.annotator import Address, Annotator
from tagwright.indexing.write.decide import Decision, candidates, decide
from tagwright.indexing.write.destination import Destination
from tagwright.indexing.write.stored import Stored
from tagwright.tagging.tagger import Inputs

RACE_SECONDS = 3.0
# A text that has changed this often during one race changes faster than it can be tagged.
MOST_TEXTS = 20


@dataclass(frozen=True)
class _Hurried(Annotator):
    """For the tries on one document. Tagging takes time, so it is done once for each text.

    Where it cannot keep up with the text it gives no tags, which at least takes out the words of an earlier text.
    """

    known: dict[bytes, list[Stored | str]] = field(default_factory=dict)
    give_up_at: float = 0.0

    def annotate(self, texts: Sequence[Inputs], documents: Sequence[Hit | Address]) -> list[Stored | str]:
        if (key := msgspec.json.encode(texts)) not in self.known:
            if len(self.known) >= MOST_TEXTS or (self.known and time.monotonic() > self.give_up_at):
                return [self.correct({}, document, self.config, "") for document in documents]
            self.known[key] = super().annotate(texts, documents)
        return self.known[key]


class Chase:
    """Our writes are not reported to the feed as its own. They are read back, in case a correction came meanwhile."""

    def __init__(self, engine: Engine, job: Job, annotator: Annotator, task: Task, reader: ShardReader) -> None:
        self.engine, self.job, self.annotator, self.index = engine, job, annotator, task.index
        # Only a search can tell which queries a document matches, and only a real-time read what it holds now.
        query = reads.all_of({"ids": {"values": [id for id, _ in task.ids]}}, task.view.filter)
        hits = reader.first(candidates(job, annotator.corrections, query), len(task.ids), source=False)
        self.matched = {(hit.id, hit.routing): hit.matched for hit in hits}

    def decide(self, documents: Sequence[DocumentKey] | None = None, annotator: Annotator | None = None) -> Decision:
        """What the documents need at this moment."""
        hits = reads.current(self.engine, self.index, list(self.matched) if documents is None else documents)
        for hit in hits:
            hit.matched = self.matched[hit.id, hit.routing]
        return decide(self.job, annotator or self.annotator, hits, retag=True)

    def race(self, target: Destination) -> Counts:
        """Try again and again on each document that needs a write. `conflicts` counts those that are left."""
        stale = [(change.hit.id, change.hit.routing) for change in self.decide().changes]
        random.shuffle(stale)  # So that the same ones are not left each time.
        counts, end = Counts(conflicts=len(stale)), time.monotonic() + RACE_SECONDS
        for document in stale:
            if (left := end - time.monotonic()) <= 0:
                break
            with crossings.watching(self.engine, self.job.key, self.index, target.uuid):
                if (written := self._win(target, document, left / min(2, len(stale)))) is not None:
                    counts.add(Counts(tagged=written, conflicts=-1))
        return counts

    def _win(self, target: Destination, document: DocumentKey, seconds: float) -> int | None:
        """How many writes of ours brought the document up to date, or None where the time ran out."""
        writer, started, plain = target.open(self.engine, self.job), time.monotonic(), self.annotator
        hurried = _Hurried(plain.tagger, plain.corrections, plain.config, give_up_at=started + seconds / 2)
        while (read_at := time.monotonic()) < started + seconds:
            report = writer.send(self.decide([document], hurried).changes, read_at)
            if report.halt:
                raise report.halt
            if not report.counts.conflicts:
                return report.counts.tagged
        return None
