"""Searches over a tagged index: hits, facets, related tags and completion.

Every request goes through the name that the user gave, so that an alias's filter and routing always apply. What people
type reaches the engine only as the text of a `multi_match`, the value of a `term`, or an escaped pattern.
"""

from tagwright.engine.search.search_query import Choice, Selection
from tagwright.engine.search.search_replies import Count, Hit
from tagwright.engine.search.searcher import Searcher

__all__ = ["Choice", "Count", "Hit", "Searcher", "Selection"]
