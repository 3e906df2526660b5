"""`init --ingest` and `remove`: the user's pipelines and templates, before and after."""

import json

import pytest
from typer.testing import CliRunner

from support.feeds import create, document, facet, put, sources, wrongly_tagged
from support.ingest import Service, attach, timeout
from support.serving import store_job
from tagwright import TagwrightError
from tagwright.cli.main import build
from tagwright.engine.rest import Engine
from tagwright.indexing.curate.removal import remove
from tagwright.indexing.ingest.attaching import check_nodes, service_problem

REDACT = {"processors": [{"gsub": {"field": "text", "pattern": "(?i)secret project", "replacement": "thing"}}]}
SECRET = {"title": "Notes", "text": "The secret project is late. The secret project needs a heat pump."}
STAMPED = {"@timestamp": "2026-01-01"}


@pytest.fixture(scope="module", autouse=True)
def service(node, engine):
    with Service(engine, node.service_port), timeout(engine, "2m"):
        yield


def configuration(engine, name):
    paths = [f"/{kind}/{name}*" for kind in ("_ingest/pipeline", "_index_template", "_component_template", "_template")]
    found = [engine.optional("GET", path) for path in paths]
    templates = [engine.request("GET", f"/_{kind}") for kind in ("component_template", "template")]
    return found, json.dumps(templates).count("tagwright-ingest-mapping")


def pipelines(engine, target):
    found = engine.request("GET", f"/{target}/_settings/index.*_pipeline", flat_settings=True)
    return {tuple(sorted(index["settings"].items())) for index in found.values() if index["settings"]}


def removed(engine, target):
    remove(engine, target, keep_tags=False, during_loads=False, on_page=lambda counts: None)


def assert_redacted_then_tagged(engine, target):
    assert "secret" not in json.dumps(sources(engine, target)) and wrongly_tagged(engine, target) == []


