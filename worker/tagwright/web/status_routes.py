"""GET /about, /health, /status and /metrics."""

from importlib.metadata import version

import msgspec
from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from pydantic import BaseModel, Field

from tagwright.engine.rest import EngineError, quoted
from tagwright.indexing.feed.metrics import status_metrics
from tagwright.indexing.jobs.standing import Status, job_status
from tagwright.web.playground import MethodInfo, Playground
from tagwright.web.problems import router
from tagwright.web.served_index import ServedIndex

HEALTH_SECONDS = 3

(STATUS_SCHEMA,), STATUS_SCHEMAS = msgspec.json.schema_components([Status], ref_template="#/components/schemas/{name}")


class About(BaseModel):
    version: str
    index: str | None
    curate: bool
    classifiers: list[str] = Field(description="The job's taggers whose tags can be reviewed.")
    methods: list[MethodInfo] = Field(description="What /playground can try.")


class Health(BaseModel):
    status: str = "ok"


def status_routes(
    served: ServedIndex | None, curate: bool, playground: Playground, registry: CollectorRegistry
) -> APIRouter:
    routes = router()

    @routes.get("/about")
    def about() -> About:
        """What this server offers."""
        return About(
            version=version("tagwright"),
            index=served.target if served else None,
            curate=curate,
            classifiers=served.classifiers() if served else [],
            methods=playground.methods,
        )

    @routes.get("/health")
    def health() -> Health:
        """503 while the index cannot be searched. It needs no token, and so gives no details."""
        try:
            if served:
                served.engine.raw(
                    "GET", f"/{quoted(served.target)}/_search", size=0, terminate_after=1, wait=HEALTH_SECONDS
                )
        except EngineError:
            raise HTTPException(503, "The index cannot be searched. /status says why.") from None
        return Health()

    @routes.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """In Prometheus's text format: this server's requests, and the figures of /status."""
        job = status_metrics(job_status(served.engine, served.target)) if served else b""
        return Response(generate_latest(registry) + job, media_type=CONTENT_TYPE_LATEST)

    if served:

        @routes.get("/status", responses={200: {"content": {"application/json": {"schema": STATUS_SCHEMA}}}})
        def status() -> Response:
            """Progress, lag and failed documents, as `tagwright status --json` prints them."""
            return Response(
                msgspec.json.encode(job_status(served.engine, served.target)), media_type="application/json"
            )

    return routes
