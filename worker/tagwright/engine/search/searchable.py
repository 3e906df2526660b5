"""Which fields of an index can be searched, and how."""

from collections.abc import Iterable
from typing import NamedTuple

from tagwright.engine.rest import Engine, quoted
from tagwright.tagging.translations import named_paths

_WHOLE_TYPES = frozenset({"keyword", "constant_keyword", "wildcard"})


class Searchable(NamedTuple):
    """`strings` are the document's own fields that hold text, and `taggers` those of ours whose tags can be counted."""

    strings: list[str]
    taggers: list[str]
    analysed: frozenset[str]
    whole: frozenset[str]

    def ways(self, fields: Iterable[str]) -> tuple[list[str], list[str]]:
        """The fields in which the engine finds words, and those that it keeps in one piece. A subfield can stand in."""
        analysed, whole = [], []
        for name in named_paths(fields, self.strings):
            inner = sorted(other for other in self.analysed if other.rpartition(".")[0] == name)
            if name not in self.whole or name in self.analysed:
                analysed.append(name)
            if name in self.whole:
                analysed += inner[:1]
                whole += [] if inner else [name]
        return analysed, whole


def searchable(engine: Engine, target: str, output: str) -> Searchable:
    fields = engine.request("GET", f"/{quoted(target)}/_field_caps", fields="*")["fields"]
    prefix = f"{output}."
    ours = {name.removeprefix(prefix): kinds for name, kinds in fields.items() if name.startswith(prefix)}
    taggers = [name for name, kinds in ours.items() if "keyword" in kinds and name[0] != "_" and "." not in name]
    theirs = {name: kinds for name, kinds in fields.items() if not name.startswith((prefix, "_"))}
    analysed = frozenset(name for name, kinds in theirs.items() if any("text" in kind for kind in kinds))
    kept = {name: [kinds[kind] for kind in kinds.keys() & _WHOLE_TYPES] for name, kinds in theirs.items()}
    strings = analysed | {name for name in kept if kept[name]}
    return Searchable(
        sorted(name for name in strings if name.rpartition(".")[0] not in strings),
        sorted(taggers, key=lambda name: (name != "keywords", name)),
        analysed,
        frozenset(name for name in kept if any(kind.get("searchable", True) for kind in kept[name])),
    )
