"""The gateway's two apps on real ports, in front of an in-process table."""

import asyncio
import io
import json
from contextlib import asynccontextmanager

import aiohttp
import uvicorn
from websockets.asyncio.client import connect

from tablestage.config.ports import listen_on
from tablestage.config.settings import EngineAddress
from tablestage.gateway.apps import Apps
from tablestage.gateway.operator.desk import Panel
from tablestage.gateway.site import Site
from tablestage.inference.speech.transcriber import Transcriber
from tablestage.proto.messages import MAX_FRAME
from tablestage.runtime.store.roster import HOST, Roster
from tests.table import WORLD

OPERATOR_TOKEN = "operator-token"


class Listeners:
    def __init__(self, apps, http):
        self.site, self.panel, self.roster, self.http = apps.site, apps.panel, apps.roster, http
        self.roster.list_table(WORLD, "The Mill")
        self.key = self.roster.new_key(HOST)
        self.restart = asyncio.Event()

    def own_link(self):
        return self.site.link(key=self.key, table=WORLD)

    def invite(self, role="player"):
        return self.roster.standing_invite(WORLD, role).code

    def socket(self, key=None, query="", table=WORLD, **options):
        address = f"ws://127.0.0.1:{self.site.port}/ws?token={key or self.key}&table={table}{query}"
        return connect(address, proxy=None, **options)

    async def admitted(self, role="player"):
        """A new person's key."""
        return (await self.player("POST", "sign-in/invite", {"invite": self.invite(role)}))[1]["key"]

    async def player(self, method, path, body=None, key=None, **headers):
        return await self._call(method, f"{self.site.local_url}/api/{path}", body, key, headers)

    async def operator(self, method, path, body=None, key=OPERATOR_TOKEN, **headers):
        return await self._call(method, f"{self.panel.url}/api/{path}", body, key, headers)

    async def upload(self, path, data, key):
        return await self._call("POST", f"{self.site.local_url}/api/{path}", None, key, {}, io.BytesIO(data))

    async def _call(self, method, url, body, key, headers, data=None):
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        async with self.http.request(method, url, json=body, data=data, headers=headers) as response:
            text = await response.text()
            return response.status, json.loads(text) if text and "json" in response.content_type else text


def frame(type, envelope=(), **payload):
    return json.dumps({"type": type, "payload": payload, **dict(envelope)})


def line(text, **envelope):
    return frame("narrative.player_input", envelope, text=text)


async def until(socket, type):
    """With no type, the next frame."""
    frames = []
    while not frames or type not in (None, frames[-1]["type"]):
        frames.append(json.loads(await socket.recv()))
    return frames


@asynccontextmanager
async def listening(table, port=0, sources=None, speech=None):
    sockets = [listen_on(port), listen_on(0)]
    players, operator = (socket.getsockname()[1] for socket in sockets)
    settings = table.settings
    apps = Apps(
        settings,
        Site.of(settings, players),
        Panel(operator, OPERATOR_TOKEN, sources or {}),
        Roster.of(settings),
        EngineAddress(url=table.rules.engine.address.url),
    )
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        listeners = Listeners(apps, http)
        options = {"log_config": None, "lifespan": "off", "ws_max_size": MAX_FRAME, "timeout_graceful_shutdown": 1}
        servers = [
            uvicorn.Server(uvicorn.Config(app, **options))
            for app in apps(table.worlds, table.clock, speech or Transcriber(settings), listeners.restart).values()
        ]
        serving = asyncio.gather(*(server._serve([socket]) for server, socket in zip(servers, sockets, strict=True)))
        try:
            yield listeners
        finally:
            for server in servers:
                server.should_exit = True
            await serving
