"""What a person has asked for, as the engine's query."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tagwright.engine.reads import Query, any_of

# The standard analyser makes a word of each of these characters, and would match them anywhere and in any order.
UNSPACED = re.compile("([\u3400-\u9fff]+|[\u3040-\u309f]+)")
# They stand between Chinese words, and belong to none.
_PARTICLES = "的和与及或"
_NO_LETTER = "[^0-9A-Za-z\u00c0-\u1fff]"


class Choice(NamedTuple):
    tagger: str
    tag: str


@dataclass(frozen=True)
class Selection:
    """The documents that hold every word of `text` and every tag in `wanted`, and no tag in `excluded`.

    Of the wanted tags of a tagger that is in `either`, one is enough.
    """

    text: str = ""
    wanted: Sequence[Choice] = ()
    excluded: Sequence[Choice] = ()
    either: Collection[str] = ()

    def widened(self, tagger: str) -> "Selection":
        """The selection in which this tagger's tags are counted: one more alternative adds documents."""
        wanted = [choice for choice in self.wanted if choice.tagger != tagger or tagger not in self.either]
        return self if len(wanted) == len(self.wanted) else Selection(self.text, wanted, self.excluded, self.either)


def query_words(text: str) -> list[str]:
    words: list[str] = []
    for position, part in enumerate(UNSPACED.split(text)):
        if position % 2:
            words += _chinese_words(part) if part >= "\u3400" else [part]
        else:
            words += (word for word in part.split() if any(map(str.isalnum, word)))
    return words


def _chinese_words(run: str) -> list[str]:
    """A word that the dictionary lacks is cut into single characters. Those stay together, or with their neighbour."""
    import rjieba

    words: list[str] = []
    for between, pieces in groupby(rjieba.cut(run, False), lambda piece: piece in set(_PARTICLES)):
        found: list[str] = []
        for single, group in groupby(pieces, lambda piece: len(piece) == 1):
            for word in ["".join(group)] if single else group:
                if found and 1 in (len(word), len(found[-1])):
                    found[-1] += word
                else:
                    found.append(word)
        words += [] if between else found
    # Two characters are one word or none, whatever they are.
    return words if len(run) > 2 and words else [run]


def tag_clauses(selection: Selection, output: str) -> dict[str, list[Query]]:
    required: list[Query] = []
    for tagger, choices in groupby(sorted(selection.wanted), lambda choice: choice.tagger):
        terms = [{"term": {f"{output}.{tagger}": tag}} for _, tag in choices]
        required += [any_of(terms)] if tagger in selection.either else terms
    excluded = [{"term": {f"{output}.{tagger}": tag}} for tagger, tag in sorted(selection.excluded)]
    return {"filter": required, "must_not": excluded}


def word_query(text: str, analysed: Sequence[str], whole: Sequence[str], patterns: bool) -> Query:
    """Each word has to be in some field. `whole` are fields that the engine keeps in one piece, as `keyword` does.

    Finding a word inside those needs `patterns`, which a cluster can forbid.
    """
    fields = [f"{name}^2" for name in analysed[:1]] + list(analysed[1:])

    def matching(words: str, **options: str) -> list[Query]:
        return [{"multi_match": {"query": words, "fields": fields, "lenient": True, **options}}] if fields else []

    def anywhere(word: str, stop_words: str) -> Query:
        how = {"type": "phrase"} if UNSPACED.match(word) else {"operator": "and"}
        inside = [{"regexp": {name: _word_pattern(word)}} for name in whole if patterns]
        return any_of([*matching(word, zero_terms_query=stop_words, **how), *inside])

    # Words are asked for one by one, as `cross_fields` would look for them all among fields that share an analyser.
    words = list(dict.fromkeys(query_words(text)))
    spaced = [word for word in words if not UNSPACED.match(word)]
    each = [anywhere(word, "all" if word.isalpha() and word in spaced else "none") for word in words]
    ways = [{"bool": {"filter": each, "must": any_of(anywhere(word, "none") for word in words)}}]
    if spaced == words:
        # An analyser can have a synonym for several words together.
        ways += matching(text, type="cross_fields", operator="and")
    return any_of([*ways, *({"term": {name: text}} for name in whole)])


def any_case(text: str) -> str:
    """As a Lucene regular expression. The engine takes 1,000 characters of those, so the end may be left open."""
    return "".join(map(_either_case, text[:200])) + ".*" * (len(text) > 200)


def _word_pattern(word: str) -> str:
    if UNSPACED.match(word):
        return f".*{word}.*"
    bare = re.sub(r"""^["'(“‘]+|["'),.;:!?”’]+$""", "", word)
    return f"(.*{_NO_LETTER})?{any_case(bare)}({_NO_LETTER}.*)?"


def _either_case(character: str) -> str:
    """A backslash makes anything literal, but turns some letters into classes."""
    forms = sorted({form for form in (character, character.lower(), character.upper()) if len(form) == 1})
    if len(forms) > 1:
        return f"[{''.join(forms)}]"
    return character if character.isalnum() else f"\\{character}"
