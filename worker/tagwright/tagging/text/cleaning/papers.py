"""The parts of a long paper that name other people and other work: its authors and its references."""

import re
from collections.abc import Iterator
from itertools import islice

# A shorter text is a note or a post.
_SHORTEST_PAPER = 600
_REFERENCES = re.compile(
    r"\n[ \t\f#]*+(?:[\dIVX]{1,4}\.?[ \t]++)?(?:references(?: cited)?|bibliograph(?:y|ie)|(?:literature|works) cited|"
    r"literatur(?:verzeichnis)?|références|referencias|referências|bibliograf[ií]a|литература|"
    r"список литературы|参考文献)[ \t:.\r]*+(?=\n)",
    re.IGNORECASE,
)
# In a text whose line breaks were turned into spaces.
_RUN_IN_REFERENCES = re.compile(r"R(?:EFERENCES |eferences:? (?=\[1\]|1\. ))")
_APPENDIX = re.compile(r"\n[ \t\f]*+(?:#|(?:[A-Z]\.? )?(?:Appendix|APPENDIX|Anhang|Annexe?|Chapter \d|附录))")
_YEAR = re.compile(r"[12](?<!\d.)[09]\d\d(?!\d)")
# A list of references has a year at least once in so many characters.
_LONGEST_REFERENCE = 700
_ABSTRACT = re.compile(r"\n[ \t#]*+(?:abstract|summary|zusammenfassung|résumé|resumen|(?:1\.? )?introduction)\b", re.I)
_TITLE_PAGE, _LONGEST_LINE = 3000, 300
_PERSON = r"(?:[^\W\d_a-z](?:\.|[^\W\d_]*+)[ -]?){1,3}(?:(?:van|von|der?|da|di) )*+[^\W\d_a-z][^\W\d_]++[\d*†‡∗,]*+"
_AUTHORS = re.compile(rf"(?:[Bb]y )?(?:{_PERSON}(?:[ ;·&]++(?:and )?|\Z)){{1,40}}+")
_INSTITUTION = re.compile("Universi|Department|Institut|Laborator")
_AFFILIATION = re.compile(rf"{_INSTITUTION.pattern}|Dept\.|School of|College|Faculty|Cent(?:er|re) for|Labs?\b|@")


def paper_spans(body: str) -> Iterator[tuple[int, int]]:
    if len(body) < _SHORTEST_PAPER:
        return
    yield from _authors(body)
    end = _SHORTEST_PAPER // 3
    headings = _REFERENCES if "\n" in body else _RUN_IN_REFERENCES
    while heading := headings.search(body, end):
        # It ends where the years do, or at the next part of the document.
        start, end, years = heading.start(), heading.end(), 0
        while year := _YEAR.search(body, end, end + _LONGEST_REFERENCE):
            if _APPENDIX.search(body, end, year.start()):
                break
            end, years = year.end(), years + 1
        if years > 1:
            rest = body[end : end + _LONGEST_REFERENCE]
            following = _APPENDIX.search(rest) or re.search(r"\n\n|\Z", rest)
            yield start, end + (following.start() if following else 0)


def _authors(body: str) -> Iterator[tuple[int, int]]:
    """The lines of names and institutions between the title and the abstract, or else the first paragraph."""
    abstract = _ABSTRACT.search(body, 0, _TITLE_PAGE)
    if not abstract and not _INSTITUTION.search(body, 0, _SHORTEST_PAPER // 2):
        return
    lines = list(islice(re.finditer(r"\S[^\n]*+", body[: abstract.start() if abstract else _SHORTEST_PAPER]), 60))
    has_authors = False
    for number, line in enumerate(lines):
        text, below = line[0].strip(), lines[number + 1][0] if number + 1 < len(lines) else ""
        if len(text) > _LONGEST_LINE or sum(word.islower() and len(word) > 3 for word in text.split()) > 3:
            if number and not abstract:
                return
            continue
        # A title in capitals looks like one name, but it stands first, and has no institution under it.
        is_list = "," in text or (number > 0 and (" and " in text or "." in text or bool(_AFFILIATION.search(below))))
        if is_list and _AUTHORS.fullmatch(text):
            has_authors = True
            yield line.span()
        elif number and (has_authors or abstract) and (_AFFILIATION.search(text) or text[0] in "123456789*†"):
            yield line.span()
