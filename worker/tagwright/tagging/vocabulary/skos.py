"""Concepts and their labels from SKOS and SKOS-XL, as Turtle, N-Triples or RDF/XML."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Self

from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace

from tagwright.errors import TagwrightError
from tagwright.tagging.vocabulary.concepts import Concept, Label, tidy

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_PREFERRED = {SKOS.prefLabel, XL.prefLabel}
_OTHERS = {SKOS.altLabel, SKOS.hiddenLabel, XL.altLabel, XL.hiddenLabel}
_NOT_CONCEPTS = {SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection}
# Editors shorten namespaces with entities. Any other kind can make a small file expand without end.
_PLAIN_ENTITY = re.compile(r"""<!ENTITY\s+[\w.-]+\s+(?:"[^"&<]{0,300}"|'[^'&<]{0,300}')""")

# It logs a traceback for each malformed date or URI, none of which we read.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


class _Labels(Graph):
    """Keeps only the statements about labels and parents, in a small part of the memory that the graph would take."""

    def __init__(self) -> None:
        super().__init__()
        self.preferred: dict[Any, list[Any]] = defaultdict(list)
        self.others: dict[Any, list[Any]] = defaultdict(list)
        self.parents: dict[Any, list[str]] = defaultdict(list)
        self.forms: dict[Any, Any] = {}
        self.unused: set[Any] = set()

    def add(self, triple: Any) -> Self:
        subject, relation, value = triple
        if relation in _PREFERRED:
            self.preferred[subject].append(value)
        elif relation in _OTHERS:
            self.others[subject].append(value)
        elif relation == SKOS.broader:
            self.parents[subject].append(str(value))
        elif relation == SKOS.narrower:
            self.parents[value].append(str(subject))
        elif relation == XL.literalForm:
            self.forms[subject] = value
        elif (relation == RDF.type and value in _NOT_CONCEPTS) or (
            relation == OWL.deprecated and str(value).lower() in ("true", "1")
        ):
            self.unused.add(subject)
        return self

    def labels(self, values: list[Any]) -> list[Label]:
        literals = (self.forms.get(value, value) for value in values)
        found = ((tidy(value), (value.language or "").lower()) for value in literals if isinstance(value, Literal))
        return [label for label in found if label[0]]


def read_skos(text: str, path: Path) -> list[Concept]:
    is_xml = re.match(r"\s*<([?!]|[\w.:-]+\s)", text) is not None
    if is_xml and len(_PLAIN_ENTITY.findall(text)) < text.count("<!ENTITY"):
        raise TagwrightError(f"{path} declares an XML entity that is long, nested or in another file. Write it out.")
    graph = _Labels()
    try:
        # Given as data, since rdflib would fetch a name that looks like a URL.
        graph.parse(data=text.lstrip(), format="xml" if is_xml else "turtle", publicID="file:///vocabulary")
    except Exception as error:  # Its parsers raise anything from SyntaxError to IndexError.
        reason = " ".join(str(error).split())[:200]
        raise TagwrightError(f"{path} is not valid {'RDF/XML' if is_xml else 'Turtle'}: {reason}") from None
    concepts = (
        Concept(graph.labels(values), graph.labels(graph.others[subject]), str(subject), graph.parents[subject])
        for subject, values in graph.preferred.items()
        if subject not in graph.unused
    )
    return [concept for concept in concepts if concept.preferred]
