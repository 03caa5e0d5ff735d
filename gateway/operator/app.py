"""The operator's panel: its gate, its page, and its reports."""

import hmac
from typing import Any

from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse, PlainTextResponse
from starlette.requests import HTTPConnection

from tablestage.gateway.operator.copying import copy_routes
from tablestage.gateway.operator.desk import Desk
from tablestage.gateway.operator.dev import dev_routes
from tablestage.gateway.operator.drafts import draft_routes
from tablestage.gateway.operator.edits import edit_routes
from tablestage.gateway.operator.forks import fork_routes
from tablestage.gateway.operator.reviews import review_routes
from tablestage.gateway.operator.system import system_routes
from tablestage.gateway.operator.tables import table_routes
from tablestage.gateway.pages import WEB, listener
from tablestage.runtime.content.tiers import load_tiers
from tablestage.runtime.play.table.reports import Report
from tablestage.runtime.store.shelf import Shelf


def operator_app(desk: Desk) -> FastAPI:
    def guard(request: HTTPConnection) -> None:
        host = request.headers.get("Host", "")
        # Any port will do, because an SSH tunnel may use another. Another name is a page that has rebound its DNS.
        if host.rpartition(":")[0] not in ("127.0.0.1", "localhost", "[::1]"):
            raise HTTPException(403, "The panel answers only at a loopback address.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise HTTPException(403, "The panel takes requests from its own page only.")
        token = request.query_params.get("token") or request.headers.get("Authorization", "").removeprefix("Bearer ")
        path, keys = request.scope["path"], [desk.panel.token]
        if path in ("/metrics", "/ready") and desk.settings.metrics_key:
            keys.append(desk.settings.metrics_key.get_secret_value())
        is_open = path.startswith(("/common/", "/operator/")) or path == "/health"
        if not (is_open or any(token and hmac.compare_digest(token.encode(), key.encode()) for key in keys)):
            raise HTTPException(401, "This needs the token in the operator link.")

    app = listener(guard, "operator")
    app.include_router(table_routes(desk))
    app.include_router(system_routes(desk))
    app.include_router(review_routes(desk))
    app.include_router(draft_routes(desk))
    app.include_router(fork_routes(desk))
    app.include_router(edit_routes(desk))
    app.include_router(copy_routes(desk))
    if desk.settings.dev:
        app.include_router(dev_routes(desk.office, desk.clock))

    @app.get("/")
    async def page() -> FileResponse:
        return FileResponse(WEB / "operator" / "index.html")

    @app.get("/api/overview")
    async def overview() -> dict[str, Any]:
        opened = await desk.office.opened()
        return {
            "worlds": sorted(Shelf.of(desk.settings).names(), key=lambda world: world not in opened),
            "tiers": list(load_tiers(desk.settings.data_dir).values()),
        }

    @app.get("/worlds/{world}/{report}", response_class=PlainTextResponse)
    async def world_report(world: str, report: Report) -> str:
        await desk.must_have_open(world)
        return await desk.office.report(world, report)

    return app
