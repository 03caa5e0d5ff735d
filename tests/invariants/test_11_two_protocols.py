import asyncio
import json

import aiohttp
import pytest

from tests.listeners import OPERATOR_TOKEN, PLAYER_TOKEN, listening


@pytest.fixture
async def apps(table):
    async with listening(table) as apps, aiohttp.ClientSession() as apps_session:
        yield apps, apps_session


async def test_no_operator_route_or_token_works_on_the_players_side(apps):
    apps, http = apps
    players, operator = (f"http://127.0.0.1:{port}" for port in (apps.port, apps.operator_port))

    async def status(url, token):
        async with http.get(url, params={"token": token}) as response:
            return response.status

    assert await status(f"{operator}/worlds/test/json", OPERATOR_TOKEN) == 200
    assert await status(f"{operator}/worlds/test/json", PLAYER_TOKEN) == 401
    assert await status(f"{players}/worlds/test/json", OPERATOR_TOKEN) == 404
    async with http.ws_connect(f"{players}/ws?token={OPERATOR_TOKEN}") as socket:
        assert (await socket.receive_json())["payload"]["code"] == "bad_token"


@pytest.mark.parametrize("type", ["report", "world.export", "commit", "dice_seed", "operator.decree"])
async def test_a_player_s_socket_takes_no_other_message(apps, type):
    apps, http = apps
    async with http.ws_connect(f"http://127.0.0.1:{apps.port}/ws?token={PLAYER_TOKEN}&after=999") as socket:
        await socket.receive_json()
        await socket.send_str(json.dumps({"type": type, "sender_id": "operator", "payload": {"text": "wait"}}))
        assert (await asyncio.wait_for(socket.receive_json(), 10))["payload"].get("code") == "unknown_type"
