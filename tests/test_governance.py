import asyncio

import pytest

from tablestage.config.errors import UserError
from tablestage.runtime.content.tiers import load_tiers
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.conduct import NO_PVP
from tablestage.runtime.kernel.things import Character
from tests.kernel import refused
from tests.standin import lane_of, text_of
from tests.table import WORLD, local_table

EVERY_LANE = ("I dawdle by the wall", "I search the cobbles", "Ada, hello", "wait", "go to the stable")


@pytest.mark.parametrize("line", ["I attack Ash", "I steal Ash's axe"])
async def test_hostile_acts_between_players_are_gated(table, line):
    await table.join("Ash")
    assert (await table.play(line)).texts("narrative.refusal") == [NO_PVP]
    assert table.state.rolls == 0
    await table.govern(pvp_policy="pvp_allowed")
    await table.play(line)
    assert table.count("Kit", "axe") == 2 or "health" in table.thing("Ash").sheet


async def test_hostile_words_gifts_and_agreed_trades_stay_free(table):
    ash = await table.join("Ash")
    for line in ("Ash, I'll kill you, you coward.", "give Ash a coin", "trade a coin for Ash's axe"):
        assert (await table.play(line)).status == "completed"
    await ash.play("buy the coin from Kit")
    assert table.count("Kit", "axe") == 2


@pytest.mark.parametrize(
    "effect",
    [
        lambda b: v.Move(move="target", to=b["loft"]),
        lambda b: v.Transfer(transfer=b["coin"], source="target", to="actor"),
        lambda b: v.Consume(consume=b["coin"], source="target"),
        lambda b: v.Retire(retire="target"),
        lambda b: v.Revoke(revoke="go", source="target"),
        lambda b: v.Commit(commit="You owe a debt.", who="target"),
    ],
)
def test_a_pack_s_own_verb_cannot_get_round_the_gate(bench, effect):
    bench.run(c.Join(by="operator", character=Character(name="Ash")))
    bench.run(
        c.Define(
            by="operator",
            affordance=Affordance(verb="hex", roles={"target": {"among": ["people"]}}, effects=[effect(bench)]),
        )
    )
    assert str(bench.act("Kit", "hex", target="Ash")) == NO_PVP
    assert not refused(bench.act("Bo", "hex", target="Ash"))


async def test_a_flag_cancels_generation_and_interrupts_everyone(table, standin):
    ash = await table.join("Ash")
    standin.will("persona", ['"The eels were squirming. And ', asyncio.Event()])
    running, queued = await table.send("Ada, what did you see?"), await ash.send("take the lantern")
    await table.until(lambda frame: frame.payload.get("speaker") == "Ada")
    await table.clock.flag(WORLD, None, None)
    for player, input_id in ((table, running), (ash, queued)):
        played = await player.finished(input_id)
        assert (played.status, len(played.of("safety.interrupted"))) == ("interrupted", 1)
        assert "squirming" not in (await player.history()).text
    while not standin.hung_up:
        await asyncio.sleep(0.01)
    assert (await table.play("Ada, how is the wheel?")).replies


async def test_a_flagged_passage_is_in_no_later_prompt_recap_history_or_export(settings, models, pack, standin):
    async with local_table(settings, models, pack) as table:
        standin.will("persona", 'The offal is on my mind. *mimes offal* "I promise you offal, buckets of it."')
        await table.play("Ada, you are a fool, all offal and no flour.")
        await table.clock.flag(WORLD, await table.worlds.passage_seen(WORLD, table.player, None), "eels")
    standin.requests.clear()
    async with local_table(settings, models, pack) as table:
        assert "offal" not in (await table.worlds.welcome(WORLD, table.player)).recap
        await table.play(
            *EVERY_LANE,
            "back",
            "Ada, what did you promise me, buckets of it? Am I a fool?",
            "Bo, what of buckets and flour?",
        )
        assert "offal" not in (await table.play("/know buckets")).text
        assert await table.history("offal") == []
        assert "offal" not in repr(standin.requests) + repr(await table.history()) + await table.worlds.report(
            WORLD, "markdown"
        )
        assert "verified" in table.journal.verify()
    assert {lane_of(body) for body in standin.requests} == {"interpret", "rule", "persona", "narrate"}
    assert all(
        "Never in this story: spiders; eels.\nOnly off screen: drowning." in text_of(body) for body in standin.requests
    )


async def test_nobody_can_flag_a_passage_that_they_were_not_shown(table):
    ash = await table.join("Ash")
    unseen = (await ash.play("up", "take the key"))[0].turn
    assert await table.worlds.passage_seen(WORLD, table.player, unseen) is None
    assert await table.worlds.passage_seen(WORLD, ash.player, unseen) == unseen


async def test_a_host_s_own_tier_steers_every_prompt(table, settings, standin):
    (folder := settings.data_dir / "tiers").mkdir()
    (folder / "Cosy.MD").write_bytes(
        "\ufeff---\r\nID: cosy\r\ndisplay_name: Cosy\r\nrank: -1\r\n---\r\nKeep it\r\nsnug.\r\n".encode()
    )
    assert list(load_tiers(settings.data_dir)) == ["cosy", "family_friendly", "standard", "mature"]
    await table.govern(maturity_tier="cosy")
    await table.play(*EVERY_LANE)
    assert all(text_of(body).startswith("Keep it snug.") for body in standin.requests)
    with pytest.raises(UserError, match="no maturity tier 'grim'"):
        await table.govern(maturity_tier="grim")
    (folder / "bad.md").write_text("---\nid: bad\ndisplay_name: Bad\nrank: high\n---\nText.")
    with pytest.raises(UserError, match=r"bad.md:4: `rank`"):
        load_tiers(settings.data_dir)


async def test_every_decision_and_act_is_in_the_audit(table, standin):
    standin.will("persona", '"Thank you kindly."')
    await table.play("give a coin", "Ada", "take the millstone", "I search the cobbles")
    records = [each for each in reversed(await table.worlds.audit(WORLD, None)) if each["turn"]]
    assert [(each["caller"], each["action"], each["result"]) for each in records] == [
        ("play agent", "narrative.question", "asked"),
        ("Kit", "give", "committed"),
        ("play agent", "dispatch", "dispatched"),
        ("Ada", "say", "committed"),
        ("Kit", "take", "refused: You can't carry the millstone."),
        ("play agent", "rule", "committed"),
        ("Kit", "attempt", "committed"),
    ]
    assert records[1]["arguments"] == {"item": "coin", "recipient": "Ada"}
    assert "I search the cobbles" in records[5]["reason"]


async def flag(table):
    await table.clock.flag(WORLD, await table.worlds.passage_seen(WORLD, table.player, None), None)
    await table.news()


@pytest.mark.parametrize(
    "lines",
    [
        ["Ada, tell me of the offal buckets.", "/again", "/again"],
        ["Ada, tell me of the offal buckets.", "/recap"],
        ['give a coin and say "the offal stinks here"'],
    ],
)
async def test_a_flag_reaches_second_goes_quotations_and_open_questions(table, standin, lines):
    await table.play(*lines)
    await flag(table)
    standin.requests.clear()
    await table.play("Ada", "Ada, hello")
    assert "offal" not in repr(standin.requests) + repr(await table.history())


async def test_a_flagged_clue_is_not_found_again(table, standin):
    ash = await table.join("Ash")
    assert "Cart tracks" in (await table.play("I search the cobbles")).text
    await flag(table)
    assert "Cart tracks" not in (await ash.play("I search the cobbles")).text + text_of(standin.asked("rule")[-1])
