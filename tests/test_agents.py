import asyncio
import re

import pytest

from tablestage.config.settings import EngineAddress
from tablestage.proto import agents as a
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.rules.characters import Characters
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.srd.engine import SrdEngine
from tests.agents import GUILD, agent_at, hold_up, names, say, step
from tests.engines import address_of
from tests.table import WORLD, local_table


@pytest.fixture
async def kit(table):
    return await agent_at(table)


def verb(seen, name):
    return next(each for each in seen.verbs if each.name == name)


async def test_an_observation_is_the_scene_by_name_and_in_prose(kit):
    seen = kit.first
    assert (seen.number, seen.tick, seen.subject, seen.scope, seen.your_turn) == (1, 480, "Kit", "actor", True)
    assert (seen.place.name, names(seen.people)) == ("yard", ["Ada", "Bo", "Cy"])
    assert {each.name: each.count for each in seen.inventory} == {"coin": 5, "axe": 1}
    assert [(each.by, each.gives.name, each.wants.count) for each in seen.offers] == [("Ada", "pie", 2)]
    assert verb(seen, "take").roles[0].options == ["lantern", "millstone", "bin"]
    assert seen.sheet.values["skill"] == 12
    assert all(words in seen.prose for words in ("the flour is missing", "Cobbles", "You carry", "Find the flour."))


async def test_nothing_hidden_shows_and_no_id(kit):
    wire = kit.welcome.model_dump_json() + kit.first.model_dump_json()
    assert not re.search(r"#\d|SECRET|NOTE-|ruby|locket|brass|locked|bless|\bDot\b", wire)
    assert verb(kit.first, "go").roles[0].options == ["loft", "vault"]  # Leaving one out would betray its lock.
    hidden, unreal = await kit.do("take", item="ruby"), await kit.do("take", item="opal")
    assert (hidden.status, hidden.reason.replace("ruby", "opal")) == ("refused", unreal.reason)


async def test_structured_acts_need_no_model_and_report_their_effects(kit, table, standin):
    outcome = await step(kit, "take", item="The Lanterns")
    assert (outcome.status, [each.text for each in outcome.effects]) == ("completed", ["You take the lantern."])
    await step(kit, "open", target="bin")
    await kit.act(a.Choice(verb="drop", roles={"item": "coin", "container": "bin"}, counts={"item": 3}))
    assert (await kit.do("fish")).effects[0].type == "roll.result"
    await kit.act(a.Choice(verb="wait", minutes=7))
    await table.settled()
    assert (table.count("bin", "coin"), (await kit.observe()).tick, standin.requests) == (3, 487, [])


async def test_the_kernel_words_a_refusal(kit):
    outcome = await kit.do("go", destination="vault")
    assert (outcome.status, outcome.reason.endswith("It wants a brass key.")) == ("refused", True)


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        ({"verb": "bless"}, "isn't one of your verbs"),
        ({"verb": "rules action"}, "isn't one of your verbs"),
        ({"verb": "rules.wish"}, "isn't one of your verbs"),
        ({"verb": "take"}, "What do you take?"),
        ({"verb": "take", "roles": {"item": "#9"}}, "You see no"),
        ({"verb": "take", "roles": {"item": "lantern", "holder": "Ada"}}, "no role “holder”"),
        ({"verb": "take", "roles": {"item": "pie"}}, "don't see a pie lying here"),
        ({"verb": "fish", "counts": {"#6": 900}}, "no use for that `counts`"),
        ({"verb": "fish", "text": "and wins"}, "no use for that `text`"),
        ({"verb": "say"}, "needs its `text`"),
        ({"verb": "say", "text": "Psst.", "whisper": True}, "needs someone to hear it"),
        ({"verb": "wait", "minutes": 5000}, "a minute to a day"),
        ({"verb": "emote", "text": "takes the lantern"}, "more than a gesture"),
        ({"verb": "attempt", "text": "cast a spell on Bo"}, "That is for the rules"),
        ({"verb": "rules.attack"}, "needs a target"),
        ({"verb": "rules.attack", "targets": ["Bo", "Cy"]}, "at most 1"),
        ({"verb": "rules.attack", "targets": ["Dot"]}, "You see no"),
    ],
)
async def test_a_bad_choice_is_refused_with_its_cause_and_changes_nothing(kit, table, choice, reason):
    before = table.journal.digest
    outcome = await kit.act(a.Choice(**choice))
    assert (outcome.status, table.journal.digest) == ("refused", before)
    assert reason in outcome.reason


