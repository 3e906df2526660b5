"""Our mapping for the indices that will be created under a job's pattern.

An application can create one by copying a tagged document into it. Without a template our field is then mapped as text,
for good. Only one composable template applies to an index, so one of ours would displace the user's. Instead we keep a
legacy template, which applies where no composable one does, and a component that the user's own can include.
"""

import logging
from contextlib import suppress

from tagwright.engine.indices import matches
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.engine.state import state_index
from tagwright.indexing.ingest.index_templates import Template, Templates, overlap
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.field_mapping import missing_mapping, our_mapping

log = logging.getLogger(__name__)

NOTICE = (
    "New indices under the pattern get our mapping: from a template of ours, or from a component that we add to "
    "the composed_of list of your template for them. `tagwright remove` takes both out."
)


def patterns_of(target: str) -> list[str]:
    """The target's patterns, where a template for them would reach no index outside the job."""
    parts = [part.strip() for part in target.split(",")]
    if any(part.startswith("-") for part in parts):
        return []
    return [part for part in parts if "*" in part and part.strip("*")]


def cover(engine: Engine, job: Job) -> list[str]:
    """Returns a warning for each kind of new index that the user has to give our mapping. It can be done again."""
    if not (patterns := patterns_of(job.target)):
        return []
    name, mapping, warnings, templates = _name(job), our_mapping(job.taggers, job.output), [], Templates(engine)
    # Its low order lets any legacy template of the user's overrule it.
    legacy: Template = {"index_patterns": patterns, "order": -1000, "mappings": mapping}

    def lacks(body: Template) -> bool:
        return missing_mapping(body.get("mappings", {}), job.output, job.taggers) is not None

    try:
        if lacks(templates.components.get(name, {}).get("template", {})):
            engine.request("PUT", f"/_component_template/{quoted(name)}", {"template": {"mappings": mapping}})
        displacing = {
            theirs: template for theirs, template in templates.composable.items() if overlap(template, legacy)
        }
        for theirs, template in displacing.items():
            bodies = [*templates.inherited(template), template.get("template", {})]
            if name in template.get("composed_of", ()) or not all(map(lacks, bodies)):
                continue
            within = all(matches(its, patterns) for its in template["index_patterns"])
            if within and not template.get("_meta", {}).get("managed"):
                # First in the list, so that all that the template said before overrules it.
                _compose(engine, theirs, template, [name, *template.get("composed_of", ())])
                log.info("Added the component %s to the index template %s.", name, theirs)
            else:
                warnings.append(
                    f"The index template {theirs} is not the job's alone, so we leave it as it is. Add {name} to its "
                    "composed_of list, or tags that are copied into a new index will be mapped as text."
                )
        free, stored = [ours for ours in patterns if not templates.composable_for(ours)], templates.legacy.get(name, {})
        if free and (stored.get("index_patterns") != free or lacks(stored)):
            engine.request("PUT", f"/_template/{quoted(name)}", legacy | {"index_patterns": free})
    except EngineError as error:
        warnings.append(
            f"Cannot give new indices under {job.target} our mapping. Put what `tagwright mapping` prints in their "
            f"template, or tags that are copied into one will be mapped as text. {error}"
        )
    return warnings


def keep_covered(engine: Engine, job: Job) -> None:
    """For a running feed, since users add and replace their templates. It leaves a job that was never covered."""
    with suppress(EngineError):
        if patterns_of(job.target) and _name(job) in Templates(engine).components:
            cover(engine, job)


def uncover(engine: Engine, job: Job) -> None:
    if not patterns_of(job.target):
        return
    name = _name(job)
    try:
        engine.optional("DELETE", f"/_template/{quoted(name)}")
        for theirs, template in Templates(engine).composable.items():
            if name in (components := template.get("composed_of", ())):
                _compose(engine, theirs, template, [component for component in components if component != name])
        engine.optional("DELETE", f"/_component_template/{quoted(name)}")
    except EngineError as error:
        if error.status != 403:  # A role that may not manage templates has made none.
            raise


def _compose(engine: Engine, name: str, template: Template, components: list[str]) -> None:
    # Elasticsearch adds the dates of creation and change, and refuses to be given them.
    body = {key: value for key, value in template.items() if "_date" not in key} | {"composed_of": components}
    engine.request("PUT", f"/_index_template/{quoted(name)}", body)


def _name(job: Job) -> str:
    return f"{state_index()}-{job.key}"
