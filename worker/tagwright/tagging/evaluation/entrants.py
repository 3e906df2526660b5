"""The taggers to compare, each as a pipeline of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.config.settings import TaggerSettings, needs_model
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.registry import method_type


class Entrant(NamedTuple):
    name: str
    tagger: str
    pipeline: Pipeline
    field: str

    @property
    def settings(self) -> TaggerSettings:
        return self.pipeline.taggers[self.tagger]


def entrants(
    configs: Sequence[str],
    methods: Sequence[str],
    models: Sequence[Path],
    fields: str | None = None,
    top: int | None = None,
    vocabulary: Path | None = None,
    job: Pipeline | None = None,
) -> list[Entrant]:
    """Every tagger of every config, then each method and model laid over the first config, or over the job's."""
    found: list[Entrant] = []

    def enter(name: str, tagger: str, pipeline: Pipeline) -> None:
        # Copying people's tags would be copying the answers.
        alone = {tagger: pipeline.taggers[tagger].model_copy(update={"prefer": None})}
        for field in alone[tagger].fills or (tagger,):
            own = f"{name}: {field}" if alone[tagger].fills else name
            taken = sum(entrant.name.partition(" #")[0] == own for entrant in found)
            unique = f"{own} #{taken + 1}" if taken else own
            found.append(Entrant(unique, tagger, pipeline.model_copy(update={"taggers": alone}), field))

    whole: Sequence[str | None] = configs if configs or methods or models else [None]
    for config in whole:
        pipeline = Pipeline.from_options(config, fields, top=top, vocabulary=vocabulary, base=job)
        for tagger, settings in pipeline.taggers.items():
            name = _config_name(Path(config)) if config else settings.method
            enter(name if len(pipeline.taggers) == 1 else f"{name}: {tagger}", tagger, pipeline)

    base = Pipeline.from_options(configs[0] if configs else None, fields, base=job)
    trained = {model: read_manifest(model).method for model in models}
    # `--method linear --model DIR` is one entrant. `--method auto --model DIR` sets two rankers against each other.
    choices: list[tuple[str, Path | None]] = [
        (method, None) for method in methods if method not in trained.values() or not needs_model(method)
    ]
    for method, model in (*choices, *((method, model) for model, method in trained.items())):
        options = dict(Pipeline.from_options(None, None, method, model).taggers)
        kind = method_type(method).kind
        own = next((one for one in base.taggers.values() if one.kind == kind), None)
        if own:
            options[kind] = own.model_copy(update={"method": method, "options": options[kind].options})
        pipeline = Pipeline.from_options(base.model_copy(update={"taggers": options}), top=top, vocabulary=vocabulary)
        enter(f"{method} ({model.resolve().name})" if model else method, kind, pipeline)
    return found


def _config_name(path: Path) -> str:
    """Each folder that `learn` writes has a pipeline.toml, so there the folder is what tells them apart."""
    return path.resolve().parent.name if path.name == "pipeline.toml" else path.stem
