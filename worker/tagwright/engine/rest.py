"""Requests to the engine, and what their failures mean."""

import json
import logging
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self
from urllib.parse import quote, urlencode

import msgspec
import opensearchpy
from urllib3.exceptions import ConnectTimeoutError

from tagwright.engine.access.connection import open_client
from tagwright.errors import TagwrightError

# At warning level the client logs each failure with a traceback, and we report failures ourselves.
logging.getLogger("opensearch").addHandler(logging.NullHandler())

FAILOVER_SECONDS = 1.0

# (method, path with its query string, body, content type, timeout) -> the reply's body
Send = Callable[[str, str, bytes | None, str, float | None], bytes]


class EngineError(TagwrightError):
    """`status` is the HTTP status, or 0 where no answer came. `kind` is the engine's own name for the error."""

    def __init__(self, message: str, status: int = 0, kind: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind

    @property
    def passing(self) -> bool:
        """Whether the same request can be expected to work later."""
        return self.status in (0, 408, 429) or self.status >= 500


def quoted(name: str) -> str:
    """An index name, pattern or document id as one part of a path."""
    return quote(name, safe="*,")


def describe(error: Any) -> tuple[str, str]:
    """The kind and the reason in the `error` of a reply or of a bulk item."""
    if not isinstance(error, dict):
        return "", " ".join(str(error).split())[:200]
    cause = (error.get("root_cause") or [error])[0]
    return str(cause.get("type", "")), " ".join(str(cause.get("reason", "")).split())[:400]


def hides_fields(reason: str) -> str | None:
    """What to tell a user whose role has document- or field-level security, given the engine's reason for a refusal."""
    if "Update is not supported when FLS" in reason or "field or document level security is enabled" in reason:
        return (
            "Our role has document- or field-level security, so it may not update, and may be shown only part of a "
            "document. Use a role without it: see docs/reference/connecting.md."
        )
    return None


def refusal(status: int, reply: Any, method: str, path: str) -> EngineError:
    request = f"{method} {path.partition('?')[0]}"
    kind, reason = describe(reply.get("error", "") if isinstance(reply, dict) else reply or "")
    if message := hides_fields(reason):
        status = 403  # OpenSearch says 500, which would read as a passing fault.
    elif status == 401:
        message = "The engine refused our credentials (401). Check the user and password, API key or token."
    elif status == 403 and "block" not in kind:
        message = (
            f"The engine denied {request} (403): {reason} See docs/reference/connecting.md for the privileges we need."
        )
    elif kind == "index_not_found_exception":
        message = f"The engine has {reason}. Check the name."
    else:
        message = f"The engine answered {request} with {status}: {reason or kind or 'no reason given'}"
    return EngineError(message, status, kind)


class Engine:
    """One cluster. Safe to share between threads, but not across a fork."""

    def __init__(self, send: Send) -> None:
        self._send = send

    @classmethod
    def over(cls, client: Any) -> Self:
        """Use an opensearch-py or elasticsearch-py client, with its hosts and credentials."""
        # elasticsearch-py has a public `perform_request` from version 8. Until then it was opensearch-py's twin.
        return cls(_elasticsearch_sender(client) if hasattr(client, "perform_request") else _sender(client.transport))

    def raw(self, method: str, path: str, body: Any = None, *, wait: float | None = None, **params: Any) -> bytes:
        """`body` is bytes, or anything that JSON can hold. `wait` replaces the client's timeout, in seconds."""
        if path.endswith("/_search") and self._has_search_pipelines:
            params.setdefault("search_pipeline", "_none")
        query = {key: str(v).lower() if isinstance(v, bool) else v for key, v in params.items() if v is not None}
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        content_type = "application/x-ndjson" if path.endswith(("/_bulk", "/_msearch")) else "application/json"
        address = f"{path}?{urlencode(query, quote_via=quote)}" if query else path
        return self._send(method, address, content, content_type, wait)

    def request(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        reply = self.raw(method, path, body, **params)
        try:
            return msgspec.json.decode(reply) if reply else None
        except msgspec.DecodeError:
            raise EngineError(f"The answer to {method} {path} is not JSON. Is --url the engine's own?", 400) from None

    def optional(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """As `request`, but None for what does not exist."""
        try:
            return self.request(method, path, body, **params)
        except EngineError as error:
            if error.status == 404:
                return None
            raise

    def multi_search(self, target: str, header: dict[str, Any], bodies: Iterable[dict[str, Any]]) -> bytes:
        """Searches that the engine runs side by side. The reply is as it came, with a result for each body."""
        # `_msearch` has no `search_pipeline` parameter. An empty pipeline in the body replaces the default as well.
        bypass: dict[str, Any] = {"search_pipeline": {}} if self._has_search_pipelines else {}
        lines = [line for body in bodies for line in (header, body | bypass)]
        return self.raw("POST", f"/{quoted(target)}/_msearch", msgspec.json.Encoder().encode_lines(lines))

    @cached_property
    def _has_search_pipelines(self) -> bool:
        """An index's default search pipeline can filter, rewrite or fail a search, so all of ours switch it off.

        They came with OpenSearch 2.9. In compatibility mode that calls itself 7.10.2, but still names its Lucene, 9.7.
        """
        try:
            version = self.version
        except EngineError as error:
            if error.status != 403:
                raise
            return False
        lucene = tuple(map(int, str(version.get("lucene_version", "0.0")).split(".")[:2]))
        return lucene >= (9, 7) and (version.get("distribution") == "opensearch" or version.get("number") == "7.10.2")

    @cached_property
    def version(self) -> dict[str, Any]:
        about = self.optional("GET", "/", wait=5)
        if not isinstance(about, dict) or not isinstance(about.get("version"), dict):
            raise TagwrightError(
                "--url does not answer as OpenSearch or Elasticsearch do. Check its port and path. "
                "Serverless collections cannot be followed: they have no shard statistics."
            )
        return dict(about["version"])


def connect(url: str) -> Engine:
    return Engine.over(open_client(url))


def _sender(transport: Any) -> Send:
    # The transport's own `perform_request` would decode each reply, and with it the numbers in users' documents.
    def send(method: str, path: str, body: bytes | None, content_type: str, wait: float | None) -> bytes:
        failure, started = EngineError("No host was given."), time.monotonic()
        for _ in transport.hosts:
            connection = transport.get_connection()
            try:
                # We often ask for what does not exist, and the client would log each time as a failure.
                status, _, reply = connection.perform_request(
                    method, path, None, body, timeout=wait, ignore=(404, 409), headers={"content-type": content_type}
                )
            except Exception as error:
                status = getattr(error, "status_code", None)
                if status is None:
                    raise
                if isinstance(status, int):
                    raise refusal(status, getattr(error, "info", ""), method, path) from None
                transport.mark_dead(connection)
                failure = _unreachable(connection.host, error)
                # Writes that may have arrived are not sent to the next host: by then they could be out of date.
                if "/_bulk" in path and not isinstance(getattr(error, "info", None), ConnectTimeoutError):
                    break
                # Nor are writes of users' documents after a long wait: they are safe only just after their read.
                if "require_alias=true" in path and time.monotonic() > started + FAILOVER_SECONDS:
                    break
            else:
                transport.connection_pool.mark_live(connection)
                if status >= 400:
                    raise refusal(status, _decoded(reply), method, path)
                return bytes(reply.encode("utf-8", "surrogatepass"))
        raise failure

    return send


def _decoded(reply: str) -> Any:
    try:
        return json.loads(reply)
    except ValueError:
        return reply


def _unreachable(host: str, error: Exception) -> EngineError:
    if isinstance(error, opensearchpy.SSLError):
        fix = "Check the scheme, and name a private CA's file in TAGWRIGHT_CA_CERT."
        return EngineError(f"TLS with {host} failed: {error.error}. {fix}", kind="tls")
    if isinstance(error, opensearchpy.ConnectionTimeout):
        return EngineError(f"The engine at {host} did not answer in time. Check --url.", kind="timeout")
    return EngineError(f"Cannot reach the engine at {host}. Check --url, and that it is running.", kind="connection")


def _elasticsearch_sender(client: Any) -> Send:
    def send(method: str, path: str, body: bytes | None, content_type: str, wait: float | None) -> bytes:
        headers = {"accept": "application/json"} | ({"content-type": content_type} if body else {})
        try:
            return msgspec.json.encode(client.perform_request(method, path, headers=headers, body=body).body)
        except Exception as error:
            if (meta := getattr(error, "meta", None)) is None:
                raise EngineError(f"Cannot reach the engine: {type(error).__name__}.", kind="connection") from None
            raise refusal(meta.status, getattr(error, "body", ""), method, path) from None

    return send
