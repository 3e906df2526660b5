"""An index made ready for our writes, and the checks around each of them."""

import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from tagwright.caching import Recent
from tagwright.engine import dialect, reads, shards, writes
from tagwright.engine.alias import ensure_alias
from tagwright.engine.by_query import under_by_query
from tagwright.engine.indices import Settings, is_backing_index, mapping_of, settings_of
from tagwright.engine.rest import Engine, EngineError, describe, hides_fields
from tagwright.indexing.jobs import hazards
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.work import Counts, Halt
from tagwright.indexing.write import amends, crossings, versioning
from tagwright.indexing.write.changes import Change, Technique
from tagwright.indexing.write.failures import Untagged
from tagwright.indexing.write.field_mapping import ensure_mapping

# A by-query task that starts during a request of ours aborts if it covers one of the request's documents.
REQUEST_DOCUMENTS = 500
# A witness costs the engine about as much as the write. Only a larger batch, on an index at rest, goes without.
ALWAYS_WITNESSED = 200


class Report(msgspec.Struct):
    """`own` has the sequence numbers of our writes. `halt` says why some changes are still to be made."""

    counts: Counts = msgspec.field(default_factory=Counts)
    own: list[int] = []
    untagged: list[Untagged] = []
    halt: Halt | None = None


class Destination:
    """Building one checks the index, and gives it our alias and, with `tagging`, our mapping."""

    def __init__(self, engine: Engine, job: Job, index: str, uuid: str, *, tagging: bool = True) -> None:
        self.index, self.uuid, self._tagging = index, uuid, tagging
        self._alias: str | None = None
        # An alias through which a write went unanswered, and may still land.
        self._in_doubt: str | None = None
        self._first_scrolls: shards.Scrolls | None = None
        self._prepare(engine, job, settings_of(engine, index, uuid))

    def write(self, engine: Engine, job: Job, changes: Sequence[Change], quiet: bool = False) -> Report:
        """`quiet` says that the application has not written to the index for a while."""
        report = Report()
        if not changes:
            return report
        writer = self._writer(engine, job, witnessed=not quiet or len(changes) <= ALWAYS_WITNESSED)
        with crossings.watching(engine, job.key, self.index, self.uuid) as watch, writer.searchable_after():
            self._first_scrolls = self._first_scrolls or watch.start.scrolls
            # A refresh for each request costs the engine half as much again, so in a large backfill several share one.
            parts, allowed = list(_parts(changes)), watch.may_leave_unrefreshed(self._first_scrolls) if quiet else 0
            for number, part in enumerate(parts, 1):
                report.halt = watch.after_delete_by_query() if number > 1 else None
                if report.halt:
                    break
                prepared, read_at = writer.prepare(part, report), time.monotonic()
                if writer.technique.keeps_version:
                    # A search can show a document that was deleted so long ago that the engine has forgotten it.
                    still = reads.unchanged(engine, self.index, [change.hit for change, _ in prepared])
                    prepared = [pair for pair, same in zip(prepared, still, strict=True) if same]
                    report.counts.conflicts += len(still) - len(prepared)
                report.halt = hazards.by_query_task(self.index, under_by_query(engine))
                if not report.halt:
                    refresh = number == len(parts) or writer.unrefreshed + len(part) + len(parts[number]) > allowed
                    writer.dispatch(prepared, read_at, report, refresh)
                if report.halt:
                    break
        return report

    def open(self, engine: Engine, job: Job) -> "Writer":
        """Make every check now, for a caller that has to write straight after its own real-time read."""
        writer = self._writer(engine, job)
        if halt := hazards.by_query_task(self.index, under_by_query(engine)):
            raise halt
        return writer

    def bulk(
        self, engine: Engine, actions: Sequence[bytes], deadline: float = math.inf, **options: bool
    ) -> list[writes.Written]:
        """With a `deadline` the actions are not safe to land late, so an unanswered request is shut out."""
        name = self._name(engine)
        try:
            results = writes.write(engine, name, actions, is_alias=self._takes_alias, deadline=deadline, **options)
        except EngineError as error:
            self._alias = None
            if deadline != math.inf and (error.status == 0 or error.status >= 500):
                self._in_doubt = name
                with contextlib.suppress(EngineError):  # Then it is done before our next write.
                    self._name(engine)
            raise
        if any(result.error and not result.overtaken for result in results):
            self._alias = None  # Someone may have replaced it, taken it away, or copied it to another index.
        return results

    def _name(self, engine: Engine) -> str:
        if not self._takes_alias:
            return self.index
        if (alias := self._alias) is None:
            alias = self._alias = ensure_alias(engine, self.index, self.uuid, self._in_doubt)
            self._in_doubt = None
        return alias

    def _writer(self, engine: Engine, job: Job, witnessed: bool = True) -> "Writer":
        # Settings and mappings change while we run, so both are read after the documents were.
        settings = settings_of(engine, self.index, self.uuid)
        if halt := hazards.pause(self.index, settings, (), job.during_loads):
            raise halt
        technique = self._prepare(engine, job, settings)
        if technique.obstacle is None:
            # A role with field-level security is shown only part of a source, and engines refuse it every update.
            (probe,) = self.bulk(engine, [writes.futile_update(job.output)], refresh=False)
            if not probe.overtaken:
                raise _halt(self.index, probe)
        return Writer(engine, self, technique, witnessed and technique.keeps_version)

    def _prepare(self, engine: Engine, job: Job, settings: Settings) -> Technique:
        mapping = mapping_of(engine, self.index)
        hazards.check_source(self.index, settings, mapping)
        obstacle = hazards.obstacle_to_reindexing(engine, settings, mapping)
        # A data stream's backing index can have no alias, and takes no external versions.
        self._takes_alias = not is_backing_index(mapping)
        try:
            keeps = self._takes_alias and versioning.keeps_version(
                self.index, job.external_versions, settings, obstacle
            )
        except versioning.Unanswered:
            if not versioning.raised_versions_before(engine, job, self.index, self.uuid):
                raise
            keeps = False
        if self._tagging:
            ensure_mapping(engine, self.index, mapping, job.output, job.taggers)
        self._name(engine)
        return Technique(job.output, keeps, obstacle, dialect.vector_paths(mapping))


