"""`keywords.csv`: the table of blocked and merged tags, their parents and their usual spellings."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import TagwrightError
from tagwright.tagging.formats.owner_tables import listed, read_table, whole_number, write_table
from tagwright.tagging.method import label_key

# One with a question mark is only proposed, and does nothing.
ACTIONS = ("", "keep", "block", "merge", "block?", "merge?")
MAX_TAG_CHARS = 200


class Keyword(NamedTuple):
    """One row. The last two columns are only for people to read."""

    tag: str
    action: str = ""
    into: str = ""
    parents: tuple[str, ...] = ()
    spelling: str = ""
    documents: int = 0
    reason: str = ""


def write_keywords(path: Path, keywords: Iterable[Keyword]) -> None:
    write_table(path, Keyword._fields, ((*one[:3], "; ".join(one.parents), *one[4:]) for one in keywords))


def read_keywords(path: Path) -> dict[str, Keyword]:
    """The rows by tag. A row that was added with an action overrules an earlier one for the same tag."""
    rows: dict[str, Keyword] = {}
    for place, (tag, action, into, parents, spelling, documents, reason) in read_table(path, Keyword._fields, 2):
        action = action.lower().replace(" ", "").replace("drop", "block")
        names = listed(label_key(parents))
        row = Keyword(label_key(tag), action, label_key(into), names, spelling, whole_number(documents), reason)
        if action not in ACTIONS:
            raise TagwrightError(f"{place}: There is no action {action!r}. Write keep, block or merge.")
        if into and not action:
            raise TagwrightError(f"{place}: Write merge under action to merge {tag!r}, or empty the column into.")
        if not tag or (action.startswith("merge") and not into):
            raise TagwrightError(
                f"{place}: The column {'into' if tag else 'tag'} is empty. Fill it, or delete the row."
            )
        if len(longest := max(tag, into, spelling, *names, key=len)) > MAX_TAG_CHARS:
            raise TagwrightError(f"{place}: {longest[:40]!r}… is longer than a tag's {MAX_TAG_CHARS} characters.")
        if row.tag not in rows or action not in ("", "block?", "merge?"):
            rows[row.tag] = row
    try:
        final_names(rows)
    except TagwrightError as error:
        raise TagwrightError(f"{path}: {error}") from None
    return rows


def final_names(rows: dict[str, Keyword]) -> dict[str, str]:
    """What each merged tag becomes at the end of its chain of merges. A blocked one becomes the empty string."""
    final = {tag: "" for tag, row in rows.items() if row.action == "block"}
    for tag in rows:
        chain: dict[str, None] = {}
        while tag not in final and tag in rows and rows[tag].action == "merge" and rows[tag].into != tag:
            if tag in chain:
                raise TagwrightError(f"{tag!r} and {rows[tag].into!r} are merged into each other. Change one to keep.")
            chain[tag], tag = None, rows[tag].into
        final |= dict.fromkeys(chain, final.get(tag, tag))
    return final
