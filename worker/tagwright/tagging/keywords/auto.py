"""The default extractor: noun phrases, ranked by a small network, for a whole batch in arrays."""

from pathlib import Path
from typing import Any

from pydantic import Field

from tagwright.tagging.method import Method, Options, Tag, Training, TrainingOptions
from tagwright.tagging.text.batch import Batch


class AutoOptions(Options):
    model: Path | None = Field(None, description="A ranker made by `tagwright train`, in place of the shipped one.")


class AutoTraining(TrainingOptions):
    epochs: int = Field(20, ge=1, le=1000, description="Passes over the documents.")


class Auto(Method[AutoOptions]):
    """The ranker's modules are imported on use: they load Numba, which merely reading a pipeline should not."""

    options_type = AutoOptions
    training_type = AutoTraining
    data_files = (Path(__file__).parent / "ranker/ranker.npz",)

    def __init__(self, options: AutoOptions) -> None:
        from tagwright.tagging.keywords.ranker.model import SHIPPED, Ranker

        super().__init__(options)
        self.ranker = Ranker.load(options.model or SHIPPED)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        return self.ranker.tag(batch, top)

    @classmethod
    def train(cls, training: Training, options: AutoTraining) -> dict[str, Any]:
        from tagwright.tagging.keywords.ranker.adapting import adapt

        ranker, summary = adapt(training, options.epochs, options.seed)
        ranker.save(training.out)
        return summary
