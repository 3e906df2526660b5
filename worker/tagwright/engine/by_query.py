"""The updates and deletes by query that are running, and the indices that they work on."""

import re
from collections.abc import Container

from tagwright.engine.indices import aliases_of, all_settings, matches
from tagwright.engine.rest import Engine, EngineError

_TARGETS = re.compile(r"-by-query \[([^\]]*)\]")
_STREAM = re.compile(r"\.ds-(.+?)(?:-\d{4}\.\d\d\.\d\d)?-\d{6}$")


class _Reach:
    """The indices that some names stand for. Our role may forbid asking the engine about a name."""

    def __init__(self, engine: Engine, targets: set[str]) -> None:
        self._engine = engine
        self._indices: set[str] = set()
        self._forbidden: list[list[str]] = []
        for target in targets:
            try:
                self._indices.update(all_settings(engine, target, "index.uuid"))
            except EngineError as error:
                if error.status != 403:
                    raise
                self._forbidden.append(["*" if part == "_all" else part for part in target.split(",")])

    def __contains__(self, index: object) -> bool:
        if index in self._indices or not self._forbidden:
            return index in self._indices
        names = [str(index), *_STREAM.findall(str(index)), *aliases_of(self._engine, str(index))]
        return any(matches(name, patterns) for name in names for patterns in self._forbidden)


def under_by_query(engine: Engine) -> Container[str]:
    """The indices on which an update or delete by query is running."""
    reply = engine.request(
        "GET", "/_tasks", actions="*byquery", detailed=True, filter_path="nodes.*.tasks.*.description"
    )
    descriptions = {task["description"] for node in reply.get("nodes", {}).values() for task in node["tasks"].values()}
    return _Reach(
        engine, {match[1].replace(" ", "") or "*" for text in descriptions if (match := _TARGETS.search(text))}
    )
