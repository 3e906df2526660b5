"""A new classifier for an index, from what people have corrected there and what the job's present model knows."""

from functools import cached_property
from pathlib import Path

import msgspec

from tagwright.engine.rest import Engine
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.corrected_labels import CorrectedLabels
from tagwright.indexing.jobs.ownership import find_job, job_pipeline
from tagwright.indexing.jobs.sample import index_sample
from tagwright.tagging import training
from tagwright.tagging.categories.review.present_model import PresentModel, is_classifier
from tagwright.tagging.categories.teaching.course import FEWEST_TO_COMPARE, Course
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.config.settings import TaggerSettings, as_table
from tagwright.tagging.examples import ExampleReader, Sample
from tagwright.tagging.method import Progress
from tagwright.tagging.model_folder import Manifest, read_manifest
from tagwright.tagging.registry import method_type

MOST_DOCUMENTS = 100_000
READING_KEYS = {"query", "language", "language_field", "output"}


class Predecessor:
    """What an index's job has for one tagger. Without a `tagger`, that is its only classifier, or else `categories`."""

    def __init__(self, engine: Engine, target: str, tagger: str | None = None) -> None:
        self.engine, self.target, self.job = engine, target, find_job(engine, target)
        made = Curation(engine, target).corrections() if self.job else []
        facets = self.job.taggers if self.job else []
        if tagger and self.job and tagger not in facets:
            raise TagwrightError(f"There is no tagger {tagger!r}. Choose from: {', '.join(facets)}.")
        self.tagger = tagger or self._only_classifier(any(one.id for one in made))
        self.labels = CorrectedLabels(made, self.tagger)

    def _only_classifier(self, corrected: bool) -> str:
        if not self.job or "categories" in self.job.taggers:
            return "categories"
        tables = self.job.pipeline["taggers"]
        names = [name for name, table in tables.items() if method_type(table["method"]).kind == "categories"]
        if len(names) > 1 and corrected:
            raise TagwrightError(f"Say whose corrections to learn: --tagger {' or --tagger '.join(names)}.")
        return names[0] if names else "categories"

    @cached_property
    def pipeline(self) -> Pipeline | None:
        return job_pipeline(self.engine, self.job) if self.job else None

    @cached_property
    def model(self) -> PresentModel | None:
        settings = self.pipeline.taggers.get(self.tagger) if self.pipeline else None
        return PresentModel(settings, self.labels.merged) if settings and is_classifier(settings) else None

    def reading(self) -> Pipeline:
        """A pipeline that reads documents as the tagger does."""
        if not self.job:
            return Pipeline.from_dict({})
        stored = self.job.pipeline
        keys = {key: value for key, value in stored.items() if key in READING_KEYS}
        fields = stored["taggers"].get(self.tagger, {}).get("fields") or self.job.fields
        return Pipeline.from_dict(keys).with_fields(fields)

    def sample(self, reader: ExampleReader, most: int, query: str | None, progress: Progress) -> Sample:
        present = self.model if self.labels.places else None
        return index_sample(self.engine, self.target, reader, most, query, self.tagger, progress, present)

    def room(self, most: int) -> int:
        """How many documents to read where only corrections and the present model give labels."""
        if (found := len(self.labels.ids)) < FEWEST_TO_COMPARE:
            raise TagwrightError(
                f"{self.target} has corrections of {self.tagger!r} on {found} documents, and learning from them takes "
                f"{FEWEST_TO_COMPARE}. Review more on the search page, or give --labels FIELD or --names NAMES."
            )
        return min(most, len(self.labels.places) + (self.model.most if self.model else 0))


def retrain(
    engine: Engine, target: str, tagger: str, out: Path, progress: Progress = lambda step, done, total: None
) -> Manifest:
    """Write a `linear` model to `out`, with a `comparison` in its summary. The job stays as it is."""
    before = Predecessor(engine, target, tagger)
    settings = before.pipeline.taggers.get(tagger) if before.pipeline else None
    reader = ExampleReader(before.reading(), settings.prefer if settings else None, negatives=True, unlabelled=True)
    found = before.sample(reader, before.room(MOST_DOCUMENTS), None, progress)
    course = Course(found.examples, before.model, "linear", training.training_options("linear", {}), progress)
    manifest = course.train(out, reader.pipeline.fields, before.model)
    warnings = [*found.warnings, *manifest.summary["warnings"]]
    return msgspec.structs.replace(manifest, summary=manifest.summary | {"warnings": warnings})


def with_model(pipeline: Pipeline, tagger: str, model: Path) -> Pipeline:
    """The pipeline with a trained model in one tagger. The settings that the model's method has too are kept."""
    method = read_manifest(model).method
    kept = {*TaggerSettings.model_fields, *method_type(method).options_type.model_fields}
    table = {key: value for key, value in as_table(pipeline.taggers[tagger], Path).items() if key in kept}
    new = Pipeline.from_dict({"taggers": {tagger: table | {"method": method, "model": model}}})
    return pipeline.model_copy(update={"taggers": pipeline.taggers | new.taggers})
