"""OpenSearch 2.19, and Elasticsearch as far as a proxy can stand in for it. Both on two nodes with replicas."""

import json

import pytest

from support.elasticsearch import VECTOR, Elasticsearch
from support.sample_index import DOCUMENTS, assert_sample_tagged, index_sample, tagwright
from tagwright.engine.reads import ShardReader
from tagwright.engine.rest import EngineError, connect
from tagwright.engine.search import Choice, Searcher, Selection
from tagwright.engine.shards import shard_stats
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
    assert "Warning" not in output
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


def test_vectors_that_searches_hide_are_kept(elasticsearch, cluster, cluster_name):
    engine, index = cluster.engine, cluster_name
    engine.request("PUT", f"/{index}", {"mappings": {"properties": {VECTOR: {"type": "float"}}}})
    start = f'{{"{VECTOR}":[0.5,0.25],"text":"Solar panels feed the power grid.","price":'
    for name, price in (("plain", "1.5"), ("digits", "1.10")):
        engine.request("PUT", f"/{index}/_doc/{name}", f"{start}{price}}}".encode(), refresh=True)
    variables = {"TAGWRIGHT_URL": elasticsearch.url, "TAGWRIGHT_STATE_INDEX": f"{index}-state"}
    tagwright("backfill", index, "--settle", 0, "--workers", 1, status=1, **variables)
    assert engine.raw("GET", f"/{index}/_source/plain").decode().startswith(f'{start}1.5,"autotags"')
    assert engine.raw("GET", f"/{index}/_source/digits").decode() == f"{start}1.10}}"
