"""How long each route takes, for /metrics."""

import time

from prometheus_client import CollectorRegistry, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BUCKETS = (0.002, 0.005, 0.02, 0.05, 0.2, 0.5, 2, 10)


class Timing:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        labels = ("route", "status")
        self._seconds = Histogram(
            "tagwright_http_seconds", "Time to answer.", labels, registry=registry, buckets=BUCKETS
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                # The route's pattern, since the paths that callers make up have no end.
                route = getattr(scope.get("route"), "path", "other")
                self._seconds.labels(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_timed)