def test_the_command_shows_its_changes_and_makes_them_once(
    engine, engine_url, index_name, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr("tagwright.cli.init.start_logging", lambda as_json: caplog.set_level("INFO", "tagwright"))
    create(engine, index_name)

    def init(*options):
        caplog.clear()
        arguments = ["init", index_name, "--ingest", "--url", engine_url, "--out", str(tmp_path / "p.toml"), *options]
        assert CliRunner().invoke(build(("init",)), arguments, catch_exceptions=False).exit_code == 0
        return caplog.text

    change = f"Sets index.final_pipeline to tagwright-ingest on {index_name}"
    assert change in init("--dry-run") and not pipelines(engine, index_name)
    assert change in (said := init()) and "WARNING" not in said
    assert "Sets" not in init()
    put(engine, index_name, 3)
    assert wrongly_tagged(engine, index_name) == []
    removed(engine, index_name)
    put(engine, index_name, {"new": document(1)})
    assert not pipelines(engine, index_name) and "autotags" not in json.dumps(sources(engine, index_name))


@pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
def test_our_processor_comes_after_a_redacting_one(engine, index_name, setting):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", REDACT)
    create(engine, index_name, settings={setting: index_name})
    before = configuration(engine, index_name), pipelines(engine, index_name)
    attach(engine, index_name)
    put(engine, index_name, dict.fromkeys("12", SECRET))
    assert_redacted_then_tagged(engine, index_name)
    assert configuration(engine, index_name) == before[0]
    removed(engine, index_name)
    assert (configuration(engine, index_name), pipelines(engine, index_name)) == before
    assert index_name not in str(engine.optional("GET", "/_ingest/pipeline/tagwright-ingest*"))


def test_a_processor_that_was_put_before_a_redacting_final_pipeline_adds_no_tags(engine, index_name):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", REDACT)
    create(engine, index_name)
    attach(engine, index_name)
    by_hand = {"default_pipeline": "tagwright-ingest", "final_pipeline": index_name}
    engine.request("PUT", f"/{index_name}/_settings", {"index": by_hand})
    put(engine, index_name, {"1": SECRET})
    assert "secret" not in json.dumps(sources(engine, index_name))


def test_a_default_pipeline_that_sends_some_documents_elsewhere_goes_on_working(engine, index_name):
    away = {"set": {"field": "_index", "value": f"{index_name}-away", "if": "ctx.away == true"}}
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", {"processors": [away]})
    create(engine, index_name, settings={"default_pipeline": index_name})
    attach(engine, index_name)
    put(engine, index_name, {str(n): document(n, away=n == 1) for n in range(4)})
    assert len(sources(engine, index_name)) == 3 and wrongly_tagged(engine, index_name) == []
    assert sources(engine, f"{index_name}-away") == {"1": document(1, away=True)}


@pytest.mark.parametrize("redacting", [None, "template", "component"])
def test_a_data_stream_across_a_rollover(engine, index_name, redacting):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", REDACT)
    settings = {where: {"number_of_replicas": 0} for where in ("template", "component")}
    settings.get(redacting, {})["final_pipeline"] = index_name
    engine.request("PUT", f"/_component_template/{index_name}", {"template": {"settings": settings["component"]}})
    template = {"index_patterns": [f"{index_name}*"], "data_stream": {}, "composed_of": [index_name], "priority": 9}
    engine.request("PUT", f"/_index_template/{index_name}", template | {"template": {"settings": settings["template"]}})
    engine.request("PUT", f"/_data_stream/{index_name}")
    before = configuration(engine, index_name), pipelines(engine, index_name)

    attach(engine, index_name)
    assert attach(engine, index_name).steps == []
    source = (SECRET if redacting else document(1)) | STAMPED
    put(engine, index_name, {"1": source}, op="create")
    engine.request("POST", f"/{index_name}/_rollover")
    put(engine, index_name, dict.fromkeys("23", source), op="create")
    assert service_problem(engine, index_name) is None
    assert_redacted_then_tagged(engine, index_name)
    removed(engine, index_name)
    assert (configuration(engine, index_name), pipelines(engine, index_name)) == before


@pytest.mark.filterwarnings("ignore:.*multiple legacy templates")
@pytest.mark.parametrize("redacting", [False, True])
def test_an_alias_across_a_rollover_without_a_composable_template(engine, index_name, redacting):
    engine.request("PUT", f"/_ingest/pipeline/{index_name}", REDACT)
    if redacting:
        template = {"index_patterns": [f"{index_name}-*"], "settings": {"final_pipeline": index_name}}
        engine.request("PUT", f"/_template/{index_name}", template)
    engine.request("PUT", f"/{index_name}-000001", {"aliases": {index_name: {"is_write_index": True}}})
    before = configuration(engine, index_name), pipelines(engine, index_name)
    attach(engine, index_name)
    assert attach(engine, index_name).steps == []
    engine.request("POST", f"/{index_name}/_rollover")
    put(engine, index_name, {"1": SECRET if redacting else document(1)})
    assert_redacted_then_tagged(engine, f"{index_name}-000002")
    removed(engine, index_name)
    assert (configuration(engine, index_name), pipelines(engine, index_name)) == before


def test_a_facet_that_the_job_gains_reaches_the_template(engine, index_name, tmp_path):
    engine.request("PUT", f"/_index_template/{index_name}", {"index_patterns": [index_name], "data_stream": {}})
    engine.request("PUT", f"/_data_stream/{index_name}")
    attach(engine, index_name)
    (config := tmp_path / "p.toml").write_text('[taggers.keywords]\n[taggers.more]\nmethod = "rake"')
    store_job(engine, index_name, config=str(config))
    engine.request("POST", f"/{index_name}/_rollover")
    put(engine, index_name, {"1": document(1) | STAMPED}, op="create")
    assert facet(engine, index_name, "autotags.more")
    removed(engine, index_name)


def test_under_a_pattern_the_write_that_makes_an_index_is_tagged(engine, index_name):
    attach(engine, f"{index_name}-*", strict=True)
    put(engine, f"{index_name}-tomorrow", 2)
    assert wrongly_tagged(engine, f"{index_name}-tomorrow") == []
    removed(engine, f"{index_name}-*")


def test_a_template_that_makes_other_indices_too_is_named_and_never_made_strict(engine, index_name):
    engine.request("PUT", f"/_index_template/{index_name}", {"index_patterns": [f"{index_name}*"], "data_stream": {}})
    for stream in (index_name, f"{index_name}-other"):
        engine.request("PUT", f"/_data_stream/{stream}")
    with pytest.raises(TagwrightError, match=f"{index_name}-other.*--strict"):
        attach(engine, index_name, strict=True)
    assert f"{index_name}-other" in attach(engine, index_name).warnings[0]
    removed(engine, index_name)


def test_nodes_without_the_plugin_or_its_address_are_named(engine):
    [real] = engine.request("GET", "/_nodes/ingest,settings")["nodes"].values()

    def cluster_with(**other):
        nodes = json.dumps({"nodes": {"a": real, "b": real | {"name": "other"} | other}}).encode()
        return Engine(lambda method, path, *_: nodes if path.startswith("/_nodes") else engine.raw(method, path))

    assert check_nodes(engine) == []
    assert "of other," in check_nodes(cluster_with(settings={}))[0]
    with pytest.raises(TagwrightError, match=r"not on other\."):
        check_nodes(cluster_with(ingest={"processors": [{"type": "set"}]}))
