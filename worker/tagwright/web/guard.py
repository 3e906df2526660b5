"""What every request passes first: the host, origin and token checks, and the limit on its size."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 20 * 2**20

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"private, no-cache"),
]


class Guard:
    """Without a token the server is on loopback, and what it must keep out is other pages in the same browser."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        try:
            self._check(scope["method"], scope["path"], Headers(scope=scope))
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await response(scope, receive, send_with_headers)
        else:
            await self._app(scope, _limited(receive), send_with_headers)

    def _check(self, method: str, path: str, headers: Headers) -> None:
        host = headers.get("host", "")
        if self._token is None:
            # A page whose own name has been pointed at 127.0.0.1 counts as the same origin, but it sends that name.
            if not _loopback(host):
                raise HTTPException(403, f"The host {host!r:.80} is refused. Use localhost, or start with --token.")
        elif not public(path) and not self._has_token(headers):
            message = "This server needs its token, in the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        if method not in ("GET", "HEAD") and _from_another_page(headers):
            raise HTTPException(403, "Requests from pages of another origin are refused.")
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > MAX_BODY:
            raise _too_large()

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), str(self._token).encode())


def public(path: str) -> bool:
    """The page's own files hold no data, and it must load in order to ask for the token."""
    return path in ("/", "/health", "/openapi.json") or path.startswith("/page/")


def _loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or name.endswith(".localhost") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _from_another_page(headers: Headers) -> bool:
    """Programs send neither header. Browsers send Sec-Fetch-Site to HTTPS and loopback, and Origin everywhere."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()


def _limited(receive: Receive) -> Receive:
    """A chunked body does not announce its size."""
    size = 0

    async def receive_counting() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > MAX_BODY:
            raise _too_large()
        return message

    return receive_counting


def _too_large() -> HTTPException:
    return HTTPException(413, f"The body is over {MAX_BODY >> 20} MB. Send fewer documents at a time.")
