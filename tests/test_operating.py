"""Turns that a restart has left, tables that unload, and a graceful stop."""

import asyncio
import gc
import signal
import weakref
from contextlib import asynccontextmanager

import pytest

from tablestage.gateway.stopping import attend_until_stopped
from tablestage.proto import messages as m
from tablestage.runtime.play.table import mail, tables
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.store.shelf import Shelf
from tests.table import WORLD, LocalTable, local_table

IDLES = pytest.mark.parametrize("overrides", [{"play": {"idle_seconds": 0.05}}], indirect=True)


@pytest.fixture
def brisk(monkeypatch):
    monkeypatch.setattr(tables, "ROUND_SECONDS", 0.02)
    monkeypatch.setattr(mail, "_GONE_AFTER", 0.02)


async def unloaded(table):
    while await table.worlds.opened():
        await asyncio.sleep(0.01)


async def thinking(table, standin):
    """Sends a line whose answer waits for the event."""
    standin.will("persona", [gate := asyncio.Event(), '"Good day to you."'])
    await table.send('"Good day, Ada."', "slow")
    while not standin.asked("persona"):
        await asyncio.sleep(0.01)
    return gate


@asynccontextmanager
async def following(table):
    task = asyncio.create_task(table.clock.follow())
    try:
        async with asyncio.timeout(30):
            yield
    finally:
        task.cancel()


@asynccontextmanager
async def restarted_after(line, settings, models, pack):
    """A new World and a new clock, with no table open, after `line` was stored and never played."""
    async with local_table(settings, models, pack) as old:
        await old.worlds.accept(WORLD, old.player, "left", m.PlayerInput(text=line))
    new = LocalTable(settings, models)
    new.player, new.heard = old.player, old.heard
    try:
        yield new
    finally:
        await new.clock.stop()
        await new.worlds.shut()
        await new.rules.engine.close()


async def test_a_table_that_opens_with_an_unfinished_turn_has_it_played(settings, models, pack, monkeypatch):
    monkeypatch.setattr(tables, "ROUND_SECONDS", 1000)
    async with restarted_after("drop a coin", settings, models, pack) as table, following(table):
        await asyncio.sleep(0.05)
        assert await table.worlds.opened() == []
        assert (await table.finished("left")).status == "completed"
        assert table.count("Kit", "coin") == 4


async def test_a_new_line_does_not_overtake_one_that_a_restart_has_left(settings, models, pack):
    async with restarted_after("drop a coin", settings, models, pack) as table:
        played = await table.finished(await table.send("take a coin", "new"))
        assert [(each["input_id"], each["status"]) for each in played.of("turn.closed")] == [
            ("left", "completed"),
            ("new", "completed"),
        ]


async def test_a_turn_whose_ticket_was_lost_is_taken_up(table, brisk):
    async with following(table):
        await asyncio.sleep(0.05)
        await table.worlds.accept(WORLD, table.player, "lost", m.PlayerInput(text="drop a coin"))
        assert (await table.finished("lost")).status == "completed"


async def test_narration_under_way_is_not_started_again(table, standin, brisk):
    standin.will("narrate", [gate := asyncio.Event(), "The air is cold."])
    async with following(table):
        sent = await table.send("wait")
        while not standin.asked("narrate"):
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.2)
        gate.set()
        await table.finished(sent)
    assert len(standin.asked("narrate")) == 1


@IDLES
async def test_an_idle_table_is_freed_everywhere_and_reopens_unseen(table, settings, brisk):
    await table.play("drop a coin", "wait")
    digest, heard, state = table.journal.digest, table.heard, weakref.ref(table.worlds._turns(WORLD).table)
    async with following(table):
        while table.clock._watching:  # It looks once for a fight.
            await asyncio.sleep(0.05)
        await unloaded(table)
    gc.collect()
    assert state() is None
    assert [name for name, kept in vars(table.clock).items() if hasattr(kept, "__len__") and len(kept)] == ["_latest"]
    Shelf.of(settings).open(WORLD, patience=0).close()
    assert (table.journal.digest, await table.news()) == (digest, [])
    assert (await table.play("take a coin"))[0].sequence == heard + 1
    assert table.count("Kit", "coin") == 5


@IDLES
async def test_a_table_stays_while_a_player_is_connected_or_a_turn_is_open(table, standin, brisk):
    listening = asyncio.create_task(table.worlds.hear(WORLD, table.player, Heard(table.heard)))
    async with following(table):
        await asyncio.sleep(0.25)
        listening.cancel()
        gate = await thinking(table, standin)
        await asyncio.sleep(0.25)
        assert (await table.worlds.load()).unloaded == 0
        gate.set()
        await unloaded(table)
    assert (await table.finished("slow")).replies[0] == ("Ada", "Good day to you.")


@IDLES
async def test_a_fight_that_a_flag_stopped_is_still_stopped_when_its_table_reopens(table, brisk):
    await table.play("attack Bo")
    assert table.state.fights
    await table.clock.flag(WORLD, None, None)
    async with following(table):
        await unloaded(table)
    assert table.worlds._turns(WORLD).marshal.is_stalled


async def test_a_drain_finishes_open_turns_and_keeps_later_lines_for_the_next_start(settings, models, pack, standin):
    async with local_table(settings, models, pack) as table:
        gate = await thinking(table, standin)
        await table.send("drop a coin", "queued")
        draining = asyncio.create_task(table.clock.drain())
        await table.until(lambda frame: "The host is stopping" in frame.payload.get("text", ""))
        answer = await table.clock.submit(WORLD, table.player, "late", m.PlayerInput(text="drop a coin"))
        assert "saved" in answer.text and not draining.done()
        gate.set()
        assert await draining == []
        closed = [(each["input_id"], each["status"]) for each in (await table.news()).of("turn.closed")]
        assert closed == [("slow", "completed"), ("queued", "completed")]
    async with local_table(settings, models, pack) as table:
        assert (await table.finished("late")).status == "completed"
        assert table.count("Kit", "coin") == 3


@pytest.mark.parametrize("overrides", [{"stop_seconds": 0.05}], indirect=True)
async def test_a_drain_gives_up_after_stop_seconds(table, standin):
    await thinking(table, standin)
    assert [each.turn for each in await table.clock.drain()] == [1]


@pytest.mark.parametrize("again", [False, True])
def test_a_signal_drains_and_a_second_stops_at_once(again):
    steps, before = [], signal.getsignal(signal.SIGTERM)

    async def attend():
        signal.raise_signal(signal.SIGTERM)
        await asyncio.Event().wait()

    async def drain():
        steps.append("began")
        if again:
            signal.raise_signal(signal.SIGTERM)
            await asyncio.sleep(20)
        steps.append("ended")
        return []

    with pytest.raises(KeyboardInterrupt):
        attend_until_stopped(attend, drain, 60)
    assert steps == (["began"] if again else ["began", "ended"])
    assert signal.getsignal(signal.SIGTERM) is before
