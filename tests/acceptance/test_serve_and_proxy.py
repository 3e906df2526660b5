import socket

import pytest
from opensearchpy import OpenSearch, helpers

from support.feeds import create, document
from support.sample_index import tagwright
from support.serving import Api, listening_command, needs_open_engine, store_job


def test_documents_go_in_through_the_proxy_and_show_on_the_server(engine, engine_url, index_name, tmp_path):
    needs_open_engine(engine_url)
    create(engine, index_name)
    store_job(engine, index_name, fields="title,text", top=2)
    variables = {"TAGWRIGHT_URL": engine_url, "TAGWRIGHT_TOKEN": "sesame"}
    with (
        listening_command(tmp_path, "proxy", **variables) as (proxy, proxy_url),
        listening_command(tmp_path, "serve", index_name, **variables) as (server, url),
        Api(url) as api,
    ):
        helpers.bulk(OpenSearch(proxy_url, timeout=120), [document(1)], index=index_name, refresh=True)
        assert url.startswith("http://127.0.0.1:") and api.get("/search").status_code == 401
        api.headers["Authorization"] = "Bearer sesame"
        tags = api.post("/tag", json=document(1)).json()
        assert len(tags["keywords"]) == 2 and api.read("/search")["hits"][0]["tags"] == tags
        assert (proxy.stop(), server.stop()) == (0, 0)
        assert server.tail() == url


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "TAGWRIGHT_TOKEN"),
        (["--token", " "], "token is empty"),
        (["--curate"], "needs an index"),
    ],
)
def test_serve_refuses(arguments, message):
    assert message in tagwright("serve", *arguments, status=1)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}" in tagwright("serve", "--port", port, status=1)
