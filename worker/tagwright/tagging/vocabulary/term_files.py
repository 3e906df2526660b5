"""Reading lists of words, tables of terms and synonyms, and pairs of aliases."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import DocumentError
from tagwright.tagging.formats.lines import ending, read_lines, whole
from tagwright.tagging.formats.tables import DELIMITERS, HEADER_WITHIN_LINES, column_key, read_rows
from tagwright.tagging.text.languages.profiles import LANGUAGES
from tagwright.tagging.vocabulary.concepts import MAX_LABELS, Concept, primary, tidy

MAX_FILE_CHARS = 500_000_000

_HEADINGS = {
    "term": r"(pref(erred)? ?)?(term|label|name|tag|keyword|concept|spelling)s?|preferred|canonical",
    "synonyms": r"(synonym|(alt(ernat(iv)?e)?|hidden)( ?(label|name|term))?|variant|abbreviation|acronym)s?|alias(es)?",
    "language": r"lang(uage)?",
    "id": r"id|uri|url|code|notation",
}
_ALIAS_HEADINGS = (
    {"alias", "from", "synonym", "variant"},
    {"to", "tag", "term", "preferred", "canonical", "replacement"},
)
_SKOS_START = re.compile(r"\s*(<\?xml|<rdf:|<!DOCTYPE|<!--|@prefix|@base|prefix\s+\w*:\s*<|<\S+>\s+<\S+>\s)", re.I)


def read_words(path: Path) -> list[str]:
    """One entry a line. In a CSV file, one a cell."""
    lines = _lines(_text(path))
    if ending(path) in (".csv", ".tsv"):
        return [word for row in _rows(lines, path) for cell in row if (word := tidy(cell))]
    return [word for line in lines if (word := tidy(line))]


def read_aliases(path: Path) -> dict[str, str]:
    """Lines of `alias, tag` or `alias => tag`."""
    lines = [re.sub(r"\s*(=>|->|→| = )\s*", "\t", line) for line in _lines(_text(path))]
    table = [list(map(tidy, row)) for row in _rows(lines, path)]
    rows = [list(filter(None, row)) for row in table]
    for number, row in enumerate(table[:HEADER_WITHIN_LINES]):
        source, target = ([n for n, cell in enumerate(row) if column_key(cell) in names] for names in _ALIAS_HEADINGS)
        if source and target:
            rows = [list(filter(None, own[source[0] :][:1] + own[target[0] :][:1])) for own in table[number + 1 :]]
            break
    if odd := [row for row in rows if len(row) != 2]:
        raise TagwrightError(f"{path} has the line {', '.join(odd[0])!r:.80}. Write one pair a line: k8s, kubernetes")
    aliases: dict[str, str] = {}
    for alias, tag in rows:
        if aliases.setdefault(alias, tag) != tag:
            raise TagwrightError(f"{path} makes {alias!r} both {aliases[alias]!r} and {tag!r}. Keep one.")
    return aliases


def read_concepts(path: Path) -> list[Concept]:
    text = _text(path)
    first = re.search(r"^[^#\n].*", text, re.M)
    if ending(path) in (".ttl", ".nt", ".rdf", ".xml", ".owl", ".skos") or (first and _SKOS_START.match(first[0])):
        from tagwright.tagging.vocabulary.skos import read_skos

        concepts = read_skos(text, path)
    elif ending(path) in (".json", ".jsonl", ".jsonld"):
        raise TagwrightError(f"{path} is JSON. A vocabulary is a list, a CSV file, or SKOS as Turtle or RDF/XML.")
    elif ending(path) in (".csv", ".tsv") or re.search(r"\S\t+\S", text[:10_000]):
        concepts = _table_concepts(list(_rows(_lines(text), path)))
    else:
        concepts = [Concept([(term, "")], []) for line in _lines(text) if (term := tidy(line))]
        if 2 * sum(bool(re.search("[,;|]|=>", concept.preferred[0][0])) for concept in concepts) > len(concepts):
            raise TagwrightError(
                f"Most lines of {path} could be one term or several. "
                "End its name in .csv if they list synonyms, or in .tsv if each line is one term."
            )
    if not concepts:
        raise TagwrightError(f"{path} holds no terms. Write one a line, or give SKOS concepts a skos:prefLabel.")
    if (labels := sum(len(concept.preferred) + len(concept.others) for concept in concepts)) > MAX_LABELS:
        raise TagwrightError(f"{path} has {labels:,} terms and synonyms, and the limit is {MAX_LABELS:,}.")
    return concepts


def _text(path: Path) -> str:
    return whole(read_lines(path), path, MAX_FILE_CHARS, "Take out what is not a label.")


def _lines(text: str) -> list[str]:
    """With comments blanked. `#hashtag` is a term, and `# a note` is not."""
    if text.count("\n") > MAX_LABELS:
        raise TagwrightError(f"A list of terms can have {MAX_LABELS:,} lines.")
    return [f"{line}\n" for line in re.sub(r"^(#+([ \t].*)?|sep=.|```\w*)$", "", text, flags=re.M).split("\n")]


def _rows(lines: list[str], path: Path) -> Iterator[list[str]]:
    # The separator is the one that comes first on most lines: later ones may stand between synonyms.
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines[:1000])
    firsts = Counter(found[0] for line in unquoted if (found := re.search(f"[{''.join(DELIMITERS)}]", line)))
    tabbed = ending(path) == ".tsv" or (firsts["\t"] and ending(path) != ".csv")
    delimiter = "\t" if tabbed or not firsts else firsts.most_common(1)[0][0]
    for number, row in read_rows(iter(lines), delimiter, 0):
        if isinstance(row, DocumentError):
            raise TagwrightError(f"{path}, line {number}: {row}")
        yield row


def _column(heading: str) -> tuple[str, str]:
    """A column's role, and its language: `label_fr`, `synonyms (fr)` and plain `fr` all name one."""
    key = column_key(re.sub(r"^skos:|[@():]|\d+\s*$", " ", heading.strip()))
    name, _, last = key.rpartition(" ")
    language = last if last in LANGUAGES[1:] and last != "id" else ""
    if language and not name:
        return "term", language
    for role, pattern in _HEADINGS.items():
        if re.fullmatch(pattern, name if language else key):
            return role, language
    return "", ""


