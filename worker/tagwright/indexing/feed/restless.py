"""The documents of one shard that are written so often that they never settle.

A task reads sequence numbers that have rested, and by then such a document has a newer one. So where tasks find numbers
without a document, the feed looks every few seconds at which ids hold the unconfirmed ones. A document that holds a new
one at each look is then tagged by its id.
"""

from dataclasses import dataclass

from tagwright.engine.reads import ShardReader, all_of, any_of, numbered
from tagwright.engine.shards import View
from tagwright.indexing.feed import spans
from tagwright.indexing.feed.spans import MOST_RUNS, Spans
from tagwright.indexing.work import DocumentKey, Outcome

LOOK_SECONDS = 3.0
# A document is overdue once it has been found with a new number this many times.
LOOKS = 3
# Each look takes in the shard's newest writes, up to this many, and the documents that are being watched already.
NEWEST = 5000
MOST_IDS = 100


@dataclass
class _Watched:
    """`since` is the look that first found the document, and `suspected` the time of what led to that look.

    `rewrites` counts the looks that found a new number, and `strikes` the workers that died on the document.
    """

    number: int
    since: float
    suspected: float
    rewrites: int = 0
    strikes: int = 0


class Restless:
    def __init__(self) -> None:
        self._watched: dict[DocumentKey, _Watched] = {}
        self._overdue: list[DocumentKey] = []
        self._looked = -1e9
        self._suspected: float | None = None

    @property
    def has_overdue(self) -> bool:
        return bool(self._overdue)

    def waiting_since(self) -> float | None:
        """When the longest wait began, among the documents that are known to be restless."""
        return min((one.since for one in self._watched.values() if one.rewrites), default=None)

    def has_doubts(self, before: float) -> bool:
        """Whether a document that was missed before this time may still be without its tags."""
        times = (self._suspected, *(one.suspected for one in self._watched.values()))
        return any(at is not None and at <= before for at in times)

    def suspect(self, now: float) -> None:
        """Some writes may have been overtaken before a task read them."""
        self._suspected = now if self._suspected is None else self._suspected

    def wants_look(self, idle: bool, now: float, settle: float) -> bool:
        """`idle` says that all of the shard's writes are confirmed, and so ends the watch."""
        if idle:
            self._watched, self._overdue, self._suspected = {}, [], None
        return self.has_doubts(now) and now >= self._looked + max(LOOK_SECONDS, 1.5 * settle)

    def look(self, reader: ShardReader, view: View, unconfirmed: Spans, highest: int, now: float) -> None:
        """The index must just have been refreshed."""
        self._looked, suspected = now, self._suspected
        newest = () if suspected is None else spans.above(unconfirmed, highest - NEWEST)
        query = any_of(
            [numbered(spans.coarsened(newest, MOST_RUNS)), {"ids": {"values": [id for id, _ in self._watched]}}]
        )
        earlier, watched = self._watched, {}
        hits = reader.first(all_of(query, view.filter), 2 * NEWEST, source=False)
        # A document that keeps its first number this long is only waiting for its turn.
        patience = 0 if len(hits) > NEWEST else LOOKS * LOOK_SECONDS
        for hit in hits:
            if spans.contains(unconfirmed, hit.seq_no):
                one = earlier.get(key := (hit.id, hit.routing)) or _Watched(hit.seq_no, now, suspected or now)
                one.rewrites += one.number != hit.seq_no
                if one.rewrites or now <= one.since + patience:
                    one.number, watched[key] = hit.seq_no, one
        self._watched, self._suspected = watched, None
        self._overdue = [key for key, one in watched.items() if one.rewrites >= LOOKS * max(1, 2**one.strikes // 2)]

    def take(self, limit: int) -> tuple[DocumentKey, ...]:
        """The next overdue documents. One that a worker has died on goes alone, and ever more rarely."""
        sound = [key for key in self._overdue if not self._watched[key].strikes]
        taken = sound[: min(limit, MOST_IDS)] or self._overdue[:1]
        self._overdue = [key for key in self._overdue if key not in taken]
        return tuple(taken)

    def confirm(self, ids: tuple[DocumentKey, ...], outcome: Outcome) -> None:
        """End the watch on the documents that a task has brought up to date, by their ids or as they settled."""
        named = set(ids)
        if outcome.died:
            for key in named & self._watched.keys():
                self._watched[key].strikes += 1
        elif not outcome.problem and not outcome.counts.conflicts and (named or outcome.found):
            self._watched = {
                key: one
                for key, one in self._watched.items()
                if key not in named and not spans.contains(outcome.found, one.number)
            }
            self._overdue = [key for key in self._overdue if key in self._watched]
