import pytest

from tests.listeners import OPERATOR_TOKEN, frame, until


async def test_no_operator_route_or_token_works_on_the_players_side(host):
    for path in (
        "worlds/test",
        "worlds/test/audit",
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


@pytest.mark.parametrize("type", ["report", "world.export", "commit", "dice_seed", "govern", "operator.decree"])
async def test_a_player_s_socket_takes_no_other_message(host, type):
    async with host.socket() as socket:
        await socket.send(frame(type, {"sender_id": "operator"}, text="wait"))
        assert (await until(socket, "system.error"))[-1]["payload"]["code"] == "unknown_type"
