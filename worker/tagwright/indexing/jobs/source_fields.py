"""Whether a pipeline's query and fields make sense for a target."""

from collections.abc import Iterable
from typing import Any

from tagwright.engine import reads
from tagwright.engine.indices import mapped_fields
from tagwright.engine.rest import Engine, EngineError
from tagwright.engine.source import read_source
from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import conventional_fields, field_paths, listed
from tagwright.tagging.translations import named_paths


def check_readable(engine: Engine, target: str, pipeline: Pipeline) -> None:
    if (query := pipeline.query) is not None:
        try:
            reads.search(engine, target, query, 0, terminate_after=1, ignore_unavailable=True)
        except EngineError as error:
            if error.status == 400:
                raise TagwrightError(f"The pipeline's query does not work. {error}") from None
    if ours := [name for name in pipeline.source_fields if name.partition(".")[0] == pipeline.output]:
        raise TagwrightError(f"The pipeline reads {ours[0]}, which we write ourselves. Name other fields.")


def check_fields_exist(engine: Engine, target: str, pipeline: Pipeline, mappings: Iterable[dict[str, Any]]) -> None:
    leaves = {path: f.get("type", "object") for m in mappings for path, f in mapped_fields(m) if "properties" not in f}
    paths = [path for path, kind in leaves.items() if kind not in ("object", "nested", "alias")]
    # Below a flat or disabled object, the mapping cannot tell which keys exist.
    opaque = tuple(f"{path}." for path, kind in leaves.items() if kind in ("object", "flattened", "flat_object"))
    # Fields that are in the source but not in the mapping can be read all the same.
    sources = [read_source(hit.source) for hit in reads.sample(engine, target, None, 20)]
    paths = [
        path for path in dict.fromkeys([*paths, *field_paths(sources)]) if path.partition(".")[0] != pipeline.output
    ]
    if not sources and len(paths) <= 1:
        return
    for tagger in pipeline.taggers.values():
        names = tagger.fields or pipeline.fields or conventional_fields(paths)
        absent = (name for name in names if set(paths).isdisjoint(named_paths([name], paths)))
        if missing := [name for name in absent if not name.startswith(opaque)]:
            raise TagwrightError(f"{target} has no field {missing[0]!r}. Its fields: {listed(paths)}.")
