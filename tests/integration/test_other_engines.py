"""OpenSearch 2.19, and Elasticsearch as far as a proxy can stand in for it. Both on two nodes with replicas."""

import json

import pytest

from support.elasticsearch import VECTOR, Elasticsearch
from support.feeds import backfill, create, document, follow, open_feed, put, raw_source, sources, writes
from support.relays import HttpRelay, forward
from support.sample_index import DOCUMENTS, assert_sample_tagged, index_sample, tagwright
from tagwright import TagwrightError
from tagwright.engine import reads
from tagwright.engine.by_query import under_by_query
from tagwright.engine.reads import ShardReader
from tagwright.engine.rest import EngineError, connect
from tagwright.engine.search import Choice, Searcher, Selection
from tagwright.engine.shards import shard_stats
from tagwright.indexing.jobs import hazards
from tagwright.indexing.work import Counts, Halt
from tagwright.indexing.write.tag_range import as_halt


@pytest.fixture(params=["opensearch 2.19", "7.17.29", "8.19.3", "9.2.0"])
def url(request, cluster):
    urls = [node.url for node in cluster.nodes]
    if request.param.startswith("opensearch"):
        assert cluster.engine.version["number"].startswith("2.19")
        yield ",".join(urls)
    else:
        with Elasticsearch(urls, request.param) as proxy:
            yield proxy.url
        assert proxy.refused == []


def test_an_index_is_tagged_searched_and_restored(url, cluster, cluster_name):
    engine, index = cluster.engine, cluster_name
    variables = {"TAGWRIGHT_URL": url, "TAGWRIGHT_STATE_INDEX": f"{index}-state"}
    index_sample(engine, index, number_of_replicas=1)

    output = tagwright("backfill", index, "--settle", 0, "--workers", 1, **variables)
    assert "Warning" not in output and f"backfill {index} --learn" in output
    assert_sample_tagged(engine, index)
    status = json.loads(tagwright("status", index, "--json", **variables))
    assert (status["tagged"], status["pending"]) == (len(DOCUMENTS), 0)

    client = connect(url)
    searcher = Searcher(client, index, ["title", "text"], ["keywords"])
    tag, documents = searcher.page(Selection(), 0, 0, 1)[2]["keywords"][0]
    assert searcher.page(Selection(wanted=[Choice("keywords", tag)]), 0, 10, 1)[0] == documents > 1

    tagwright("remove", index, "--yes", **variables)
    found = engine.request("POST", f"/{index}/_mget", {"ids": [doc["id"] for doc in DOCUMENTS]})["docs"]
    assert [doc["_source"] for doc in found] == DOCUMENTS


@pytest.fixture
def elasticsearch(cluster):
    with Elasticsearch([node.url for node in cluster.nodes], "9.2.0") as proxy:
        yield proxy


def test_the_proxy_refuses_what_only_opensearch_has(elasticsearch):
    for params in ({"preference": "_shards:0|_primary"}, {"search_pipeline": "_none"}):
        with pytest.raises(EngineError, match=r"no Preference|unrecognized"):
            connect(elasticsearch.url).request("POST", "/any/_search", {}, **params)


@pytest.mark.parametrize("node", ["now a replica", "gone"])
def test_a_read_from_a_former_primary_is_tried_again(elasticsearch, cluster, cluster_name, node):
    index_sample(cluster.engine, cluster_name, number_of_replicas=1)
    client = connect(elasticsearch.url)
    cluster.put_primaries_on(cluster.first, cluster_name)
    former = shard_stats(client, cluster_name)[cluster_name].shards[0].node
    reader = ShardReader(client, cluster_name, 0, former, {})
    assert reader.first({"match_all": {}}, 1)

    cluster.put_primaries_on(cluster.second, cluster_name)
    if node == "gone":
        cluster.engine.request("PUT", f"/{cluster_name}/_settings", {"number_of_replicas": 0})
    with pytest.raises(EngineError) as caught:
        reader.first({"match_all": {}}, 1)
    assert as_halt(caught.value).problem == "busy"


@pytest.mark.parametrize(("version", "declared"), [("9.2.0", None), ("9.2.0", "none"), ("8.19.3", "none")])
def test_documents_with_vectors_are_tagged_and_keep_them(engine, engine_url, index_name, version, declared):
    create(engine, index_name)
    start = f'{{"{VECTOR}":[0.50,1e-05],"text":"Solar panels feed the power grid."'.encode()
    with (
        Elasticsearch([engine_url], version) as proxy,
        open_feed(connect(proxy.url), index_name, external_versions=declared) as feed,
    ):
        put(engine, index_name, 1)
        follow(feed, lambda: feed.counts.tagged)
        # The vector field is mapped only now.
        put(engine, index_name, {"vector": start + b"}"})
        follow(feed, lambda: feed.counts.total == 2)
        assert start in bytes(reads.current(feed.engine, index_name, [("vector", None)])[0].source)
    assert raw_source(engine, index_name, "vector").startswith(start + b',"autotags"')
    assert proxy.refused == []


