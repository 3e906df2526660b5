"""`init --ingest`: what it takes to have a target's writes tagged by the ingest plugin."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tagwright.engine import dialect, shards
from tagwright.engine.indices import all_settings
from tagwright.engine.ingest import PROCESSOR, our_pipeline
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.errors import TagwrightError
from tagwright.indexing.ingest.placing import Step, definition, index_step, placed
from tagwright.indexing.ingest.rollovers import Rollovers, successors
from tagwright.indexing.jobs import ownership, preflight
from tagwright.indexing.write.field_mapping import our_mapping
from tagwright.tagging.documents import listed


class Attachment(NamedTuple):
    """The changes to make after the job and the mapping are stored, and what a person should know of them."""

    steps: list[Step]
    warnings: list[str]


def prepare(engine: Engine, plan: preflight.Plan, strict: bool = False) -> Attachment:
    """Changes nothing. With `strict`, a document that cannot be tagged will be refused."""
    warnings = check_nodes(engine)
    if plan.pipeline.query is not None:
        raise TagwrightError(
            "The pipeline has a query, and only an indexed document can be matched against it. Take the query out, "
            "or use `tagwright run`."
        )
    indices = {name: settings for name, settings in plan.indices.items() if name not in plan.refused}
    if strict and any(
        view.filter for view in shards.views(engine, plan.job.target if plan.job else plan.target).values()
    ):
        raise TagwrightError("The job is on a filtered alias, so --strict would refuse the index's other documents.")
    wanted = {name: placed(engine, settings, strict) for name, settings in indices.items()}
    pipelines = {name for settings in wanted.values() for name in settings.values()}
    steps = [step for name in sorted(indices) for step in index_step(name, indices[name], wanted[name])]
    if names := successors(engine, plan.target, indices):
        key = plan.job.key if plan.job else ownership.job_key(plan.target)
        rollovers = Rollovers(engine, key, our_mapping(plan.pipeline.facets, plan.pipeline.output), strict)
        rollovers.cover(names)
        warnings += _shared_templates(engine, plan, rollovers.shared, strict)
        steps, pipelines = rollovers.steps + steps, pipelines | rollovers.pipelines
    stored = [step for name in sorted(filter(None, pipelines)) for step in _pipeline_step(engine, name)]
    return Attachment(stored + steps, warnings)


def attach(engine: Engine, plan: preflight.Plan, strict: bool = False) -> None:
    """The job and the mapping come first, so that the processor never meets an index without them."""
    preflight.begin_inline(engine, plan)
    # Worked out again, so that no change which was made since a person read the steps is overwritten.
    now = {name: settings for name, settings in all_settings(engine, plan.target).items() if name in plan.indices}
    for step in prepare(engine, replace(plan, indices=now), strict).steps:
        step.take(engine)


def check_nodes(engine: Engine) -> list[str]:
    """Fails where the cluster cannot run our processor. Gives warnings."""
    wanted = ",".join(f"nodes.*.{part}" for part in ("name", "roles", "ingest.processors", "settings.tagwright"))
    nodes = engine.request("GET", "/_nodes/ingest,settings", filter_path=wanted)["nodes"].values()
    # The engine stores a pipeline only if every node knows its processors, whatever the node's roles.
    if lacking := sorted(
        n["name"] for n in nodes if {"type": PROCESSOR} not in n.get("ingest", {}).get("processors", ())
    ):
        # Asked only now, since an OpenSearch in compatibility mode passes for Elasticsearch.
        if len(lacking) == len(nodes) and dialect.is_elasticsearch(engine):
            raise TagwrightError(
                "The plugin is for OpenSearch. Use `tagwright run`, or another way in docs/guides/ingestion.md."
            )
        raise TagwrightError(
            f"The tagwright plugin is not on {listed(lacking)}. Build it with `tagwright plugin OPENSEARCH_HOME`, "
            "install it on every node, and restart them."
        )
    if not (ingesting := [node for node in nodes if "ingest" in node["roles"]]):
        raise TagwrightError("No node has the role `ingest`, so a pipeline would fail every write. Give it to one.")
    unset = sorted(node["name"] for node in ingesting if "url" not in node.get("settings", {}).get("tagwright", {}))
    return [f"Set tagwright.url in the opensearch.yml of {listed(unset)}, or nothing is tagged there."] if unset else []


def service_problem(engine: Engine, target: str) -> str | None:
    """Why the node that we speak to could not tag a document just now. Nothing is indexed."""
    trial = {"pipeline": {"processors": [{PROCESSOR: {"strict": True}}]}, "docs": [{"_index": target, "_source": {}}]}
    try:
        [result] = engine.request("POST", "/_ingest/pipeline/_simulate", trial, wait=60)["docs"]
    except EngineError as error:
        return str(error)
    return str(result["error"]["root_cause"][0]["reason"]) if "error" in result else None


def _pipeline_step(engine: Engine, name: str) -> list[Step]:
    if not (ours := our_pipeline(name)):
        return []
    path = f"/_ingest/pipeline/{quoted(name)}"
    if (engine.optional("GET", path) or {}).get(name) == (body := definition(ours)):
        return []
    what = f"runs your {ours.theirs}, unchanged, and then our processor" if ours.theirs else "holds our processor"
    return [Step(f"Stores the ingest pipeline {name}, which {what}.", "PUT", path, body)]


def _shared_templates(engine: Engine, plan: preflight.Plan, patterns: Mapping[str, Any], strict: bool) -> list[str]:
    warnings = []
    for template, its_patterns in patterns.items():
        made = ownership.index_uuids(engine, ",".join(its_patterns))
        tagged = all_settings(engine, plan.target, "index.uuid").keys() | ownership.owning_jobs(engine, made).keys()
        if others := sorted(made.keys() - tagged):
            shared = f"The template {template} also makes indices that have no job, such as {others[0]}"
            if strict:
                raise TagwrightError(f"{shared}, and --strict would refuse their writes. Give {plan.target} its own.")
            warnings.append(f"{shared}. Their successors will get our mapping and processor, and stay untagged.")
    return warnings
