"""Terms that stand under other terms: those written as paths, and the parents that a tagger can write."""

import re
from collections import Counter

from tagwright.tagging.vocabulary.concepts import Concept

# What Google and Shopify put before a path: "3 - " and "gid://shopify/TaxonomyCategory/ap-1 : ".
_PATH_ID = re.compile(r"\A(?:\d+ +- +|\w+://\S+ +: +)")


def path_separator(terms: list[str]) -> str | None:
    """A slash can be part of a term, so it counts only where most terms share what stands before it with another."""
    for separator, least in ((" > ", 0.25), (" » ", 0.25), (">", 0.5)):
        if sum(separator in term for term in terms) > least * len(terms):
            return separator
    paths = [term.strip("/").partition("/") for term in terms]
    roots = Counter(root for root, _, _ in paths)
    return "/" if 2 * sum(bool(rest) and roots[root] > 1 for root, _, rest in paths) > len(terms) else None


def from_paths(concepts: list[Concept], separator: str) -> list[Concept]:
    """Each path as the concept of its last step, under a concept for each step before it."""
    found: dict[str, Concept] = {}
    for concept in concepts:
        labels = [(_steps(path, separator), language) for path, language in concept.preferred]
        steps, language = labels[0]
        for depth in range(1, len(steps) + 1):
            key, parents = ">".join(steps[:depth]), [">".join(steps[: depth - 1])] * (depth > 1)
            own = found.setdefault(key, Concept([(steps[depth - 1], language)], [], key, parents))
            if depth == len(steps):
                own.preferred += [(others[-1], tag) for others, tag in labels[1:] if others]
                # A classifier's label can be the whole path.
                own.others += [*concept.others, (separator.join(steps), language)]
    return list(found.values())


def _steps(path: str, separator: str) -> list[str]:
    return [step.strip() for step in _PATH_ID.sub("", path).split(separator) if step.strip()]


def parent_pairs(concepts: list[Concept], tags: list[int]) -> list[tuple[int, int]]:
    """Each concept's tag with that of each of its parents, sorted. A parent is named by its key or its label."""
    if not any(concept.parents for concept in concepts):
        return []
    pairs = list(zip(concepts, tags, strict=True))
    named = {label: tag for concept, tag in reversed(pairs) for label, _ in concept.preferred}
    named |= {concept.key: tag for concept, tag in pairs}
    # Of two concepts with one name, the first is the one that is found, so only its parents are true.
    firsts = {tag: concept for concept, tag in reversed(pairs)}
    return sorted({(tag, named[key]) for tag, concept in firsts.items() for key in concept.parents if key in named})
