"""How a whole collection's tags would serve as a facet: by themselves, and against people's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import msgspec

from tagwright.tagging.evaluation.keyword_scores import normal

COMMONEST = 15
TAGS_COUNTED, SIDEBAR, LONG_SIDEBAR, FEWEST_DOCUMENTS = 10, 50, 100, 5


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


class FacetScores(msgspec.Struct):
    """What a reader gets by clicking, in percent. `measures.py` defines each figure.

    The last four need people's tags, which `judged` documents had in the field `gold`. `click_f1` and `subject_f1` also
    need one of those tags to be on five documents.
    """

    dead_ends: float
    coverage: float
    gold: str | None = None
    judged: int = 0
    click_f1: float | None = None
    sidebar_f1: float | None = None
    subject_f1: float | None = None
    nmi: float | None = None


def facet_scores(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]] = (), field: str | None = None
) -> FacetScores:
    """`gold` has a list for each document, and those with an empty one are not judged."""
    predicted = [tags[:TAGS_COUNTED] for tags in predicted]
    ours = list(_documents_by_tag(predicted).values())
    dead_ends = sum(len(documents) == 1 for documents in ours) / max(1, sum(map(len, ours)))
    scores = FacetScores(100 * dead_ends, 100 * len(set().union(*ours[:LONG_SIDEBAR])) / len(predicted))
    if judged := [row for row, tags in enumerate(gold) if tags]:
        scores.gold, scores.judged = field, len(judged)
        _compare(scores, [gold[row] for row in judged], [predicted[row] for row in judged])
    return scores


def _compare(scores: FacetScores, gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]) -> None:
    from sklearn.metrics import normalized_mutual_info_score

    theirs, ours = _documents_by_tag(gold), _documents_by_tag(predicted)
    shown, longer = list(ours)[:SIDEBAR], list(ours.values())[:LONG_SIDEBAR]
    scores.sidebar_f1 = sum(_f1(ours[name], theirs.get(name, set())) for name in shown) / SIDEBAR
    firsts = ([tags[0] if tags else "" for tags in side] for side in (gold, predicted))
    scores.nmi = 100 * float(normalized_mutual_info_score(*firsts))
    if subjects := [name for name in list(theirs)[:SIDEBAR] if len(theirs[name]) >= FEWEST_DOCUMENTS]:
        scores.click_f1 = fmean(_f1(theirs[name], ours.get(name, set())) for name in subjects)
        scores.subject_f1 = fmean(max((_f1(theirs[name], one) for one in longer), default=0) for name in subjects)


def _documents_by_tag(tags: Sequence[Sequence[str]]) -> dict[str, set[int]]:
    """The commonest tag first. Names that match after stemming are one."""
    found: defaultdict[str, set[int]] = defaultdict(set)
    for row, names in enumerate(tags):
        for name in names:
            found[normal(name)].add(row)
    return {name: found[name] for name in sorted(found, key=lambda name: (-len(found[name]), name))}


def _f1(one: set[int], other: set[int]) -> float:
    return 200 * len(one & other) / (len(one) + len(other))