def test_an_upgrade_under_a_running_worker_loses_no_vector(engine, engine_url, index_name):
    create(engine, index_name)
    with Elasticsearch([engine_url], "9.0.0") as proxy, open_feed(connect(proxy.url), index_name) as feed:
        proxy.version = "9.2.0"
        put(engine, index_name, {"1": f'{{"{VECTOR}":[0.5],"text":"Solar panels."}}'.encode()})
        follow(feed, lambda: feed.indices[0].hold)
    assert sources(engine, index_name)["1"][VECTOR] == [0.5]


def altered(engine_url, alter):
    """A relay to the real engine, but for the requests that `alter` answers."""
    return HttpRelay(lambda request: alter(request) or forward(engine_url, request))


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"index.mode": "columnar"}, "rebuilds _source"),
        ({"index.mode": "logsdb_columnar"}, "rebuilds _source"),
        ({"index.xpack.ccr.following_index": "true"}, "Tag the leader"),
        ({"index.plugins.replication.follower.leader_index": "east:articles"}, "Tag the leader"),
    ],
)
def test_special_indices_are_refused_with_their_reason(setting, reason):
    with pytest.raises(Halt, match=reason):
        hazards.check_source("articles", setting, {})


@pytest.mark.parametrize("kind", ["semantic", "semantic_text"])
def test_a_semantic_field_is_never_indexed_again(engine, engine_url, index_name, kind):
    def mapping(request):
        if request.method == "GET" and request.path == f"/{index_name}/_mapping":
            reply = forward(engine_url, request)[1].replace(b'"wildcard"', f'"{kind}"'.encode())
            return 200, reply.replace(b'"half_float"', b'"knn_vector"')

    create(engine, index_name, properties={"text": {"type": "wildcard"}, "vector": {"type": "half_float"}})
    put(engine, index_name, {"1": document(1, vector=[1e-05, 0.5])})
    with altered(engine_url, mapping) as relay:
        with pytest.raises(TagwrightError, match="semantic field"):
            backfill(connect(relay.url), index_name)
        assert backfill(connect(relay.url), index_name, external_versions="none") == Counts(tagged=1)
    assert {request.body[:9] for request in relay.seen if "require_alias" in request.params} == {b'{"update"'}
    assert sources(engine, index_name)["1"]["vector"] == [1e-05, 0.5]


FIELD_LEVEL = {
    "type": "security_exception",
    "reason": "Update is not supported when FLS or DLS or Fieldmasking is activated",
}
COPIED_TO = {
    "type": "status_exception",
    "reason": "Field [a] must be specified on an update request to calculate inference",
}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((500, {"error": FIELD_LEVEL}), "field-level security"),
        ((200, {"items": [{"update": {"status": 500, "error": FIELD_LEVEL}}]}), "field-level security"),
        ((200, {"items": [{"update": {"status": 400, "error": COPIED_TO}}]}), "fed by copy_to"),
    ],
)
def test_an_engine_that_refuses_updates_gets_no_other_write(engine, engine_url, index_name, answer, reason):
    put(engine, index_name, 1)
    refusing = altered(engine_url, lambda request: request.body.startswith(b'{"update"') and answer)
    with refusing, open_feed(connect(refusing.url), index_name) as feed:
        follow(feed, lambda: feed.indices[0].hold)
        halt = feed.indices[0].hold.halt
    assert (halt.problem, reason in str(halt), writes(engine, index_name)) == ("refused", True, 1)


@pytest.mark.parametrize(("task_on", "ours"), [("other", False), ("other, {}-alias", True), ("tagwright-*", True)])
def test_a_by_query_task_outside_our_role(engine, engine_url, index_name, task_on, ours):
    def secured(request):
        if request.path == "/_tasks":
            return 200, {
                "nodes": {"n": {"tasks": {"t": {"description": f"delete-by-query [{task_on.format(index_name)}]"}}}}
            }
        if not request.path.startswith(f"/{index_name}/"):
            return 403, {"error": {"type": "security_exception", "reason": "no permissions"}}

    put(engine, index_name, 1)
    engine.request("PUT", f"/{index_name}/_alias/{index_name}-alias")
    with altered(engine_url, secured) as relay:
        assert (index_name in under_by_query(connect(relay.url))) == ours
