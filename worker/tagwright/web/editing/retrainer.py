"""Trains a classifier on people's reviews, in the background, and gives the job the new model when asked."""

import logging
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from tagwright import locations
from tagwright.engine.stored_files import MAX_FILE_BYTES
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs import ownership, preflight
from tagwright.web.problems import crash_report
from tagwright.web.served_index import ServedIndex

log = logging.getLogger(__name__)


class Scores(BaseModel):
    precision: float
    recall: float
    f1: float


class Comparison(BaseModel):
    reviewed: int = Field(description="The documents that both models are judged on.")
    before: Scores
    after: Scores = Field(description="Cross-validated: no document is judged by a model that learned from it.")


class Retraining(BaseModel):
    state: Literal["none", "training", "trained", "failed", "applied"] = "none"
    tagger: str | None = None
    step: str | None = Field(None, description="What training is at, or why it failed.")
    comparison: Comparison | None = None
    warnings: list[str] = []


class Retrainer:
    """Keeps one new model at a time."""

    def __init__(self, served: ServedIndex) -> None:
        self._served = served
        self._turn = threading.Lock()
        self._draft: tempfile.TemporaryDirectory[str] | None = None
        self.now = Retraining()

    def start(self, tagger: str) -> None:
        with self._turn:
            if self.now.state != "training":
                self.now = Retraining(state="training", tagger=tagger)
                threading.Thread(target=self._train, args=(tagger,), name="retraining", daemon=True).start()

    def apply(self, retag: bool) -> None:
        """New and edited documents get the model's tags. With `retag`, the job's feed gives them to the others too."""
        from tagwright.indexing.jobs.retraining import with_model

        engine, target = self._served.engine, self._served.target
        with self._turn:
            job = ownership.find_job(engine, target)
            if self.now.state != "trained" or not (job and self.now.tagger and self._draft):
                raise TagwrightError("There is no new model to apply. Retrain first.")
            model = Path(self._draft.name, "model")
            if any(file.stat().st_size > MAX_FILE_BYTES for file in model.rglob("*")):
                # Too large to be stored in the cluster, so the job will name its path, which has to last.
                model = shutil.copytree(model, locations.cache("models") / model.parent.name, dirs_exist_ok=True)
            pipeline = with_model(ownership.job_pipeline(engine, job), self.now.tagger, model)
            (config := Path(self._draft.name, "pipeline.toml")).write_text(pipeline.to_toml(), encoding="utf-8")
            plan = preflight.plan(engine, target, preflight.Choices(config=str(config)))
            preflight.begin(engine, plan, retag=retag, during_loads=job.during_loads)
            self.now = self.now.model_copy(update={"state": "applied"})
        self._served.forget()

    def _train(self, tagger: str) -> None:
        def report(step: str, done: int, total: int) -> None:
            self.now.step = step

        try:
            from tagwright.indexing.jobs.retraining import retrain

            if self._draft:
                self._draft.cleanup()
            self._draft = tempfile.TemporaryDirectory(prefix="tagwright-retrained-")
            out = Path(self._draft.name, "model")
            summary = retrain(self._served.engine, self._served.target, tagger, out, report).summary
            details = {key: summary[key] for key in ("comparison", "warnings") if key in summary}
            self.now = Retraining(state="trained", tagger=tagger, **details)
        except TagwrightError as error:
            self.now = Retraining(state="failed", tagger=tagger, step=str(error))
        except Exception as error:
            log.exception("Retraining failed.")
            self.now = Retraining(state="failed", tagger=tagger, step=crash_report(error))
