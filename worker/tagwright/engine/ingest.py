"""Ingest pipelines: our plugin's own, and what an index's pipelines can do to a document."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from tagwright.engine.rest import Engine, quoted

PROCESSOR = "tagwright"
PREFIX = "tagwright-ingest"
DEFAULT, FINAL = "index.default_pipeline", "index.final_pipeline"

_OURS = re.compile(rf"{PREFIX}(?P<strict>-strict)?(?:-after-(?P<theirs>.+))?", re.DOTALL)

# These touch only their `field` and `target_field`, and the default target given here.
_PLAIN_PROCESSORS = {"date": "@timestamp", "geoip": "geoip", "user_agent": "user_agent", "uri_parts": "url"} | {
    "fingerprint": "fingerprint",
    **dict.fromkeys(("set", "append", "remove", "rename", "convert", "lowercase", "uppercase", "trim")),
    **dict.fromkeys(("split", "join", "gsub", "bytes", "sort", "urldecode", "html_strip")),
}


class OurPipeline(NamedTuple):
    """Runs the user's pipeline `theirs`, if there is one, and then our processor. Its name says all of that."""

    theirs: str | None
    strict: bool

    @property
    def name(self) -> str:
        return PREFIX + "-strict" * self.strict + (f"-after-{self.theirs}" if self.theirs else "")


def our_pipeline(name: str | None) -> OurPipeline | None:
    match = _OURS.fullmatch(name or "")
    return OurPipeline(match["theirs"], bool(match["strict"])) if match else None


def users_pipeline(name: str | None) -> str | None:
    """The user's own pipeline behind the value of an index's setting, which may name one of ours."""
    if ours := our_pipeline(name):
        return ours.theirs
    return name if name and name != "_none" else None


def only_tags(name: str) -> bool:
    """Whether the pipeline is one of ours that runs no other, and so changes nothing but our field."""
    return bool(our_pipeline(name)) and not users_pipeline(name)


def pipelines_run(settings: Mapping[str, Any], requested: str | None) -> list[str]:
    """The pipelines that a write goes through. One that the request names replaces the index's default."""
    names = (requested or settings.get(DEFAULT), settings.get(FINAL))
    return [name for name in names if name and name != "_none"]


def processors_of(engine: Engine, pipeline: str, callers: Collection[str] = ()) -> list[tuple[str, dict[str, Any]]]:
    """The kind and options of each processor that may run: in failure handlers and called pipelines too.

    A pipeline that cannot be looked into, because it is missing or named by a template, shows as the kind `pipeline`.
    """
    definition = None
    if pipeline not in callers and not re.search(r"{{|[*,]", pipeline):
        definition = (engine.optional("GET", f"/_ingest/pipeline/{quoted(pipeline)}") or {}).get(pipeline)
    if definition is None:
        return [("pipeline", {})]
    found = []
    for kind, options in _within(definition):
        called = kind == "pipeline" and isinstance(options.get("name"), str)
        found += processors_of(engine, options["name"], {*callers, pipeline}) if called else [(kind, options)]
    return found


def _within(holder: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for processor in (*holder.get("processors", ()), *holder.get("on_failure", ())):
        for kind, given in processor.items():
            options = given if isinstance(given, dict) else {"source": given}  # A script's short form.
            yield kind, options
            yield from _within(options)


def holds_our_processor(engine: Engine, pipeline: str) -> bool:
    return bool(our_pipeline(pipeline)) or any(kind == PROCESSOR for kind, _ in processors_of(engine, pipeline))


def may_change(engine: Engine, pipeline: str, fields: Collection[str]) -> bool:
    """False only where the pipeline is certain to leave these fields, and the document's index and id, as they are.

    Our own processor does not count, since it sets the same tags again.
    """
    read = {field.lower() for field in fields}
    return any(_may_change(*found, read) for found in processors_of(engine, pipeline) if found[0] != PROCESSOR)


def _may_change(kind: str, options: Mapping[str, Any], fields: set[str]) -> bool:
    if kind not in _PLAIN_PROCESSORS or options.keys() & {"keep", "exclude_field"}:
        return True
    named = options.get("field", [])
    touched = [*(named if isinstance(named, list) else [named]), options.get("target_field", _PLAIN_PROCESSORS[kind])]
    # A template can name any field, and a leading underscore names metadata such as _index.
    return any(
        "{{" in path
        or path.startswith("_")
        or any(f"{field}.".startswith(f"{path}.") or f"{path}.".startswith(_stem(field)) for field in fields)
        for path in (str(path).lower() for path in touched if path)
    )


def _stem(field: str) -> str:
    """What the paths at or below a field begin with. A name such as `title_*` stands for several."""
    return field.removesuffix("*") if field.endswith("*") else f"{field}."
