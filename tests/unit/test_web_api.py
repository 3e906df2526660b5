"""The server with no index: /tag, and what it refuses."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.feeds import document
from support.serving import Api, serving
from tagwright import Tagger
from tagwright.web.guard import MAX_BODY
from tagwright.web.tag_routes import MAX_DOCUMENTS

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def api():
    with serving() as api:
        yield api


def test_tag_gives_what_the_tagger_gives(api):
    documents = [*map(document, range(250)), "神经网络是机器学习的一种模型。", "", {"title": None}]
    expected = Tagger().tag(documents)
    assert expected[0]["keywords"]
    assert api.post("/tag", json={"documents": documents}).json() == {"documents": expected}
    assert api.post("/tag", json=documents[0] | {"id": 7}).json() == {"id": 7, **expected[0]}
    assert api.post("/tag", json={"documents": []}).json() == {"documents": []}
    with_mark = b"\xef\xbb\xbf" + json.dumps(documents[0]).encode()
    assert api.post("/tag", data=with_mark, headers=JSON).json() == expected[0]


def test_scores(api):
    row = api.post("/tag?scores=true", json={"text": "Heat Pumps are efficient. Heat Pumps are quiet."}).json()
    best = row["_scores"]["keywords"][0]
    assert (best["tag"], best["spelling"]) == ("heat pump", "Heat Pumps") and 0 < best["score"] <= 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"documents": [', 400, "not valid JSON"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (b'{"text": NaN}', 400, "not valid JSON"),
        (b'{"text":' + b"[" * 10**5, 400, "nests"),
        (b"", 422, "The body is missing."),
        (b"{}", 422, "documents"),
        (b'{"documents": "text"}', 422, "documents"),
        (b'{"documents": ["a", 5]}', 422, "documents.1"),
        (b'{"documents": [{"notes": "text"}]}', 422, "notes"),
        (json.dumps({"documents": [""] * (MAX_DOCUMENTS + 1)}).encode(), 422, str(MAX_DOCUMENTS)),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_malformed_body_gets_its_cause(api, body, status, cause):
    reply = api.post("/tag", data=body, headers=JSON)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_an_oversized_body_gets_413_announced_or_not(api):
    assert api.post("/tag", data=b" " * (MAX_BODY + 1), headers=JSON).status_code == 413
    assert api.post("/tag", data=iter([b" " * MAX_BODY, b"{}"]), headers=JSON).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_other_web_pages_are_kept_out(api, headers, status):
    assert api.post("/tag", json={"text": "x"}, headers=headers).status_code == status


def test_a_token_guards_all_but_the_page_and_health():
    with serving(token="sesame") as api:
        assert [api.get(path).status_code for path in ("/", "/page/scripts/main.js", "/health")] == [200] * 3
        assert [api.get(path).status_code for path in ("/about", "/metrics")] == [401] * 2
        for wrong in ("Bearer sesam", "Basic sesame", "Bearer é", ""):
            assert api.post("/tag", json={"text": "x"}, headers={"Authorization": wrong}).status_code == 401
        right = {"Authorization": "Bearer sesame", "Host": "tags.example"}
        assert api.post("/tag", json={"text": "x"}, headers=right).status_code == 200


def test_without_an_index_there_is_nothing_to_search(api):
    assert set(api.read("/openapi.json")["paths"]) == {"/tag", "/playground", "/about", "/health", "/metrics"}
    assert "default-src 'none'" in api.get("/").headers["Content-Security-Policy"]
    assert 'route="/about"' in (api.get("/about") and api.get("/metrics").text)


def test_the_playground_reads_its_text_whatever_the_pipelines_fields():
    with serving(tagger=Tagger(fields="name,notes")) as api:
        tags = api.post("/playground", json=document(1)).json()["tags"]["keywords"]
        assert [tag["tag"] for tag in tags] == Tagger().tag([document(1)])[0]["keywords"]
        assert "name" in api.post("/tag", json=document(1)).json()["detail"]
        assert "rake" in api.post("/playground", json={"text": "x", "method": "nope"}).json()["detail"]


def test_one_slow_request_does_not_hold_up_the_others():
    entered, released = threading.Event(), threading.Event()

    class Slow(Tagger):
        def scored_inputs(self, inputs):
            if inputs[0][0].body == "slow":
                entered.set()
                assert released.wait(60)
            return super().scored_inputs(inputs)

    with serving(tagger=Slow()) as api, Api(api.url) as other, ThreadPoolExecutor() as pool:
        slow = pool.submit(other.post, "/tag", json={"text": "slow"})
        assert entered.wait(60)
        assert api.post("/tag", json=document(1)).json()["keywords"]
        assert api.get("/health").ok and not slow.done()
        released.set()
        assert slow.result().ok
