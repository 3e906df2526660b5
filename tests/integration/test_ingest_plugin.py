"""The processor at work: on the tests' own node, and on the older OpenSearch of the two-node cluster."""

import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import trustme

from support.cleanup import delete_all_named
from support.feeds import backfill, create, document, keywords, raw_source, sources, writes, wrongly_tagged
from support.ingest import Service, attach, timeout, wait_for_service
from tagwright.engine.rest import EngineError
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.ingest.attaching import service_problem

PLAIN = "tagwright-ingest"


@pytest.fixture(scope="module", params=["node", "cluster"])
def place(request, node, module_index_name):
    """A node, the service beside it, and an index whose job reads the conventional fields."""
    its = node if request.param == "node" else request.getfixturevalue("cluster").first
    engine, index = its.engine(), f"{module_index_name}-shared"
    create(engine, index, 2)
    attach(engine, index)
    with Service(engine, its.service_port) as service, timeout(engine, "2m"):
        wait_for_service(engine, index)
        yield SimpleNamespace(engine=engine, index=index, service=service)
    delete_all_named(engine, module_index_name)


@pytest.fixture
def host(place):
    """The engine of `place`."""
    yield place.engine
    place.service.tamper, place.service.stalled = None, False


@pytest.fixture
def name(host, index_name):
    yield index_name
    delete_all_named(host, index_name)


@pytest.fixture
def index(host, name):
    create(host, name, 2, dynamic=False, properties={"title": {"type": "text"}})
    attach(host, name)
    return name


def bulk(engine, target, documents, op="index", **params):
    """Each item's status. `documents` maps ids to sources, which may be bytes."""
    lines = [line for id, source in documents.items() for line in ({op: {"_id": id}}, source)]
    body = b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in lines)
    return [
        item[op]["status"] for item in engine.request("POST", f"/{target}/_bulk", body, wait=300, **params)["items"]
    ]


def some(count, first=0):
    return {str(number): document(number) for number in range(first, first + count)}


def test_every_kind_of_write_gets_the_workers_tags(host, index):
    assert set(bulk(host, index, some(600))) == {201}
    host.request("PUT", f"/{index}/_doc/routed", document(1), routing="r")
    host.request("POST", f"/{index}/_doc", {"Title": "神经网络", "Body": ["神经网络是机器学习的一种模型。", 1.10]})
    host.request("PUT", f"/{index}/_doc/stale", document(2, autotags={"keywords": ["stale"], "old": ["gone"]}))
    for version in (7, 8):
        host.request("PUT", f"/{index}/_doc/external", document(version), version=version, version_type="external")
    create(host, f"{index}-old")
    bulk(host, f"{index}-old", some(5, 600), refresh=True)
    host.request("POST", "/_reindex", {"source": {"index": f"{index}-old"}, "dest": {"index": index}}, wait=120)

    assert len(found := sources(host, index)) == 609 and wrongly_tagged(host, index) == []
    assert "old" not in found["stale"]["autotags"]
    assert host.request("GET", f"/{index}/_doc/external")["_version"] == 8
    host.request("PUT", f"/{index}/_doc/half", b'{"title":"Heat pumps \\ud83d"}', refresh=True)
    before = writes(host, index)
    assert backfill(host, index).tagged == 0
    assert writes(host, index) == before


def test_the_application_gets_no_conflicts(host, index):
    written = host.request("PUT", f"/{index}/_doc/1", document(1))
    bulk(host, index, some(20, 2))
    assert backfill(host, index).tagged == 0
    condition = {"if_seq_no": written["_seq_no"], "if_primary_term": written["_primary_term"]}
    host.request("PUT", f"/{index}/_doc/1", document(0), refresh=True, **condition)
    with pytest.raises(EngineError, match="409"):
        host.request("PUT", f"/{index}/_doc/1", document(0), **condition)
    script = {"script": {"source": "ctx._source.title = 'Tidal power'"}}
    host.request("POST", f"/{index}/_refresh")
    done = host.request("POST", f"/{index}/_update_by_query", script, wait=120)
    assert (done["updated"], done["version_conflicts"]) == (21, 0)
    assert wrongly_tagged(host, index) == []