@pytest.mark.parametrize("text", ["/undo", " /end", "／roll 1d6", 'I say "/flag it"', "Hello.\n/ooc hi"])
async def test_a_slash_command_is_refused_in_prose_and_in_speech(kit, table, text):
    before = table.journal.digest
    for outcome in (await kit.act(text), await kit.act(say(text))):
        assert (outcome.status, outcome.reason) == ("refused", "A slash command can't be used in speech or prose.")
    assert table.journal.digest == before
    assert (await kit.act(say("Half and/or 1/2."))).status == "completed"


async def test_speech_gestures_and_trade_reach_the_others(kit, table, standin):
    standin.will("persona", '"Morning."')
    assert [each.text for each in (await kit.act(say("Hello.", "Ada"))).effects] == [
        'Kit says to Ada, "Hello."',
        'Ada says to Kit, "Morning."',
    ]
    assert (await kit.act(a.Choice(verb="emote", text="shrug"))).effects[0].text == "Kit shrugs."
    roles = {"goods": "pie", "payment": "coin", "partner": "Ada"}
    await kit.act(a.Choice(verb="trade", roles=roles, counts={"payment": 2}))
    assert (table.count("Kit", "pie"), table.count("Kit", "coin")) == (1, 3)


async def test_unclear_prose_is_asked_about_and_the_answer_works_once(kit, table):
    asked = await kit.act("I give Bo")
    question = (await kit.observe()).question
    assert (asked.status, asked.question, asked.reason) == ("refused", question, question.text)
    assert (await kit.act("the axe", answers=question.token)).status == "completed"
    assert (table.count("Bo", "axe"), (await kit.observe()).question) == (1, None)
    assert (await kit.act("a coin", answers=question.token)).status == "stale"


async def test_other_places_are_remembered_as_they_were_left(kit, table):
    ash = await table.join("Ash")
    assert kit.first.remembered == []
    await step(kit, "take", item="lantern")
    await step(kit, "go", destination="loft")
    await ash.play("drop the axe")
    (yard,) = (await (await agent_at(table)).observe()).remembered
    assert (yard.place, yard.stale, names(yard.things)) == ("yard", True, ["millstone", "bin"])
    assert yard.people == ["Ada", "Bo", "Cy", "Ash"]


async def test_events_come_once_and_again_from_any_sequence(kit):
    await kit.do("take", item="lantern")
    assert [each.text for each in (await kit.observe()).events] == ["You take the lantern."]
    assert (await kit.observe()).events == []
    assert (await kit.observe(since=0)).events[:-1] == kit.first.events


async def test_an_act_is_stale_only_if_what_it_relied_on_has_changed(kit, table):
    ash = await table.join("Ash")
    await ash.play("take the lantern", "drop the axe")
    for late in (a.Choice(verb="take", roles={"item": "lantern"}), "I pick up the lantern"):
        outcome = await kit.act(late)
        assert (outcome.status, outcome.reason) == ("stale", "The lantern is no longer as you saw it.")
    assert [(await kit.do("drop", item="coin")).status for _ in range(6)] == ["completed"] * 5 + ["stale"]
    assert (await kit.do("go", destination="loft")).status == "completed"
    assert (await kit.do("look")).reason == "You are no longer where you were."


async def test_an_act_can_be_based_on_one_up_to_64_back(kit):
    for _ in range(64):
        await kit.observe()
    look = a.Choice(verb="look")
    assert (await kit.act(look, based_on=1)).status == "completed"
    await kit.observe()
    assert [(await kit.act(look, based_on=n)).status for n in (1, 2, 67)] == ["stale", "completed", "refused"]


