"""Celery's settings for reaching the broker in `--broker`. No message here repeats that URL, which has a password."""

import os
import re
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from tagwright.engine.access.hosts import split_scheme
from tagwright.engine.access.tls import Tls
from tagwright.errors import TagwrightError

SCHEMES = ("redis", "rediss", "amqp", "amqps")
EXAMPLE = "Write it as redis://:PASSWORD@HOST:6379/0 or amqp://USER:PASSWORD@HOST:5672/VHOST; rediss and amqps use TLS."


def broker_settings(url: str, environ: Mapping[str, str] = os.environ) -> dict[str, Any]:
    parts = _parse(url)
    address = parts.geturl()
    redis = parts.scheme.startswith("redis")
    # The last two outrank CELERY_BROKER_URL, which an application that has its own Celery may have set.
    settings: dict[str, Any] = dict.fromkeys(("broker_url", "broker_read_url", "broker_write_url"), address)
    settings["result_backend"] = address if redis else "rpc://"
    if parts.scheme not in ("rediss", "amqps"):
        return settings

    # Left to themselves, both transports would accept a certificate for any host.
    tls = Tls.read(environ, "TAGWRIGHT_BROKER_")
    tls.context()  # Refuses unusable files now, where Celery would retry for ever.
    options: dict[str, Any] = {
        "cert_reqs": ssl.CERT_REQUIRED if tls.verify else ssl.CERT_NONE,
        "ca_certs": tls.ca_cert,
        "certfile": tls.client_cert,
        "keyfile": tls.client_key,
    }
    if redis:
        options = {f"ssl_{key}": value for key, value in options.items()} | {"ssl_check_hostname": tls.verify}
        return settings | {"broker_use_ssl": options, "redis_backend_use_ssl": options}
    return settings | {"broker_use_ssl": options | ({"server_hostname": parts.hostname} if tls.verify else {})}


def broker_address(url: str) -> str:
    """The broker without its credentials, for messages."""
    parts = _parse(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _parse(url: str) -> SplitResult:
    scheme, rest = split_scheme(url.strip())
    scheme = {"pyamqp": "amqp"}.get(scheme, scheme)
    if scheme not in SCHEMES:
        problem = f"begins with {scheme}://" if scheme else "has no scheme"
        raise TagwrightError(f"--broker {problem}, and must name Redis or RabbitMQ. {EXAMPLE}")
    if re.search(r"[;,]\s*(rediss?|amqps?|pyamqp)://", rest):
        raise TagwrightError("--broker names several hosts. Give one, such as the cluster's load balancer.")
    # As in --url, the last @ ends the password, whatever punctuation it has.
    login, at, address = rest.rpartition("@")
    login = ":".join(quote(unquote(part), safe="") for part in login.split(":", 1))
    try:
        parts = urlsplit(f"{scheme}://{login}{at}{address}")
        well_formed = parts.hostname and parts.port != 0
    except ValueError:
        well_formed = False
    if not well_formed:
        raise TagwrightError(f"--broker has a malformed address or port. {EXAMPLE}")
    if scheme.startswith("redis") and not re.fullmatch(r"/?[0-9]*", parts.path):
        raise TagwrightError(f"The path in --broker must be the number of a Redis database. {EXAMPLE}")
    if any(key.startswith("ssl") for key in parse_qs(parts.query)):
        raise TagwrightError(
            "Take the ssl options out of --broker. With rediss:// or amqps://, set TAGWRIGHT_BROKER_CA_CERT, "
            "TAGWRIGHT_BROKER_CLIENT_CERT, TAGWRIGHT_BROKER_CLIENT_KEY or TAGWRIGHT_BROKER_VERIFY_CERTS instead."
        )
    return parts
