"""The tables of results, as the terminal and the report both show them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tagwright.tagging.evaluation import measures
from tagwright.tagging.evaluation.html_page import Table
from tagwright.tagging.evaluation.trial import Scores

# An entrant, and its figure under each heading.
Row = tuple[Scores, dict[str, float | None]]


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def speed(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"


def summary_tables(results: Sequence[Scores]) -> list[Table]:
    return [*_keyword_tables(results), *_category_tables(results), *_click_tables(results), _health_table(results)]


def _against(gold: str | None, judged: int) -> str:
    return f"against {gold!r} in {judged:,} documents"


def _ranked(title: str, rows: Sequence[Row], by: str, meanings: Mapping[str, str] | None = None) -> Table:
    """A model that is judged on its own training documents cannot be the best."""
    fair = {at: value for at, (scores, own) in enumerate(rows) if (value := own[by]) is not None and not scores.warning}
    best = tuple(at for at, value in fair.items() if value == max(fair.values())) if len(fair) > 1 else ()
    cells = [[scores.name, *map(figure, own.values()), speed(scores.documents_per_second)] for scores, own in rows]
    return Table(title, ["method", *rows[0][1], "documents/s"], cells, by, best, meanings or {})


def _keyword_tables(results: Sequence[Scores]) -> list[Table]:
    tables: defaultdict[tuple[str, bool], list[Row]] = defaultdict(list)
    for scores in results:
        if own := scores.keywords:
            parts = {f"Keywords {_against(scores.gold, scores.judged)}": own.all}
            for where, part in (("present in", own.present), ("absent from", own.absent)):
                if part.phrases:
                    parts[f"Keywords {where} the text: {part.phrases:,} of {own.all.phrases:,}"] = part
            for title, part in parts.items():
                figures: dict[str, float | None] = {}
                for k, at in part.at.items():
                    figures |= {f"P@{k}": at.precision, f"R@{k}": at.recall, f"F1@{k}": at.f1}
                tables[title, part is own.all].append((scores, figures))
    return [
        _ranked(title, rows, "F1@10", measures.KEYWORDS if whole else None) for (title, whole), rows in tables.items()
    ]


def _category_tables(results: Sequence[Scores]) -> list[Table]:
    tables: defaultdict[str, list[Row]] = defaultdict(list)
    for scores in results:
        if own := scores.categories:
            values = own.precision, own.recall, own.f1, own.macro_f1, own.accuracy, own.exact, own.auc
            figures = dict(zip(measures.CATEGORIES, values, strict=True))
            tables[f"Categories {_against(scores.gold, scores.judged)}"].append((scores, figures))
    return [_ranked(title, rows, "F1", measures.CATEGORIES) for title, rows in tables.items()]


def _click_tables(results: Sequence[Scores]) -> list[Table]:
    tables: defaultdict[str, list[Row]] = defaultdict(list)
    for scores in results:
        # A classifier's own figures say all this more exactly.
        if (own := scores.facet_scores).judged and not scores.categories:
            figures = dict(zip(measures.CLICKS, (own.subject_f1, own.click_f1, own.sidebar_f1, own.nmi), strict=True))
            tables[f"Facets {_against(own.gold, own.judged)}"].append((scores, figures))
    return [_ranked(title, rows, "subject F1", measures.CLICKS) for title, rows in tables.items()]


def _health_table(results: Sequence[Scores]) -> Table:
    rows = [
        [
            scores.name,
            f"{scores.facets.coverage:.1f}%",
            f"{scores.facet_scores.coverage:.1f}%",
            figure(scores.facets.tags_per_document),
            f"{scores.facets.distinct:,}",
            f"{scores.facets.used_once:.1f}%",
            f"{scores.facet_scores.dead_ends:.1f}%",
            speed(scores.documents_per_second),
        ]
        for scores in results
    ]
    title = f"Facet health over {results[0].documents:,} documents"
    return Table(title, ["method", *measures.HEALTH, "documents/s"], rows, measures=measures.HEALTH)


def label_table(scores: Scores, most: int) -> Table:
    labels = scores.categories.labels if scores.categories else []
    rows = [
        [one.label, f"{one.examples:,}", *map(figure, (one.precision, one.recall, one.f1, one.auc))]
        for one in labels[:most]
    ]
    title = "Each label" if len(labels) <= most else f"The {most} commonest of {len(labels):,} labels"
    return Table(f"{title}: {scores.name}", ["label", "examples", "precision", "recall", "F1", "AUC"], rows)
