"""The sidebar that a learned pipeline gives its sample."""

from collections import Counter
from collections.abc import Iterable, Mapping

import msgspec

from tagwright.tagging.keywords.fitted.reranking import Reranker
from tagwright.tagging.text.batch import Batch
from tagwright.tagging.topics.topic_table import SEPARATOR
from tagwright.tagging.topics.tree import Tree

KEYWORDS_SHOWN = 50


class Facet(msgspec.Struct, omit_defaults=True):
    name: str
    documents: int
    narrower: list["Facet"] = []


class Sidebar(msgspec.Struct):
    """The counts are of `documents`, of which `unassigned` got no topic. The commonest facets come first."""

    documents: int
    unassigned: int
    topics: list[Facet]
    keywords: list[Facet]


def count_facets(
    batches: Iterable[Batch], tree: Tree, reranker: Reranker, spellings: Mapping[str, str]
) -> tuple[Sidebar, Counter[str]]:
    """The sidebar, and the documents of each topic by its path."""
    topics, keywords = Counter[str](), Counter[str]()
    documents = unassigned = 0
    for batch in batches:
        found = tree.tag(batch, 10)
        documents, unassigned = documents + len(batch), unassigned + found.count([])
        topics.update(tag.name for tags in found for tag in tags)
        keywords.update(tag.name for tags in reranker.tag(batch, 10) for tag in tags)
    top = Facet("", 0)
    facets = {"": top} | {path: Facet(path.rpartition(SEPARATOR)[2], count) for path, count in topics.items()}
    for path, _ in topics.most_common():
        facets[path.rpartition(SEPARATOR)[0]].narrower.append(facets[path])
    shown = [Facet(spellings.get(tag) or tag, count) for tag, count in keywords.most_common(KEYWORDS_SHOWN)]
    return Sidebar(documents, unassigned, top.narrower, shown), topics
