"""How to reach the engine: hosts, credentials and certificates."""

import os
from collections.abc import Mapping

from opensearchpy import OpenSearch


def open_client(url: str, environ: Mapping[str, str] = os.environ) -> OpenSearch:
    return OpenSearch([host.strip() for host in url.split(",")], timeout=20, max_retries=0, pool_maxsize=16)
