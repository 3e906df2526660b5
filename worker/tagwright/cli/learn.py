"""`tagwright learn`: unlabelled documents in, a pipeline with topics and fitted keywords out."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tagwright.cli.options import Config, Fields, Json
from tagwright.cli.sampling import Source
from tagwright.cli.teacher_options import TeacherUrl
from tagwright.cli.terminal import print_json, printable, steps, tell
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.learning.learner import Learned, LearnOptions
    from tagwright.tagging.learning.sidebar import Facet

SAMPLE, ENCODED_SAMPLE, MAX_SAMPLE = 50_000, 10_000, 500_000
WIDTH = 100


def learn(
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder to write or update.", show_default=False)],
    source: Source,
    fields: Fields = None,
    config: Config = None,
    topics: Annotated[
        int | None, Option("--topics", min=2, max=200, metavar="N", help="The number of broad topics.")
    ] = None,
    sample: Annotated[
        int | None,
        Option("--sample", min=1, max=MAX_SAMPLE, metavar="N", help="The most documents: 50,000, or 10,000 to encode."),
    ] = None,
    seed: Annotated[int, Option("--seed", metavar="N", help="The same seed and documents give the same folder.")] = 0,
    encoder: Annotated[
        str | None,
        Option("--encoder", metavar="MODEL", help="A sentence encoder's name or folder, used only while learning."),
    ] = None,
    teacher: Annotated[
        str | None, Option("--teacher", metavar="MODEL", help="The model at --teacher-url, which names the topics.")
    ] = None,
    teacher_url: TeacherUrl = None,
    report: Annotated[
        Path | None, Option("--report", metavar="FILE.html", help="Also write a page with a map of the topics.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Learn topics and fitted keywords from documents that have no labels, in a file or an index."""
    from tagwright.tagging.chat import Chat
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.config.validation import existing
    from tagwright.tagging.evaluation import html_page
    from tagwright.tagging.learning import learned_folder, outside_models
    from tagwright.tagging.learning.learner import LearnOptions

    source.check()
    html_page.check_name(report, out)
    if bool(teacher) != bool(teacher_url):
        raise TagwrightError("To have a chat model name the topics, give both --teacher MODEL and --teacher-url URL.")
    earlier = learned_folder.earlier_pipeline(out)
    base = Pipeline.load(config) if config else earlier or source.job_pipeline() or Pipeline.from_dict({})
    options = LearnOptions(
        topics,
        seed,
        outside_models.encoding(existing(encoder, Path()) or encoder) if encoder else None,
        outside_models.chat_naming(Chat(teacher_url, teacher)) if teacher and teacher_url else None,
    )
    most = sample or (ENCODED_SAMPLE if encoder else SAMPLE)
    learned = learn_from(source, base.with_fields(fields) if fields else base, out, as_json, options, most)
    if report:
        from tagwright.tagging.evaluation.learning_report import render

        html_page.save(report, render(source.name, learned))
        tell(f"Wrote {report}.", as_json, "info")
    use = ["backfill", source.from_index] if source.from_index else ["tag", str(source.file)]
    command = shlex.join(["tagwright", *use, "--config", str(out / learned_folder.PIPELINE)])
    tell(f"To use it: {command}", as_json, "info")


def learn_index(index: str, url: str, base: "Pipeline", as_json: bool) -> Path:
    """For `--learn`: learns into a folder that is named after the index, and returns its pipeline file."""
    from tagwright.tagging.learning.learned_folder import PIPELINE

    out = Path(f"{re.sub(r'[^a-z0-9_-]+', '_', index).strip('_-')[:80] or 'index'}-learned")
    learn_from(Source(from_index=index, url=url), base, out, as_json)
    return out / PIPELINE


def learn_from(
    source: Source,
    base: "Pipeline",
    out: Path,
    as_json: bool,
    options: "LearnOptions | None" = None,
    most: int = SAMPLE,
) -> "Learned":
    """Reads the sample, writes the folder and prints the sidebar."""
    from tagwright.tagging.examples import ExampleReader
    from tagwright.tagging.learning import learned_folder, learner

    learned_folder.earlier_pipeline(out)
    learned_folder.check_base(base)
    own_fields = base.taggers["keywords"].fields if "keywords" in base.taggers else ()
    with steps(as_json) as progress:
        reader = ExampleReader(base.with_fields(own_fields or base.fields), None, source.separator)
        found = source.sample(reader, most, "topics", progress)
        texts = [example.text for example in found.examples]
        found.examples.clear()
        learned = learner.learn(texts, out, base, options, progress)
    if as_json:
        changes = {"new_topics": learned.new, "vanished_topics": learned.vanished}
        print_json({"folder": str(out), "documents": learned.documents, "sidebar": learned.sidebar, **changes})
    else:
        _print(learned, out)
    for warning in found.warnings:
        tell(warning, as_json, "info")
    return learned


def _print(learned: "Learned", out: Path) -> None:
    sidebar = learned.sidebar
    print(f"Topics of {sidebar.documents:,} documents, of which {sidebar.unassigned:,} fit none")
    for topic in sidebar.topics:
        print(printable(f"{topic.documents:>8,}  {topic.name}"))
        _print_row(topic.narrower, 12)
    print("\nKeywords")
    _print_row(sidebar.keywords, 2)
    actions = [row.action for row in learned.keywords]
    print(
        f"\nLearned from {learned.documents:,} different documents. Tags: {actions.count('block'):,} blocked, "
        f"{actions.count('merge'):,} merged, {actions.count('block?') + actions.count('merge?'):,} with a proposal."
    )
    for label, names in (("New topics", learned.new), ("Vanished topics", learned.vanished)):
        if names:
            print(printable(f"{label}: {', '.join(names)}"))
    print(printable(f"To change the sidebar, edit {out / 'topics.csv'} and {out / 'keywords.csv'}."))


def _print_row(facets: "list[Facet]", indent: int) -> None:
    # No-break spaces keep each facet on one line while the row is wrapped.
    row = ", ".join(printable(f"{one.name} ({one.documents:,})").replace(" ", "\xa0") for one in facets)
    margin = " " * indent
    for line in textwrap.wrap(row, WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False):
        print(line.replace("\xa0", " "))
