import asyncio
import fcntl
import os
import shutil
import subprocess
import sys

import pytest

from tablestage.actors.joining import sweep
from tablestage.config.errors import UserError
from tablestage.gateway.cli import main
from tablestage.gateway.cli.display import Display
from tablestage.gateway.client import Client
from tablestage.gateway.players.sheets import sheet_for
from tablestage.proto import messages as m
from tests.listeners import line, listening, until
from tests.table import WORLD, local_table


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


def test_a_long_reply_wraps_under_its_speaker_with_no_trailing_space(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    display = Display(echo=False)
    for text in ("Mind the old wheel, it bites.", "And the weir is a lot worse."):
        display.show(m.Frame.of(m.Speech(speaker="Ada", text=text)))
    assert capsys.readouterr().out == "Ada: Mind the old\nwheel, it bites.\n     And the weir is\n     a lot worse.\n"


@pytest.mark.parametrize("site", ["http://127.0.0.1:87x5", "http://[::1", "http://", "127.0.0.1:8765"])
def test_a_mistyped_link_is_explained(site):
    with pytest.raises(UserError, match="not a join link"):
        Client(f"{site}/#key=a&table=b")


async def test_a_client_that_waited_through_a_restore_is_shown_what_follows(settings, models, pack, tmp_path):
    seen, worlds = [], settings.data_dir / "worlds"

    async def collect(client):
        async for frame in client.frames():
            seen.append(frame.payload.get("text"))

    async with local_table(settings, models, pack):
        pass
    shutil.copytree(worlds, tmp_path / "backup")
    async with local_table(settings, models, pack) as table, listening(table) as apps:
        await table.play("drop a coin", "drop a coin")
        collecting = asyncio.create_task(collect(client := Client(apps.own_link())))
        await client.idle.wait()
    shutil.copytree(tmp_path / "backup", worlds, dirs_exist_ok=True)
    async with local_table(settings, models, pack) as table, listening(table, apps.site.port):
        await client.send("take the lantern")
        await asyncio.wait_for(client.idle.wait(), 30)
        collecting.cancel()
    assert "You take the lantern." in seen


async def test_two_people_s_flags_both_count_though_their_ids_are_the_same(host, table):
    for key, topic in ((host.key, "eels"), (await host.admitted("spectator"), "wasps")):
        async with host.socket(key) as socket:
            await socket.send(m.Frame.of(m.SafetyFlag(topic=topic), message_id="1").model_dump_json())
            frames = await until(socket, "turn.closed")
            assert frames[-1]["payload"]["status"] == "completed", frames
    assert table.state.campaign.governance.flagged == ("eels", "wasps")


async def test_a_line_that_is_kept_during_a_stop_has_used_neither_of_its_tries(table):
    await table.clock.drain()
    await table.send("drop a coin")
    assert [turn.attempt for turn in table.worlds._turns(WORLD).open.values()] == [0]
    assert table.worlds._turns(WORLD).table.store.entries("begun") == []


@pytest.mark.parametrize("overrides", [{"engine_url": None}], indirect=True)
async def test_no_button_offers_to_help_yourself(table):
    await table.join("Ash", build=await table.rules.build(await table.worlds.newcomer(WORLD)))
    stage = await table.worlds.stage_shown(WORLD, table.thing("Ash").id)
    buttons = {each.name: each.actions for each in sheet_for(await table.rules.portrait(stage), stage).actions}
    labels = [each.label for each in buttons["Help"]]
    assert "Kit" in labels and "Yourself" not in labels


def test_only_a_killed_host_s_old_folder_is_swept(tmp_path):
    for name in ("killed", "running", "new", "unmarked"):
        (mark := tmp_path / f"tablestage-{name}" / "in-use").parent.mkdir()
        if name != "unmarked":
            mark.touch()
            os.utime(mark, None if name == "new" else (0, 0))
    with (tmp_path / "tablestage-running" / "in-use").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        sweep(tmp_path)
    assert {each.name.partition("-")[2] for each in tmp_path.iterdir()} == {"running", "new", "unmarked"}


def test_a_path_that_the_system_refuses_gets_one_line(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["tablestage", "pack", "show", str(tmp_path / ("a" * 300))])
    monkeypatch.setattr(main.signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit, match=r"^tablestage: .*aaa"):
        main.main()


def test_the_command_line_starts_without_importing_the_game():
    code = "import sys, tablestage.gateway.cli.main; print([name for name in sys.modules if '.runtime' in name])"
    assert "tablestage" not in subprocess.check_output([sys.executable, "-c", code], text=True)
