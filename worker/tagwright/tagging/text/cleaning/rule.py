"""One step of cleaning, and the sign that shows cheaply whether a text needs it."""

from collections.abc import Callable, Iterable, Sequence
from typing import AnyStr, NamedTuple

import re2

# Stands where something was cut out, so that no phrase runs across the gap.
BLANK = "|"
# The sign of a text that has several lines.
LINES = r"[^\n\0]\n"


class Rule(NamedTuple):
    """`sign` is an RE2 expression that is found in every text that `apply` would change, and in few others.

    Keep a sign short, with no long repeats: all signs become one automaton, whose states multiply with theirs.
    """

    sign: str
    apply: Callable[[str], str]
    # Whether what it uncovers can be the sign of a later rule.
    uncovers: bool = False


class Signs:
    """Looks for any number of RE2 expressions in one pass over a text."""

    def __init__(self, expressions: Sequence[str]) -> None:
        self._set = re2.Set.SearchSet()
        for expression in expressions:
            self._set.Add(expression)
        self._set.Compile()

    def found(self, text: str) -> Sequence[int]:
        """The numbers of the expressions that are in the text, in no order. Its first line also follows a `\\n`."""
        return self._set.Match(b"\n" + text.encode("utf-8", "surrogatepass")) or ()


def spliced(text: AnyStr, cuts: Iterable[tuple[int, int]], filling: AnyStr) -> AnyStr:
    """The text with `filling` in the place of each span. Spans are in order of their starts, and may overlap."""
    parts: list[AnyStr] = []
    at = 0
    for start, end in cuts:
        if start >= at:
            parts.append(text[at:start])
        at = max(at, end)
    parts.append(text[at:])
    return filling.join(parts)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
