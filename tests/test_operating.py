"""Turns that a restart has left, tables that unload, and a graceful stop."""

import asyncio
from contextlib import asynccontextmanager

from tablestage.proto import messages as m
from tablestage.runtime.play.table import tables
from tests.table import WORLD, LocalTable, local_table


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


async def test_a_turn_whose_ticket_was_lost_is_taken_up(table, monkeypatch):
    monkeypatch.setattr(tables, "ROUND_SECONDS", 0.02)
    async with following(table):
        await asyncio.sleep(0.05)
        await table.worlds.accept(WORLD, table.player, "lost", m.PlayerInput(text="drop a coin"))
        assert (await table.finished("lost")).status == "completed"


async def test_narration_under_way_is_not_started_again(table, standin, monkeypatch):
    monkeypatch.setattr(tables, "ROUND_SECONDS", 0.02)
    standin.will("narrate", [gate := asyncio.Event(), "The air is cold."])
    async with following(table):
        sent = await table.send("wait")
        while not standin.asked("narrate"):
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.2)
        gate.set()
        await table.finished(sent)
    assert len(standin.asked("narrate")) == 1
