"""What `learn` found that people want to see: usual spellings, proposed corrections, and how well the topics fit."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tagwright.tagging.config.settings import TaggerSettings
from tagwright.tagging.keywords.fitted.keyword_table import read_keywords
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.topics.assigning import LEARNED_TABLE, LearnedOptions


class Proposal(NamedTuple):
    """A block or merge that was too doubtful to make. `documents` counts those of the sample."""

    action: Literal["block", "merge"]
    tag: str
    into: str
    reason: str
    documents: int


@dataclass(frozen=True)
class Advice:
    spellings: dict[str, str] = field(default_factory=dict)
    proposals: list[Proposal] = field(default_factory=list)
    # The share of documents like the sample's that get no topic.
    unassigned: float | None = None


def read_advice(settings: TaggerSettings) -> Advice:
    """Empty for a tagger that `learn` did not make. It loads no model."""
    if not isinstance(options := settings.options, LearnedOptions):
        return Advice()
    if settings.method == "topics":
        return Advice(unassigned=read_manifest(options.model).summary["unassigned"])
    rows = read_keywords(options.table or options.model / LEARNED_TABLE).values()
    proposals = [
        Proposal("block" if row.action == "block?" else "merge", row.tag, row.into, row.reason, row.documents)
        for row in rows
        if row.action.endswith("?")
    ]
    return Advice({row.tag: row.spelling for row in rows if row.spelling}, proposals)
