"""The method `topics`: the broad and narrow topics that `tagwright learn` found in a collection."""

from pathlib import Path

from pydantic import Field

from tagwright.tagging.method import Method, Options, Tag
from tagwright.tagging.text.batch import Batch

# In a model's folder: its table as `learn` wrote it, against which an owner's edits show.
LEARNED_TABLE = "learned.csv"


class LearnedOptions(Options):
    model: Path = Field(description="A model that `tagwright learn` made for this method.")
    table: Path | None = Field(None, description="The table with your edits. Without it, the learned one is used.")
    boilerplate: Path | None = Field(None, description="A file of sentences to pass over, one on each line.")


class Topics(Method[LearnedOptions]):
    kind = "topics"
    options_type = LearnedOptions

    def __init__(self, options: LearnedOptions) -> None:
        # It loads Numba, which merely reading a pipeline should not.
        from tagwright.tagging.topics.tree import Tree

        super().__init__(options)
        self.tree = Tree.load(options.model, options.table, options.boilerplate)
        self.labels = self.tree.labels

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        return self.tree.tag(batch, top)
