"""`/metrics` and `/health` for `run` and `worker`, which need no web framework."""

import threading
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from typer import Option

from tagwright.cli.listening import LOOPBACK, Address

MetricsPort = Annotated[
    int | None,
    Option(
        "--metrics-port",
        envvar="TAGWRIGHT_METRICS_PORT",
        min=1,
        max=65535,
        metavar="N",
        help="Serve /metrics and /health.",
    ),
]
MetricsHost = Annotated[
    str,
    Option("--metrics-host", envvar="TAGWRIGHT_METRICS_HOST", metavar="ADDRESS", help="Where --metrics-port listens."),
]


class Monitoring(NamedTuple):
    metrics_port: MetricsPort = None
    metrics_host: MetricsHost = LOOPBACK

    def serve(self, metrics: Callable[[], bytes], healthy: Callable[[], bool]) -> None:
        """Where a port was given, answers from a background thread until the process ends."""
        if self.metrics_port is None:
            return
        from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

        from prometheus_client import CONTENT_TYPE_LATEST

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                match self.path.partition("?")[0]:
                    case "/metrics":
                        status, body = 200, metrics()
                    case "/health":
                        status, body = (200, b"ok\n") if healthy() else (503, b"stalled\n")
                    case _:
                        status, body = 404, b"There are /metrics and /health.\n"
                self.send_response(status)
                self.send_header("Content-Type", CONTENT_TYPE_LATEST)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        server = ThreadingHTTPServer((self.metrics_host, self.metrics_port), Handler, bind_and_activate=False)
        # The server's own socket can only be IPv4.
        server.socket.close()
        server.socket = Address(self.metrics_host, self.metrics_port, "--metrics-").listen()
        threading.Thread(target=server.serve_forever, daemon=True).start()
