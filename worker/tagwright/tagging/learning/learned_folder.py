"""The folder that `learn` writes: a pipeline file, two models, and the tables that its owner edits."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tagwright import locations
from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import FILE, Pipeline, toml_of
from tagwright.tagging.config.settings import TaggerSettings, as_table
from tagwright.tagging.digests import visible_files
from tagwright.tagging.topics.assigning import LearnedOptions

PIPELINE, BOILERPLATE = FILE, "boilerplate.txt"
# The taggers that `learn` makes, and their methods.
TAGGERS = {"keywords": "fitted", "topics": "topics"}


def model_name(tagger: str) -> str:
    return f"{tagger}-model"


def table_name(tagger: str) -> str:
    return f"{tagger}.csv"


def learned_options(pipeline: Pipeline | None, tagger: str) -> LearnedOptions | None:
    """Those of one of `TAGGERS`, if the pipeline has it from an earlier `learn`."""
    settings = pipeline.taggers.get(tagger) if pipeline else None
    learned = settings and settings.method == TAGGERS[tagger] and isinstance(settings.options, LearnedOptions)
    return settings.options if settings and learned else None  # type: ignore[return-value]


def earlier_pipeline(out: Path) -> Pipeline | None:
    """What an earlier run wrote to `out`. Any other folder that holds files is refused, so that none is overwritten."""
    if out.exists() and not out.is_dir():
        raise TagwrightError(f"{out} is a file. Give --out a new folder.")
    if not out.exists() or not visible_files(out):
        return None
    if not (out / PIPELINE).is_file() or not any((out / model_name(tagger)).is_dir() for tagger in TAGGERS):
        raise TagwrightError(f"{out} holds {visible_files(out)[0]}, and `learn` did not make it. Name a new folder.")
    return Pipeline.load(out / PIPELINE)


def check_base(base: Pipeline) -> None:
    for tagger, method in TAGGERS.items():
        own = base.taggers.get(base.facets.get(tagger, ""))
        if own and (own.fills or own.kind != ("keywords" if method == "fitted" else method)):
            raise TagwrightError(f"The method {own.method!r} fills {tagger!r}, which `learn` needs. Rename its tagger.")


@contextmanager
def draft_of(out: Path) -> Iterator[Path]:
    """A folder whose files replace those of the same names in `out`, once all are written."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".learning-") as scratch:
            (draft := Path(scratch, "new")).mkdir()
            yield draft
            for path in sorted(draft.iterdir(), key=lambda path: path.name == PIPELINE):
                if path.is_dir() and (out / path.name).exists():
                    (out / path.name).rename(Path(scratch, f"old-{path.name}"))
                path.replace(out / path.name)
    except OSError as error:
        raise TagwrightError(f"Cannot write to {out}: {error.strerror or error}. Name another folder.") from error


def write_pipeline(draft: Path, out: Path, base: Pipeline, earlier: Pipeline | None) -> None:
    """`base` with the two learned taggers, which keep the owner's settings. A file that says this already is kept."""

    def portable(path: Path) -> str:
        if path.is_relative_to(out):
            return path.relative_to(out).as_posix()
        if not path.is_relative_to(locations.cache("").resolve()):
            return str(path)
        # A job's file, which the cache may drop.
        kept = Path(f"kept-{path.parent.name[:12]}-{path.name[:40]}")
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, draft / kept)
        return kept.name

    def composed(pipeline: Pipeline, place: Any) -> dict[str, Any]:
        own = pipeline.taggers | {
            tagger: earlier.taggers[tagger] for tagger in TAGGERS if earlier and learned_options(earlier, tagger)
        }
        taggers = {tagger: _learned_table(tagger, own.get(tagger), place) for tagger in TAGGERS}
        taggers |= {name: as_table(settings, place) for name, settings in own.items() if name not in TAGGERS}
        return as_table(pipeline.model_copy(update={"taggers": {}}), place) | {"taggers": taggers}  # type: ignore[no-any-return]

    if earlier and composed(base, os.fspath) == as_table(earlier, lambda path: _inner(path, out)):
        return
    table = composed(base, lambda path: portable(path.resolve()))
    if base.output == Pipeline.model_fields["output"].default:
        del table["output"]
    (draft / PIPELINE).write_text(toml_of(table), encoding="utf-8")


def _inner(path: Path, out: Path) -> str:
    ours = {BOILERPLATE, *map(model_name, TAGGERS), *map(table_name, TAGGERS)}
    return path.name if path.name in ours and path.parent.resolve() == out else os.fspath(path)


def _learned_table(tagger: str, own: TaggerSettings | None, place: Any) -> dict[str, Any]:
    files = {"model": model_name(tagger), "table": table_name(tagger), "boilerplate": BOILERPLATE}
    table: dict[str, Any] = {"method": TAGGERS[tagger], **files, "top": own.options.top if own else 10}
    if own is None:
        return table
    if own.options.min_score:
        table["min_score"] = own.options.min_score
    keys = [key for key in TaggerSettings.model_fields if key not in ("method", "options") and getattr(own, key)]
    return table | {key: as_table(getattr(own, key), place) for key in keys}
