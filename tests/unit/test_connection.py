"""URLs, credentials and certificates, against a loopback server that shows what arrived."""

import hashlib
import hmac
import os
import random
import string
import time
import traceback
import urllib.request
from base64 import b64decode
from types import SimpleNamespace
from urllib.parse import quote

import opensearchpy
import pytest
from kombu.utils.url import parse_url
from urllib3.exceptions import ConnectTimeoutError

from support.certificates import Certificates
from support.relays import HttpRelay, TcpRelay
from tagwright.demo.process import free_port
from tagwright.engine.access.connection import anonymous, open_client
from tagwright.engine.access.hosts import parse_hosts
from tagwright.engine.rest import Engine, EngineError, connect
from tagwright.errors import TagwrightError
from tagwright.tasks.broker import broker_address, broker_settings

SECRET = "made-up-s3cret"


def ok(request):
    return 200, {"ok": True}


def get(url, **variables):
    return Engine.over(open_client(url, variables)).request("GET", "/_cluster/health")


@pytest.fixture
def certificates(tmp_path):
    return Certificates(tmp_path)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("localhost", ["http://localhost:9200"]),
        (" HTTPS://Search.test/ ", ["https://search.test:443"]),
        ("http://gateway.test/team/es/", ["http://gateway.test:80/team/es"]),
        ("http://[::1]:9201", ["http://[::1]:9201"]),
        (
            "https://a.test:1, b.test:2,https://c.test:3,",
            [f"https://{h}" for h in ("a.test:1", "b.test:2", "c.test:3")],
        ),
    ],
)
def test_urls_as_people_write_them(url, expected):
    assert [host.url for host in parse_hosts(url)] == expected


def test_any_password_survives_escaped_or_not():
    rng = random.Random(0)
    for _ in range(500):
        password = "".join(rng.choices(string.punctuation.replace("%", "") + "aB3 é密", k=rng.randint(1, 12)))
        for written in (password, quote(password, safe="")):
            hosts = parse_hosts(f"https://admin:{written}@a.test:1/es,https://b.test:2")
            assert [host.url for host in hosts] == ["https://a.test:1/es", "https://b.test:2"]
            assert {(host.user, host.password) for host in hosts} == {("admin", password)}
            broker = f"amqp://admin:{written}@a.test:1/v"
            assert parse_url(broker_settings(broker)["broker_url"])["password"] == password
            assert broker_address(broker) == "amqp://a.test:1/v"


