"""The API and the page, put together and served."""

import mimetypes
import signal
import socket
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry
from starlette.types import ASGIApp

from tagwright.engine.rest import Engine
from tagwright.tagging.tagger import Tagger
from tagwright.web.editing.correction_routes import correction_routes
from tagwright.web.editing.proposal_routes import proposal_routes
from tagwright.web.editing.review_routes import review_routes
from tagwright.web.guard import Guard, public
from tagwright.web.ingest_route import IngestRoute
from tagwright.web.playground import Playground
from tagwright.web.problems import answer_problems
from tagwright.web.search_routes import search_routes
from tagwright.web.served_index import ServedIndex
from tagwright.web.status_routes import STATUS_SCHEMAS, status_routes
from tagwright.web.tag_routes import tag_routes
from tagwright.web.timing import Timing

PAGE = Path(__file__).parent / "page"

# Some systems' tables call .js plain text, and a browser will not run that as a module.
mimetypes.add_type("text/javascript", ".js")


def build_app(
    served: ServedIndex | None,
    tagger: Tagger | None,
    *,
    token: str | None,
    curate: bool,
    settle: float,
    engine: Engine | None = None,
) -> ASGIApp:
    """Without a `tagger`, /tag follows the pipeline of the index's job. `engine` is for /ingest without `served`."""
    # FastAPI's /docs and /redoc would load scripts from other hosts.
    app = FastAPI(
        title="Tagwright",
        version=version("tagwright"),
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    playground, registry = Playground(), CollectorRegistry()
    answer_problems(app)
    app.include_router(tag_routes(served, tagger, playground))
    app.include_router(status_routes(served, curate, playground, registry))
    if served:
        app.include_router(search_routes(served))
        if curate:
            app.include_router(correction_routes(served, settle))
            app.include_router(proposal_routes(served))
            app.include_router(review_routes(served))
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html")

    _complete_schema(app, token is not None)
    engine = served.engine if served else engine
    routes = IngestRoute(app, engine, served.target if served else None) if engine else app
    return Timing(Guard(routes, token), registry)


def _complete_schema(app: FastAPI, needs_token: bool) -> None:
    """Adds what FastAPI cannot see: a msgspec type, and the guard's token."""
    schema = app.openapi()
    schema["components"]["schemas"] |= STATUS_SCHEMAS
    if needs_token:
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if public(path) else [{"token": []}]


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM."""
    # No access log: it would keep what people search for.
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    # Once it has stopped, uvicorn raises the signal again, for the handler that it found.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
