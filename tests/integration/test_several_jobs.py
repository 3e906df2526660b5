"""One name for indices that belong to different jobs. Each index keeps to its own job's pipeline and declarations."""

import pytest

from support.feeds import HereRunner, backfill, document, keywords, put, writes, wrongly_tagged
from tagwright.engine.reads import sample
from tagwright.indexing.curate import removal
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.curate.objections import CorrectionError
from tagwright.indexing.feed.second_try import retry
from tagwright.indexing.jobs.ownership import change_job, find_job, index_uuids
from tagwright.indexing.jobs.standing import job_status
from tagwright.indexing.work import Counts
from tagwright.indexing.write import failures


@pytest.fixture
def names(engine, index_name):
    """The pattern, and its two indices."""
    first, second = f"{index_name}-a", f"{index_name}-b"
    for index, top in ((first, 1), (second, 2)):
        put(engine, index, 3)
        backfill(engine, index, top=top)
    return f"{index_name}-*", first, second


def test_retry_tags_by_each_indexs_own_pipeline(engine, names):
    pattern, _, second = names
    put(engine, second, {"late": document(7)})
    (hit,) = sample(engine, second, {"ids": {"values": ["late"]}}, 1)
    untagged = [failures.Untagged(hit, "failed", "Its worker died.")]
    failures.record(engine, find_job(engine, second).key, index_uuids(engine, second)[second], untagged)
    assert retry(engine, find_job(engine, pattern), pattern, HereRunner(engine)) == Counts(tagged=1)
    assert not wrongly_tagged(engine, second, top=2)


def test_status_calls_neither_outdated(engine, names):
    assert [index.outdated for index in job_status(engine, names[0]).indices] == [False, False]


def test_remove_keeps_to_each_jobs_external_versions(engine, names):
    pattern, first, second = names
    change_job(engine, find_job(engine, second).key, lambda job: setattr(job, "external_versions", "repeated"))
    before = writes(engine, second)
    _, left = removal.remove(engine, pattern, keep_tags=False, during_loads=False, on_page=lambda counts: None)
    assert (list(left), writes(engine, second)) == ([second], before)
    assert not any(keywords(engine, first).values())


def test_a_correction_that_would_reach_only_one_job_is_refused(engine, names):
    pattern, first, second = names
    curation = Curation(engine, pattern)
    with pytest.raises(CorrectionError, match=f"{second} belongs to the job on"):
        curation.add(second, "1", None, "keywords", "pick")
    with pytest.raises(CorrectionError, match=f"{second} belongs to the job on"):
        curation.block("keywords", "solar panel")
    assert curation.add(first, "1", None, "keywords", "pick").job == find_job(engine, first).key
