"""How to reach the engine: hosts, credentials and certificates, from `--url` and TAGWRIGHT_* variables."""

import os
import ssl
import warnings
from collections.abc import Mapping

from opensearchpy import OpenSearch

from tagwright.engine.credentials import credentials
from tagwright.engine.hosts import parse_hosts
from tagwright.engine.tls import Tls

# A stalled connection holds up its work for this long.
TIMEOUT_SECONDS = 20


def open_client(url: str, environ: Mapping[str, str] = os.environ) -> OpenSearch:
    hosts = parse_hosts(url)
    context = Tls.read(environ).context() if hosts[0].tls else None
    if context and context.verify_mode == ssl.CERT_NONE:
        # The user asked for this, and urllib3 would say so again at every request.
        warnings.filterwarnings("ignore", "Unverified HTTPS request")
    nodes = [
        {"host": host.name, "port": host.port, "use_ssl": host.tls, "url_prefix": host.prefix}
        | credentials(host, environ)
        for host in hosts
    ]
    return OpenSearch(nodes, ssl_context=context, timeout=TIMEOUT_SECONDS, max_retries=0, pool_maxsize=16)


def anonymous(url: str, environ: Mapping[str, str] = os.environ) -> tuple[list[str], ssl.SSLContext]:
    """The hosts' URLs and our trust in them, without our password or certificate: for others' requests."""
    return [host.url for host in parse_hosts(url)], Tls.read(environ).anonymous_context()
