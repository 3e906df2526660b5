"""How `backfill` and `run` arrive at a plan: check the target, ask what must be asked, and learn from it if told to."""

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.cli.feed_options import Feeding
from tagwright.cli.feeding import announce, version_question
from tagwright.cli.options import PipelineOptions
from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.engine.rest import Engine
    from tagwright.indexing.jobs.preflight import Plan

log = logging.getLogger(__name__)


def announced_plan(
    engine: "Engine",
    url: str,
    index: str,
    choices: PipelineOptions,
    feeding: Feeding,
    as_json: bool,
    *,
    like: str | None = None,
    may_be_empty: bool = False,
    scratch: Path | None = None,
) -> "Plan":
    """With `scratch`, what is learned goes into that folder instead of one that the user keeps."""
    from tagwright.indexing.jobs import preflight

    if feeding.learn and like:
        raise TagwrightError(f"--like keeps the pipeline of {like}, and --learn makes a new one. Give one of them.")
    check = partial(preflight.plan, engine, index, like=like, may_be_empty=may_be_empty and not feeding.learn)
    plan = check(
        preflight.Choices(*choices), external_versions=feeding.external_versions, ask=version_question(as_json)
    )
    if feeding.learn:
        learned = preflight.Choices(config=str(_learn(engine, url, plan, scratch, as_json)))
        plan = check(learned, external_versions=plan.external_versions, under_any_name=True)
    announce(plan)
    return plan


def _learn(engine: "Engine", url: str, plan: "Plan", scratch: Path | None, as_json: bool) -> Path:
    from tagwright.cli.learn import learn_from, learn_index
    from tagwright.cli.sampling import Source
    from tagwright.indexing.jobs.ownership import index_uuids
    from tagwright.tagging.learning.learned_folder import PIPELINE

    index = plan.target
    # The pipeline is the whole job's, so it is learned from all of the job's documents.
    if plan.job and plan.job.target != index and not plan.takes_name and index_uuids(engine, plan.job.target):
        log.info("%s belongs to the job on %s, which is what we learn from and change.", index, plan.job.target)
        index = plan.job.target
    if scratch is None:
        return learn_index(index, url, plan.pipeline, as_json)
    learn_from(Source(from_index=index, url=url), plan.pipeline, scratch, as_json)
    return scratch / PIPELINE
