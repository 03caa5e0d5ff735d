import json

import pytest
from pydantic import TypeAdapter
from websockets.asyncio.client import connect

from tablestage.gateway.agents.client import address_in
from tablestage.gateway.agents.mcp import Seat, mcp_server
from tablestage.gateway.apps import Apps
from tablestage.proto import agents, dev, messages
from tests.agents import agent_at, issued
from tests.listeners import OPERATOR_TOKEN, frame, until


async def test_no_operator_route_or_token_works_on_the_players_side(host):
    for path in (
        "worlds/test",
        "worlds/test/audit",
        "worlds/test/agents",
        "system",
        "overview",
        "../worlds/test/json",
        "../operator/main.js",
    ):
        assert (await host.operator("GET", path))[0] == 200
        assert (await host.player("GET", path, key=OPERATOR_TOKEN))[0] == 404
    assert (await host.operator("GET", "worlds/test", key=host.key))[0] == 401
    async with host.socket(OPERATOR_TOKEN) as socket:
        assert (await until(socket, "system.error"))[0]["payload"]["code"] == "bad_token"


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
async def test_the_listeners_share_no_route_and_each_of_the_operator_s_needs_its_token(host, table):
    settings = table.settings.model_copy(update={"dev": True})
    apps = Apps(settings, host.site, host.panel, host.roster, table.rules.engine.address)
    players, operator = (app.openapi()["paths"] for app in apps(table.worlds, table.clock, None, host.restart).values())
    assert players.keys() & operator.keys() <= {"/", "/health", "/ready"}
    guarded = [(method, path) for path in operator if path.startswith("/api/") for method in operator[path]]
    assert len(guarded) > 20
    for method, path in guarded:
        assert (await host.operator(method, path.removeprefix("/api/"), key=host.key))[0] == 401, path


@pytest.mark.parametrize("type", ["report", "world.export", "commit", "dice_seed", "govern", "operator.decree"])
async def test_a_player_s_socket_takes_no_other_message(host, type):
    async with host.socket() as socket:
        await socket.send(frame(type, {"sender_id": "operator"}, text="wait"))
        assert (await until(socket, "system.error"))[-1]["payload"]["code"] == "unknown_type"


def development_verbs_in(schema):
    """With or without their prefix."""
    text = json.dumps(schema)
    return [word for word in (dev.PROTOCOL, *(verb.removeprefix("dev.") for verb in dev.VERBS)) if word in text]


async def test_no_development_verb_is_in_the_player_s_the_agent_s_or_the_mcp_schemas(table):
    assert len(development_verbs_in(TypeAdapter(dev.Request).json_schema())) == len(dev.VERBS) + 1
    agent = await agent_at(table)
    schemas = {
        "player": {each.type: each.model_json_schema() for each in (*messages.FROM_PLAYER, *messages.FROM_HOST)},
        "agent": TypeAdapter(agents.Request | agents.Reply).json_schema(),
        "negotiated": [agent.welcome.model_dump(), agent.first.model_dump()],
        "mcp": [tool.model_dump() for tool in await mcp_server(Seat("")).list_tools()],
    }
    assert [(name, verb) for name, schema in schemas.items() for verb in development_verbs_in(schema)] == []
    assert tuple(tool["name"] for tool in schemas["mcp"]) == agents.VERBS


async def test_an_agent_s_socket_takes_no_development_verb(host, table):
    address, token = address_in((await issued(host, name="Rook"))["link"])
    before = table.journal.digest
    async with connect(f"{address}?token={token}", proxy=None) as socket:

        async def ask(**request):
            await socket.send(json.dumps(request))
            return json.loads(await socket.recv())

        await ask(type="hello")
        await ask(type="observe")
        for verb in dev.VERBS:
            assert (await ask(type=verb, verb=verb, world="test", minutes=5))["code"] == "unknown_type"
            assert (await ask(type="act", based_on=1, affordance={"verb": verb}))["status"] == "refused"
    assert table.journal.digest == before