def _header(rows: list[list[str]]) -> tuple[int, list[tuple[str, str]]]:
    """How many rows come before the terms, and the columns' roles. Later columns hold synonyms."""
    for number, row in enumerate(rows[:HEADER_WITHIN_LINES]):
        columns = [_column(cell) for cell in row]
        known = [column for column in columns if column[0]]
        # "Label" or "it" alone on a later row is a term.
        if len(set(known)) > 1 or (number == 0 and any(role != "id" and not tag for role, tag in known)):
            if not any(role == "term" for role, _ in known):
                unknown = [place for place, (role, _) in enumerate(columns) if not role and row[place].strip()]
                columns[unknown[0] if unknown else 0] = ("term", "")
            while not row[len(columns) - 1].strip():
                columns.pop()
            return number + 1, columns
    if rows and re.match(r"<?https?://", rows[0][0]):  # As Annif writes them.
        return 0, [("id", ""), ("term", ""), ("", "")]
    return 0, [*[("", "")] * min((_indent(row) for row in rows), default=0), ("term", "")]


def _indent(row: list[str]) -> int:
    return next(place for place, cell in enumerate(row) if cell.strip())


def _table_concepts(rows: list[list[str]]) -> list[Concept]:
    skipped, columns = _header(rows)
    roles = [role for role, _ in columns]
    concepts: dict[str, Concept] = {}
    for row in rows[skipped:]:
        cells = dict(zip(roles, row, strict=False))
        language = primary(cells.get("language", "").strip().lower())
        preferred, others = [], []
        for place, cell in enumerate(row):
            role, tag = columns[place] if place < len(columns) else ("synonyms", "")
            if role == "term" and (term := tidy(cell)):
                preferred.append((term, tag or language))
            elif role == "synonyms":
                others += [(word, tag or language) for part in re.split("[;|,；，、\n]", cell) if (word := tidy(part))]
        if preferred:
            # Rows with one id or one term are one concept: a row for each language, or for each synonym.
            concept = concepts.setdefault(cells.get("id", "").strip() or preferred[0][0], Concept([], []))
            concept.preferred += preferred
            concept.others += others
        elif others:
            raise TagwrightError(f"The synonym {others[0][0]!r} has no term in its row. Write the term in every row.")
    return list(concepts.values())
