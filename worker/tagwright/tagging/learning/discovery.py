"""Finding a collection's topics and naming them. Topics of an earlier run that persist keep their rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.tagging.learning.embedding import Embedded
from tagwright.tagging.learning.grouping import FEWEST, Groups, group
from tagwright.tagging.learning.naming import Namer
from tagwright.tagging.topics.neighbours import members, unit
from tagwright.tagging.topics.topic_table import Topic
from tagwright.tagging.topics.tree import NARROW, Centres, topic_id

# A group is a new topic if the earlier model had a narrow topic for less than this share of its documents.
_KNOWN_SHARE = 0.3
# It is also new if it has less than this cosine with each earlier topic's most typical documents.
_APART, _ANCHORS = 0.5, 8
_LEAST_NEW_SHARE = 0.01
_EXAMPLES = 3


class Earlier(NamedTuple):
    """What an earlier run left, and how its model sees today's sample."""

    centres: Centres
    learned: list[Topic]
    edited: list[Topic]
    cosines: NDArray[np.float32]  # [documents, centres]


class Discovered(NamedTuple):
    centres: Centres
    learned: list[Topic]  # The table with none of the owner's edits.
    edited: list[Topic]
    fresh: list[Topic]  # The rows that no earlier run had.
    vanished: list[str]

    def renamed(self, fresh: list[Topic]) -> "Discovered":
        by_id = {topic.id: topic for topic in fresh}
        learned, edited = ([by_id.get(topic.id, topic) for topic in rows] for rows in (self.learned, self.edited))
        return self._replace(learned=learned, edited=edited, fresh=fresh)


def discover(
    embedded: Embedded,
    namer: Namer,
    heading: Callable[[int], str],
    broad: int | None,
    seed: int,
    earlier: Earlier | None,
) -> Discovered:
    """`heading` gives a line that shows a document. `broad` asks for that many broad topics."""
    vectors = embedded.smoothed
    narrow, parents = group(vectors, broad, seed)
    kept, number = Centres(np.zeros(0, np.int64), vectors[:0], np.zeros(0, np.int64)), 0
    if earlier:
        nearest = np.where(earlier.cosines.max(axis=1) >= NARROW, earlier.cosines.argmax(axis=1), -1)
        narrow = np.where(np.append(_new(embedded, narrow, parents, earlier, nearest), False)[narrow], narrow, -1)
        sums, sizes = _centres(embedded, np.where(narrow < 0, nearest, -1), len(earlier.centres.numbers))
        persists = sizes >= FEWEST
        kept = Centres(earlier.centres.numbers[persists], sums[persists], sizes[persists])
        number = max(int(topic.id[1:]) for topic in earlier.edited if topic.id[1:].isdecimal())

    centres, sizes = _centres(embedded, narrow, len(parents))
    describer = _Describer(embedded, namer, heading, narrow, centres, number)
    describer.names = [topic.name for topic in earlier.edited if not topic.parent] if earlier else []
    for parent in np.argsort(-np.bincount(parents, sizes), kind="stable").tolist():
        children = ((parents == parent) & (sizes > 0)).nonzero()[0]
        describer.add(children[np.argsort(-sizes[children], kind="stable")].tolist())
    rows = list(describer.numbers)
    numbers = np.array([*kept.numbers, *describer.numbers.values()], np.int64)
    joined = Centres(numbers, np.vstack([kept.vectors, centres[rows]]), np.append(kept.sizes, sizes[rows]))
    if not len(joined.numbers):
        raise TagwrightError("No group of documents shares a phrase that could name it. Give `learn` more documents.")
    if not earlier:
        return Discovered(joined, describer.topics, describer.topics, describer.topics, [])

    alive = _alive(earlier.edited, {topic_id(number) for number in kept.numbers.tolist()})
    learned_alive = _alive(earlier.learned, alive)
    alive = _alive(earlier.edited, alive | learned_alive)
    learned_alive = _alive(earlier.learned, alive)
    return Discovered(
        joined,
        [topic for topic in earlier.learned if topic.id in learned_alive] + describer.topics,
        [topic for topic in earlier.edited if topic.id in alive | learned_alive] + describer.topics,
        describer.topics,
        [topic.name for topic in earlier.edited if topic.id not in alive | learned_alive and not topic.action],
    )


