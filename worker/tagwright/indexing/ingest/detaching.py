"""Takes our ingest processor off a target's writes again, and out of the templates that make its indices."""

import logging
import time
from collections.abc import Iterator
from typing import Any

from tagwright.engine import shards
from tagwright.engine.indices import all_settings
from tagwright.engine.ingest import DEFAULT, FINAL, PREFIX, our_pipeline
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.indexing.ingest.index_templates import MAPPING_PREFIX, Templates, overlap, pipelines_in
from tagwright.indexing.ingest.placing import Step, composable_step, index_step, legacy_step, unplaced, without_ours
from tagwright.indexing.jobs import ownership
from tagwright.tagging.documents import listed

log = logging.getLogger(__name__)

DRAIN_SECONDS = 60


def detach(engine: Engine, target: str) -> None:
    """Logs each change. It does nothing where the plugin was never attached, and can be run again."""
    job, views = ownership.find_job(engine, target), shards.views(engine, target)
    whole_job = (
        job is not None
        and ownership.index_uuids(engine, job.target).keys() <= ownership.index_uuids(engine, target).keys()
    )
    # A filtered alias stands for a part of an index, and the rest is still to be tagged.
    kept = set() if job and job.target == target else {name for name, view in views.items() if view.filter}
    indices = {
        name: s for name, s in all_settings(engine, target).items() if name not in kept and shards.wanted(name, target)
    }
    steps = [step for name in sorted(indices) for step in index_step(name, indices[name], without_ours(indices[name]))]
    try:
        if job and whole_job and not kept:
            steps = [*_template_steps(Templates(engine), MAPPING_PREFIX + job.key), *steps]
    except EngineError as error:
        # A role that may not read templates has not changed any.
        if error.status != 403 or steps:
            raise
    for step in steps:
        log.info("%s", step.text)
        step.take(engine)
    if steps:
        _drain(engine)
        for step in _unused(engine):
            log.info("%s", step.text)
            step.take(engine)


def _template_steps(templates: Templates, ours: str) -> Iterator[Step]:
    """`ours` names the job's own template. One of the user's keeps our processor while another job needs that."""
    for name, before in templates.composable.items():
        if ours in before.get("composed_of", ()):
            after = before | {"composed_of": [part for part in before["composed_of"] if part != ours]}
            needed = any(part.startswith(MAPPING_PREFIX) for part in after["composed_of"])
            yield from composable_step(name, before, after if needed else unplaced(templates, after))
    if ours in templates.components:
        yield Step(f"Deletes the component template {ours}.", "DELETE", f"/_component_template/{ours}")
    if ours in templates.legacy:
        others = [t for name, t in templates.legacy.items() if name.startswith(MAPPING_PREFIX) and name != ours]
        for name, template in templates.legacy.items():
            if not name.startswith(MAPPING_PREFIX) and not any(overlap(template, other) for other in others):
                yield from legacy_step(name, template, without_ours(pipelines_in(template)))
        yield Step(f"Deletes the template {ours}.", "DELETE", f"/_template/{ours}")


def _drain(engine: Engine) -> None:
    """Waits for the writes that are under way. They may still bring tags, and would fail without their pipeline."""

    def running() -> set[str]:
        reply = engine.request("GET", "/_tasks", actions="indices:data/write/bulk", filter_path="nodes.*.tasks.*.id")
        return {task for node in reply.get("nodes", {}).values() for task in node["tasks"]}

    earlier, deadline = running(), time.monotonic() + DRAIN_SECONDS
    while earlier and time.monotonic() < deadline:
        time.sleep(0.1)
        earlier &= running()


def _unused(engine: Engine) -> Iterator[Step]:
    """Deletes those of our pipelines, and of the components that name them, which nothing refers to any more."""
    templates = Templates(engine)
    parts = {part for template in templates.composable.values() for part in template.get("composed_of", ())}
    bodies: list[dict[str, Any]] = [
        *templates.legacy.values(),
        *(t.get("template", {}) for t in templates.composable.values()),
    ]
    for name, component in templates.components.items():
        if our_pipeline(name) and name not in parts:
            yield Step(f"Deletes the component template {name}.", "DELETE", f"/_component_template/{quoted(name)}")
        else:
            bodies.append(component.get("template", {}))
    indices = engine.request("GET", f"/_all/_settings/{DEFAULT},{FINAL}", expand_wildcards="all")
    pipelines = engine.optional("GET", "/_ingest/pipeline") or {}
    used = {name for body in (*bodies, *indices.values()) for name in pipelines_in(body).values()}
    for name in sorted(filter(our_pipeline, pipelines.keys() - used)):
        if not any(name in str(other) for key, other in pipelines.items() if not key.startswith(PREFIX)):
            yield Step(f"Deletes the ingest pipeline {name}.", "DELETE", f"/_ingest/pipeline/{quoted(name)}")
    if others := sorted(index for index, body in indices.items() if without_ours(pipelines_in(body))):
        log.info("The plugin is still in use, on %s.", listed(others, 5))