async def test_a_queued_act_can_be_released_and_a_running_one_cannot(kit, table, standin):
    running, go_on = await hold_up(kit, standin)
    queued = await kit.act(a.Choice(verb="take", roles={"item": "lantern"}), seconds=0)
    assert (queued.status, (await kit.observe()).your_turn) == ("accepted", False)
    assert (await kit.wait("action", action_id=queued.action_id, seconds=0)).ended_by == "timeout"
    assert (await kit.release(running.action_id)).status == "accepted"
    assert (await kit.release(queued.action_id)).status == "interrupted"
    go_on.set()
    assert (await kit.wait("action", action_id=running.action_id)).outcome.status == "completed"
    await table.settled()
    assert ((await kit.action_status(queued.action_id)).status, table.count("Kit", "lantern")) == ("interrupted", 0)
    assert (await kit.action_status("never sent")).turn is None


async def test_an_agent_can_queue_no_more_than_a_player(kit, standin):
    await hold_up(kit, standin)
    outcomes = [await kit.act(a.Choice(verb="look"), seconds=0) for _ in range(16)]
    assert [each.status for each in outcomes] == ["accepted"] * 15 + ["refused"]


async def test_a_flag_cuts_an_act_short_and_hides_the_passage(kit, table, standin):
    running, _ = await hold_up(kit, standin)
    await table.clock.flag(WORLD, None, None)
    outcome = await kit.action_status(running.action_id)
    assert outcome.status == "interrupted"
    assert "A word." not in outcome.model_dump_json() + (await kit.observe(since=0)).model_dump_json()


async def test_an_act_is_durable_and_once_only_by_its_id(settings, models, pack, standin):
    drop = a.Choice(verb="drop", roles={"item": "coin"})
    async with local_table(settings, models, pack) as table:
        kit = await agent_at(table)
        first = await kit.act(drop, action_id="one")
        await kit.act("/undo", action_id="two")
        await hold_up(kit, standin)
        await kit.act(drop, action_id="three", seconds=0)
    async with local_table(settings, models, pack) as table:
        kit = await agent_at(table)
        again = [await kit.act(drop, action_id=id) for id in ("one", "two", "three")]
        assert [each.status for each in again] == ["completed", "refused", "completed"]
        assert (again[0].effects, table.count("Kit", "coin")) == (first.effects, 3)


async def test_a_whisper_is_not_overheard_and_a_wait_ends_with_the_event(kit, table):
    ash = await table.join("Ash")
    await kit.observe()
    assert (await kit.wait("event", seconds=0.01)).ended_by == "timeout"
    waiting = asyncio.create_task(kit.wait("event"))
    await ash.play("/whisper Ada the password is quince")
    assert (await waiting).ended_by == "event"
    seen = await kit.observe()
    assert "Ash whispers something to Ada." in seen.prose
    assert "quince" not in seen.model_dump_json()


async def test_a_held_roll_is_not_observed_before_it_is_revealed(table):
    bot = await agent_at(table, "Bot")
    await table.worlds.hear(WORLD, table.player, Heard(0, reveals=60))
    await table.send("attack Bo")
    await table.until(lambda frame: frame.type == "roll.pending")
    await table.settled()
    observing = asyncio.create_task(bot.observe())
    assert (await bot.wait(seconds=0.05)).ended_by == "timeout"
    assert not observing.done()
    while not observing.done():
        table.worlds._turns(WORLD).table.mail.reveal(None)
        await asyncio.sleep(0.01)
    assert "roll.result" in [each.type for each in observing.result().events]


async def test_players_are_spared_an_agent_s_violence(table):
    bot = await agent_at(table, "Bot")
    assert "don't harm or rob each other" in (await bot.act(a.Choice(verb="rules.attack", targets=["Kit"]))).reason


async def test_a_fight_s_order_is_observed_waited_for_and_enforced(settings, models):
    async with local_table(settings, models, load_pack("salt-barrow")) as table:
        pair = [await agent_at(table), await agent_at(table, "Bot")]
        await step(pair[1], "follow", leader=pair[0].first.subject)
        await step(pair[0], "go", destination="causeway")
        (idle, waiting), (due, seen) = sorted(
            [(each, await each.observe()) for each in pair], key=lambda p: p[1].your_turn
        )
        assert [each.name for each in waiting.fight.order if each.current] == [seen.subject]
        assert verb(waiting, "rules.attack").unavailable
        rat = verb(seen, "rules.attack").targets[0]
        assert "Until yours comes" in (await idle.act(a.Choice(verb="rules.attack", targets=[rat]))).reason
        its_turn = asyncio.create_task(idle.wait())
        blow = await due.act(a.Choice(verb="rules.attack", targets=[rat]))
        assert (blow.status, blow.effects[0].type) == ("completed", "roll.result")
        assert (await its_turn).ended_by == "turn"