def _new(embedded: Embedded, narrow: Groups, parents: Groups, earlier: Earlier, nearest: Groups) -> NDArray[np.bool_]:
    """Which of today's narrow groups are new topics."""
    centres, sizes = _centres(embedded, narrow, len(parents))
    unknown = np.bincount(narrow + 1, nearest >= 0, len(parents) + 1)[1:] < _KNOWN_SHARE * sizes
    # The earlier model takes a new subject for one that is near it: hockey for baseball. But the documents that fit an
    # earlier topic best show where that topic lies today, and the new subject lies apart from them.
    best = np.argsort(-earlier.cosines, axis=0, kind="stable")[:_ANCHORS]
    anchors = unit(embedded.smoothed[best].sum(axis=0))
    new = unknown | ((centres @ anchors.T).max(axis=1) < _APART)
    found: NDArray[np.bool_] = new & (np.bincount(parents, sizes * new) >= _LEAST_NEW_SHARE * len(narrow))[parents]
    return found


def _centres(embedded: Embedded, groups: Groups, count: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    held = members(groups + 1, count + 1)[1:]
    return unit(held @ embedded.smoothed), np.diff(held.indptr).astype(np.int64)


def _alive(topics: Sequence[Topic], persisting: set[str]) -> set[str]:
    """Those that persist or have seeds, and all that they lead to."""
    by_id = {topic.id: topic for topic in topics}
    waiting, alive = [topic.id for topic in topics if topic.id in persisting or topic.seeds], set()
    while waiting:
        if (own := waiting.pop()) and own not in alive:
            alive.add(own)
            waiting += [by_id[own].parent, by_id[own].into]
    return alive


class _Describer:
    """Makes the rows of new topics, one broad topic at a time."""

    def __init__(
        self,
        embedded: Embedded,
        namer: Namer,
        heading: Callable[[int], str],
        narrow: Groups,
        centres: NDArray[np.float32],
        last_number: int,
    ) -> None:
        self.embedded, self.namer, self.heading = embedded, namer, heading
        self.narrow, self.centres, self.last_number = narrow, centres, last_number
        self.topics: list[Topic] = []
        self.numbers: dict[int, int] = {}  # For each narrow group that became a topic, that topic's number.
        self.names: list[str] = []
        self._taken: list[int] = []

    def add(self, children: list[int]) -> None:
        """A narrow topic with no name of its own stays as part of the broad one."""
        if not children or not (broad := self._row(children, self._taken, self.names, "")):
            return
        if len(children) == 1:
            self.numbers[children[0]] = self.last_number
            return
        taken, names = list[int](), [broad.name]
        for child in children:
            if not self._row([child], taken, names, broad.id):
                self.last_number += 1
                self.topics.append(Topic(topic_id(self.last_number), broad.name, action="merge", into=broad.id))
            self.numbers[child] = self.last_number

    def _row(self, groups: list[int], taken: list[int], names: list[str], parent: str) -> Topic | None:
        held = np.isin(self.narrow, groups).nonzero()[0]
        fit = (self.embedded.own[held] * self.centres[self.narrow[held]]).sum(axis=1)
        # Its name should be true of the documents that will get it.
        core = held[fit >= min(NARROW, np.median(fit))] if parent else held
        if (name := self.namer.name(core, self.narrow, taken, names)) is None:
            return None
        taken += name.used
        names.append(name.text)
        self.last_number += 1
        typical = dict.fromkeys(map(self.heading, held[np.argsort(-fit, kind="stable")][: 2 * _EXAMPLES].tolist()))
        notes = {"terms": "; ".join(name.terms), "examples": " | ".join(list(typical)[:_EXAMPLES])}
        self.topics.append(Topic(topic_id(self.last_number), name.text, parent)._replace(**notes))  # type: ignore[arg-type]
        return self.topics[-1]
