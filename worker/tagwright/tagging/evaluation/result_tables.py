"""The tables of results, as the terminal and the report both show them."""

from collections.abc import Sequence
from typing import NamedTuple

from tagwright.tagging.evaluation.trial import Scores


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def speed(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"


def summary_tables(results: Sequence[Scores]) -> list[Table]:
    return [*_keyword_tables([one for one in results if one.keywords]), *_category_tables(results), _facets(results)]


def _against(scores: Scores) -> str:
    return f"against {scores.gold!r} in {scores.judged:,} documents"


def _keyword_tables(results: Sequence[Scores]) -> list[Table]:
    if not results:
        return []
    first = results[0].keywords
    measures = [f"{name}@{k}" for k in first.all.at for name in ("P", "R", "F1")]

    def row(scores: Scores, part: str) -> list[str]:
        cutoffs = getattr(scores.keywords, part).at.values()
        return [scores.name, *(figure(value) for at in cutoffs for value in (at.precision, at.recall, at.f1))]

    rows = [[*row(scores, "all"), speed(scores.documents_per_second)] for scores in results]
    tables = [Table(f"Keywords {_against(results[0])}", ["method", *measures, "documents/s"], rows)]
    for part, where in (("present", "in"), ("absent", "from")):
        if phrases := getattr(first, part).phrases:
            title = f"Keywords {part} {where} the text: {phrases:,} of {first.all.phrases:,}"
            tables.append(Table(title, ["method", *measures], [row(scores, part) for scores in results]))
    return tables


def _category_tables(results: Sequence[Scores]) -> list[Table]:
    headings = ["method", "precision", "recall", "F1", "macro F1", "accuracy", "exact", "AUC", "documents/s"]
    tables: dict[str, Table] = {}
    for scores in results:
        if own := scores.categories:
            values = own.precision, own.recall, own.f1, own.macro_f1, own.accuracy, own.exact, own.auc
            title = f"Categories {_against(scores)}"
            row = [scores.name, *map(figure, values), speed(scores.documents_per_second)]
            tables.setdefault(title, Table(title, headings, [])).rows.append(row)
    return list(tables.values())


def _facets(results: Sequence[Scores]) -> Table:
    headings = ["method", "coverage", "tags each", "distinct", "used once", "shared", "documents/s"]
    rows = [
        [
            scores.name,
            f"{scores.facets.coverage:.1f}%",
            figure(scores.facets.tags_per_document),
            f"{scores.facets.distinct:,}",
            f"{scores.facets.used_once:.1f}%",
            f"{scores.facets.shared:.1f}%",
            speed(scores.documents_per_second),
        ]
        for scores in results
    ]
    return Table(f"Facet health over {results[0].documents:,} documents", headings, rows)


def label_table(scores: Scores, most: int) -> Table:
    labels = scores.categories.labels if scores.categories else []
    rows = [
        [one.label, f"{one.examples:,}", *map(figure, (one.precision, one.recall, one.f1, one.auc))]
        for one in labels[:most]
    ]
    title = "Each label" if len(labels) <= most else f"The {most} commonest of {len(labels):,} labels"
    return Table(f"{title}: {scores.name}", ["label", "examples", "precision", "recall", "F1", "AUC"], rows)
