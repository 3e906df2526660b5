"""`tagwright mapping`: our mapping, for the user's own index templates."""

import json

from tagwright.cli.options import Config, MethodName, Model


def mapping(config: Config = None, method: MethodName = None, model: Model = None) -> None:
    """Print our mapping as a component template, for PUT _component_template/tagwright."""
    from tagwright.indexing.write.field_mapping import our_mapping
    from tagwright.tagging.config.pipeline import Pipeline

    # With no pipeline named, the template serves all the usual facets.
    pipeline = Pipeline.from_options(config, None, method, model)
    facets = pipeline.facets if config or method or model else ("keywords", "topics", "categories")
    print(json.dumps({"template": {"mappings": our_mapping(facets, pipeline.output)}}, indent=2, ensure_ascii=False))
