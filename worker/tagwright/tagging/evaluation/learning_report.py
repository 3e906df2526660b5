"""The page of `learn --report`: a map of the topics, the sidebar, and what was done to the keywords."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

from tagwright.tagging.evaluation.html_page import Table, page, paragraph, section, table
from tagwright.tagging.evaluation.topic_map import Disc, colour, topic_map
from tagwright.tagging.keywords.fitted.keyword_table import Keyword
from tagwright.tagging.topics.topic_table import Topic, path_of
from tagwright.tagging.topics.tree import topic_id

if TYPE_CHECKING:
    from tagwright.tagging.learning.learner import Learned
    from tagwright.tagging.learning.sidebar import Facet

ROWS_SHOWN = 100
SENTENCES_SHOWN = 30


def render(source: str, learned: "Learned") -> str:
    sidebar = learned.sidebar
    by_id = {topic.id: topic for topic in learned.topics}
    by_path = {_names(topic.id, by_id): topic for topic in learned.topics if topic.action not in ("drop", "merge")}
    summary = (
        f"Learned from {learned.documents:,} different documents. The counts of topics and keywords are of "
        f"{sidebar.documents:,} of them, of which {sidebar.unassigned:,} fit no topic."
    )
    changes = {"New topics": learned.new, "Vanished topics": learned.vanished}
    cards = (_card(number, facet, by_path) for number, facet in enumerate(sidebar.topics))
    return page(
        f"What Tagwright learned from {source}",
        [
            paragraph(summary),
            *(paragraph(f"{label}: {', '.join(names)}.") for label, names in changes.items() if names),
            section(
                "A map of the topics",
                _map(learned, by_id),
                "A disc's area is its number of documents, and its colour is its broad topic. Topics that use similar "
                "words tend to lie near each other. Point at a disc for its name and count.",
            ),
            section("Topics", cards, "To rename, merge, drop, move or add a topic, edit topics.csv."),
            section("The commonest keywords", [_chips(sidebar.keywords)] if sidebar.keywords else []),
            section(
                "Dropped, merged and proposed",
                _keyword_tables(learned.keywords),
                "To undo a change, write keep as its action in keywords.csv. To accept a proposal, take away the "
                "question mark after its action.",
            ),
            section(
                "Boilerplate",
                _boilerplate(learned.boilerplate),
                "Many documents repeat these sentences, so they are not read. They are listed in boilerplate.txt.",
            ),
        ],
    )


def _names(own: str, by_id: dict[str, Topic]) -> tuple[str, ...]:
    """The path that the topic shows under in the sidebar. What lies within a dropped topic goes with it."""
    path = path_of(own, by_id)
    kept = next((at for at, topic in enumerate(path) if topic.action == "drop"), len(path))
    return tuple(topic.name for topic in path[:kept])


def _map(learned: "Learned", by_id: dict[str, Topic]) -> Iterator[str]:
    broad = [facet.name for facet in learned.sidebar.topics]
    discs: dict[tuple[str, ...], Disc] = {}
    for number, vector, size in zip(*learned.centres, strict=True):
        if (names := _names(topic_id(int(number)), by_id)) and names[0] in broad:
            # Merged topics share a disc.
            earlier = discs.get(names, Disc(names[0], names[-1] if names[1:] else "", 0, 0 * vector))
            total = earlier.documents + int(size)
            mean = (earlier.vector * earlier.documents + vector * size) / max(total, 1)
            discs[names] = earlier._replace(documents=total, vector=mean)
    if discs:
        yield f"<figure>{topic_map(list(discs.values()), broad)}</figure>"


def _card(number: int, facet: "Facet", by_path: dict[tuple[str, ...], Topic]) -> str:
    topic = by_path.get((facet.name,), Topic("", facet.name))
    narrower = "".join(
        f"<li><span>{escape(one.name)}</span><span>{one.documents:,}</span></li>" for one in facet.narrower
    )
    examples = "".join(f"<li>{escape(example)}</li>" for example in topic.examples.split(" | ") if example)
    return (
        f'<div class="topic" style="{colour(number)}"><h3><span>{escape(facet.name)}</span>'
        f'<span>{facet.documents:,}</span></h3><ul class="narrower">{narrower}</ul>'
        f'{paragraph(topic.terms.replace(";", ","), "note")}<ul class="examples">{examples}</ul></div>'
    )


def _chips(facets: Sequence["Facet"]) -> str:
    chips = " ".join(f"<span>{escape(facet.name)} · {facet.documents:,}</span>" for facet in facets)
    return f'<div class="chips">{chips}</div>'


def _keyword_tables(keywords: Sequence[Keyword]) -> Iterator[str]:
    kinds = {"Dropped": ("block",), "Merged": ("merge",), "Only proposed": ("block?", "merge?")}
    for title, actions in kinds.items():
        if found := sorted((row for row in keywords if row.action in actions), key=lambda row: -row.documents):
            rows = [
                [f"{row.tag} → {row.into}" if row.into else row.tag, f"{row.documents:,}", row.reason or "your edit"]
                for row in found[:ROWS_SHOWN]
            ]
            yield table(Table(f"{title}: {_of(len(rows), len(found))}", ["tag", "documents", "why"], rows), "long")


def _boilerplate(sentences: Sequence[str]) -> Iterator[str]:
    if rows := [[sentence] for sentence in sentences[:SENTENCES_SHOWN]]:
        yield table(Table(f"Sentences: {_of(len(rows), len(sentences))}", [], rows), "prose")


def _of(shown: int, total: int) -> str:
    return f"{total:,}" if shown == total else f"the commonest {shown} of {total:,}"
