"""`--learn` and `learn --index` on a real index."""

import json

import pytest

from support.corpus import corpus
from support.feeds import backfill, facet, put, writes
from support.sample_index import tagwright
from tagwright.cli.feed_options import Feeding
from tagwright.cli.learn import learn
from tagwright.cli.options import PipelineOptions
from tagwright.cli.planning import announced_plan
from tagwright.cli.sampling import Source
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.ownership import find_job


@pytest.fixture
def index(engine, index_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(engine, index_name, {one["id"]: one for one in corpus(180)})
    engine.request("PUT", f"/{index_name}/_alias/{index_name}-alias", {"filter": {"match": {"labels": "sport space"}}})
    return index_name


def test_backfill_learns_and_keeps_other_taggers_and_corrections(engine, engine_url, index, tmp_path):
    (config := tmp_path / "p.toml").write_text("[taggers.keywords]\n[taggers.best]\ntop = 1\n")
    backfill(engine, index, config=str(config))
    best, blocked = facet(engine, index, "autotags.best"), next(iter(facet(engine, index)))
    Curation(engine, index).block("keywords", blocked)
    output = tagwright("backfill", index, "--learn", "--url", engine_url, "--settle", 0, "--workers", 1)
    assert "Topics of 180 documents" in output and "try --learn" not in output
    assert (tmp_path / f"{index}-learned/pipeline.toml").is_file()
    assert len(facet(engine, index, "autotags.topics")) >= 2
    assert facet(engine, index, "autotags.best") == best
    assert facet(engine, index) and blocked not in facet(engine, index)


def test_under_another_name_the_whole_job_is_learned_and_a_trial_keeps_nothing(
    engine, engine_url, index, tmp_path, capsys
):
    backfill(engine, index)
    before = find_job(engine, index).config, writes(engine, index)
    arguments = f"{index}-alias", PipelineOptions(), Feeding(learn=True), True
    plan = announced_plan(engine, engine_url, *arguments, scratch=tmp_path / "scratch")
    assert (json.loads(capsys.readouterr().out)["documents"], list(plan.pipeline.facets)) == (
        180,
        ["keywords", "topics"],
    )
    assert (find_job(engine, index).config, writes(engine, index)) == before
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"]


@pytest.mark.parametrize(("name", "query", "read"), [("{}-alias", None, 120), ("{}", "NOT labels:sport", 120)])
def test_an_alias_and_a_query_limit_what_is_read(engine_url, index, tmp_path, capsys, name, query, read):
    learn(tmp_path / "out", Source(from_index=name.format(index), url=engine_url, query=query), as_json=True)
    assert json.loads(capsys.readouterr().out)["documents"] == read
    assert ("goalkeeper" if query else "garlic") not in (tmp_path / "out/topics.csv").read_text().lower()
