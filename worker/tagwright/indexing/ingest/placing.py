"""Where our processor goes among a user's pipelines, and the requests that put it there."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tagwright import locations
from tagwright.engine.ingest import (
    DEFAULT,
    FINAL,
    PROCESSOR,
    OurPipeline,
    holds_our_processor,
    our_pipeline,
    processors_of,
    users_pipeline,
)
from tagwright.engine.rest import Engine, quoted
from tagwright.indexing.ingest.index_templates import Pipelines, Template, Templates, pipelines_in, with_pipelines


class Step(NamedTuple):
    """One change to the cluster, and a sentence that tells a person of it."""

    text: str
    method: str
    path: str
    body: Any = None

    def take(self, engine: Engine) -> None:
        engine.request(self.method, self.path, self.body, wait=60)


def definition(pipeline: OurPipeline) -> dict[str, Any]:
    body: dict[str, Any] = json.loads((locations.shipped("pipelines") / "ingest.json").read_text())
    if pipeline.strict:
        body["processors"][-1][PROCESSOR]["strict"] = True
    if pipeline.theirs:
        body["processors"].insert(0, {"pipeline": {"name": pipeline.theirs}})
    return body


def without_ours(settings: Mapping[str, Any]) -> Pipelines:
    """The settings that name a pipeline of ours, each with the value that it had before."""
    return {key: users_pipeline(settings[key]) for key in (DEFAULT, FINAL) if our_pipeline(settings.get(key))}


def placed(engine: Engine, settings: Mapping[str, Any], strict: bool) -> Pipelines:
    """The settings to give an index, so that our processor runs after all of the user's."""
    default, final = (users_pipeline(settings.get(key)) for key in (DEFAULT, FINAL))
    if (last := final or default) and holds_our_processor(engine, last):
        return without_ours(settings)
    # With any final pipeline, OpenSearch fails a part of a bulk whose default pipeline reroutes another part.
    if default and not final and _may_reroute(engine, default):
        return without_ours(settings) | {DEFAULT: OurPipeline(default, strict).name}
    return without_ours(settings) | {FINAL: OurPipeline(final, strict).name}


def _may_reroute(engine: Engine, pipeline: str) -> bool:
    return any(
        kind in ("date_index_name", "pipeline")
        or (kind == "script" and "id" in options)
        or re.search(r"\b_index\b", str(options))
        for kind, options in processors_of(engine, pipeline)
    )


def index_step(index: str, settings: Mapping[str, Any], wanted: Pipelines) -> list[Step]:
    changes = {key: name for key, name in wanted.items() if settings.get(key) != name}
    return [Step(f"{_sets(changes)} on {index}.", "PUT", f"/{quoted(index)}/_settings", changes)] if changes else []


def composable_step(name: str, before: Template, after: Template) -> list[Step]:
    old, new = before.get("composed_of", []), after.get("composed_of", [])
    own_old, own_new = (pipelines_in(template.get("template", {})) for template in (before, after))
    changes = {key: own_new.get(key) for key in (DEFAULT, FINAL) if own_old.get(key) != own_new.get(key)}
    parts = [f"Adds the component {part}" for part in new if part not in old]
    parts += [f"Takes out the component {part}" for part in old if part not in new]
    parts += [_sets(changes)] if changes else []
    text = f"In the index template {name}: {'. '.join(parts)}."
    return [Step(text, "PUT", f"/_index_template/{quoted(name)}", after)] if parts else []


def legacy_step(name: str, template: Template, wanted: Pipelines) -> list[Step]:
    changes = {key: value for key, value in wanted.items() if pipelines_in(template).get(key) != value}
    text, path = f"{_sets(changes)} in the template {name}.", f"/_template/{quoted(name)}"
    return [Step(text, "PUT", path, with_pipelines(template, changes))] if changes else []


def unplaced(templates: Templates, template: Template) -> Template:
    """A composable template without our processor. A pipeline that it inherited, it inherits again."""
    bare = template | {"composed_of": [part for part in template.get("composed_of", ()) if not our_pipeline(part)]}
    inherited = pipelines_in(*templates.inherited(bare))
    own = without_ours(pipelines_in(template.get("template", {})))
    if own:
        earlier = {key: None if name == inherited.get(key) else name for key, name in own.items()}
        bare["template"] = with_pipelines(template["template"], earlier)
        if not bare["template"]:
            del bare["template"]
    return bare


def _sets(changes: Pipelines) -> str:
    told = " and ".join(f"sets {key} to {name}" if name else f"clears {key}" for key, name in changes.items())
    return told[:1].upper() + told[1:]
