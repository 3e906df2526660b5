"""How to reach the engine: hosts, credentials and certificates, from `--url` and TAGWRIGHT_* variables."""

import os
import socket
import ssl
import time
import warnings
from collections.abc import Mapping
from typing import Any

from opensearchpy import OpenSearch, Urllib3HttpConnection
from urllib3.connection import HTTPConnection

from tagwright.engine.access.credentials import credentials
from tagwright.engine.access.hosts import parse_hosts
from tagwright.engine.access.tls import Tls

# A stalled connection holds up its work for this long.
TIMEOUT_SECONDS = 20
IDLE_SECONDS = 4

_SOCKET_OPTIONS = list(HTTPConnection.default_socket_options)
if hasattr(socket, "TCP_USER_TIMEOUT"):
    # Linux would otherwise go on sending a write for minutes after we have given up on it.
    _SOCKET_OPTIONS.append((socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * TIMEOUT_SECONDS))


class _Connection(Urllib3HttpConnection):
    """Starts on new sockets after a silence.

    What stalls one socket, such as a restarted firewall, stalls the idle ones too. Each would cost a timeout in turn.
    """

    _answered = -1e9

    def perform_request(self, *arguments: Any, **options: Any) -> Any:
        if time.monotonic() > self._answered + IDLE_SECONDS:
            # Not `close`, which would fail other threads' requests. The old pool closes when they are done with it.
            self._create_urllib3_pool()
            assert self.pool
            self.pool.conn_kw["socket_options"] = _SOCKET_OPTIONS
            self._answered = time.monotonic()
        reply = super().perform_request(*arguments, **options)
        self._answered = time.monotonic()
        return reply


def open_client(url: str, environ: Mapping[str, str] = os.environ) -> OpenSearch:
    hosts = parse_hosts(url)
    context = Tls.read(environ).context() if hosts[0].tls else None
    if context and context.verify_mode == ssl.CERT_NONE:
        # The user asked for this, and urllib3 would say so again at every request.
        warnings.filterwarnings("ignore", "Unverified HTTPS request")
    # Elasticsearch 7 without security adds a warning to every reply, which the client would print with a source line.
    warnings.filterwarnings("ignore", "Elasticsearch built-in security features are not enabled")
    warnings.filterwarnings("ignore", "(Legacy index templates are deprecated|(legacy|index) template .* patterns)")
    nodes = [
        {"host": host.name, "port": host.port, "use_ssl": host.tls, "url_prefix": host.prefix}
        | credentials(host, environ)
        for host in hosts
    ]
    return OpenSearch(
        nodes,
        connection_class=_Connection,
        ssl_context=context,
        timeout=TIMEOUT_SECONDS,
        max_retries=0,
        pool_maxsize=16,
    )


def anonymous(url: str, environ: Mapping[str, str] = os.environ) -> tuple[list[str], ssl.SSLContext]:
    """The hosts' URLs and our trust in them, without our password or certificate: for others' requests."""
    return [host.url for host in parse_hosts(url)], Tls.read(environ).anonymous_context()
