"""An HTTP proxy before the engine. It adds tags to documents, and streams everything else through.

Requests go on with the caller's headers and no others. Our own credentials only ever read the job.
"""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator, Sequence
from typing import Any

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from tagwright.inline.rewriting import MAX_BODY, Indexing, indexing
from tagwright.inline.stamps import Stamps

log = logging.getLogger("tagwright.proxy")

# These describe one connection, not the message (RFC 9110, section 7.6.1).
HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection"}
    | {"te", "trailer", "transfer-encoding", "upgrade", "expect", "host"}
)
# Tokens and scroll ids outgrow aiohttp's default of 8 kB for a line.
LINE_LIMITS: dict[str, Any] = {"max_line_size": 2**16, "max_field_size": 2**16}
# After one of these, a name may stand for another index, which lacks our mapping.
RENAMES = re.compile(r"^/[^/_][^/]*/?$|/_(?:alias|aliases|rollover|data_stream|restore)(?:/|$)")


class Proxy:
    def __init__(self, hosts: Sequence[str], tls: ssl.SSLContext | None, stamps: Stamps) -> None:
        """`hosts` hold no credentials, and `tls` no client certificate."""
        self._hosts = [host.rstrip("/") for host in hosts]
        self._tls = tls
        self._stamps = stamps
        self._session: aiohttp.ClientSession

    def application(self) -> web.Application:
        application = web.Application(handler_args={"auto_decompress": False, **LINE_LIMITS})
        application.cleanup_ctx.append(self._connections)
        application.router.add_route("*", "/{path:(?s:.*)}", self._handle)
        return application

    async def _connections(self, _: web.Application) -> AsyncIterator[None]:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls or True),
            # How long a request may take is the caller's choice: when it hangs up, so do we.
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=10),
            # A cookie jar would hand one caller's session to the next.
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            middlewares=(_once,),
            **LINE_LIMITS,
        )
        async with self._session:
            yield

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        path = request.rel_url.raw_path
        try:
            if request.body_exists and (documents := indexing(request.method, path, request.headers)):
                reply = await self._send_tagged(request, documents)
            else:
                reply = await self._send(request, request.content if request.body_exists else None)
        except (aiohttp.ClientError, TimeoutError) as error:
            return _bad_gateway(error)
        if reply.ok and request.method not in ("GET", "HEAD") and RENAMES.search(path):
            self._stamps.stamper.forget()
        async with reply:
            return await _relay(request, reply)

    async def _send_tagged(self, request: web.Request, documents: Indexing) -> aiohttp.ClientResponse:
        chunks, size = [], 0
        async for chunk in request.content.iter_any():
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_BODY:
                return await self._send(request, _resumed(chunks, request.content))
        body = b"".join(chunks)
        chunks.clear()
        # Where a parameter is repeated, the engine takes the last.
        ingest, routing = (request.query.getall(name, [None])[-1] for name in ("pipeline", "routing"))
        try:
            tagged = await asyncio.to_thread(documents.stamped, self._stamps, body, ingest, routing)
        except Exception:
            log.exception("A request goes to the engine untagged.")
            tagged = body
        reply = await self._send(request, tagged)
        if reply.status == 413 and len(tagged) > len(body):
            # Our tags made it too large, and none of it was indexed.
            reply.close()
            return await self._send(request, body)
        return reply

    async def _send(self, request: web.Request, body: Any) -> aiohttp.ClientResponse:
        headers = _end_to_end(request.headers)
        if isinstance(body, bytes):
            headers["Content-Length"] = str(len(body))
        # The target as it was written, unless it names a host: we forward to the engine alone.
        target = request.raw_path if request.raw_path.startswith("/") else request.rel_url.raw_path_qs
        *others, last = self._hosts

        async def send(host: str) -> aiohttp.ClientResponse:
            url = URL(host + target, encoded=True)
            return await self._session.request(request.method, url, headers=headers, data=body, allow_redirects=False)

        for host in others:
            try:
                return await send(host)
            except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
                # Nothing was sent, so the next host can have it.
                self._hosts.sort(key=host.__eq__)
        return await send(last)


async def _once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp repeats a PUT or DELETE whose connection drops. Whether to repeat a write is for the caller to say."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError("The connection was dropped.") from error


async def _resumed(chunks: list[bytes], rest: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk
    async for chunk in rest.iter_any():
        yield chunk


async def _relay(request: web.Request, reply: aiohttp.ClientResponse) -> web.StreamResponse:
    response = web.StreamResponse(status=reply.status, reason=reply.reason, headers=_end_to_end(reply.headers))
    try:
        await response.prepare(request)
        async for chunk in reply.content.iter_any():
            await response.write(chunk)
    except (aiohttp.ClientError, ConnectionError):
        # Hanging up is the only way left to say that the answer is not whole.
        if request.transport:
            request.transport.abort()
    return response


def _end_to_end(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    dropped = HOP_BY_HOP | {name.strip().lower() for name in headers.get("Connection", "").split(",")}
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in dropped)


def _bad_gateway(error: Exception) -> web.Response:
    """In the engine's own form, with a status that shippers retry."""
    reason = f"tagwright proxy got no answer from the engine ({type(error).__name__})."
    log.warning(reason)
    return web.json_response({"error": {"type": "proxy_exception", "reason": reason}, "status": 502}, status=502)
