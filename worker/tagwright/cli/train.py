"""`tagwright train`: tagged documents in, a model folder out."""

import json
import shlex
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tagwright.cli.options import Config, Fields, Json
from tagwright.cli.sampling import Source
from tagwright.cli.teacher_options import Teaching
from tagwright.cli.terminal import printable, steps, tell
from tagwright.cli.training_summary import print_summary
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.config.pipeline import Pipeline

SAMPLE, TAUGHT_SAMPLE = 100_000, 20_000


def train(
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder for the model.", show_default=False)],
    source: Source,
    teaching: Teaching,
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
    sample: Annotated[
        int | None,
        Option("--sample", min=1, metavar="N", help="The most documents to learn from: 100,000; with --names, 20,000."),
    ] = None,
    tagger: Annotated[
        str | None,
        Option("--tagger", metavar="NAME", help="With --index, the tagger whose corrections to learn."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Learn from people's tags, from their corrections, or from the names of labels alone."""
    from tagwright.tagging import training
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.examples import ExampleReader
    from tagwright.tagging.registry import method_type

    source.check()
    values = dict(map(_setting, settings or ())) | ({} if precision is None else {"precision": precision})
    options = training.training_options(method, values)
    kind = method_type(method).kind
    classifies = kind == "categories"
    if teaching.names and not classifies:
        raise TagwrightError(f"--names trains a classifier, and {method} is none. Leave out --method.")
    training.check_destination(out)
    teacher = teaching.build()
    before = source.predecessor(tagger) if classifies else None
    labels = labels or source.own_labels()
    if not method_type(method).learns_from_labels:
        labels = None
    elif not (labels or teacher or before):
        raise TagwrightError(
            "Name the field that holds the tags to learn: --labels FIELD."
            + (" Where documents have none, give the labels' names: --names NAMES." if classifies else "")
        )
    most = sample or (TAUGHT_SAMPLE if teacher else SAMPLE)
    if before and not (labels or teacher):
        most, teacher = before.room(most), before.model
    usual = before.reading() if before else Pipeline.from_dict({}).with_fields(source.job_fields())
    pipeline, remembered = _reading(usual, config, fields, labels)
    reader = ExampleReader(pipeline, labels, source.separator, negatives=classifies, unlabelled=teacher is not None)

    with steps(as_json) as progress:
        if before:
            found = before.sample(reader, most, source.query, progress)
        else:
            found = source.sample(reader, most, tagger or kind, progress)
        if fields:
            reader.check_named(found, source.name)
        if classifies:
            from tagwright.tagging.categories.teaching.course import Course

            course = Course(found.examples, teacher, method, options, progress)
            found.examples.clear()
            manifest = course.train(out, remembered, before.model if before and course.corrected else None)
        else:
            texts, given = [one.text for one in found.examples], [one.labels for one in found.examples]
            found.examples.clear()
            manifest = training.train(method, texts, given, out, options, progress, fields=remembered)

    summary = manifest.summary
    warnings = [*found.warnings, *summary.get("warnings", ())]
    if as_json:
        print(json.dumps({"model": str(out), "method": method, "hash": manifest.hash, **summary, "warnings": warnings}))
    else:
        print_summary(summary)
        use = shlex.join(["tagwright", "tag", "FILE", "--model", str(out)])
        print(printable(f"Trained {method} on {summary['documents']:,} documents. To use it: {use}"))
    for warning in warnings:
        tell(warning, as_json)


def _reading(
    usual: "Pipeline", config: str | None, fields: str | None, labels: str | None
) -> tuple["Pipeline", tuple[str, ...]]:
    """How to read the documents, and the fields for the model to remember. `usual` is how the job reads them."""
    from tagwright.tagging.documents import conventional_among

    # A job's query may leave out the very documents that have labels.
    unnamed = usual.model_copy(update={"fields": (), "query": None if labels else usual.query})
    pipeline = usual.load(config, taggers=False) if config else unnamed
    if fields or pipeline.fields:
        pipeline = pipeline.with_fields(fields or pipeline.fields)
        return pipeline, pipeline.fields
    pipeline = pipeline.with_fields([name for name in usual.fields if name != labels])
    return pipeline, () if pipeline.fields == conventional_among(pipeline.fields) else pipeline.fields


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
