"""The operator's listener. It shares no route, token or dispatcher with the players'."""

import hmac
from collections.abc import Sequence
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import PlainTextResponse

from tablestage.config.errors import UserError
from tablestage.runtime.play.table.reports import Report
from tablestage.runtime.play.table.worlds import Worlds


def operator_app(worlds: Worlds, tables: Sequence[str], secret: str) -> FastAPI:
    async def authorised(token: str = "", authorization: Annotated[str, Header()] = "") -> None:
        if not hmac.compare_digest((token or authorization.removeprefix("Bearer ")).encode(), secret.encode()):
            raise HTTPException(401, "This needs the token in the operator link.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(authorised)])

    @app.get("/")
    async def overview() -> dict[str, str]:
        return {world: await worlds.report(world, "summary") for world in tables}

    @app.get("/worlds/{world}/{report}", response_class=PlainTextResponse)
    async def world_report(world: str, report: Report) -> str:
        if world not in tables:
            raise HTTPException(404, "This host doesn't have that world open.")
        try:
            return await worlds.report(world, report)
        except UserError as error:
            raise HTTPException(409, str(error)) from None

    return app
