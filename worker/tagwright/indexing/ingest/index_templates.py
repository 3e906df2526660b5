"""A cluster's index templates, and the mappings and ingest pipelines that they give to the indices of the future."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

from tagwright.engine.indices import matches
from tagwright.engine.ingest import DEFAULT, FINAL, PREFIX
from tagwright.engine.rest import Engine

Template = dict[str, Any]
Pipelines = dict[str, str | None]

MAPPING_PREFIX = f"{PREFIX}-mapping-"


def overlap(one: Template, other: Template) -> bool:
    pairs = ((one, other), (other, one))
    return any(matches(pattern, b["index_patterns"]) for a, b in pairs for pattern in a["index_patterns"])


def pipelines_in(*bodies: Mapping[str, Any]) -> Pipelines:
    """The default and final pipeline that the `settings` of these bodies name. A later body wins."""
    found: Pipelines = {}
    for body in bodies:
        index = body.get("settings", {}).get("index", {})
        found |= {key: index[short] for key in (DEFAULT, FINAL) if (short := key.removeprefix("index.")) in index}
    return found


def with_pipelines(body: Mapping[str, Any], pipelines: Pipelines) -> dict[str, Any]:
    """A copy whose `settings` name these pipelines. None takes a setting out."""
    changed = deepcopy(dict(body))
    for key, name in pipelines.items():
        if name:
            changed.setdefault("settings", {}).setdefault("index", {})[key.removeprefix("index.")] = name
        elif key in pipelines_in(changed):
            del changed["settings"]["index"][key.removeprefix("index.")]
            if changed["settings"] == {"index": {}}:
                del changed["settings"]
    return changed


class Templates:
    """Each kind by name, as it was when first asked for.

    We work out what applies ourselves, since the engine's `_simulate_index` fails for a data stream that exists.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @cached_property
    def composable(self) -> dict[str, Template]:
        return self._listed("index_template")

    @cached_property
    def components(self) -> dict[str, Template]:
        return self._listed("component_template")

    @cached_property
    def legacy(self) -> dict[str, Template]:
        return self._engine.optional("GET", "/_template") or {}

    def _listed(self, kind: str) -> dict[str, Template]:
        found = (self._engine.optional("GET", f"/_{kind}") or {}).get(f"{kind}s", ())
        return {template["name"]: template[kind] for template in found}

    def composable_for(self, index: str) -> str | None:
        """Only the one of highest priority applies, and then no legacy template does."""
        matching = (name for name, template in self.composable.items() if matches(index, template["index_patterns"]))
        return max(matching, key=lambda name: self.composable[name].get("priority", 0), default=None)

    def legacy_for(self, index: str) -> list[str]:
        """All of them apply, and a later one wins."""
        matching = (name for name, template in self.legacy.items() if matches(index, template["index_patterns"]))
        return sorted(matching, key=lambda name: self.legacy[name].get("order", 0))

    def inherited(self, template: Template) -> list[Template]:
        """The settings and mappings that a composable template gets from each of its components."""
        return [self.components.get(name, {}).get("template", {}) for name in template.get("composed_of", ())]

    def bodies_for(self, index: str) -> list[Template]:
        """All the settings and mappings that a new index of this name would get. A later one wins."""
        if name := self.composable_for(index):
            return [*self.inherited(self.composable[name]), self.composable[name].get("template", {})]
        return [self.legacy[name] for name in self.legacy_for(index)]
