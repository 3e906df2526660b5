"""What an index's ingest pipelines can do to a document."""

from collections.abc import Collection, Mapping
from typing import Any

from tagwright.engine.rest import Engine, quoted

# These touch only their `field` and `target_field`, and the default target given here.
_PLAIN_PROCESSORS = {"date": "@timestamp", "geoip": "geoip", "user_agent": "user_agent", "uri_parts": "url"} | {
    "fingerprint": "fingerprint",
    **dict.fromkeys(("set", "append", "remove", "rename", "convert", "lowercase", "uppercase", "trim")),
    **dict.fromkeys(("split", "join", "gsub", "bytes", "sort", "urldecode", "html_strip")),
}


def pipelines_run(settings: Mapping[str, Any], requested: str | None) -> list[str]:
    """The pipelines that a write goes through. One that the request names replaces the index's default."""
    names = (requested or settings.get("index.default_pipeline"), settings.get("index.final_pipeline"))
    return [name for name in names if name and name != "_none"]


def may_change(engine: Engine, pipeline: str, fields: Collection[str]) -> bool:
    """False only where the pipeline is certain to leave these fields, and the document's index and id, as they are."""
    definition = (engine.optional("GET", f"/_ingest/pipeline/{quoted(pipeline)}") or {}).get(pipeline)
    return definition is None or _may_change(definition, {field.lower() for field in fields})


def _may_change(holder: Mapping[str, Any], fields: set[str]) -> bool:
    for processor in (*holder.get("processors", ()), *holder.get("on_failure", ())):
        for kind, options in processor.items():
            if (
                kind not in _PLAIN_PROCESSORS
                or options.keys() & {"keep", "exclude_field"}
                or _may_change(options, fields)
            ):
                return True
            named = options.get("field", [])
            touched = [
                *(named if isinstance(named, list) else [named]),
                options.get("target_field", _PLAIN_PROCESSORS[kind]),
            ]
            for path in (str(path).lower() for path in touched if path):
                # A template can name any field, and a leading underscore names metadata such as _index.
                if (
                    "{{" in path
                    or path.startswith("_")
                    or any(f"{a}.".startswith(f"{b}.") for f in fields for a, b in ((f, path), (path, f)))
                ):
                    return True
    return False