@pytest.mark.parametrize(
    ("url", "variables", "cause"),
    [
        ("", {}, "names no host"),
        (f"https://admin:{SECRET}", {}, "port"),
        (f"https://admin:{SECRET}@", {}, "names no host"),
        (f"https://admin:{SECRET}@a.test:99999", {}, "port"),
        ("http:/a.test:9200", {}, "malformed"),
        (f"https://a.test/?token={SECRET}", {}, r"\? or #"),
        (f"redis://:{SECRET}@a.test", {}, "redis://"),
        (f"https://admin:{SECRET}@a.test,http://b.test", {}, "mixes"),
        (f"admin:{SECRET}@a.test", {}, "no scheme"),
        ("a.test", {"TAGWRIGHT_API_KEY": SECRET}, "no scheme"),
        (f"https://{SECRET}@a.test", {}, "password is missing"),
        ("https://a.test", {"TAGWRIGHT_PASSWORD": SECRET}, "TAGWRIGHT_USER"),
        (f"https://admin:{SECRET}@a.test", {"TAGWRIGHT_API_KEY": SECRET}, "Keep one"),
        ("https://a.test", {"TAGWRIGHT_BEARER_TOKEN": f"{SECRET}\nmore"}, "line breaks"),
        ("https://a.test", {"TAGWRIGHT_API_KEY_FILE": SECRET}, "No such file"),
        ("https://a.test", {"TAGWRIGHT_CA_CERT": "missing.pem"}, "missing.pem"),
        ("https://a.test", {"TAGWRIGHT_CA_CERT": __file__}, "no certificate"),
        ("https://a.test", {"TAGWRIGHT_CLIENT_CERT": __file__}, "PEM certificate"),
        ("https://a.test", {"TAGWRIGHT_CLIENT_KEY": f"-----BEGIN {SECRET}"}, "PEM text"),
        ("https://a.test", {"TAGWRIGHT_VERIFY_CERTS": "maybe"}, "true or false"),
    ],
)
def test_a_mistake_gets_one_line_without_the_secret(url, variables, cause):
    with pytest.raises(TagwrightError, match=cause) as caught:
        open_client(url, variables)
    assert "\n" not in str(caught.value)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("localhost:6379", "no scheme"),
        (f"sqs://key:{SECRET}@", "sqs://"),
        ("filesystem://", "Redis or RabbitMQ"),
        (f"redis://default:{SECRET}", "port"),
        (f"redis://:{SECRET}@a.test/queue", "number"),
        (f"rediss://:{SECRET}@a.test?ssl_cert_reqs=none", "TAGWRIGHT_BROKER_CA_CERT"),
        (f"amqp://u:{SECRET}@a.test;amqp://u:{SECRET}@b.test", "several hosts"),
    ],
)
def test_a_wrong_broker_gets_one_line_without_the_secret(url, cause):
    with pytest.raises(TagwrightError, match=cause) as caught:
        broker_settings(url)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("login", "variables", "header"),
    [
        ("", {}, None),
        ("tagger:p%40ss@", {}, "Basic dGFnZ2VyOnBAc3M="),
        ("tagger@", {"TAGWRIGHT_PASSWORD": "p@ss"}, "Basic dGFnZ2VyOnBAc3M="),
        (
            "",
            {"TAGWRIGHT_USER": "tagger", "TAGWRIGHT_PASSWORD": "p@ss", "TAGWRIGHT_API_KEY": ""},
            "Basic dGFnZ2VyOnBAc3M=",
        ),
        ("", {"TAGWRIGHT_API_KEY": "id:key"}, "ApiKey aWQ6a2V5"),
        ("", {"TAGWRIGHT_API_KEY": "ApiKey aWQ6a2V5\n"}, "ApiKey aWQ6a2V5"),
        ("", {"TAGWRIGHT_BEARER_TOKEN": "a.b.c"}, "Bearer a.b.c"),
    ],
)
def test_credentials_and_prefix_arrive(certificates, login, variables, header):
    with HttpRelay(ok, certificates.server()) as server:
        get(f"https://{login}localhost:{server.port}/team/es/", TAGWRIGHT_CA_CERT=certificates.ca, **variables)
    assert [(seen.path, seen.headers["authorization"]) for seen in server.seen] == [
        ("/team/es/_cluster/health", header)
    ]


def test_a_secret_from_a_file(tmp_path):
    (tmp_path / "password").write_bytes("\ufeff密码 1\r\n".encode())
    with HttpRelay(ok) as server:
        get(server.url, TAGWRIGHT_USER="tagger", TAGWRIGHT_PASSWORD_FILE=str(tmp_path / "password"))
    assert b64decode(server.seen[0].headers["authorization"].split()[1]).decode() == "tagger:密码 1"


@pytest.mark.parametrize("wrong", ["authority", "name"])
def test_nothing_is_sent_to_an_unverified_server(certificates, wrong):
    trust = {"TAGWRIGHT_CA_CERT": certificates.ca} if wrong == "name" else {}
    with HttpRelay(ok, certificates.server("other.test" if wrong == "name" else "localhost")) as server:
        with pytest.raises(EngineError, match="TLS"):
            get(server.url, TAGWRIGHT_API_KEY=SECRET, **trust)
        assert server.seen == []
        assert get(server.url, TAGWRIGHT_VERIFY_CERTS="false") == {"ok": True}


