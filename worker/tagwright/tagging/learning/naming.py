"""Naming topics after the phrases that many of their documents have, and few others."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.learning.reading import Collection
from tagwright.tagging.learning.traits import Traits
from tagwright.tagging.learning.variants import usual_spelling
from tagwright.tagging.topics.neighbours import members as grouped
from tagwright.tagging.topics.topic_table import SEPARATOR

_CONSIDERED, _DESCRIBING, _LONGEST_TERM = 40, 8, 32
# A second term must raise the F1 between the name's documents and the topic's by this factor.
_SECOND_GAIN = 1.2
# A longer phrase is preferred to a word of it if it covers this share of the word's documents in the topic.
_FULLER = 0.45


class Name(NamedTuple):
    text: str
    terms: list[str]  # Those that describe the topic, the most telling first.
    used: list[int]  # The rows of the traits that the name is made of.


class Namer:
    def __init__(self, collection: Collection, traits: Traits, blocked: NDArray[np.bool_], main: NDArray[np.bool_]):
        """`blocked` [tags] are used last. `main` [documents] marks those in the language that names should be in."""
        self.collection, self.traits, self.main = collection, traits, main
        self._present, self._shares = traits.present.tocsr(), traits.shares.tocsr()
        self._documents = np.asarray(self._present[main].sum(axis=0))[0]
        self._everywhere = np.asarray(self._present.sum(axis=0))[0]
        sizes = np.array([len(name) for name in traits.names])
        wide = np.array([name[-1] >= "⺀" for name in traits.names], np.bool_)
        self._blocked, self._usable = blocked, (sizes <= _LONGEST_TERM) & (sizes >= np.where(wide, 2, 3))
        # A word that only ever stands inside longer phrases is a fragment, and a label of figures no subject.
        self._form = (0.3 + traits.usage["whole"].clip(max=0.35) * 2) * (1 - traits.usage["numeric"].clip(0, 0.8) ** 2)
        # A long phrase is more often the title of one thread or series than a subject.
        self._form *= np.array([0.6 if name.count(" ") > 1 else 1 for name in traits.names])

    def name(
        self, members: NDArray[np.int64], parts: NDArray[np.int64], taken: Sequence[int], names: Sequence[str]
    ) -> Name | None:
        """A name that does not lead with one of the `taken` terms and is none of `names`. None if no term is shared.

        `parts` [documents] holds the narrow groups. A term that is in all those of a topic beats one that fills one.
        """
        mostly_main = self.main[members].mean() >= 0.25
        members = members[self.main[members]] if mostly_main else members
        held, elsewhere = self._present[members], self._documents if mostly_main else self._everywhere
        inside = np.asarray(held.sum(axis=0))[0]
        weight = np.asarray(self._shares[members].sum(axis=0))[0] / inside.clip(1)
        recall, precision = inside / len(members), inside / elsewhere.clip(1)
        by_part = grouped(np.unique(parts[members], return_inverse=True)[1], len(set(parts[members].tolist())))
        sizes = by_part.getnnz(axis=1)
        even = (np.sqrt(sizes) @ (by_part @ held).sqrt() / len(members)) ** 2
        scores = np.sqrt(recall * even) * precision**0.6 * weight.clip(max=0.08) ** 0.35 * self._form
        scores *= self._usable & (inside >= max(3, 0.04 * len(members)))
        # In a collection with one subject, all that a group shares can be usual.
        scores = scores * ~self._blocked if scores[~self._blocked].any() else scores
        rows = [row for row in np.argsort(-scores, kind="stable")[:_CONSIDERED].tolist() if scores[row] > 0]
        inner = held[:, rows].toarray() > 0

        def f1(chosen: list[int]) -> float:
            outside = sum(elsewhere[row] - inside[row] for row in chosen)
            covered = inner[:, [rows.index(row) for row in chosen]].any(axis=1).sum()
            return float(2 * covered / (len(members) + covered + outside / 2))

        def fullest(row: int) -> int:
            longer = (one for one in rows if row in self.traits.parts[one] and one not in taken)
            needed = _FULLER * inside[row] * self._form[row]
            return next((one for one in longer if inside[one] * min(self._form[one], self._form[row]) >= needed), row)

        for first in (fullest(row) for row in rows if row not in taken):
            others = [row for row in dict.fromkeys(map(fullest, rows[:12])) if row not in taken]
            others = [row for row in others if not self._overlap(first, row) and scores[row] >= 0.3 * scores[first]]
            gains = {row: (f1([first, row]) / f1([first]) - 1) * scores[row] ** 0.5 for row in others}
            second = max(gains, key=gains.__getitem__, default=None)
            used = (
                [first, second] if second is not None and f1([first, second]) >= _SECOND_GAIN * f1([first]) else [first]
            )
            if (text := self._worded(used)).casefold() not in map(str.casefold, names):
                terms = [usual_spelling(self.traits.names[row], self.collection) for row in rows[:_DESCRIBING]]
                return Name(text, terms, used)
        return None

    def _overlap(self, one: int, other: int) -> bool:
        """Whether two terms would repeat each other in a name: "Christian & Christianity"."""
        first, second = self.traits.names[one], self.traits.names[other]
        stems = [{word[:5] for word in re.findall(r"\w{3,}", name)} for name in (first, second)]
        return first in second or second in first or bool(stems[0] & stems[1])

    def _worded(self, rows: Sequence[int]) -> str:
        text = " & ".join(self._as_heading(self.traits.names[row]) for row in rows).replace(SEPARATOR, "-")
        return text[0].upper() + text[1:] if text.split()[0].islower() else text

    def _as_heading(self, name: str) -> str:
        """In its usual capitals, and in the plural if documents often use that: "Perl modules"."""
        spelling, written = usual_spelling(name, self.collection), self.collection.written.get(name, Counter[str]())
        for heading in (spelling + "s", spelling + "es", spelling[:-1] + "ies"):
            times = written[heading]
            if times >= 2 and times >= 0.15 * written.total():
                return heading
        return spelling
