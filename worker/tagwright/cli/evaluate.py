"""`tagwright evaluate`: methods side by side on the user's own documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagwright.cli.options import Fields, Json, Top, Vocabulary
from tagwright.cli.sampling import Source
from tagwright.cli.terminal import print_json, print_table, printable, steps, tell

if TYPE_CHECKING:
    from tagwright.tagging.evaluation.trial import Scores

FILE_SAMPLE, INDEX_SAMPLE = 100_000, 5000
LABELS_SHOWN = 20


def evaluate(
    source: Source,
    labels: Annotated[
        str | None,
        Option(
            "--labels", metavar="FIELD", help="The field of gold tags. The default is keywords, labels or the like."
        ),
    ] = None,
    methods: Annotated[
        list[str] | None,
        Option("--method", envvar="TAGWRIGHT_METHOD", metavar="A,B", help="Methods to compare. Repeatable."),
    ] = None,
    models: Annotated[
        list[Path] | None, Option("--model", envvar="TAGWRIGHT_MODEL", metavar="DIR", help="A model. Repeatable.")
    ] = None,
    configs: Annotated[
        list[Path] | None, Option("--config", envvar="TAGWRIGHT_CONFIG", metavar="FILE", help="A pipeline. Repeatable.")
    ] = None,
    fields: Fields = None,
    top: Top = None,
    vocabulary: Vocabulary = None,
    sample: Annotated[
        int | None,
        Option("--sample", min=1, metavar="N", help="The most documents: 100,000 of a file, 5,000 of an index."),
    ] = None,
    report: Annotated[
        Path | None, Option("--report", metavar="FILE.html", help="Also write a page with charts.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare methods against gold tags. Without any, report how the tags would serve as a facet."""
    from tagwright.tagging.config.settings import field_names
    from tagwright.tagging.evaluation import html_page
    from tagwright.tagging.evaluation.entrants import entrants
    from tagwright.tagging.evaluation.trial import Trial, reader_for

    source.check()
    html_page.check_name(report)
    named = field_names(",".join(methods or ()))
    job = None if configs else source.job_pipeline()
    field = entrants([str(config) for config in configs or ()], named, models or (), fields, top, vocabulary, job)
    # Every download and every missing extra comes before the first long run.
    field = [entrant._replace(pipeline=entrant.pipeline.prepared()) for entrant in field]

    with steps(as_json) as progress:
        reader = reader_for(field, labels or source.own_labels(), source.separator)
        found = source.sample(
            reader, sample or (INDEX_SAMPLE if source.from_index else FILE_SAMPLE), field[0].tagger, progress
        )
        trial = Trial(found.examples, reader, progress)
        results = [trial.run(entrant) for entrant in field]

    scores = [result.scores for result in results]
    if as_json:
        print_json({"results": scores})
    else:
        _print(scores)
    for warning in filter(None, (*found.warnings, *(one.warning for one in scores))):
        tell(warning, as_json)
    if not all(one.gold or one.facet_scores.gold for one in scores):
        tell(
            "Without gold tags there is facet health only. If a field holds some, name it: --labels FIELD.",
            as_json,
            "info",
        )
    if report:
        from tagwright.tagging.evaluation.picture import cluster_picture
        from tagwright.tagging.evaluation.report import render

        page = render(source.name, found.examples, results, cluster_picture(field, found.examples, results))
        html_page.save(report, page)
        tell(f"Wrote {report}.", as_json, "info")


def _print(results: list["Scores"]) -> None:
    from tagwright.tagging.evaluation.result_tables import label_table, summary_tables

    tables = summary_tables(results)
    if len(classifiers := [scores for scores in results if scores.categories]) == 1:
        tables.insert(-1, label_table(classifiers[0], LABELS_SHOWN))
    for table in tables:
        print(printable(table.title))
        print_table(table.headings, table.rows)
        print()
    print("The commonest tags")
    for scores in results:
        commonest = ", ".join(f"{tag} ({count:,})" for tag, count in scores.facets.commonest[:10])
        print(printable(f"{scores.name}: {commonest or '(none)'}"))