@dataclass
class Writer:
    """Writes to a destination that has just been checked."""

    engine: Engine
    target: Destination
    technique: Technique
    witnessed: bool
    # The documents sent since the last refresh.
    unrefreshed: int = 0

    @contextlib.contextmanager
    def searchable_after(self) -> Iterator[None]:
        """Refresh at the end if the last request did not, as after a halt."""
        try:
            yield
        finally:
            if self.unrefreshed:
                # The writes have been made, and their results must reach the caller.
                with contextlib.suppress(EngineError):
                    shards.refresh(self.engine, self.target.index)

    def send(self, changes: Sequence[Change], read_at: float) -> Report:
        """For documents from a real-time read that began at `read_at`. No other request comes before the write."""
        report = Report()
        for part in _parts(changes):
            self.dispatch(self.prepare(part, report), read_at, report)
        return report

    def prepare(self, changes: Sequence[Change], report: Report) -> list[tuple[Change, bytes]]:
        """Each change with its bulk action. Those that have none are reported as skipped."""
        prepared = []
        for change in changes:
            if action := self.technique.action(change):
                prepared.append(
                    (change, writes.witness(self.engine, change.hit) + action if self.witnessed else action)
                )
            else:
                reason = f"An update would alter its numbers, and {self.technique.obstacle}."
                report.untagged.append(Untagged(change.hit, "skipped", reason))
        return prepared

    def dispatch(
        self, prepared: Sequence[tuple[Change, bytes]], read_at: float, report: Report, refresh: bool = True
    ) -> None:
        if not prepared:
            return
        deadline = read_at + versioning.DEADLINE_SECONDS if self.technique.keeps_version else math.inf
        actions = [action for _, action in prepared]
        self.unrefreshed += 0 if refresh else len(actions)
        results = self.target.bulk(self.engine, actions, deadline, witnessed=self.witnessed, refresh=refresh)
        # A request that was refused or never sent has refreshed nothing.
        if refresh and any(result.status == 200 for result in results):
            self.unrefreshed = 0
        mishaps = []
        for (change, _), result in zip(prepared, results, strict=True):
            if amends.is_mishap(change.hit, result, self.technique.field):
                mishaps.append((change.hit, result))
                report.counts.conflicts += 1
            elif result.status == 200 and change.failure:
                cleared = msgspec.structs.replace(change.hit, seq_no=result.seq_no)
                report.untagged.append(Untagged(cleared, "failed", change.failure))
                report.own.append(result.seq_no)
            elif result.status == 200:
                report.counts.tagged += 1
                report.own.append(result.seq_no)
            elif result.overtaken:
                report.counts.conflicts += 1
            elif result.rejected and not dialect.refuses_updates(str(result.error)):
                report.untagged.append(Untagged(change.hit, "failed", _rejection(result)))
            else:
                report.halt = _halt(self.target.index, result)
        amends.take_back(
            self.engine, partial(self.target.bulk, self.engine, witnessed=True), mishaps, self.technique.field
        )


def _parts(changes: Sequence[Change]) -> Iterator[Sequence[Change]]:
    start = size = 0
    for end, change in enumerate(changes):
        if end > start and (end - start == REQUEST_DOCUMENTS or size + len(change.hit.source) > writes.REQUEST_BYTES):
            yield changes[start:end]
            start, size = end, 0
        size += len(change.hit.source)
    yield changes[start:]


def _rejection(result: writes.Written) -> str:
    # The engine's reason goes on to quote the value, and a document's text does not belong in our state.
    kind, reason = describe(result.error)
    return f"The engine rejected the write: {kind} {reason.partition('Preview of')[0].strip()}"


def _halt(index: str, result: writes.Written) -> Halt:
    kind, reason = describe(result.error)
    if kind == "cluster_block_exception" and result.status != 503:
        return Halt("blocked", f"{index} takes no writes: {reason}")
    if why := hides_fields(reason) or dialect.refuses_updates(reason):
        return Halt("refused", f"{index} takes no write of ours. {why}")
    refused = result.status in (401, 403) or result.rejected
    return Halt("refused" if refused else "busy", f"A write to {index} got {result.status}: {reason}")


_ready: Recent[tuple[str, ...], Destination] = Recent(10_000)


def destination(engine: Engine, job: Job, index: str, uuid: str, history: str = "") -> Destination:
    """Made once in a process, and again after a restore, which keeps an index's UUID but not its history."""
    key = (uuid, history, job.config, job.external_versions)
    return _ready.get(key, lambda: Destination(engine, job, index, uuid))