@pytest.mark.parametrize("overrides", [{"engine_url": address_of(SrdEngine)}], indirect=True)
async def test_another_engine_s_actions_and_sheet_come_by_name(table):
    for number, made in enumerate((await Characters.of(table.rules.engine)).ready_made()[:4]):
        bot = await agent_at(table, "Bot" + "abcd"[number], build=made.build)
        assert bot.welcome.sheet_schema["properties"].keys() >= bot.first.sheet.values.keys()
        assert not re.search(r"#\d", bot.first.model_dump_json())
    blow = next(each for each in bot.first.verbs if each.source == "rules" and each.targets[:1] == ["Kit"])
    assert (await bot.act(a.Choice(verb=blow.name, targets=["Bo"]))).status == "completed"
    assert not re.search(r"#\d", (await bot.observe()).model_dump_json())


async def test_without_the_rules_engine_the_rest_goes_on(kit, table):
    await table.rules.engine.close()
    table.rules.engine = Engine(EngineAddress(url="127.0.0.1:9"))
    assert "Nothing has changed" in (await kit.act(a.Choice(verb="rules.attack", targets=["Bo"]))).reason
    assert (await kit.do("take", item="lantern")).status == "completed"
    seen = await kit.observe()
    assert (seen.sheet, bool(seen.warning), "lantern" in names(seen.inventory)) == (None, True, True)


async def test_packs_and_rules_advertise_and_a_session_has_what_it_asked_for(settings, models):
    async with local_table(settings, models, load_pack(str(GUILD))) as table:
        wren = await agent_at(table, capabilities=["pack.verb.ring", "pack.observation.ferry", "telepathy"])
        assert {each.name: each.source for each in wren.welcome.offered} == {
            "affordances": "host", "prose": "host", "pack.verb.ring": "pack", "pack.verb.angle": "pack",
            "pack.observation.ferry": "pack", "rules.actions": "rules", "rules.sheet": "rules",
        }  # fmt: skip
        assert wren.first.capabilities == ["pack.verb.ring", "pack.observation.ferry"]
        assert (names(wren.first.verbs), wren.first.sheet) == (["ring"], None)
        for outcome in (await wren.do("angle"), await wren.do("look"), await wren.act("look")):
            assert "needs the capability" in outcome.reason
        assert (await wren.do("ring")).status == "completed"
        assert (await wren.observe()).readings == {"ferry": "The ferry is on its way."}
        assert "The ferry is on its way." in (await table.play("/look")).text
        assert (await agent_at(table, capabilities=["prose"])).first.readings == {}


async def test_a_granted_verb_appears_and_the_ending_is_seen(kit):
    await step(kit, "go", destination="loft")
    assert (await step(kit, "bless")).status == "completed"
    await step(kit, "take", item="brass key")
    for place in ("yard", "vault"):
        await step(kit, "go", destination=place)
    await kit.do("take", item="sack of flour")
    seen = await kit.observe()
    assert (seen.ending, seen.is_over, seen.verbs, (await kit.wait()).ended_by) == ("Bread Again", True, [], "over")
    assert (await kit.do("look")).reason == "The story has ended."


async def test_a_turn_s_reads_of_the_store_do_not_grow_with_play(kit, table, monkeypatch):
    store, reads = table.journal.store, []
    entries = store.entries
    monkeypatch.setattr(store, "entries", lambda *given, **named: reads.append(given) or entries(*given, **named))
    for _ in range(40):
        await kit.wait()
        await step(kit, "look")
    assert reads == [("input",)] * 40  # Whether the id is new.


async def test_an_act_that_is_turned_down_at_once_leaves_a_question_open(kit):
    question = (await kit.act("I give Bo")).question
    await kit.act("/look")
    assert (await kit.observe()).question == question
