"""`tagwright train`: tagged documents in, a model folder out."""

import json
import shlex
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tagwright.cli.options import Config, Fields, Json
from tagwright.cli.sampling import Source
from tagwright.cli.terminal import print_table, printable, steps, tell
from tagwright.errors import TagwrightError

LABELS_SHOWN = 30


def train(
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder for the model.", show_default=False)],
    source: Source,
    labels: Annotated[
        str | None, Option("--labels", metavar="FIELD", help="The field that holds people's tags.")
    ] = None,
    method: Annotated[
        str, Option("--method", envvar="TAGWRIGHT_METHOD", metavar="NAME", help="The method.")
    ] = "linear",
    fields: Fields = None,
    config: Config = None,
    precision: Annotated[
        float | None, Option("--precision", metavar="P", help="Choose thresholds for this precision, such as 0.9.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="One of the method's training options. Repeatable.")
    ] = None,
    sample: Annotated[int, Option("--sample", min=1, metavar="N", help="The most documents to learn from.")] = 100_000,
    tagger: Annotated[
        str | None,
        Option("--tagger", metavar="NAME", help="With --index, whose corrections to learn: categories, or keywords."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Learn from documents that people have tagged, in a file or an index."""
    from tagwright.tagging import training
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.examples import ExampleReader
    from tagwright.tagging.registry import method_type

    source.check()
    values = dict(map(_setting, settings or ())) | ({} if precision is None else {"precision": precision})
    options = training.training_options(method, values)
    if not method_type(method).learns_from_labels:
        labels = None
    elif not labels:
        raise TagwrightError("Name the field that holds the tags to learn: --labels FIELD.")
    training.check_destination(out)
    pipeline = Pipeline.load(config, taggers=False) if config else Pipeline.from_dict({})
    pipeline = pipeline.with_fields(fields or pipeline.fields or [n for n in source.job_fields() if n != labels])

    with steps(as_json) as progress:
        kind = method_type(method).kind
        reader = ExampleReader(pipeline, labels, source.separator, negatives=kind == "categories")
        found = source.sample(reader, sample, tagger or kind, progress)
        texts = [example.text for example in found.examples]
        given = [example.labels for example in found.examples]
        found.examples.clear()
        manifest = training.train(method, texts, given, out, options, progress, fields=pipeline.fields)

    summary = manifest.summary
    warnings = [*found.warnings, *summary.get("warnings", ())]
    if as_json:
        print(json.dumps({"model": str(out), "method": method, "hash": manifest.hash, **summary, "warnings": warnings}))
    else:
        _print_summary(summary)
        reads = ["--fields", ",".join(pipeline.fields)] if pipeline.fields else []
        use = shlex.join(["tagwright", "tag", "FILE", "--model", str(out), *reads])
        print(printable(f"Trained {method} on {summary['documents']:,} documents. To use it: {use}"))
    for warning in warnings:
        tell(warning, as_json)


def _setting(text: str) -> tuple[str, Any]:
    """A list or table is written as in TOML. The option's own type reads any other value."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise TagwrightError(f"--set takes KEY=VALUE, such as seed=1, not {text!r}.")
    if not value.startswith(("[", "{")):
        return key.replace("-", "_"), value
    try:
        return key.replace("-", "_"), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        raise TagwrightError(f'--set {text}: write a list as in TOML, such as [3, 4] or ["a", "b"].') from None


def _print_summary(summary: dict[str, Any]) -> None:
    labels = summary.get("labels")
    if not isinstance(labels, list):
        figures = {
            key: value for key, value in summary.items() if isinstance(value, int | float) and key != "documents"
        }
        for key, value in figures.items():
            print(f"{key.replace('_', ' ')}: {round(value, 3):,}")
        return
    measures = ("precision", "recall", "f1")
    rows = [
        [row["label"], f"{row['examples']:,}", *(_percent(row.get(key)) for key in measures), f"{row['threshold']:.2f}"]
        for row in labels[:LABELS_SHOWN]
    ]
    if len(labels) > LABELS_SHOWN:
        rows.append([f"({len(labels) - LABELS_SHOWN:,} more in model.json)", "", "", "", "", ""])
    rows.append(["(all)", f"{summary['documents']:,}", *(_percent(summary.get(key)) for key in measures), ""])
    print_table(["label", "examples", "precision", "recall", "F1", "threshold"], rows)
    if held_out := summary.get("held_out"):
        how = "Cross-validated on {:,}" if summary.get("cross_validated") else "Measured on {:,} held-out"
        print(f"\n{how.format(held_out)} documents.")
    if negatives := summary.get("negative_examples"):
        print(f'{negatives:,} documents with an empty list of labels taught "none of these".')


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
