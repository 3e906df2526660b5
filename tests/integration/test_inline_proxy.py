import gzip
import json

import pytest
from opensearchpy import NotFoundError, OpenSearch, helpers

from support.feeds import backfill, create, document, keywords, raw_source, sources, writes, wrongly_tagged
from support.relays import HttpRelay, forward
from support.serving import Api, needs_open_engine, proxying, store_job
from tagwright import Tagger
from tagwright.demo.process import free_port
from tagwright.engine.rest import connect
from tagwright.inline import proxy_server

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def index(engine, engine_url, index_name):
    needs_open_engine(engine_url)
    create(engine, index_name, 2)
    store_job(engine, index_name, fields="title,text")
    return index_name


@pytest.fixture
def url(engine, engine_url):
    with proxying(engine, engine_url) as url:
        yield url


@pytest.mark.parametrize("compress", [False, True])
def test_opensearch_py_indexes_through_it_and_the_feed_finds_nothing_to_do(engine, url, index, compress):
    client = OpenSearch(url, http_compress=compress, timeout=120)
    assert helpers.bulk(client, ({"_index": index, **document(n)} for n in range(30))) == (30, [])
    client.index(index=index, id="a/b c+d", body=document(31), routing="r")
    client.create(index=index, id="中文", body={"title": "神经网络", "text": "神经网络是机器学习的一种模型。"})
    client.index(index=index, body=document(33))
    client.indices.refresh(index=index)

    assert client.count(index=index)["count"] == 33
    assert wrongly_tagged(engine, index) == []
    before = writes(engine, index)
    assert backfill(engine, index).tagged == 0
    assert writes(engine, index) == before

    assert client.indices.exists(index=index) and client.ping()
    with pytest.raises(NotFoundError):
        client.get(index=index, id="missing")


def test_other_fields_keep_their_digits_and_other_actions_their_effect(engine, url, index):
    exact = b'{"title":"Heat pumps","price":1.10,"long":0.12345678901234567890123}'
    lines = [b'{"index":{"_id":"1"}}', exact, b'{"index":{"_id":"2"}}', b"{oops", b'{"update":{"_id":"3"}}']
    lines += [b'{"doc":{"title":"Coral reefs"},"doc_as_upsert":true}', b'{"delete":{"_id":"4"}}', b""]
    with Api(url) as api:
        items = api.post(f"/{index}/_bulk", data=iter(line + b"\n" for line in lines), headers=JSON).json()["items"]
    assert [result["status"] for item in items for result in item.values()] == [201, 400, 201, 404]
    assert raw_source(engine, index, "1").startswith(exact[:-1] + b',"autotags":{"keywords":["heat pump"')
    assert sources(engine, index)["3"] == {"title": "Coral reefs"}


