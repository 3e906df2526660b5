"""Reading lists of words and of aliases, in our own form or as Solr and Snowball write them."""

import re
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.formats.lines import ending
from tagwright.tagging.formats.tables import HEADER_WITHIN_LINES, column_key
from tagwright.tagging.vocabulary.concepts import tidy
from tagwright.tagging.vocabulary.term_files import file_lines, file_rows, file_text

_ALIAS_HEADINGS = (
    {"alias", "from", "synonym", "variant"},
    {"to", "tag", "term", "preferred", "canonical", "replacement"},
)
_SNOWBALL_COMMENT = re.compile(r"^[ \t]*\||^\S+[ \t]+\|", re.MULTILINE)
_ARROW = re.compile(r"\s*(?:=>|->|→| = )\s*")


def read_words(path: Path) -> list[str]:
    """One entry a line. In a CSV file, one a cell. In Snowball's lists, each word before a bar."""
    text = file_text(path)
    lines = file_lines(text)
    if ending(path) in (".csv", ".tsv"):
        return [word for row in file_rows(lines, path) for cell in row if (word := tidy(cell))]
    if _SNOWBALL_COMMENT.search(text):
        lines = [word for line in lines for word in line.partition("|")[0].split()]
    return [word for line in lines if (word := tidy(line))]


def read_aliases(path: Path) -> dict[str, str]:
    """Lines of `alias, tag` or `alias => tag`, or a file of synonyms for Solr and the engine."""
    # A line of "#tag, tag" is a pair, and "#our synonyms" is a comment.
    lines = [line for line in file_lines(file_text(path)) if not re.fullmatch(r"\s*#[^,;|\t=>→]*", line)]
    table = [list(map(tidy, row)) for row in file_rows([_ARROW.sub("\t", line) for line in lines], path)]
    rows = [list(filter(None, row)) for row in table]
    for number, row in enumerate(table[:HEADER_WITHIN_LINES]):
        source, target = ([n for n, cell in enumerate(row) if column_key(cell) in names] for names in _ALIAS_HEADINGS)
        if source and target:
            rows = [list(filter(None, own[source[0] :][:1] + own[target[0] :][:1])) for own in table[number + 1 :]]
            break
    else:
        if ending(path) not in (".csv", ".tsv") and any(map(_is_solr, lines)):
            return _solr_aliases(lines)
        rows = [pair if len(row) == 1 and len(pair := _entries(row[0])) == 2 else row for row in rows]
    if odd := [row for row in rows if len(row) != 2]:
        raise TagwrightError(f"{path} has the line {', '.join(odd[0])!r:.80}. Write one pair a line: k8s, kubernetes")
    aliases: dict[str, str] = {}
    for alias, tag in rows:
        if aliases.setdefault(alias, tag) != tag:
            raise TagwrightError(f"{path} makes {alias!r} both {aliases[alias]!r} and {tag!r}. Keep one.")
    return aliases


def _entries(side: str) -> list[str]:
    return [word for part in re.split(r"(?<!\\),", side) if (word := tidy(re.sub(r"\\(.)", r"\1", part)))]


def _is_solr(line: str) -> bool:
    """Whether a line has more than the two entries of a pair."""
    is_plain = not line.lstrip().startswith("#") and not re.search(r'["\t]', line)
    return is_plain and sum(len(_entries(side)) for side in _ARROW.split(line)) > 2


def _solr_aliases(lines: list[str]) -> dict[str, str]:
    """The first word of a line, or the first after its arrow, stands for the others. The earlier of two lines wins."""
    aliases: dict[str, str] = {}
    taken: set[str] = set()
    for line in lines:
        sides = [_entries(side) for side in _ARROW.split(line, 1)]
        if not line.lstrip().startswith("#") and all(sides):
            tag = sides[-1][0]
            taken.add(tag.casefold())
            for alias in sides[0]:
                if alias.casefold() not in taken:
                    aliases[alias] = tag
                    taken.add(alias.casefold())
    return aliases
