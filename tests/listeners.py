"""The gateway's two apps on real ports, in front of an in-process table."""

import asyncio
from contextlib import asynccontextmanager

import uvicorn

from tablestage.config.ports import listen_on
from tablestage.gateway.apps import Apps
from tablestage.gateway.players import Seat
from tests.table import WORLD

PLAYER_TOKEN, OPERATOR_TOKEN = "player-token", "operator-token"


@asynccontextmanager
async def listening(table, port=0):
    sockets = [listen_on(port), listen_on(0)]
    players, operator = (socket.getsockname()[1] for socket in sockets)
    apps = Apps(players, {PLAYER_TOKEN: Seat(WORLD, table.player)}, operator, OPERATOR_TOKEN)
    made = apps(table.worlds, table.clock).values()
    servers = [uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off")) for app in made]
    serving = asyncio.gather(*(server._serve([socket]) for server, socket in zip(servers, sockets, strict=True)))
    try:
        yield apps
    finally:
        for server in servers:
            server.should_exit = True
        await serving
