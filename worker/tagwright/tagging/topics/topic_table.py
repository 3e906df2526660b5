"""`topics.csv`: the table in which an owner renames, merges, drops, moves and adds topics."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import TagwrightError
from tagwright.tagging.formats.owner_tables import listed, read_table, whole_number, write_table
from tagwright.tagging.method import label_key

SEPARATOR = "/"
MAX_NAME_CHARS, MAX_LEVELS, MAX_TOPICS = 80, 3, 5000
ACTIONS = ("", "keep", "drop", "merge")


class Topic(NamedTuple):
    """One row. `parent` and `into` hold ids. The last three columns are only for people to read."""

    id: str
    name: str
    parent: str = ""
    action: str = ""
    into: str = ""
    seeds: tuple[str, ...] = ()
    documents: int = 0
    terms: str = ""
    examples: str = ""


def write_topics(path: Path, topics: Iterable[Topic]) -> None:
    write_table(path, Topic._fields, ((*topic[:5], "; ".join(topic.seeds), *topic[6:]) for topic in topics))


def read_topics(path: Path, learned: Sequence[Topic] = ()) -> list[Topic]:
    """The rows, checked. `learned` is the table as `learn` wrote it: a deleted row counts as dropped."""
    topics: dict[str, Topic] = {}
    places = {topic.id: str(path) for topic in learned}
    for place, (own, name, parent, action, into, seeds, documents, *notes) in read_table(path, Topic._fields, 2):
        action = action.lower()
        topic = Topic(
            own.lower() or label_key(name), name, parent, action, into, listed(seeds), whole_number(documents)
        )
        if problem := _problem(topic) or (topic.id in topics and f"The id {topic.id!r} is used twice. Change one."):
            raise TagwrightError(f"{place}: {problem}")
        topics[topic.id], places[topic.id] = topic._replace(terms=notes[0], examples=notes[1]), place
        if len(topics) > MAX_TOPICS:
            raise TagwrightError(f"{path} has more than {MAX_TOPICS:,} topics. For so many labels, train a classifier.")
    topics |= {topic.id: topic._replace(action="drop") for topic in learned if topic.id not in topics}

    # A name leads to a broad topic before a narrow one, and still does after it was changed.
    by_name = {
        label_key(one.name): one.id for one in sorted([*learned, *topics.values()], key=lambda one: not one.parent)
    }

    def found(reference: str, own: str) -> str:
        key = label_key(reference)
        if key and key not in topics and key not in by_name:
            raise TagwrightError(f"{places[own]}: There is no topic {reference!r}. Give the id or the name of a row.")
        return key if key in topics or not key else by_name[key]

    topics = {
        own: one._replace(parent=found(one.parent, own), into=found(one.into, own)) for own, one in topics.items()
    }
    used = {reference for topic in topics.values() for reference in (topic.parent, topic.into)}
    known = {topic.id for topic in learned} if learned else topics.keys()
    for own, topic in topics.items():
        if own not in known and own not in used and not topic.seeds and topic.action != "drop":
            raise TagwrightError(f"{places[own]}: {topic.name!r} is no learned topic. Give it some words under seeds.")
        try:
            path_of(own, topics)
        except TagwrightError as error:
            raise TagwrightError(f"{places[own]}: {error}") from None
    return list(topics.values())


def _problem(topic: Topic) -> str | None:
    if topic.action not in ACTIONS:
        return f"There is no action {topic.action!r}. Write drop or merge, or leave it empty."
    if topic.into and not topic.action:
        return f"Write merge under action to merge {topic.name!r}, or empty the column into."
    if topic.action == "merge" and not topic.into:
        return f"Say under into which topic {topic.name!r} is merged into."
    if not topic.name and topic.action in ("", "keep"):
        return "The topic has no name. Give it one, or write drop under action."
    if SEPARATOR in topic.name or len(topic.name) > MAX_NAME_CHARS:
        return f"Give {topic.name[:100]!r} a name of up to {MAX_NAME_CHARS} characters with no {SEPARATOR} in it."
    return None


def path_of(own: str, topics: dict[str, Topic]) -> list[Topic]:
    """The topic that `own` stands for after merges, behind its broader ones."""
    path: list[Topic] = []
    seen: set[str] = set()
    while own:
        if own in seen:
            raise TagwrightError(f"{topics[own].name!r} lies within itself. Check the columns parent and into.")
        seen.add(own)
        topic = topics[own]
        if topic.action != "merge":
            path.insert(0, topic)
        own = topic.into if topic.action == "merge" else topic.parent
    if len(path) > MAX_LEVELS:
        raise TagwrightError(
            f"{path[-1].name!r} lies {len(path)} levels deep, and the limit is {MAX_LEVELS}. Move it up."
        )
    return path
