"""Training a method into a model folder, which is either whole or not there."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.tagging import model_folder
from tagwright.tagging.config.settings import as_table
from tagwright.tagging.config.validation import validated
from tagwright.tagging.digests import visible_files
from tagwright.tagging.evaluation.overlap import sketch
from tagwright.tagging.method import Training, TrainingOptions
from tagwright.tagging.registry import method_type
from tagwright.tagging.text.batch import Text


@dataclass(frozen=True)
class WeightedTraining(Training):
    """For labels of unequal worth, such as people's and a teacher's. Only `linear` reads the weights."""

    weights: Sequence[float] = ()


def training_options(method: str, values: Mapping[str, Any]) -> TrainingOptions:
    options_type = method_type(method).training_type
    if options_type is None:
        raise TagwrightError(f"The method {method!r} has nothing to train. Use it as it is: --method {method}.")
    try:
        return validated(options_type, values, Path())
    except TagwrightError as error:
        raise TagwrightError(f"Training {method!r}: {error}") from None


def check_destination(out: Path) -> None:
    """Training replaces an earlier model or an empty folder, and nothing else."""
    if not out.exists():
        return
    if not out.is_dir():
        raise TagwrightError(f"{out} is a file. Give --out a new folder.")
    if out.resolve() == Path.cwd():
        raise TagwrightError("A model takes a folder of its own. Give --out a new one, not the current folder.")
    ours = {model_folder.MANIFEST, *model_folder.read_manifest(out).files} if model_folder.is_model(out) else set()
    hidden = [entry.name for entry in out.glob(".*") if entry.name != ".DS_Store"]
    if others := [name for name in (*visible_files(out), *hidden) if name not in ours]:
        raise TagwrightError(f"{out} holds {others[0]}, which is no part of a model. Give --out a new or empty folder.")


def train(
    method: str,
    texts: Sequence[Text],
    labels: Sequence[Sequence[str]],
    out: Path,
    options: Mapping[str, Any] | TrainingOptions | None = None,
    progress: Callable[[str, int, int], None] = lambda step, done, total: None,
    *,
    fields: Sequence[str] = (),
    weights: Sequence[float] = (),
    notes: Callable[[dict[str, Any]], dict[str, Any]] = lambda summary: summary,
) -> model_folder.Manifest:
    """Learn from `texts` and each one's `labels`. `out` changes only once the model is complete.

    To a classifier, an empty list of labels means "none of these". The model remembers the `fields` that the texts
    came from. `weights` say how far each text's labels can be trusted, and `notes` may add to the summary.
    """
    settings = options if isinstance(options, TrainingOptions) else training_options(method, options or {})
    check_destination(out)
    if not texts:
        raise TagwrightError("There are no documents to learn from.")
    out = out.resolve()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # Beside `out`, so that moving it into place is a rename.
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}.") as scratch:
            (draft := Path(scratch, "new")).mkdir()
            # The libraries take no seed that is negative, and some none above 32 bits.
            seeded = settings.model_copy(update={"seed": settings.seed % 2**32})
            summary = method_type(method).train(WeightedTraining(texts, labels, draft, progress, weights), seeded)
            summary = notes({"documents": len(texts)} | summary)
            used = as_table(settings, lambda path: path.name)
            manifest = model_folder.write_manifest(draft, method, used, summary, tuple(fields), sketch(texts))
            check_destination(out)
            _swap(draft, out, Path(scratch, "old"))
    except OSError as error:
        raise TagwrightError(f"Cannot write the model to {out}: {error}.") from error
    return manifest


def _swap(draft: Path, out: Path, old: Path) -> None:
    try:
        if out.exists():
            out.rename(old)
        draft.rename(out)
    finally:
        if old.exists() and not out.exists():
            old.rename(out)
