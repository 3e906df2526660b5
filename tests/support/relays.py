"""Loopback stand-ins for what lies between us and a server: a network that fails, a TLS gateway, an HTTP proxy."""

import http.client
import json
import select
import socket
import socketserver
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.tls = tls

    def finish_request(self, request, client_address):
        with suppress(OSError):  # A client that gives up, or fails the handshake, is part of many tests.
            if self.tls:
                request = self.tls.wrap_socket(request, server_side=True)
            with request:
                request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                super().finish_request(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class TcpRelay(Relay):
    """Passes bytes on to a loopback port. `state` is "open", "dropping" or "stalled".

    A connection that meets a stall stays silent for good, as when a firewall has forgotten it.
    `carried` holds the first megabyte that clients sent.
    """

    def __init__(self, upstream_port, tls=None):
        super().__init__(_Pump, tls)
        self.upstream_port = upstream_port
        self.state = "open"
        self.carried = bytearray()


class _Pump(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            other = {self.request: upstream, upstream: self.request}
            stalled = False
            while self.server.state != "dropping":
                readable, _, _ = select.select(list(other), [], [], 0.2)
                stalled |= self.server.state == "stalled"
                for source in readable:
                    if data := source.recv(1 << 16):
                        if source is self.request and len(self.server.carried) < 1 << 20:
                            self.server.carried += data
                        if not stalled:
                            other[source].sendall(data)
                    elif stalled and source is upstream:
                        del other[upstream]
                    else:
                        return


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def params(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))


class HttpRelay(Relay):
    """Answers each request with `answer(request) -> (status, body)`, and keeps the requests in `seen`."""

    def __init__(self, answer, tls=None, headers=None):
        super().__init__(_Exchange, tls)
        self.answer = answer
        self.headers = {"content-type": "application/json", **(headers or {})}
        self.seen = []
        self.url = f"https://localhost:{self.port}" if tls else f"http://127.0.0.1:{self.port}"


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def exchange(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        self.server.seen.append(request)
        status, reply = self.server.answer(request)
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {**self.server.headers, "content-length": str(len(reply))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = exchange

    def log_message(self, *_):
        pass


def forward(url, request, target=None):
    """Send a request on to the plain HTTP server at `url`."""
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as upstream:
        headers = {"content-type": request.headers.get("content-type", "application/json")}
        upstream.request(request.method, target or request.target, request.body or None, headers)
        reply = upstream.getresponse()
        return reply.status, reply.read()
