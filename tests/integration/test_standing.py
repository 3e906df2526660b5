"""What `status` says of a job."""

from support.commands import run_here
from support.corpus import corpus, write_lines
from support.feeds import backfill, document, put
from tagwright.indexing.jobs.standing import job_status


def standing(engine, target):
    found = job_status(engine, target)
    parts = found.tagged, found.without_tags, found.pending, found.failed + found.skipped
    assert sum(parts) == found.documents
    return found.state, parts


def test_each_document_is_counted_once(engine, index_name):
    put(engine, index_name, 5)
    put(engine, index_name, {"empty": {"text": ""}})
    assert standing(engine, index_name) == ("no job", (0, 0, 6, 0))
    backfill(engine, index_name)
    assert standing(engine, index_name) == ("up to date", (5, 1, 0, 0))
    put(engine, index_name, {"1": {"doc": {"text": "Glacier melt."}}}, op="update")
    put(engine, index_name, {"new": document(7), "theirs": document(8, autotags={"_details": {"format": 99}})})
    assert standing(engine, index_name) == ("waiting", (4, 1, 3, 0))
    backfill(engine, index_name)
    assert standing(engine, index_name) == ("incomplete", (6, 1, 0, 1))


def test_a_blocked_or_closed_index_is_never_up_to_date(engine, engine_url, index_name):
    pattern, first, second = (f"{index_name}-{end}" for end in "*12")
    for name in (first, second):
        put(engine, name, 2)
    backfill(engine, pattern)
    engine.request("POST", f"/{first}/_close")
    assert job_status(engine, pattern).summary == "Paused on 1 of 2 indices"
    printed = run_here("status", first, "--url", engine_url).stdout
    assert ("state      Paused\n" in printed, f"{first} is closed" in printed) == (True, True)
    engine.request("PUT", f"/{second}/_settings", {"blocks.write": True})
    assert standing(engine, second) == ("paused", (2, 0, 0, 0))


def test_it_suggests_learning_again_when_new_documents_fit_no_topic(engine, index_name, tmp_path):
    run_here("learn", write_lines(tmp_path / "sample.jsonl", corpus(200)), "--out", tmp_path / "learned")
    put(engine, index_name, {f"like-{n}": source for n, source in enumerate(corpus(60, seed=1))})
    backfill(engine, index_name, config=str(tmp_path / "learned" / "pipeline.toml"))
    assert job_status(engine, index_name).notices == []
    put(engine, index_name, {f"other-{n}": {"text": f"Glacier melt raises sea levels, by {n} mm."} for n in range(60)})
    backfill(engine, index_name)
    (notice,) = job_status(engine, index_name).notices
    assert "of the 120 newest documents fit no topic" in notice
    assert f"backfill {index_name} --learn" in notice
