"""Our processor and mapping for the indices that a target will gain: by rollover, or by matching its pattern."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tagwright.engine.indices import Settings, matches
from tagwright.engine.ingest import FINAL, OurPipeline
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.indexing.ingest.index_templates import (
    MAPPING_PREFIX,
    Template,
    Templates,
    pipelines_in,
    with_pipelines,
)
from tagwright.indexing.ingest.placing import Step, composable_step, legacy_step, placed, unplaced
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.field_mapping import our_mapping


def successors(engine: Engine, target: str, indices: Mapping[str, Settings]) -> dict[str, str]:
    """Names that are like those to come, each with a pattern that covers them. A plain index has none."""
    found = engine.request("GET", f"/_resolve/index/{quoted(target)}")
    names = {stream["name"]: stream["name"] for stream in found["data_streams"]}
    for index in (index for alias in found["aliases"] for index in alias["indices"] if index in indices):
        # A name such as <logs-{now/d}-000001> gets a new date as well as a new number.
        given = re.sub(r"\{.*\}", "*", indices[index].get("index.provided_name", index).strip("<>"))
        if numbered := re.fullmatch(r"([^*].*-)\d+", given):
            names[index] = f"{numbered[1]}*"
    # A pattern that begins with a wildcard would take in the indices of other programs.
    for pattern in (part for part in target.split(",") if "*" in part and not part.startswith(("*", "-"))):
        names |= dict.fromkeys([pattern, *(index for index in indices if matches(index, [pattern]))], pattern)
    return names


def update_mapping(engine: Engine, job: Job) -> None:
    """Where `init --ingest` has covered the job's rollovers, gives our template the facets that the job has now."""
    name, mapping, templates = MAPPING_PREFIX + job.key, our_mapping(job.taggers, job.output), Templates(engine)
    try:
        if (component := templates.components.get(name)) and component["template"]["mappings"] != mapping:
            engine.request("PUT", f"/_component_template/{name}", component | {"template": {"mappings": mapping}})
        if (legacy := templates.legacy.get(name)) and legacy["mappings"] != mapping:
            engine.request("PUT", f"/_template/{name}", legacy | {"mappings": mapping})
    except EngineError as error:
        # Without the right to manage templates, the service's own message asks for `init --ingest`.
        if error.status != 403:
            raise


class Rollovers:
    """`steps` change the templates. `shared` has the patterns of the user's templates among them, by name."""

    def __init__(self, engine: Engine, job_key: str, mapping: dict[str, Any], strict: bool) -> None:
        self._engine, self._mapping, self._strict = engine, mapping, strict
        self._templates, self._ours = Templates(engine), MAPPING_PREFIX + job_key
        self._plain = OurPipeline(None, strict).name
        self.steps: list[Step] = []
        self.pipelines: set[str | None] = set()
        self.shared: dict[str, list[str]] = {}

    def cover(self, names: Mapping[str, str]) -> None:
        chosen = {name: self._templates.composable_for(name) for name in names}
        steps = [step for name in sorted(set(filter(None, chosen.values()))) for step in self._composable(name)]
        if legacy := {name: pattern for name, pattern in names.items() if chosen[name] is None}:
            steps += self._legacy(legacy)
        self.steps = list({step.path: step for step in steps}.values())

    def _composable(self, name: str) -> Iterator[Step]:
        before = self._templates.composable[name]
        after = unplaced(self._templates, before)
        settings = pipelines_in(*self._templates.inherited(after), after.get("template", {}))
        wanted = placed(self._engine, settings, self._strict)
        self.pipelines.update(wanted.values())
        self.shared[name] = before["index_patterns"]
        ours = {self._ours: ("our mapping", {"mappings": self._mapping})}
        if wanted == {FINAL: self._plain}:
            ours[self._plain] = (f"our {FINAL}", with_pipelines({}, wanted))
        elif wanted:
            after["template"] = with_pipelines(after.get("template", {}), wanted)
        # Ours come first, so that a final pipeline which the user adds later is never overridden.
        after["composed_of"] = [*ours, *(part for part in after["composed_of"] if part not in ours)]
        for part, (what, body) in ours.items():
            if self._templates.components.get(part, {}).get("template") != body:
                text = f"Stores the component template {part}, with {what}."
                yield Step(text, "PUT", f"/_component_template/{part}", {"version": 1, "template": body})
        yield from composable_step(name, before, after)

    def _legacy(self, names: Mapping[str, str]) -> Iterator[Step]:
        """Legacy templates add up, so ours stands beside the user's, and below them all."""
        patterns = sorted(set(names.values()))
        ours: Template = {"index_patterns": patterns, "order": -1_000_000, "version": 1, "mappings": self._mapping}
        plain = True
        for index in names:
            theirs = [name for name in self._templates.legacy_for(index) if not name.startswith(MAPPING_PREFIX)]
            wanted = placed(self._engine, pipelines_in(*map(self._templates.legacy.__getitem__, theirs)), self._strict)
            self.pipelines.update(wanted.values())
            plain &= FINAL in wanted
            for key in wanted if wanted != {FINAL: self._plain} else ():
                name = next(name for name in reversed(theirs) if key in pipelines_in(self._templates.legacy[name]))
                self.shared[name] = self._templates.legacy[name]["index_patterns"]
                yield from legacy_step(name, self._templates.legacy[name], {key: wanted[key]})
        if plain:
            ours = with_pipelines(ours, {FINAL: self._plain})
            self.pipelines.add(self._plain)
        present = self._templates.legacy.get(self._ours, {})
        if any(present.get(key) != value for key, value in ours.items()) or pipelines_in(present) != pipelines_in(ours):
            text = f"Stores the template {self._ours}, which covers new indices named {', '.join(patterns)}."
            yield Step(text, "PUT", f"/_template/{self._ours}", ours)
