"""A real engine and real brokers behind TLS gateways that demand credentials."""

import os
import sys
from base64 import b64encode
from urllib.parse import quote, urlsplit

import kombu
import pytest
from kombu.exceptions import OperationalError

from support.certificates import Certificates
from support.relays import HttpRelay, TcpRelay, forward
from support.sample_index import assert_sample_tagged, index_sample, tagwright
from tagwright.demo.process import Process
from tagwright.tasks.broker import broker_settings

PASSWORD = "made-up#s3cret"


@pytest.fixture
def certificates(tmp_path):
    return Certificates(tmp_path)


@pytest.fixture
def gateway(cluster, certificates):
    def answer(request):
        if request.headers["authorization"] != "Basic " + b64encode(f"tagger:{PASSWORD}".encode()).decode():
            return 401, b"Unauthorized"
        if not request.path.startswith("/search/"):
            return 404, b"Not found"
        return forward(cluster.first.url, request, request.target.removeprefix("/search"))

    with HttpRelay(answer, certificates.server(demand_client=True)) as relay:
        yield relay


@pytest.fixture(params=["redis_url", "rabbitmq_url"])
def broker(request):
    return urlsplit(request.getfixturevalue(request.param))


def secured(broker, relay):
    login, at, _ = broker.netloc.rpartition("@")
    return f"{broker.scheme}s://{login}{at}localhost:{relay.port}{broker.path}"


def test_tagging_through_tls_leaves_the_password_nowhere(
    cluster, cluster_name, certificates, gateway, broker, tmp_path
):
    index = cluster_name
    index_sample(cluster.engine, index)
    with TcpRelay(broker.port, certificates.server(demand_client=True)) as link:
        variables = certificates.variables("TAGWRIGHT_") | certificates.variables("TAGWRIGHT_BROKER_")
        variables |= {
            "TAGWRIGHT_URL": f"https://tagger:{PASSWORD}@localhost:{gateway.port}/search",
            "TAGWRIGHT_BROKER": secured(broker, link),
            "TAGWRIGHT_STATE_INDEX": f"{index}-state",
            "TAGWRIGHT_QUEUE": index,
        }
        command = [sys.executable, "-m", "tagwright", "worker", "--workers", "1"]
        with Process("worker", command, tmp_path / "log", os.environ | variables) as worker:
            output = tagwright("backfill", index, "--settle", 0, **variables)
        output += tagwright("status", index, "--json", **variables) + worker.log.read_text()
    assert_sample_tagged(cluster.engine, index)
    written = b"".join(request.body + request.target.encode() for request in gateway.seen).decode()
    for form in (PASSWORD, quote(PASSWORD), gateway.seen[0].headers["authorization"].split()[1]):
        assert form not in output + written + repr(link.carried)
    assert b"tagwright" in link.carried


@pytest.mark.parametrize("command", ["status", "backfill", "run"])
def test_a_wrong_password_gets_one_line(certificates, gateway, command):
    url = f"https://tagger:wrong-{PASSWORD}@localhost:{gateway.port}/search"
    output = tagwright(command, "articles", "--url", url, status=1, **certificates.variables("TAGWRIGHT_"))
    (line,) = output.splitlines()
    assert "credentials" in line
    assert PASSWORD not in line


@pytest.mark.parametrize("wrong", ["authority", "name"])
def test_a_broker_that_cannot_be_verified_is_refused(broker, certificates, wrong):
    def connect(url, **variables):
        with kombu.Connection(url, ssl=broker_settings(url, variables)["broker_use_ssl"]) as connection:
            connection.ensure_connection(max_retries=0)

    trust = {"TAGWRIGHT_BROKER_CA_CERT": certificates.ca} if wrong == "name" else {}
    with TcpRelay(broker.port, certificates.server("other.test" if wrong == "name" else "localhost")) as link:
        with pytest.raises(OperationalError, match="certificate verify failed"):
            connect(secured(broker, link), **trust)
        assert not link.carried
        connect(secured(broker, link), TAGWRIGHT_BROKER_VERIFY_CERTS="false")
        assert link.carried
