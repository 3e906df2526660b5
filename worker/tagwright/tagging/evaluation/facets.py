"""How tags would serve as a facet, which needs no gold tags to judge."""

from collections import Counter
from collections.abc import Sequence

import msgspec

COMMONEST = 15


class FacetHealth(msgspec.Struct):
    """In percent: `coverage` of documents have a tag, `used_once` of distinct tags are on one document alone, and
    `shared` of the tags given lead to another document."""

    coverage: float
    tags_per_document: float
    distinct: int
    used_once: float
    shared: float
    commonest: list[tuple[str, int]]


def facet_health(predicted: Sequence[Sequence[str]]) -> FacetHealth:
    counts = Counter(tag for tags in predicted for tag in tags)
    once = sum(count == 1 for count in counts.values())
    return FacetHealth(
        coverage=100 * sum(map(bool, predicted)) / len(predicted),
        tags_per_document=counts.total() / len(predicted),
        distinct=len(counts),
        used_once=100 * once / max(1, len(counts)),
        shared=100 * (counts.total() - once) / max(1, counts.total()),
        commonest=counts.most_common(COMMONEST),
    )
