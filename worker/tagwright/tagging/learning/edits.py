"""What an owner has changed since `learn` last ran, which the next run keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.keywords.fitted.keyword_table import Keyword, read_keywords
from tagwright.tagging.learning.learned_folder import BOILERPLATE, learned_options
from tagwright.tagging.topics.assigning import LEARNED_TABLE
from tagwright.tagging.topics.boilerplate import Boilerplate

EDITED = "your edit"


@dataclass
class Edits:
    keywords: list[Keyword] = field(default_factory=list)
    added_sentences: list[str] = field(default_factory=list)
    removed_sentences: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, pipeline: Pipeline | None) -> "Edits":
        if (options := learned_options(pipeline, "keywords")) is None:
            return cls()
        learned = read_keywords(options.model / LEARNED_TABLE)
        edited = read_keywords(options.table) if options.table else learned
        # Deleting a row takes back its action. The last two columns are only for reading.
        edited = {tag: Keyword(tag, "keep") for tag, row in learned.items() if row.action or row.parents} | edited
        changed = [row for tag, row in edited.items() if row.reason == EDITED or row[:5] != learned.get(tag, ())[:5]]
        found, kept = (Boilerplate.read(path).sentences for path in (options.model / BOILERPLATE, options.boilerplate))
        rows = [row._replace(action=row.action or "keep", reason=EDITED) for row in changed]
        return cls(rows, sorted(set(kept) - set(found)), set(found) - set(kept))

    def boilerplate(self, found: Sequence[str]) -> list[str]:
        return [one for one in dict.fromkeys([*self.added_sentences, *found]) if one not in self.removed_sentences]

    def table(self, learned: dict[str, Keyword]) -> dict[str, Keyword]:
        """The learned rows with the owner's laid over them."""
        own = {row.tag: row._replace(documents=learned.get(row.tag, row).documents) for row in self.keywords}
        return learned | own
