"""What a recogniser finds: the places in a text where it names something."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

PEOPLE, ORGANISATIONS, PLACES = "people", "organisations", "places"


class Mention(NamedTuple):
    start: int
    end: int
    type: str  # the recogniser's own, such as PER or GPE
    confidence: float


class Recogniser(Protocol):
    types: set[str]

    def mentions(self, texts: Sequence[str]) -> list[list[Mention]]:
        """Each text's mentions in order, however long it is."""
