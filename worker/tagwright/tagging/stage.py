"""One tagger at work: its method, then the user's own words, then `min_score` and `top`."""

from collections.abc import Sequence

from tagwright.tagging.method import Tag
from tagwright.tagging.settings import TaggerSettings
from tagwright.tagging.text.batch import Batch


class Stage:
    def __init__(self, settings: TaggerSettings) -> None:
        self.settings = settings
        self.method = settings.build()
        self.stop_words: frozenset[str] = frozenset()

    def tag(self, batch: Batch) -> list[list[Tag]]:
        options = self.settings.options
        rows = self.method.tag(batch, options.top)
        if options.min_score:
            rows = [[tag for tag in tags if tag.score >= options.min_score] for tags in rows]
        return rows

    def copy(self, tags: Sequence[str]) -> list[Tag]:
        """People's own tags, as this tagger writes them."""
        return [Tag(name, 1.0) for name in tags]
