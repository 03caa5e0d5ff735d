import asyncio

import pytest

from tablestage.config.errors import UserError
from tablestage.gateway.cli.display import Display
from tablestage.gateway.client import Client
from tablestage.proto import messages as m
from tests.listeners import line, listening, until
from tests.table import WORLD


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        ("not json", "malformed_frame"),
        (b"\xff\xfe", "malformed_frame"),
        ("[" * 100_000, "malformed_frame"),
        ('{"payload": {}}', "malformed_frame"),
        (line(7), "malformed_frame"),
        (line("\ud800"), "malformed_frame"),
        (line("wait", protocol_version=2), "bad_version"),
        (line("a" * 4001), "line_too_long"),
    ],
    ids=lambda value: repr(value[:30]),
)
async def test_a_bad_frame_gets_an_error_and_the_connection_goes_on(host, frame, code):
    async with host.socket() as socket:
        await socket.send(frame)
        assert (await until(socket, "system.error"))[-1]["payload"]["code"] == code
        await socket.send(line('"' + "a " * 1999 + '"', message_id="next", unknown_field=1, sender_id="Ada"))
        await until(socket, "turn.accepted")
        frames = await until(socket, "turn.closed")
    assert frames[-1]["payload"] == {"input_id": "next", "status": "completed", "narrating": False}
    assert next(each for each in frames if each["type"] == "narrative.speech")["payload"]["speaker"] == "Kit"
    envelope = {"protocol_version", "message_id", "timestamp", "sender_id", "campaign_id", "type", "payload"}
    assert all(each[key] is not None for each in frames for key in envelope)


async def test_a_client_resumes_a_dropped_connection_and_its_line_acts_once(table):
    seen = []

    async def collect(client):
        async for frame in client.frames():
            seen.append(frame)

    async with listening(table) as apps:
        collecting = asyncio.create_task(collect(client := Client(apps.own_link())))
        await client.idle.wait()
    await client.send("drop a coin")
    await table.finished(await table.send("take the lantern"))
    async with listening(table, apps.site.port):
        await client.idle.wait()
        collecting.cancel()
    assert [frame.sequence for frame in seen if frame.sequence] == list(
        range(1, 1 + (await table.worlds.welcome(WORLD, table.player)).sequence)
    )
    assert table.count("Kit", "coin") == 4


async def test_a_wrong_token_is_explained(table):
    async with listening(table) as apps:
        with pytest.raises(UserError, match="not for a table on this host"):
            await anext(Client(apps.site.link(key="wröng", table=WORLD)).frames())


def test_a_model_s_text_cannot_drive_the_terminal(capsys):
    Display(echo=False).show(m.Frame.of(m.Speech(speaker="Ada", text="\x1b[2J\x9b0m[bold]hi[/bold]")))
    assert capsys.readouterr().out == "Ada: [2J0m[bold]hi[/bold]\n"