def test_our_client_certificate_is_shown_but_never_lent(certificates):
    variables = certificates.variables("TAGWRIGHT_")
    with HttpRelay(ok, certificates.server(demand_client=True)) as server:
        assert get(server.url, **variables) == {"ok": True}
        urls, context = anonymous(f"https://admin:{SECRET}@localhost:{server.port}", variables)
        assert urls == [server.url]
        with pytest.raises(OSError):
            urllib.request.build_opener(urllib.request.HTTPSHandler(context=context)).open(server.url)
    assert len(server.seen) == 1


def test_idle_sockets_are_not_trusted(monkeypatch):
    with HttpRelay(ok) as server, TcpRelay(server.port) as link:
        engine = Engine.over(open_client(f"http://127.0.0.1:{link.port}", {}))
        engine.request("GET", "/")
        link.state = "stalled"
        time.sleep(0.5)
        link.state = "open"
        monkeypatch.setattr("tagwright.engine.access.connection.IDLE_SECONDS", 0.4)
        assert engine.request("GET", "/") == {"ok": True}


def test_another_host_takes_over():
    with HttpRelay(ok) as server:
        engine = Engine.over(open_client(f"http://127.0.0.1:{free_port()},{server.url}", {}))
        assert [engine.request("GET", "/") for _ in range(4)] == [{"ok": True}] * 4


@pytest.fixture
def no_aws_account(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))


def signature(request, secret, scope, signed):
    """Signature Version 4, worked out from the request as it arrived, as Amazon's side does."""
    query = sorted((quote(key, safe=""), quote(value, safe="")) for key, value in request.params.items())
    canonical = [
        request.method,
        quote(request.path),
        "&".join(f"{key}={value}" for key, value in query),
        "".join(f"{name}:{request.headers[name]}\n" for name in signed.split(";")),
        signed,
        hashlib.sha256(request.body).hexdigest(),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{request.headers['x-amz-date']}\n{scope}\n{digest}"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


def test_requests_are_signed_for_aws(certificates, no_aws_account, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_SESSION_TOKEN", "made-up-session")
    with HttpRelay(ok, certificates.server()) as server:
        variables = {"TAGWRIGHT_AWS_REGION": "eu-west-1", "TAGWRIGHT_CA_CERT": certificates.ca}
        engine = Engine.over(open_client(f"{server.url}/es", variables))
        engine.request("GET", "/")
        engine.request("POST", "/logs-*,a%2Fb/_count", {"q": "标签"}, preference="_shards:0|_primary", fields="a.*,b")
    assert len(server.seen) == 2
    for request in server.seen:
        fields = dict(field.strip(",").split("=") for field in request.headers["authorization"].split()[1:])
        key, scope = fields["Credential"].split("/", 1)
        assert (key, scope[8:]) == ("MADEUPKEY", "/eu-west-1/es/aws4_request")
        assert "x-amz-security-token" in fields["SignedHeaders"]
        assert fields["Signature"] == signature(request, SECRET, scope, fields["SignedHeaders"])


def test_missing_aws_credentials_are_named(no_aws_account):
    with pytest.raises(TagwrightError, match="no AWS credentials"):
        open_client("https://a.test", {"TAGWRIGHT_AWS_REGION": "eu-west-1"})


@pytest.mark.parametrize(("waited", "tries"), [(0, 2), (20, 1)])
def test_a_write_of_documents_goes_to_the_next_host_at_once_or_not_at_all(monkeypatch, waited, tries):
    clock = [0.0]

    def unanswered(*arguments, **options):
        clock.append(clock[-1] + waited)
        raise opensearchpy.ConnectionError("N/A", "No answer.", ConnectTimeoutError())

    monkeypatch.setattr("tagwright.engine.rest.time", SimpleNamespace(monotonic=lambda: clock[-1]))
    monkeypatch.setattr(opensearchpy.Urllib3HttpConnection, "perform_request", unanswered)
    with pytest.raises(EngineError, match="Cannot reach"):
        connect("http://localhost:1,http://localhost:2").raw("POST", "/alias/_bulk", b"", require_alias=True)
    assert len(clock) - 1 == tries
