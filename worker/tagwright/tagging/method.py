"""The interface of every method: a batch of texts in, scored tags out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import msgspec
from pydantic import BaseModel, ConfigDict, Field

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.text.batch import Batch, Text

# Is told the name of a step, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


class Tag(msgspec.Struct, gc=False):
    """`score` lies between 0 and 1. `spelling` is how the text wrote it, and empty for a tag that it does not hold."""

    name: str
    score: float
    spelling: str = ""
    # Only a method that fills several fields sets it.
    field: str = ""


def label_key(label: str) -> str:
    """Labels that differ only in letter case or spacing are one label."""
    return " ".join(label.casefold().split())


class Options(BaseModel):
    """A method's settings, as written in a pipeline. Each field's `description` is its documentation.

    A value of type `Path` is a file or folder that the method reads: it is resolved against the pipeline file, enters
    the configuration's id by its content, and is carried to workers through the cluster.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=())

    top: int = Field(10, ge=1, le=1000, description="The most tags for a document.")
    min_score: float = Field(0.0, ge=0, le=1, description="Tags that score less are dropped.")


class TrainingOptions(BaseModel):
    """A method's settings for `tagwright train`."""

    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=())

    seed: int = Field(0, description="The same seed and data give the same model.")


@dataclass(frozen=True)
class Training:
    """Documents to learn from, the tags that people gave each, and the folder that the model goes to."""

    texts: Sequence["Text"]
    labels: Sequence[Sequence[str]]
    out: Path
    progress: Progress = field(default=lambda step, done, total: None)


OptionsT = TypeVar("OptionsT", bound=Options)


class Method(ABC, Generic[OptionsT]):
    """Built once for each process, so `__init__` loads models. It downloads nothing: `prepare` has done that."""

    # The name that `--method` gives its tagger. Tags of the kind "keywords" are phrases of the text, so aliases and
    # block lists reach inside them. Those of any other kind are labels, and are matched whole.
    kind: ClassVar[str] = "keywords"
    # False where stop words change no tag. The method then shares the tokens of a tagger that has some.
    reads_stop_words: ClassVar[bool] = True
    options_type: ClassVar[type[Options]] = Options
    # None for a method that cannot be trained.
    training_type: ClassVar[type[TrainingOptions] | None] = None
    # False for a method that trains on plain text.
    learns_from_labels: ClassVar[bool] = True
    # Raise it whenever the same text and settings would get other tags: `status` then reports older tags as outdated.
    version: ClassVar[int] = 1
    # Weights or word lists that are installed with the method. They enter the pipeline's id by their content.
    data_files: ClassVar[tuple[Path, ...]] = ()

    def __init__(self, options: OptionsT) -> None:
        self.options = options

    @classmethod
    def prepare(cls, options: OptionsT) -> OptionsT:
        """Download what is missing and pin its revision. Runs before work starts, never inside a task."""
        return options

    @classmethod
    def fills(cls, options: OptionsT) -> tuple[str, ...]:
        """The fields that one run fills, if there are several. Each Tag then names its `field`."""
        return ()

    @abstractmethod
    def tag(self, batch: "Batch", top: int) -> list[list[Tag]]:
        """At most `top` distinct tags for each text, best first, and the same ones in any batch.

        `top` can exceed `options.top`, to leave some over after block lists. It holds for each field that the method
        `fills`. The caller applies `min_score`.
        """

    @classmethod
    def train(cls, training: Training, options: Any) -> dict[str, Any]:
        """Write a model's files to `training.out` and return a JSON summary. `options` is a `training_type`."""
        raise TagwrightError(f"{cls.__name__} has nothing to train.")
