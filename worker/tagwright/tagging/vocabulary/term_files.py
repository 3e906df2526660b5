"""Reading a vocabulary from a list of terms or paths, or from a table of terms and synonyms."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import DocumentError
from tagwright.tagging.formats.lines import ending, read_lines, whole
from tagwright.tagging.formats.tables import DELIMITERS, HEADER_WITHIN_LINES, column_key, read_rows
from tagwright.tagging.language_codes import is_language_tag, language_code
from tagwright.tagging.text.languages.profiles import LANGUAGES
from tagwright.tagging.vocabulary.concepts import MAX_LABELS, Concept, primary, tidy
from tagwright.tagging.vocabulary.hierarchy import from_paths, path_separator

MAX_FILE_CHARS = 500_000_000

_HEADINGS = {
    "term": r"(pref(erred)? ?)?(term|label|name|tag|keyword|concept|spelling)s?|preferred|canonical",
    "synonyms": r"(synonym|(alt(ernat(iv)?e)?|hidden)( ?(label|name|term))?|variant|abbreviation|acronym)s?|alias(es)?",
    "language": r"lang(uage)?",
    "parents": r"(broader|parent)s?( ?(term|concept|label|name|id|uri|code)s?)?",
    "id": r"(.* )?uri|id|url|code|notation|(concept|term) ?id",
    "retired": r"(retired|deprecated|obsolete)( ?(date|on|at))?",
}
_SKOS_START = re.compile(r"\s*(<\?xml|<rdf:|<!DOCTYPE|<!--|@prefix|@base|prefix\s+\w*:\s*<|<\S+>\s+<\S+>\s)", re.I)


def read_concepts(path: Path, split_paths: bool) -> list[Concept]:
    """With `split_paths`, "Pets > Dogs" is the term "Dogs" under the term "Pets"."""
    text = file_text(path)
    first = re.search(r"^[^#\n].*", text, re.M)
    if ending(path) in (".ttl", ".nt", ".rdf", ".xml", ".owl", ".skos") or (first and _SKOS_START.match(first[0])):
        from tagwright.tagging.vocabulary.skos import read_skos

        concepts = read_skos(text, path)
    elif ending(path) in (".json", ".jsonl", ".jsonld"):
        raise TagwrightError(f"{path} is JSON. A vocabulary is a list, a CSV file, or SKOS as Turtle or RDF/XML.")
    elif ending(path) in (".csv", ".tsv") or re.search(r"\S\t+\S", text[:10_000]):
        concepts = _table_concepts(list(file_rows(file_lines(text), path)))
    else:
        concepts = [Concept([(term, "")], []) for line in file_lines(text) if (term := tidy(line))]
        terms = [concept.preferred[0][0] for concept in concepts]
        if 2 * sum(bool(re.search("[,;|]|=>", term)) for term in terms) > len(terms) and not path_separator(terms):
            raise TagwrightError(
                f"Most lines of {path} could be one term or several. "
                "End its name in .csv if they list synonyms, or in .tsv if each line is one term."
            )
    if not concepts:
        raise TagwrightError(f"{path} holds no terms. Write one a line, or give SKOS concepts a skos:prefLabel.")
    may_be_paths = split_paths and not any(concept.parents for concept in concepts)
    if may_be_paths and (separator := path_separator([concept.preferred[0][0] for concept in concepts])):
        concepts = from_paths(concepts, separator)
    if (labels := sum(len(concept.preferred) + len(concept.others) for concept in concepts)) > MAX_LABELS:
        raise TagwrightError(f"{path} has {labels:,} terms and synonyms, and the limit is {MAX_LABELS:,}.")
    return concepts


def file_text(path: Path) -> str:
    return whole(read_lines(path), path, MAX_FILE_CHARS, "Take out what is not a label.")


def file_lines(text: str) -> list[str]:
    """With comments blanked. `#hashtag` is a term, and `# a note` is not."""
    if text.count("\n") > MAX_LABELS:
        raise TagwrightError(f"A list of terms can have {MAX_LABELS:,} lines.")
    return [f"{line}\n" for line in re.sub(r"^(#+([ \t\xa0].*)?|sep=.|```\w*)$", "", text, flags=re.M).split("\n")]


def file_rows(lines: list[str], path: Path) -> Iterator[list[str]]:
    # The separator is the one that comes first on most lines: later ones may stand between synonyms.
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines[:1000])
    firsts = Counter(found[0] for line in unquoted if (found := re.search(f"[{''.join(DELIMITERS)}]", line)))
    tabbed = ending(path) == ".tsv" or (firsts["\t"] and ending(path) != ".csv")
    delimiter = "\t" if tabbed or not firsts else firsts.most_common(1)[0][0]
    width = next((line.count(delimiter) + 1 for line in lines if delimiter in line), 1)
    for number, row in read_rows(iter(lines), delimiter, 0, width):
        if isinstance(row, DocumentError):
            raise TagwrightError(f"{path}, line {number}: {row}")
        yield row


def _column(heading: str) -> tuple[str, str]:
    """A column's role, and its language: `label_fr`, `synonyms (fr)`, `Name (en-GB)` and plain `fr` all name one."""
    heading = re.sub(r"^skos:|\d+\s*$", "", unicodedata.normalize("NFKC", heading).strip())
    words = column_key(re.sub(r"[@():\[\]]", " ", heading)).split()
    for length in (0, 1, 2):
        name, language = " ".join(words[: len(words) - length]), "-".join(words[len(words) - length :])
        # "id" is also Indonesian. In brackets, any short code counts: the IPTC writes "Name (dk)".
        in_brackets = heading.endswith(")") and 2 <= len(primary(language)) <= 3
        if length and not in_brackets and (language == "id" or not _is_language(language, bool(name))):
            continue
        if language and not name:
            return "term", language
        if roles := [role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, name)]:
            return roles[0], language if in_brackets or len(primary(language)) < 3 else language_code(language) or ""
    return "", ""


def _is_language(tag: str, follows_name: bool) -> bool:
    """A heading that is nothing but a language must be the code of one of ours, or a term could pass for it."""
    return is_language_tag(tag) if follows_name else primary(tag) in LANGUAGES[1:] and len(tag) in (2, 5)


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
        if cells.get("retired", "").strip().lower() not in ("", "no", "false", "0"):
            continue
        if preferred:
            # Rows with one id or one term are one concept: a row for each language, or for each synonym.
            key = cells.get("id", "").strip(" <>") or preferred[0][0]
            concept = concepts.setdefault(key, Concept([], [], key))
            concept.parents += [
                parent for one in re.split("[;|]", cells.get("parents", "")) if (parent := one.strip(" <>"))
            ]
            concept.preferred += preferred
            concept.others += others
        elif others:
            raise TagwrightError(f"The synonym {others[0][0]!r} has no term in its row. Write the term in every row.")
    return list(concepts.values())
