"""The method `fitted`: the keywords of `auto`, fitted by `tagwright learn` to one collection."""

from pathlib import Path

from tagwright.tagging.keywords.auto import Auto
from tagwright.tagging.method import Method, Tag
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.topics.assigning import LearnedOptions


class FittedKeywords(Method[LearnedOptions]):
    options_type = LearnedOptions
    data_files = (*Auto.data_files, Path(__file__).parent / "reranker.npz")

    def __init__(self, options: LearnedOptions) -> None:
        # It loads Numba, which merely reading a pipeline should not.
        from tagwright.tagging.keywords.fitted.reranking import Reranker

        super().__init__(options)
        self.reranker = Reranker.load(options.model, options.table, options.boilerplate)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        return self.reranker.tag(batch, top)
