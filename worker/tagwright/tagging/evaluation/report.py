"""The page of `evaluate --report`."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from tagwright.tagging.evaluation.charts import COLOURS, Plot, Point, confusion_matrix, linear_axis, log_axis
from tagwright.tagging.evaluation.html_page import page, paragraph, section, table
from tagwright.tagging.evaluation.keyword_scores import normal
from tagwright.tagging.evaluation.result_tables import label_table, summary_tables
from tagwright.tagging.evaluation.trial import Result
from tagwright.tagging.examples import Example
from tagwright.tagging.text.batch import Batch, Text

SAMPLES = 12
LABELS_SHOWN = 40
EXCERPT_CHARS = 420


def render(source: str, examples: Sequence[Example], results: Sequence[Result], clusters: str = "") -> str:
    """`clusters` is the section that `cluster_section` made, if any."""
    body = [
        "<p>Figures are in percent. Speed is that of one process, without loading.</p>",
        *(paragraph(result.scores.warning or "", "warning") for result in results),
        section("Scores", (table(one, "scores") for one in summary_tables([result.scores for result in results]))),
        section("Quality against speed", _quality_plots(results)),
        *(section(f"Categories: {result.scores.name}", _classifier_parts(result)) for result in results),
        "<h2>The commonest tags</h2>",
        _tag_rows(
            (one.scores.name, [f"{tag} · {n:,}" for tag, n in one.scores.facets.commonest], ()) for one in results
        ),
        "<h2>Side by side</h2>",
        "<p>Tags that match a gold tag are in bold.</p>" if any(result.scores.gold for result in results) else "",
        *(_sample(examples[row], row, results) for row in sample_rows(results)),
        clusters,
    ]
    return page(f"Tagwright on {source}", body)


def sample_rows(results: Sequence[Result]) -> list[int]:
    """Spread evenly over the documents that have gold tags, or over all: never picked by how well they went."""
    count = len(results[0].gold)
    rows = [row for row in range(count) if any(result.gold[row] for result in results)] or list(range(count))
    return sorted({rows[step * len(rows) // SAMPLES] for step in range(SAMPLES)})


def cluster_section(example: Example, points: Sequence[Point]) -> str:
    x = linear_axis("first principal component", [point.x for point in points])
    y = linear_axis("second principal component", [point.y for point in points])
    return (
        "<h2>A document's phrases in clusters</h2>"
        "<p>The phrases' vectors as the method <code>cluster</code> groups them, flattened by principal component "
        f"analysis. Lines join each phrase to its cluster's keyword.</p><article>{_excerpt(example)}"
        f"{Plot(x, y, 1000, 560).points(points)}</article>"
    )


def _figure(caption: str, chart: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>{chart}</figure>"


def _quality_plots(results: Sequence[Result]) -> Iterator[str]:
    plots: dict[tuple[str, str], list[Point]] = {}
    for colour, scores in enumerate(result.scores for result in results):
        if scores.keywords:
            measure, quality = "F1@10", scores.keywords.all.at[10].f1
        elif scores.categories:
            measure, quality = "F1", scores.categories.f1
        elif scores.facet_scores.subject_f1 is not None:
            measure, quality = "subject F1", scores.facet_scores.subject_f1
        else:
            measure, quality = "tags shared with another document", scores.facets.shared
        point = Point(scores.documents_per_second, quality, scores.name, colour)
        plots.setdefault((scores.kind, measure), []).append(point)
    for (kind, measure), points in plots.items():
        x = log_axis("documents a second", [point.x for point in points])
        y = linear_axis(measure, [0, *(min(100, 1.05 * point.y) for point in points)])
        yield _figure(kind.capitalize(), Plot(x, y).points(points))


def _classifier_parts(result: Result) -> Iterator[str]:
    if scores := result.scores.categories:
        yield _figure("Confusion matrix", confusion_matrix(scores.confusion))
        yield table(label_table(result.scores, LABELS_SHOWN))
        drawn = [label for label in scores.labels if label.label in result.curves][:COLOURS]
        if drawn:
            plot = Plot(linear_axis("false positive rate", (0, 1)), linear_axis("true positive rate", (0, 1)))
            series = {f"{label.label} (AUC {label.auc:.1f})": result.curves[label.label] for label in drawn}
            which = "each label" if len(drawn) == len(result.curves) else f"the {len(drawn)} commonest labels"
            yield _figure(f"ROC curves of {which}", plot.lines(series))
    for measure, keys in (("loss", ("loss", "held_out_loss")), ("accuracy", ("held_out_accuracy",))):
        scale = 100 if measure == "accuracy" else 1
        series = {
            key.replace("_", " ").replace("held out", "held-out"): points
            for key in keys
            if (points := [(row["epoch"], scale * row[key]) for row in result.history if row.get(key) is not None])
        }
        if every := [point for points in series.values() for point in points]:
            plot = Plot(linear_axis("epoch", (x for x, _ in every), 1), linear_axis(measure, (y for _, y in every)))
            yield _figure(f"Training: {measure}", plot.lines(series))


def _excerpt(example: Example) -> str:
    [text] = Batch([Text(example.text.title[:2000], example.text.body[:20_000])]).plain
    body = " ".join(text.body.split())
    more = "…" if len(body) > EXCERPT_CHARS else ""
    return (
        f"<h3>{escape((text.title.strip() or str(example.id))[:200])}</h3><p>{escape(body[:EXCERPT_CHARS])}{more}</p>"
    )


def _sample(example: Example, row: int, results: Sequence[Result]) -> str:
    golds = {result.scores.gold: result.gold[row] for result in results if result.gold[row]}
    lines: list[tuple[str, Sequence[str], Sequence[str]]] = [(f"gold: {name}", golds[name], ()) for name in golds]
    for result in results:
        right = result.gold[row]
        if result.scores.keywords:
            answers = set(map(normal, right))
            right = [tag for tag in result.predicted[row] if normal(tag) in answers]
        lines.append((result.scores.name, result.predicted[row], right))
    return f"<article>{_excerpt(example)}{_tag_rows(lines)}</article>"


def _tag_rows(lines: Iterable[tuple[str, Sequence[str], Sequence[str]]]) -> str:
    """Each line is a name, its tags, and those of them to show in bold."""
    rows = []
    for name, tags, right in lines:
        chips = (f"<b>{escape(tag)}</b>" if tag in right else f"<span>{escape(tag)}</span>" for tag in tags)
        rows.append(f"<dt>{escape(name)}</dt><dd>{' '.join(chips) or '(none)'}</dd>")
    return f'<dl class="tags">{"".join(rows)}</dl>'