def test_when_tagging_fails_the_document_is_indexed_and_the_feed_catches_up(engine, url, index, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tagwright.indexing.write.annotator.tag_each", lambda *_: 1 / 0)
        OpenSearch(url, timeout=120).index(index=index, id="1", body=document(1))
    assert sources(engine, index) == {"1": document(1)}
    backfill(engine, index)
    assert wrongly_tagged(engine, index) == []


def test_tags_never_reach_an_index_that_lacks_our_mapping(engine, url, index):
    client = OpenSearch(url, timeout=120)
    client.index(index=index, body=document(1))
    client.indices.delete(index=index)
    for number in range(2):
        client.index(index=index, id=number, body=document(number))
    assert "autotags" not in json.dumps(client.indices.get_mapping(index=index))


def test_an_ingest_pipeline_that_changes_the_text_is_caught_by_the_feed(engine, url, index):
    engine.request("PUT", f"/_ingest/pipeline/{index}", {"processors": [{"set": {"field": "title", "value": "Kale"}}]})
    OpenSearch(url, timeout=120).index(index=index, id="1", body={"title": "Heat pumps"}, pipeline=index)
    assert keywords(engine, index)["1"] == []
    backfill(engine, index)
    assert keywords(engine, index)["1"] == Tagger().tag([{"title": "Kale"}])[0]["keywords"]


@pytest.mark.parametrize(
    ("processor", "tags"),
    [
        ({"set": {"field": "seen.at", "value": "{{_ingest.timestamp}}"}}, ["heat pump"]),
        ({"gsub": {"field": "title", "pattern": "pumps", "replacement": "***"}}, []),
        ({"remove": {"field": ["other", "title"], "ignore_missing": True}}, []),
        ({"script": {"source": "ctx.title = 'Redacted'"}}, []),
    ],
)
def test_text_that_a_default_pipeline_takes_out_leaves_no_tags(engine, url, index, processor, tags):
    engine.request("PUT", f"/_ingest/pipeline/{index}", {"processors": [processor]})
    engine.request("PUT", f"/{index}/_settings", {"default_pipeline": index})
    OpenSearch(url, timeout=120).index(index=index, id="1", body={"title": "Heat pumps"})
    assert keywords(engine, index)["1"][:1] == tags
    engine.request("PUT", f"/{index}/_settings", {"default_pipeline": None})


def test_callers_go_on_with_their_own_credentials_and_ours_only_read(engine, engine_url, index):
    def guard(request):
        return forward(engine_url, request) if request.headers["Authorization"] else (401, {"error": "who?"})

    # An index that the job covers and has not seen yet, where a mapping would be the natural thing to add.
    create(engine, f"{index}-old")
    store_job(engine, f"{index}-*", fields="title,text")
    create(engine, f"{index}-new")
    with HttpRelay(guard, headers={"set-cookie": "session=first"}) as secured:
        ours = connect(secured.url.replace("//", "//tagwright:secret@"))
        with proxying(ours, secured.url) as url, Api(url) as known, Api(url) as stranger:
            assert known.put(f"/{index}/_doc/1", json=document(1), auth=("app", "own")).status_code == 201
            for name in (index, f"{index}-new"):
                assert stranger.put(f"/{name}/_doc/2", json=document(2)).status_code == 401
    changes = [r for r in secured.seen if r.method != "GET" and not r.path.endswith(("_search", "_count", "_mget"))]
    assert [(r.headers["Authorization"], r.headers["Cookie"]) for r in changes] == [
        ("Basic YXBwOm93bg==", None),
        (None, None),
        (None, None),
    ]
    assert list(keywords(engine, index)) == ["1"] and keywords(engine, index)["1"]


def test_everything_else_arrives_and_returns_as_it_was(engine):
    answer, body = gzip.compress(b"1.10"), gzip.compress(b'{"size": 1.10}')
    headers = {"content-encoding": "gzip", "x-elastic-product": "Elasticsearch", "location": "/elsewhere"}
    target = "/%3Clogs-%7Bnow%2Fd%7D%3E,b/_search?q=a%20b+c&pretty&q=2"
    with (
        HttpRelay(lambda _: (307, answer), headers=headers) as relay,
        proxying(engine, f"{relay.url}/prefix") as url,
        Api(url) as api,
    ):
        api.headers = {"Content-Encoding": "gzip", "X-Opaque-Id": "x" * 20_000}
        reply = api.get(target, data=body, allow_redirects=False)
        assert (reply.status_code, reply.content) == (307, b"1.10")
    [seen] = relay.seen
    assert (seen.method, seen.target, seen.body) == ("GET", f"/prefix{target}", body)
    assert api.headers.items() <= dict(seen.headers).items() and "Content-Type" not in seen.headers
    assert {name: reply.headers[name] for name in headers} == headers


def test_a_body_that_tags_would_make_too_large_goes_without_them(engine, index, monkeypatch):
    body = json.dumps(document(1)).encode()
    with (
        HttpRelay(lambda request: (413 if len(request.body) > len(body) else 201, {})) as relay,
        proxying(engine, relay.url) as url,
        Api(url) as api,
    ):
        assert api.post(f"/{index}/_doc", data=body, headers=JSON).status_code == 201
        monkeypatch.setattr(proxy_server, "MAX_BODY", 10)
        assert api.post(f"/{index}/_doc", data=body, headers=JSON).status_code == 201
    assert [request.body == body for request in relay.seen] == [False, True, True]


def test_a_host_that_is_down_is_passed_over_and_a_dropped_write_is_not_repeated(engine):
    def answer(request):
        if request.method == "DELETE":
            raise ConnectionError
        return 200, {}

    with (
        HttpRelay(answer) as relay,
        proxying(engine, f"http://127.0.0.1:{free_port()}", relay.url) as url,
        Api(url) as api,
    ):
        assert api.post("/a/_search", json={"size": 0}).status_code == 200
        reply = api.delete("/a/_doc/1")
        assert (reply.status_code, reply.json()["error"]["type"]) == (502, "proxy_exception")
    assert [(request.method, request.body) for request in relay.seen] == [("POST", b'{"size": 0}'), ("DELETE", b"")]