def test_only_what_the_job_reads_leaves_the_node_and_a_changed_job_is_followed(place, host, name, tmp_path):
    create(host, name, dynamic=False)
    (config := tmp_path / "p.toml").write_text('output = "labels"\nfields = ["head", "parts.text"]\n[taggers.keywords]')
    attach(host, name, config=str(config))
    parts = [{"text": "A heat pump.", "pay": "SECRET"}, {"text": {"inner": "SECRET"}}]
    source = {"head": "Heat pumps", "parts": parts, "parts.text": "It is quiet.", "title": "SECRET", "note": "Reefs"}
    place.service.requests.clear()
    host.request("PUT", f"/{name}/_doc/1", source)
    assert b"SECRET" not in b"".join(place.service.requests) and b"Reefs" not in b"".join(place.service.requests)
    assert sources(host, name)["1"]["labels"]["keywords"][0] == "heat pump"
    assert backfill(host, name).tagged == 0

    attach(host, name, fields="note")
    deadline = time.monotonic() + 60
    while sources(host, name)["1"]["labels"]["keywords"] != ["reef"]:
        assert time.monotonic() < deadline
        host.request("PUT", f"/{name}/_doc/1", source)


def test_a_wildcard_brings_the_fields_of_each_language_and_no_others(place, host, name):
    create(host, name, dynamic=False)
    attach(host, name, fields="title_*,text.*")
    documents = {
        "en": {"title_en": "Heat pumps", "title_note": "SECRET", "text": {"en": "A heat pump.", "draft": "SECRET"}},
        "de": {"title_de": "Wärmepumpen", "text.de": "Die Wärmepumpe heizt das Haus."},
    }
    place.service.requests.clear()
    for id, source in documents.items():
        host.request("PUT", f"/{name}/_doc/{id}", source)
    assert b"SECRET" not in b"".join(place.service.requests)
    assert all(keywords(host, name).values()) and wrongly_tagged(host, name, fields="title_*,text.*") == []


def test_corrections_apply_and_simulate_shows_them(host, index):
    Curation(host, index).merge("keywords", "heat pump", "Heating")
    source = {"title": "Heat pumps", "text": "A heat pump."}
    trial = {"docs": [{"_index": index, "_source": source}]}

    def simulated():
        [result] = host.request("POST", f"/_ingest/pipeline/{PLAIN}/_simulate", trial)["docs"]
        return result["doc"]["_source"]["autotags"]

    assert simulated()["keywords"][0] == "Heating"
    host.request("PUT", f"/{index}/_doc/1", source)
    assert sources(host, index)["1"]["autotags"] == simulated()


def test_a_pipelines_usual_harms_are_kept_off(host, index):
    numbers = ['"price":1.10', '"long":0.12345678901234567890123', '"list":[1e2,-0,2.50]', '"deep":[{"tiny":0.00001}]']
    exact = f'{{"title":"Heat pumps",{",".join(numbers)}}}'.encode()
    documents = {"1": exact, "2": b'{"a":1,"a":2}', "3": b"[]", "4": b'{"_routing":"x"}', "5": document(5)}
    assert bulk(host, index, documents) == [201, 400, 400, 400, 201]
    host.request("PUT", f"/{index}/_doc/6", exact)
    for id in "16":
        assert [number for number in numbers if number.encode() not in raw_source(host, index, id)] == []
    assert wrongly_tagged(host, index) == []

    before = keywords(host, index)["5"]
    assert bulk(host, index, {"5": {"doc": {"title": "Tidal power"}, "doc_as_upsert": True}}, "update") == [200]
    assert keywords(host, index)["5"] == before

    away = {"set": {"field": "_index", "value": f"{index}-away", "if": "ctx.away == true"}}
    host.request("PUT", f"/_ingest/pipeline/{index}", {"processors": [away]})
    assert bulk(host, index, some(3, 10) | {"9": {"away": True}}, pipeline=index) == [201] * 4


def test_in_a_users_own_pipeline_under_a_condition(host, index):
    host.request("PUT", f"/{index}/_settings", {"index.final_pipeline": None})
    processors = [{"tagwright": {"if": "ctx.skip != true"}}, {"set": {"field": "seen", "value": True}}]
    host.request("PUT", f"/_ingest/pipeline/{index}", {"processors": processors})
    assert set(bulk(host, index, some(100) | {"skip": document(1, skip=True)}, pipeline=index)) == {201}
    assert wrongly_tagged(host, index) == ["skip"]
    assert all(source["seen"] for source in sources(host, index).values())
    with pytest.raises(EngineError, match="url"):
        host.request("PUT", f"/_ingest/pipeline/{index}", {"processors": [{"tagwright": {"url": "elsewhere"}}]})


