"""What both listeners do for every request: limits, headers, errors as sentences, and static files."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tablestage.config.errors import UserError
from tablestage.runtime.store.interface import Unavailable

MAX_BODY = 2**16
WEB = Path(str(files("tablestage.gateway"))) / "web"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}

# Raises HTTPException for a request that the listener won't take.
Guard = Callable[[HTTPConnection], None]


def listener(guard: Guard, pages: str) -> FastAPI:
    """`pages` is the folder under `web` that is this listener's alone."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    app.add_middleware(_Guarded, guard=guard)
    for folder in ("common", pages):
        app.mount(f"/{folder}", StaticFiles(directory=WEB / folder))

    @app.exception_handler(UserError)
    async def mendable(_: Request, error: UserError) -> JSONResponse:
        if isinstance(error, Unavailable) and pages == "player":
            return JSONResponse({"detail": error.told}, 503)
        return JSONResponse({"detail": str(error)}, 409)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]  # FastAPI's own answer would repeat the input, which may be a password or a key.
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg'].removeprefix('Value error, ')}."}, 422)

    return app


class _Guarded:
    def __init__(self, app: ASGIApp, guard: Guard) -> None:
        self._app, self._guard = app, guard

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._guard(HTTPConnection(scope))
        except HTTPException as refused:
            await JSONResponse({"detail": refused.detail}, refused.status_code)(scope, receive, with_headers)
        else:
            await self._app(scope, receive, with_headers)
