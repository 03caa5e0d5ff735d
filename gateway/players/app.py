"""The players' listener: the web client, the lobby, the library, signing in, and the table's WebSocket."""

from contextlib import suppress

from fastapi import FastAPI, HTTPException, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse
from starlette.requests import HTTPConnection

from tablestage.gateway.identity.signing_in import providers_for, sign_in_routes
from tablestage.gateway.outages import CODE, sent_off_for_now
from tablestage.gateway.pages import WEB, listener
from tablestage.gateway.players.creation import creation_routes
from tablestage.gateway.players.house import House
from tablestage.gateway.players.library import library_routes
from tablestage.gateway.players.lobby import lobby_routes
from tablestage.gateway.players.maps import map_routes
from tablestage.gateway.players.pictures import picture_routes
from tablestage.gateway.players.socket import attend
from tablestage.gateway.throttle import Throttle
from tablestage.proto import messages as m

REQUESTS_A_SECOND, REQUESTS_AT_ONCE = 10, 200  # From one address. Static files aren't counted.


def player_app(house: House) -> FastAPI:
    requests = Throttle(REQUESTS_A_SECOND, REQUESTS_AT_ONCE)

    def guard(request: HTTPConnection) -> None:
        if not house.site.allows(request.headers.get("Origin")):
            raise HTTPException(
                403, f"This host takes pages from {house.site.url} only. Its operator sets --public-url."
            )
        if request.scope["path"].startswith(("/api", "/ws")) and not requests.allows(
            request.client and request.client.host
        ):
            raise HTTPException(429, "Too many requests. Wait a few seconds.")

    app, providers = listener(guard, "player"), providers_for(house.settings, house.site, house.roster)
    app.include_router(sign_in_routes(providers, house.site, house.roster))
    app.include_router(lobby_routes(house, list(providers)))
    app.include_router(library_routes(house))
    app.include_router(creation_routes(house))
    app.include_router(picture_routes(house))
    app.include_router(map_routes(house))

    @app.get("/")
    async def page() -> FileResponse:
        return FileResponse(WEB / "player" / "index.html")

    @app.websocket("/ws")
    async def table(
        socket: WebSocket,
        token: str = "",
        table: str = "",
        after: int | None = None,
        view: bool = False,
        reveal: bool = False,
        map: bool = False,
    ) -> None:
        with suppress(WebSocketDisconnect):
            async with sent_off_for_now(socket, lambda told: m.Frame.of(m.Error(code=CODE, text=told))):
                await attend(house, socket, token, table, after, view=view, reveal=reveal, maps=map)

    return app
