"""A proxy that answers as Elasticsearch does, in front of real OpenSearch nodes.

It refuses any endpoint or parameter that is not listed here. The list is the part of Elastic's API specification
that we need, checked against the clients that Elastic generates from it (7.17, 8.19 and 9.6). Check a new entry
against all three.
"""

import itertools
import json
import re
from http.client import HTTPException
from urllib.parse import urlencode

from support.relays import HttpRelay, forward

NAME = r"/[^_/][^/]*"
INDICES = "ignore_unavailable allow_no_indices expand_wildcards"
CONDITION = "if_seq_no if_primary_term refresh routing timeout"

ENDPOINTS = {
    "GET /": "",
    f"(PUT|DELETE) {NAME}": "timeout",
    f"GET {NAME}/_settings(/[^/]+)?": f"flat_settings include_defaults {INDICES}",
    f"(GET|PUT) {NAME}/_mapping": INDICES,
    f"GET {NAME}/_alias": INDICES,
    f"DELETE {NAME}/_alias/[^/]+": "",
    "POST /_aliases": "",
    # The specification omits `ignore_unavailable` here. The server reads it: elastic/elasticsearch, issue 88752.
    f"GET {NAME}/_stats/[a-z,]+": "level expand_wildcards ignore_unavailable",
    f"GET {NAME}/_search_shards": f"preference routing {INDICES}",
    f"POST {NAME}/_refresh": INDICES,
    f"POST {NAME}/_search": f"preference routing allow_partial_search_results request_cache terminate_after {INDICES}",
    f"POST {NAME}/_count": f"preference routing terminate_after {INDICES}",
    f"POST {NAME}/_msearch": "",
    f"POST {NAME}/_mget": "preference realtime _source _source_exclude_vectors",
    f"GET {NAME}/_field_caps": f"fields {INDICES}",
    f"POST {NAME}/_bulk": "require_alias pipeline refresh timeout",
    f"POST {NAME}/_delete_by_query": "conflicts refresh",
    f"GET {NAME}/_doc/[^/]+": "realtime routing preference _source _source_includes",
    f"PUT {NAME}/_doc/[^/]+": f"op_type {CONDITION}",
    f"DELETE {NAME}/_doc/[^/]+": CONDITION,
    "GET /_(index_|component_)?template": "",
    "(PUT|DELETE) /_(index_|component_)?template/[^/]+": "",
    "GET /_tasks": "actions detailed",
    "GET /_cluster/state/metadata/[^/]+": INDICES,
}

# OpenSearch without plugins has no vectors, so a field of floats with this name stands in for one.
VECTOR = "embedding"
WHOLE_SOURCE = b'"_source":{"exclude_vectors":false}'


class Elasticsearch(HttpRelay):
    def __init__(self, urls, version):
        headers = {"x-elastic-product": "Elasticsearch"}
        if version.startswith("7."):
            headers["warning"] = (
                f'299 Elasticsearch-{version} "Elasticsearch built-in security features are not enabled."'
            )
        super().__init__(self._answer, headers=headers)
        self.version = version
        self.refused = []
        self._urls = itertools.cycle(urls)

    def _answer(self, request):
        if reason := _objection(request):
            self.refused.append(f"{request.method} {request.target}: {reason}")
            return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}, "status": 400}
        params = request.params
        if request.path.endswith("/_search") and re.fullmatch(r"_shards:[\d,]+", params.get("preference", "")):
            # A search that is not pinned to a node may land on any copy. Here it always gets the worse one.
            params["preference"] += "|_replica_first"
        whole = params.pop("_source_exclude_vectors", None) == "false" or WHOLE_SOURCE in request.body
        if whole and self.version.startswith("7."):
            self.refused.append(f"{request.target}: this release cannot be asked for vectors")
        request.body = request.body.replace(WHOLE_SOURCE, b'"_source":true')
        status, reply = self._forward(request, f"{request.path}?{urlencode(params)}".removesuffix("?"))
        if status == 200 and request.path == "/":
            version = {"number": self.version, "build_flavor": "default", "build_type": "tar"}
            return 200, json.loads(reply) | {"version": version, "tagline": "You Know, for Search"}
        if request.path.endswith("/_mapping"):
            reply = reply.replace(
                b'"%b":{"type":"float"' % VECTOR.encode(), b'"%b":{"type":"dense_vector"' % VECTOR.encode()
            )
        if self.version.startswith("9.2") and not whole and request.path.endswith(("/_search", "/_mget")):
            reply = re.sub(rb'"%b":\[[^\]]*\],' % VECTOR.encode(), b"", reply)
        return status, reply

    def _forward(self, request, target):
        try:
            return forward(next(self._urls), request, target)
        except ConnectionRefusedError:
            return forward(next(self._urls), request, target)
        except HTTPException as error:
            raise ConnectionError from error


def _objection(request):
    line = f"{request.method} {request.path}"
    allowed = next((params for pattern, params in ENDPOINTS.items() if re.fullmatch(pattern, line)), None)
    if allowed is None:
        return "no handler found for uri"
    if unknown := set(request.params) - {"filter_path", *allowed.split()}:
        return f"request contains unrecognized parameters: {sorted(unknown)}"
    if found := re.search(r"(?:^|\|)(_primary|_replica)", request.params.get("preference", "")):
        return f"no Preference for [{found[1]}]"
    if request.method == "DELETE" and "*" in request.path:
        return "Wildcard expressions or all indices are not allowed"
    return None