INTO_THE_TITLE = itertools.cycle(
    [{"selection": {"output": "title", "paths": [], "any_case": []}}, {"values": [{"_details": {}}] * 3}]
)
WRONG = {
    "an error": lambda reply: (500, b""),
    "a page": lambda reply: (200, b"<html>"),
    "another API": lambda reply: (200, {"ok": True}),
    "too few values": lambda reply: (200, reply | {"values": [None]}),
    "unmappable tags": lambda reply: (200, reply | {"values": [{"keywords": [{}], "_details": {}}] * 3}),
    "the user's field": lambda reply: (200, {"format": 1} | next(INTO_THE_TITLE)),
}


def test_a_wrong_answer_costs_no_document(place, host):
    for number, tamper in enumerate(WRONG.values()):
        place.service.tamper = tamper
        assert bulk(host, place.index, documents := some(3, 3 * number)) == [201] * 3
        assert documents.items() <= sources(host, place.index).items()
    place.service.tamper = None
    wait_for_service(host, place.index)


@pytest.mark.parametrize("fault", ["stalled", "killed"])
def test_a_service_that_fails_in_mid_load_costs_no_document(place, host, index, fault):
    service = place.service
    assert set(bulk(host, index, some(10))) == {201}
    service.requests.clear()
    service.stalled = True
    with timeout(host, "300ms" if fault == "stalled" else "2m"), ThreadPoolExecutor(8) as clients:
        held = [clients.submit(bulk, host, index, some(10, 10 + 10 * n)) for n in range(8)]
        while not service.requests:
            time.sleep(0.01)
        if fault == "killed":
            # More bulks wait than the node has write threads, and other writes still get one.
            host.request("PUT", f"/{index}-other/_doc/1", {}, wait=60)
            assert not any(future.done() for future in held)
            service.kill()
        assert {status for future in held for status in future.result()} == {201}
    # With this timeout, a bulk that waited for the service would outlast the client.
    with timeout(host, "10m"):
        assert set(bulk(host, index, some(10, 90))) == {201}
    assert sum(map(bool, keywords(host, index).values())) == 10

    service.stalled = False
    if fault == "killed":
        service.start()
    wait_for_service(host, index)
    bulk(host, index, some(10, 100))
    assert backfill(host, index).tagged == 90 and wrongly_tagged(host, index) == []


def test_strict_fails_a_write_through_on_failure(place, host, name):
    create(host, name)
    attach(host, name, strict=True)
    assert bulk(host, name, {"1": document(1), "no text": {}}) == [201, 201]
    place.service.tamper = WRONG["an error"]
    assert bulk(host, name, some(2, 2)) == [503, 503]
    handler = [{"set": {"field": "why", "value": "{{_ingest.on_failure_message}}"}}]
    pipeline = {"processors": [{"tagwright": {"strict": True, "on_failure": handler}}]}
    host.request("PUT", f"/_ingest/pipeline/{name}", pipeline)
    host.request("PUT", f"/{name}/_settings", {"index.final_pipeline": name})
    assert bulk(host, name, some(2, 2)) == [201, 201]
    assert "Not tagged" in sources(host, name)["2"]["why"]
    place.service.tamper = None
    wait_for_service(host, name)


def test_a_second_node_verifies_tls_and_sends_its_token(node, cluster, cluster_name, tmp_path):
    second, token = cluster.second.engine(), cluster.second.secrets["tagwright.token"]
    create(second, cluster_name, 2, {"number_of_replicas": 1})
    attach(second, cluster_name)

    def serving(authority, host, token):
        authority.issue_cert(host).private_key_and_cert_chain_pem.write_to_path(file := tmp_path / "server.pem")
        return Service(second, cluster.second.service_port, token, ssl_certfile=file)

    def wait_for_problem(reason):
        """A node that has paused gives its earlier reason until it has tried again."""
        deadline = time.monotonic() + 120
        while reason not in (problem := service_problem(second, cluster_name)):
            assert time.monotonic() < deadline, problem
            time.sleep(0.1)

    impostors = (trustme.CA(), "127.0.0.1", "PKIX"), (cluster.authority, "other.example", "alternative names")
    for authority, host, reason in impostors:
        with serving(authority, host, token) as impostor:
            wait_for_problem(reason)
            assert not impostor.requests
    with ExitStack() as running:
        running.enter_context(timeout(second, "2m"))
        with serving(cluster.authority, "127.0.0.1", "another-token"):
            wait_for_problem("tagwright.token")
        running.enter_context(serving(cluster.authority, "127.0.0.1", token))
        wait_for_service(second, cluster_name)
        assert set(bulk(second, cluster_name, some(20))) == {201}
    assert wrongly_tagged(cluster.engine, cluster_name) == []
    assert token not in str(second.request("GET", "/_nodes/settings")) + cluster.second.process.log.read_text()
