"""One shard's writes, from when the feed sees them until a worker has confirmed them."""

from collections import deque
from typing import NamedTuple

from tagwright.engine.shards import Shard
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.restless import Restless
from tagwright.indexing.feed.spans import MOST_RUNS, Spans
from tagwright.indexing.jobs.records import SavedCursor
from tagwright.indexing.work import DocumentKey, Outcome

# More writes than this at once are a bulk load, which must not hold up the single documents that come after it.
BURST = 2000
MOST_FRESH = 5000
MOST_SAVED_RUNS = 1000
SPLIT_INTO = 16
# How long new numbers wait for a running task to say which of them are its own writes.
OWN_WRITES_SECONDS = 2.0
# Longer than a cluster takes to notice a dead node.
FAILOVER_SECONDS = 60.0
NO_END = 2**62
# More than one shard takes in a second. A write that is followed by so many for each second of settling has settled.
MOST_WRITES_A_SECOND = 40_000


class Lot(NamedTuple):
    """Numbers, or else restless documents, that are handed out together. `strikes` counts the workers that died."""

    spans: Spans
    urgent: bool
    strikes: int = 0
    sent: float = 0.0
    ids: tuple[DocumentKey, ...] = ()


class Cursor:
    """Each number up to `seen` is confirmed, or in exactly the places that `pending` lists."""

    def __init__(self, saved: SavedCursor, old: int = -1) -> None:
        """The numbers up to `old` were there before the feed, and must not hold up new writes."""
        self.history, self._old = saved.history, old
        self.seen = saved.seen
        self.backlog = saved.pending
        self.fresh: Spans = ()
        self.suspects: deque[Lot] = deque()
        self.out: list[Lot] = []
        self.restless = Restless()
        self.shard: Shard | None = None
        # When the newest waiting write was seen. It is searchable after any refresh that began later.
        self.newest, self.refreshed = 0.0, -1e9
        self.last_taken = 0.0
        # When the application was last seen to write.
        self.written = -1e9
        self._own: Spans = ()
        self._node = ""
        self._recent: deque[Lot] = deque()
        self._checkpoints: deque[tuple[float, int]] = deque()
        self._admitted: deque[tuple[float, int]] = deque()
        self._numbers_per_document = 1.0

    @property
    def pending(self) -> Spans:
        return spans.union(self.backlog, self.fresh, *(lot.spans for lot in (*self.suspects, *self.out)))

    @property
    def unconfirmed(self) -> Spans:
        """The pending numbers, and all later ones but those of our own writes."""
        return spans.union(self.pending, spans.gaps(self._own, self.seen + 1, NO_END))

    @property
    def has_work(self) -> bool:
        return self.has_waiting(urgent=True) or self.has_waiting(urgent=False)

    def has_waiting(self, urgent: bool) -> bool:
        return bool(self.fresh or self.restless.has_overdue if urgent else self.backlog or self.suspects)

    @property
    def is_idle(self) -> bool:
        return self.shard is not None and self.shard.highest <= self.seen and not (self.has_work or self.out)

    @property
    def is_settling(self) -> bool:
        return bool(self._checkpoints)

    def saved(self) -> SavedCursor:
        return SavedCursor(self.history, self.seen, spans.coarsened(self.pending, MOST_SAVED_RUNS))

    def reached(self, number: int) -> bool:
        pending = self.pending
        return self.seen >= number and not (pending and pending[0][0] <= number)

    def observe(self, shard: Shard | None, now: float) -> None:
        self.shard = shard
        while self._recent and self._recent[0].sent < now - FAILOVER_SECONDS:
            self._recent.popleft()
        if shard is None:
            self._node = ""
        elif shard.node != self._node:
            # A write that the old primary had not acknowledged can be undone, and the version that it hid is back.
            self.backlog = spans.union(self.backlog, *(lot.spans for lot in (*self._recent, *self.out)))
            self._recent.clear()
            self._node, self.newest = shard.node, now
        if shard and shard.checkpoint > max(self.seen, self._checkpoints[-1][1] if self._checkpoints else -1):
            self._checkpoints.append((now, shard.checkpoint))

    def admit(self, now: float, settle: float) -> bool:
        """Queue the writes that have settled, apart from our own. True if the cursor moved."""
        before = self.seen
        while self._checkpoints:
            at, checkpoint = self._checkpoints[0]
            if new := spans.gaps(self._own, self.seen + 1, checkpoint):
                may_be_ours = now < at + OWN_WRITES_SECONDS and any(lot.sent < at for lot in self.out)
                if now < at + settle or may_be_ours:
                    self._admit_oldest(min(self._old, checkpoint - int(MOST_WRITES_A_SECOND * settle)), at)
                    break
                later = spans.above(new, self._old)
                self._queue(spans.gaps(self._own, self.seen + 1, min(self._old, checkpoint)), urgent=False)
                self._queue(later, urgent=spans.width(later) <= BURST)
                self.written = at if later else self.written
                if spans.width(later) > BURST:
                    self.restless.suspect(now)
                self.newest = max(self.newest, at)
                if not self._admitted or at > self._admitted[-1][0] + (now - self._admitted[0][0]) / 100:
                    self._admitted.append((at, new[0][0]))
            self._checkpoints.popleft()
            self._pass(checkpoint)
        return self.seen != before

    def _admit_oldest(self, last: int, at: float) -> None:
        """A backfill begins with these, while the newest of its documents settle."""
        if last > self.seen:
            self._queue(spans.gaps(self._own, self.seen + 1, last), urgent=False)
            self.newest = max(self.newest, at)
            self._admitted.append((at, self.seen + 1))
            self._pass(last)

    def next_settled(self, settle: float) -> float | None:
        return self._checkpoints[0][0] + settle if self._checkpoints else None

    def waiting_since(self) -> float | None:
        """When the oldest write was seen that has settled, or that never will, and is not confirmed."""
        if not (pending := self.pending):
            self._admitted.clear()
        while len(self._admitted) > 1 and self._admitted[1][1] <= pending[0][0]:
            self._admitted.popleft()
        times = (self._admitted[0][0] if self._admitted else None, self.restless.waiting_since())
        return min((at for at in times if at is not None), default=None)

    def start_over(self) -> None:
        """Everything is to be looked at again, under another pipeline."""
        self.backlog = spans.between(0, self.seen)
        self._own = ()

    def take(self, urgent: bool, limit: int, now: float) -> Lot | None:
        """The next numbers for a task of about `limit` documents."""
        if urgent and self.restless.has_overdue:
            lot = Lot((), True, ids=self.restless.take(limit))
        elif urgent:
            taken, self.fresh = spans.split(self.fresh, limit, MOST_RUNS)
            lot = Lot(taken, True)
        elif self.suspects:
            lot = self.suspects.popleft()
        else:
            taken, self.backlog = spans.split(self.backlog, int(limit * self._numbers_per_document), MOST_RUNS)
            lot = Lot(taken, False)
        if not lot.spans and not lot.ids:
            return None
        self.last_taken = now
        self.out.append(lot := lot._replace(sent=now))
        return lot

    def confirm(self, lot: Lot, outcome: Outcome, limit: int, trust_own: bool) -> None:
        self.out.remove(lot)
        self._recent.append(lot)
        self.restless.confirm(lot.ids, outcome)
        if lot.urgent and (outcome.counts.conflicts or outcome.documents < spans.width(lot.spans) or lot.ids):
            self.restless.suspect(lot.sent)
        if trust_own:
            self._own = spans.union(self._own, outcome.own)
            self._pass(self.seen)
        if lot.strikes and outcome.rest:
            self.suspects.append(lot._replace(spans=outcome.rest))
        else:
            self._queue(outcome.rest, lot.urgent)
        if not outcome.problem and not lot.urgent:
            # Edits and deletes leave numbers without a document, in some stretches nearly all of them.
            covered = spans.width(lot.spans) - spans.width(outcome.rest)
            if outcome.documents or covered >= limit * self._numbers_per_document / 2:
                self._numbers_per_document = max(1.0, covered / max(outcome.documents, limit / 8))

    def strike(self, lot: Lot, strikes_allowed: int) -> bool:
        """A worker died on this lot. True where it is down to one number, which has run out of chances."""
        count = spans.width(lot.spans)
        if count == 1 and lot.strikes >= strikes_allowed:
            return True
        self.out.remove(lot)
        rest = lot.spans
        while rest:
            part, rest = spans.split(rest, -(-count // SPLIT_INTO), MOST_RUNS)
            self.suspects.append(Lot(part, lot.urgent, lot.strikes + 1 if count == 1 else 1))
        return False

    def _pass(self, number: int) -> None:
        """Move up to `number`, and on over any writes of our own that follow it."""
        self.seen = max(self.seen, number)
        self._own = spans.above(self._own, self.seen)
        if self._own and self._own[0][0] == self.seen + 1:
            self.seen, self._own = self._own[0][1], self._own[1:]

    def _queue(self, numbers: Spans, urgent: bool) -> None:
        if urgent:
            fresh = spans.union(self.fresh, numbers)
            numbers, self.fresh = spans.split(fresh, spans.width(fresh) - MOST_FRESH, len(fresh))
        if numbers:
            self.backlog = spans.union(self.backlog, numbers)
