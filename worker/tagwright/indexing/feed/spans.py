"""Sets of sequence numbers, as sorted runs with both ends included."""

from bisect import bisect_right
from collections.abc import Iterable

Spans = tuple[tuple[int, int], ...]

# Each run is a clause of a query, and engines allow 1,024.
MOST_RUNS = 200


def between(low: int, high: int) -> Spans:
    return ((low, high),) if low <= high else ()


def width(spans: Spans) -> int:
    return sum(high - low + 1 for low, high in spans)


def union(*sets: Iterable[tuple[int, int]]) -> Spans:
    runs: list[tuple[int, int]] = []
    for low, high in sorted(span for spans in sets for span in spans):
        if runs and low <= runs[-1][1] + 1:
            runs[-1] = (runs[-1][0], max(runs[-1][1], high))
        else:
            runs.append((low, high))
    return tuple(runs)


def of_numbers(numbers: Iterable[int]) -> Spans:
    return union((number, number) for number in numbers)


def contains(spans: Spans, number: int) -> bool:
    run = bisect_right(spans, number, key=lambda span: span[0])
    return run > 0 and number <= spans[run - 1][1]


def above(spans: Spans, number: int) -> Spans:
    return tuple((max(low, number + 1), high) for low, high in spans if high > number)


def gaps(spans: Spans, low: int, high: int) -> Spans:
    """The numbers from `low` to `high` that are not in `spans`."""
    runs: list[tuple[int, int]] = []
    for start, end in spans:
        runs += between(low, min(start - 1, high))
        low = max(low, end + 1)
    return (*runs, *between(low, high))


def split(spans: Spans, count: int, most_runs: int) -> tuple[Spans, Spans]:
    """The lowest `count` numbers, or fewer where they would make more than `most_runs` runs; and the rest."""
    taken: list[tuple[int, int]] = []
    for low, high in spans[:most_runs]:
        if count <= 0:
            break
        taken.append((low, min(high, low + count - 1)))
        count -= high - low + 1
    return tuple(taken), above(spans, taken[-1][1]) if taken else spans


def coarsened(spans: Spans, most_runs: int) -> Spans:
    """A superset with at most `most_runs` runs, made by closing the narrowest gaps."""
    if len(spans) <= most_runs:
        return spans
    holes = sorted(gaps(spans, spans[0][0], spans[-1][1]), key=lambda hole: hole[1] - hole[0])
    return union(spans, holes[: len(spans) - most_runs])
