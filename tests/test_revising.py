"""Taking a turn back, and having a reply written again."""

import asyncio
import copy

import pytest
from aiohttp import web

from tablestage.proto import dev
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.store import journal as journals
from tests.hamlets import DAY, HAMLET
from tests.standin import text_of
from tests.table import WORLD, local_table


@pytest.mark.parametrize("every", [1, 1000])
async def test_a_turn_taken_back_leaves_the_world_as_it_was_and_the_journal_longer(
    settings, models, pack, standin, monkeypatch, every
):
    monkeypatch.setattr(journals, "SNAPSHOT_EVERY", every)
    async with local_table(settings, models, pack) as table:
        await table.play("take the lantern", "Ada, hello")
        before = copy.deepcopy(table.state)
        await table.play('"Marzipan, you fool!" I attack Bo', "/inventory")
        grown = table.journal.seq
        assert (await table.play("/undo")).of("log.hidden")[0]["reason"] == "taken_back"
        assert (table.state, table.journal.seq) == (before, grown + 1)
        assert "no turn to take back" in (await table.play("/undo")).text
    async with local_table(settings, models, pack) as table:
        assert table.state == before
        await table.play("Ada, what did I say about marzipan?")
        assert "fool" not in text_of(standin.requests[-1]) + (await table.history()).text
        assert "verified" in table.journal.verify()


async def test_neither_gives_new_dice(table, standin):
    await table.play("fish")
    first = (await table.play("I attack Ada")).of("roll.result")
    assert [each["roller"] for each in first[:2]] == ["Kit", "Kit"]
    assert (await table.play("/undo", "I attack Ada")).of("roll.result") == first
    assert "can't be written again" in (await table.play("/again Ada")).text
    await table.play("/undo")
    assert "1 rolls verified" in table.journal.verify()


@pytest.mark.parametrize(
    ("answers", "stands"), [(["/yes", "/yes"], False), (["/yes", "/no"], True), (["/yes", "wait"], True)]
)
async def test_the_others_in_the_scene_must_agree(table, answers, stands):
    others = [await table.join(name) for name in ("Ash", "Fen", "Far")]
    await others[2].play("up")
    await table.play("take the lantern")
    for other in others:
        await other.news()
    assert "Asking Ash and Fen" in (await table.play("/undo")).text
    assert (await others[2].play("/yes")).status == "refused"
    assert (await table.worlds.view_for(WORLD, others[0].player)).consent_for == "Kit"
    for other, answer in zip(others, answers, strict=False):
        assert table.count("Kit", "lantern") == 1
        await other.play(answer)
    assert table.count("Kit", "lantern") == stands
    assert ("Kit takes the lantern." in (await others[0].history()).text) == stands
    assert (await others[1].play("/yes")).status == "refused"


async def test_someone_who_is_away_does_not_block_it(table):
    await table.join("Ash")
    table.worlds._turns(WORLD).table.mail._polled.clear()
    await table.play("take the lantern", "/undo")
    assert table.count("Kit", "lantern") == 0


async def test_only_one_s_own_turn_and_only_the_latest(table, standin):
    ash = await table.join("Ash")
    await ash.play("up")
    await table.play("take the lantern")
    for order in ("/undo", "/again"):
        assert "someone else's" in (await ash.play(order)).text
    standin.will("persona", [held := asyncio.Event(), '"Yes, what is it?"'])
    slow = await table.send("Ada, a word?")
    await table.until(lambda frame: frame.type == "narrative.speech")
    await ash.play("take the key")
    held.set()
    await table.finished(slow)
    assert "beside it" in (await table.play("/undo")).text
    assert "no reply" in (await ash.play("drop the key", "/again")).text


async def test_a_reply_is_written_again_and_the_player_s_act_stands(table, standin):
    standin.will("persona", '"First try, badly."', '"Second try, better."', '"Third time lucky."')
    await table.play("give Ada a coin")
    assert (await table.play("/again")).replies == [("Ada", "Second try, better.")]
    await table.play("/again")
    assert (await table.history()).replies == [("Ada", "Third time lucky.")]
    assert len({text_of(body) for body in standin.requests}) == 1
    assert len({body["seed"] for body in standin.requests}) == 3
    assert table.count("Ada", "coin") == 1
    await table.play("/undo")
    assert (table.count("Ada", "coin"), (await table.history()).replies) == (0, [])


async def test_a_second_go_that_fails_can_be_tried_again(table, standin):
    standin.will("persona", '"First try, badly."', web.Response(status=503), '"Third time lucky."')
    assert (await table.play("Ada, hello", "/again")).status == "failed"
    assert (await table.play("/again")).replies == [("Ada", "Third time lucky.")]


async def test_an_evening_s_end_is_not_taken_back_with_the_off_screen_steps_that_followed_it(settings, models):
    async with local_table(settings, models, load_pack(str(HAMLET))) as table:
        await table.play("/roll d20")
        await table.worlds.advance_time(dev.AdvanceTime(world=WORLD, minutes=DAY))  # As if typed ahead of its steps.
        await table.play("/end")
        assert "no turn to take back" in (await table.play("/undo")).text
        assert "verified" in table.journal.verify()


async def test_a_roll_is_named_as_what_keeps_a_turn_from_being_taken_back(table):
    assert "A roll that you asked for stands" in (await table.play("take the lantern", "/roll d20", "/undo")).text
    assert table.count("Kit", "lantern") == 1
