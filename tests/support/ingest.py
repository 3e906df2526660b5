"""The service that a node's ingest plugin calls, on the port that the node expects: the real one, or a broken one."""

import json
import socket
import threading
import time
from contextlib import contextmanager

import anyio
import uvicorn

from tagwright.indexing.ingest import attaching
from tagwright.indexing.jobs import preflight
from tagwright.web.app import build_app


def attach(engine, target, strict=False, **options):
    """As `tagwright init TARGET --ingest`. Gives what it said it would change."""
    plan = preflight.plan(engine, target, preflight.Choices(**options), inline=True, may_be_empty=True)
    attachment = attaching.prepare(engine, plan, strict)
    attaching.attach(engine, plan, strict)
    return attachment


def wait_for_service(engine, index):
    """Until the models are loaded, and the node has ended any pause."""
    deadline = time.monotonic() + 120
    while problem := attaching.service_problem(engine, index):
        assert time.monotonic() < deadline, problem
        time.sleep(0.1)


@contextmanager
def timeout(engine, value):
    before = engine.request("GET", "/_cluster/settings", flat_settings=True)["transient"].get("tagwright.timeout")
    engine.request("PUT", "/_cluster/settings", {"transient": {"tagwright.timeout": value}})
    try:
        yield
    finally:
        engine.request("PUT", "/_cluster/settings", {"transient": {"tagwright.timeout": before}})


class Service:
    """`requests` holds the bodies that came. `tamper` may replace an answer, and while `stalled` none is given."""

    def __init__(self, engine, port, token=None, **tls):
        self.requests, self.tamper, self.stalled = [], None, False
        self._app = build_app(None, None, token=token, curate=False, settle=0, engine=engine)
        self._port, self._tls = port, tls

    async def _watched(self, scope, receive, send):
        body, answer, more = b"", [], True
        while more:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body")
        self.requests.append(body)
        while self.stalled:
            await anyio.sleep(0.02)

        async def again():
            return {"type": "http.request", "body": body}

        async def keep(message):
            answer.append(message)

        await self._app(scope, again, keep)
        status, content = answer[0]["status"], answer[1]["body"]
        if self.tamper:
            status, content = self.tamper(json.loads(content))
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
        await send({"type": "http.response.start", "status": status, "headers": []})
        await send({"type": "http.response.body", "body": content})

    def start(self):
        options = {"lifespan": "off", "ws": "none", "log_config": None, "access_log": False, "interface": "asgi3"}
        self._server = uvicorn.Server(uvicorn.Config(self._watched, **options, **self._tls))
        self._listener = socket.create_server(("127.0.0.1", self._port))
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
        self._thread.start()
        return self

    def stop(self):
        self.stalled, self._server.should_exit = False, True
        self._thread.join()
        self._listener.close()

    def kill(self):
        """Drops each connection in the middle of its request, as the end of its process would."""
        for server in self._server.servers:
            server.get_loop().call_soon_threadsafe(server.close)
        for connection in list(self._server.server_state.connections):
            connection.loop.call_soon_threadsafe(connection.transport.abort)
        while self._server.server_state.connections:
            time.sleep(0.01)
        self.stop()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
