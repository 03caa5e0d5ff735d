import asyncio

import pytest

from tablestage.proto.messages import PlayerInput
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.play.table.tickets import Superseded
from tests.table import WORLD, local_table


async def test_an_acknowledged_input_is_played_after_a_crash(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.worlds.accept(WORLD, table.player, "once", PlayerInput(text="drop a coin"))
        assert (await table.until(lambda frame: True))[0].type == "turn.accepted"
    async with local_table(settings, models, pack) as table:
        assert (await table.finished("once")).status == "completed"
        assert table.count("Kit", "coin") == 4


async def test_a_repeated_message_id_changes_nothing_even_after_a_restart(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.send("drop a coin", "once")
        await table.finished(await table.send("drop a coin", "once"))
    async with local_table(settings, models, pack) as table:
        assert (await table.clock.submit(WORLD, table.player, "once", PlayerInput(text="drop a coin"))).repeat
        await table.play("wait")
        assert table.count("Kit", "coin") == 4


async def test_a_half_spoken_reply_ends_where_it_stopped_and_nothing_happens_twice(settings, models, pack, standin):
    standin.will("interpret", {"verb": "gesture"})
    standin.will("persona", ['"That is kind of you. And ', asyncio.Event()])
    async with local_table(settings, models, pack) as table:
        await table.send("I dawdle by the wall. I give Ada a coin", "once")
        await table.until(lambda frame: frame.type == "narrative.speech")
    asked = len(standin.requests)
    async with local_table(settings, models, pack) as table:
        resumed = await table.finished("once")
        assert [frame.type for frame in resumed] == ["turn.closed"]
        assert table.count("Ada", "coin") == 1
    assert len(standin.requests) == asked


async def test_a_commit_that_is_sent_again_happens_once(table):
    ticket = await table.worlds.accept(WORLD, table.player, "once", PlayerInput(text="drop a coin"))
    step = (await table.worlds.begin(WORLD, ticket.turn)).step
    drop = Act(actor=table.player, verb="drop", roles={"item": table.thing("coin").id})
    assert [(await table.worlds.commit(step, "act", [drop], {})).ok for _ in range(2)] == [True, True]
    assert table.count("Kit", "coin") == 4


async def test_a_superseded_attempt_cannot_commit(table):
    ticket = await table.worlds.accept(WORLD, table.player, "once", PlayerInput(text="wait"))
    first, _ = [await table.worlds.begin(WORLD, ticket.turn) for _ in range(2)]
    with pytest.raises(Superseded):
        await table.worlds.commit(first.step, "act", [Act(actor=table.player, verb="wait")], {})


async def test_a_turn_that_crashes_twice_closes_as_failed(table, monkeypatch):
    async def crash(*_):
        raise RuntimeError("the rules fell over")

    monkeypatch.setattr(table.crew.referee.resolver, "resolve", crash)
    played = await table.play("attack Bo")
    assert (played.status, played.of("system.error")[0]["code"]) == ("failed", "turn_failed")
    assert (await table.play("wait")).status == "completed"
