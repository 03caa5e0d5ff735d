"""What a connection can't do, and can't learn."""

import asyncio
import json
import socket as sockets
from contextlib import AsyncExitStack

import pytest
from websockets.exceptions import InvalidStatus

from tablestage.gateway import connections
from tablestage.gateway.players import socket as sittings
from tablestage.proto import messages as m
from tests.listeners import frame, line, until
from tests.table import WORLD


async def seat(host, stack, name):
    key = await host.admitted()
    socket = await stack.enter_async_context(host.socket(key, "&view=true"))
    await socket.send(frame("character.create", name=name))
    return key, socket, await until(socket, "narrative.event")


@pytest.mark.parametrize("knowledge", ["strict", "party_omniscient"])
async def test_no_frame_to_one_player_holds_another_s_secrets(host, table, standin, knowledge):
    await table.govern(shared_knowledge=knowledge)
    async with AsyncExitStack() as stack:
        key, socket, frames = await seat(host, stack, "Ash")
        standin.will("persona", 'THOUGHT is private. "Quite so."')
        await table.play(
            "I take the lantern, RAWLY",
            "/whisper Ada WHISPERED words",
            "take the ABSENT",
            "/know ASIDE",
            "give a coin",
            "no",
        )
        standin.will("persona", '"The ELSEWHERE accounts are cooked."')
        await table.play("up", "Dot, any news?")
        await socket.send(line("look"))
        frames += await until(socket, "turn.closed")
        for search in ("", "whispered", "e"):
            await socket.send(frame("log.request", search=search))
            frames += await until(socket, "log.page")
    async with host.socket(key, "&after=0&view=true") as reloaded:
        frames += await until(reloaded, "turn.closed") + await until(reloaded, "character.view")
    everything = json.dumps(frames) + (await host.player("GET", "tables/test/story", key=key))[1]
    assert "Kit takes the lantern." in everything
    secrets = (
        "RAWLY",
        "WHISPERED",
        "ABSENT",
        "ASIDE",
        "THOUGHT",
        "NOTE-",
        "SECRET-",
        "Who do you give",
        "locket",
        "ELSEWHERE",
    )
    assert [each for each in secrets if each in everything] == (["ELSEWHERE"] if knowledge != "strict" else [])


@pytest.mark.parametrize(
    "sent", [frame("safety.flag", {"message_id": "FLAG-ID"}, topic="eels"), line("/flag eels", message_id="FLAG-ID")]
)
async def test_a_flag_s_sender_is_never_stored_and_a_repeat_acts_once(host, table, sent):
    async with AsyncExitStack() as stack:
        _, socket, _ = await seat(host, stack, "Ash")
        await table.play("Ada, hello")
        store, seq = table.journal.store, table.journal.seq
        logged = len(store._all("SELECT * FROM table_log"))
        for _ in range(2):
            await socket.send(sent)
            await until(socket, "turn.closed")
    rows = store._all("SELECT kind, key, subject, body FROM table_log WHERE seq > ?", logged)
    told = {subject: [key for _, key, to, _ in rows if to == subject] for subject in table.state.players}
    assert list(told.values()) == [["log.hidden", "safety.interrupted"]] * 2
    assert not any(trace in repr([rows, list(store.records(seq))]) for trace in ("Ash", "FLAG-ID"))
    assert table.state.campaign.governance.flagged == ("eels",)


async def test_history_pages_and_searches(host, table):
    await table.play(*(f'"Café number {n}% here."' if n % 20 == 0 else "*nods*" for n in range(60)))
    async with host.socket() as socket:

        async def page(**asked):
            await socket.send(frame("log.request", **asked))
            return (await until(socket, "log.page"))[-1]["payload"]

        latest = await page()
        earlier = await page(before=latest["before"])
        sequences = [each["sequence"] for each in earlier["frames"] + latest["frames"]]
        assert (sequences, earlier["before"]) == (list(range(1, table.heard + 1)), None)
        assert {each["payload"]["text"].strip('"') for each in (await page(search="CAFE number 2"))["frames"]} == {
            "Café number 20% here."
        }
        assert (await page(search="number _0%' OR 1=1 --"))["frames"] == []


async def test_every_click_in_a_view_is_read_without_a_model(table, standin):
    view = await table.worlds.view_for(WORLD, table.player)
    actions = [each for item in (*view.people, *view.exits, *view.things, *view.carried) for each in item.actions]
    assert {"Talk", "Attack", "Go", "Open", "Take", "Buy", "Drop", "Give"} <= {each.label for each in actions}
    for action in (each for each in actions if not each.unfinished):
        played = await table.play(action.line)
        verb = "trade" if action.label == "Buy" else action.label.lower()
        assert played.status == "asked" or played.texts("turn.read")[0].startswith(verb), action
        await table.play("/undo")
    assert standin.asked("interpret") == []


@pytest.mark.parametrize("origin", ["http://evil.example", "null", "http://127.0.0.1:1"])
async def test_a_foreign_origin_gets_nowhere(host, origin):
    with pytest.raises(InvalidStatus, match="403"):
        await host.socket(origin=origin)
    assert (await host.player("POST", "sign-in/invite", {"invite": host.invite()}, Origin=origin))[0] == 403


async def test_size_and_nesting_are_limited(host):
    assert (await host.player("POST", "sign-in/invite", {"invite": "a" * 70_000}))[0] == 413
    async with host.socket() as socket:
        for depth, answer in ((190, "turn.accepted"), (210, "system.error")):
            await socket.send(line("wait")[:-1] + f', "deep": {"[" * depth}{"]" * depth}}}')
            await until(socket, answer)
        await socket.send(line("a" * m.MAX_FRAME))
        await socket.wait_closed()
    assert socket.close_code == 1009


async def test_the_rate_is_limited_for_one_person_and_not_the_table(host, table):
    async with host.socket() as flooding, AsyncExitStack() as stack:
        for _ in range(2 * m.FRAMES_AT_ONCE):
            await flooding.send(frame("nothing"))
        codes = [(await until(flooding, "system.error"))[-1]["payload"]["code"] for _ in range(2 * m.FRAMES_AT_ONCE)]
        assert set(codes[: m.FRAMES_AT_ONCE]) == {"unknown_type"}
        assert "too_fast" in codes
        await seat(host, stack, "Ash")


async def test_connections_are_limited(host):
    async with AsyncExitStack() as stack:
        opened = [await stack.enter_async_context(host.socket()) for _ in range(connections.MOST_DEVICES + 1)]
        assert (await until(opened[-1], None))[0]["payload"]["code"] == "too_many_connections"


async def test_a_slow_reader_is_dropped_and_the_table_plays_on(host, table, monkeypatch):
    monkeypatch.setattr(sittings, "SEND_PATIENCE", 0.3)
    for _ in range(30):
        await table.play(f"/ooc {'pad ' * 990}")
    narrow = sockets.socket()
    narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 2048)
    narrow.connect(("127.0.0.1", host.site.port))
    async with host.socket(sock=narrow, compression=None, close_timeout=0) as slow:
        await until(slow, None)
        slow.transport.pause_reading()
        for _ in range(60):
            await slow.send(frame("log.request"))
        while (await host.operator("GET", "worlds/test"))[1]["people"][0]["connections"]:
            assert (await table.play("*nods*")).status == "completed"
            await asyncio.sleep(0.1)
