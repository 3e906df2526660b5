"""The parts of a long paper that name other people and other work: its authors and its references."""

import re
from collections.abc import Iterator

# A shorter text is an abstract or a post.
_SHORTEST_PAPER = 2000
_REFERENCES = re.compile(
    r"\n[ \t\f#]*+(?:[\dIVX]{1,4}\.?[ \t]++)?(?:references(?: cited)?|bibliograph(?:y|ie)|(?:literature|works) cited|"
    r"literatur(?:verzeichnis)?|références|referencias|referências|bibliograf[ií]a|литература|"
    r"список литературы|参考文献)[ \t:.\r]*+(?=\n)",
    re.IGNORECASE,
)
_APPENDIX = re.compile(r"\n[ \t\f]*+(?:#|(?:[A-Z]\.? )?(?:Appendix|APPENDIX|Anhang|Annexe?|Chapter \d|附录))")
_YEAR = re.compile(r"[12](?<!\d.)[09]\d\d(?!\d)")
# A list of references has a year at least once in so many characters.
_LONGEST_REFERENCE = 700
_ABSTRACT = re.compile(r"\n[ \t#]*+(?:abstract|summary|zusammenfassung|résumé|resumen|(?:1\.? )?introduction)\b", re.I)
_TITLE_PAGE = 3000
_PERSON = r"(?:[^\W\d_a-z](?:\.|[^\W\d_]*+)[ -]?){1,3}(?:(?:van|von|der?|da|di) )*+[^\W\d_a-z][^\W\d_]++[\d*†‡∗,]*+"
_AUTHORS = re.compile(rf"(?:[Bb]y )?(?:{_PERSON}(?:[ ;·&]++(?:and )?|\Z)){{1,40}}+")
_AFFILIATION = re.compile(
    r"Universi|Department|Dept\.|Institut|Laborator|School of|College|Faculty|Cent(?:er|re) for|@"
)


def paper_spans(body: str) -> Iterator[tuple[int, int]]:
    if len(body) < _SHORTEST_PAPER:
        return
    yield from _authors(body)
    end = len(body) // 4
    while heading := _REFERENCES.search(body, end):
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
    """The lines of names and institutions between the title and the abstract."""
    if not (abstract := _ABSTRACT.search(body, 0, _TITLE_PAGE)):
        return
    lines = list(re.finditer(r"\S[^\n]*+", body[: abstract.start()]))
    for number, line in enumerate(lines):
        text, below = line[0].strip(), lines[number + 1][0] if number + 1 < len(lines) else ""
        # A title in capitals looks like one name, but it stands first, and has no institution under it.
        is_list = "," in text or (number > 0 and (" and " in text or "." in text or bool(_AFFILIATION.search(below))))
        if len(text) < 300 and ((number > 0 and _AFFILIATION.search(text)) or (is_list and _AUTHORS.fullmatch(text))):
            yield line.span()
