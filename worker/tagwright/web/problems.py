"""Every failure is answered as `{"detail": "one line that names the cause"}`."""

import codecs
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel

from tagwright.engine.rest import EngineError
from tagwright.errors import TagwrightError

_SUBJECTS = {
    "q": "The search (`q`)",
    "tag": "The list of required tags (`tag`)",
    "not": "The list of excluded tags (`not`)",
    "page": "The page number (`page`)",
    "text": "The text",
    "title": "The title",
}
# By pydantic's name for the fault.
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not known here. Leave it out",
    "string_too_long": "is too long. It can have {max_length:,} characters",
    "string_too_short": "is empty",
    "too_long": "is too long. It can have {max_length} entries",
    "greater_than_equal": "is too small. The least is {ge:,}",
    "less_than_equal": "is too large. The most is {le:,}",
    "int": "has to be a whole number",
    "bool": "has to be true or false",
    "string": "has to be text",
    "list": "has to be a list",
    "dict": "has to be an object",
    "model_attributes": "has to be an object",
    "union_tag_not_found": "needs an {discriminator}",
    "union_tag_invalid": "has an unknown {discriminator}. Choose from: {expected_tags}",
}


class Problem(BaseModel):
    detail: str


class JsonRequest(Request):
    """FastAPI's own parser lets NaN and half a surrogate pair through, and says nothing of why it refuses the rest."""

    async def body(self) -> bytes:
        body = await super().body()
        if self.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with the header `Content-Type: application/json`.")
        if self.headers.get("content-encoding", "identity") != "identity":
            raise HTTPException(415, "Send the body uncompressed.")
        return body

    async def json(self) -> Any:
        try:
            return msgspec.json.decode((await self.body()).removeprefix(codecs.BOM_UTF8))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise HTTPException(400, f"The body is not valid JSON in UTF-8: {error}.") from None
        except RecursionError:
            raise HTTPException(400, "The body nests too deeply. Flatten it.") from None


class JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle_json(request: Request) -> Response:
            return await handle(JsonRequest(request.scope, request.receive))

        return handle_json


def router() -> APIRouter:
    content = {"application/json": {"schema": Problem.model_json_schema()}}
    problems: dict[int | str, dict[str, Any]] = {
        "4XX": {"content": content, "description": "The request is refused."},
        "5XX": {"content": content, "description": "The engine failed or cannot be reached."},
    }
    return APIRouter(route_class=JsonRoute, responses=problems)


def crash_report(error: Exception) -> str:
    """Without the exception's own message, which can quote a document."""
    return f"The server failed with {type(error).__name__}. Its log has the rest."


def _in_plain_words(cause: Mapping[str, Any]) -> tuple[str, str]:
    """The value that a validator has refused, and what is wrong with it."""
    path = [str(part) for part in cause["loc"][1:] if "[" not in str(part) and part != "str"]
    name = f"{'.'.join(path):.100}"
    subject = _SUBJECTS.get(name) or (f"`{name}`" if name else "The body")
    kind = re.sub(r"_(parsing|type|from_float|parsing_size)$", "", cause["type"])
    fault = _FAULTS.get(kind, "is not right: {message}").format(message=cause["msg"], **cause.get("ctx", {}))
    return subject, fault


def answer_problems(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        # A value that may have one of several types gets a fault for each.
        faults = defaultdict(list)
        for subject, fault in dict.fromkeys(map(_in_plain_words, error.errors()[:3])):
            faults[subject].append(fault)
        return JSONResponse({"detail": " ".join(f"{name} {', or '.join(its)}." for name, its in faults.items())}, 422)

    @app.exception_handler(405)
    async def wrong_method(request: Request, error: HTTPException) -> Response:
        # Starlette names only the methods of the first route with this path.
        methods = {name.upper() for name in app.openapi()["paths"].get(request.url.path, ())}
        allowed = ", ".join(sorted(methods | set((error.headers or {}).get("Allow", "GET").split(", "))))
        return JSONResponse({"detail": f"This path takes {allowed}."}, 405, {"Allow": allowed})

    @app.exception_handler(TagwrightError)
    async def refused(_: Request, error: TagwrightError) -> Response:
        status = 422
        if isinstance(error, EngineError):
            # The engine's 401 and 403 are about our credentials, and must not read as being about the caller's.
            status = {400: 422, 404: 404}.get(error.status, 503 if error.passing else 502)
        return JSONResponse({"detail": str(error)}, status)

    @app.exception_handler(Exception)
    async def crashed(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": crash_report(error)}, 500)
