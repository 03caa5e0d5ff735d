"""Fights on the bundled rules: initiative, turns, creatures, the dying, and those who come and go."""

import asyncio

import pytest

from tablestage.gateway.players.sheets import sheet_for
from tablestage.proto import messages as m
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel.commands import Act, Decree, Introduce
from tablestage.runtime.kernel.things import Subject
from tablestage.runtime.kernel.vocabulary import Afflict, Retire
from tablestage.runtime.play.reading.interpreter import Interpreter
from tablestage.runtime.play.table.tickets import Heard
from tests.fights import arena, current, ready_made
from tests.standin import text_of
from tests.table import WORLD, local_table

QUICK = {"play": {"away_seconds": 0.1, "fight_turn_seconds": 600, "narration": False}}


@pytest.fixture
async def table(settings, models):
    async with arena(settings, models) as table:
        yield table


def points(table, name):
    return table.thing(name).sheet["hit_points"]["current"]


async def test_creatures_fight_by_rule_in_their_order_until_one_side_is_down(table, standin):
    played = await table.kit.play("go to the pit")
    (fight,) = table.state.fights
    assert [each.rank for each in fight.fighters] == sorted((each.rank for each in fight.fighters), reverse=True)
    assert len([each for each in played.of("roll.result") if each["label"] == "Initiative"]) == 4
    while table.state.fights:
        played = await current(table)[0].play("I attack a frog")
    assert "The fight is over." in played.text
    assert (table.thing("first frog").dead, table.thing("second frog").dead) == (True, True)
    assert table.thing("Kit").sheet["experience"] == table.thing("Ash").sheet["experience"] == 10
    assert {*standin.asked("persona"), *standin.asked("interpret"), *standin.asked("rule")} == set()
    assert "verified" in table.journal.verify()


async def test_out_of_turn_one_can_only_speak_and_look(table, standin):
    await table.kit.play("go to the kennel")
    waiting, digest = current(table)[1], table.journal.digest
    for line in ("attack the wolf", "go to the gate", "I try to scare the wolves", "wait", "I dodge"):
        assert "'s turn. Until yours comes" in (await waiting.play(line)).texts("narrative.refusal")[0], line
    assert (table.journal.digest, standin.asked("rule")) == (digest, [])
    assert (await waiting.play('"Look out!" I look at the first wolf')).status == "completed"
    assert current(table)[1] is waiting


async def test_a_turn_has_one_action(table):
    await table.kit.play("go to the crypt")
    acting, minute = current(table)[0], table.state.clock
    played = await acting.play("I attack the first skeleton, then I attack the second skeleton")
    assert len([each for each in played.of("roll.result") if each["own"] and "attack" in each["label"]]) == 1
    assert (played.status, table.state.clock) == ("refused", minute)


async def test_a_trap_fells_a_player_and_another_heals_them(table):
    await table.kit.play("go to the cellar")
    assert (table.thing("Kit").status, table.thing("Kit").standing.dying) == ("down", True)
    assert "no state" in (await table.kit.play("I attack Ash")).text
    assert "Kit regains" in (await table.ash.play("I cast cure wounds on Kit")).text
    assert (table.thing("Kit").status, table.state.fights) == ("able", ())


async def dies_alone(table):
    await table.ash.play("go to the cellar")  # Twelve points of damage, and nobody to help.
    return table.thing("Ash").dead


async def test_the_dying_roll_until_they_are_stable_and_then_come_round(settings, models):
    async with arena(settings, models, "c") as table:
        assert not await dies_alone(table)
        assert "Death save" in (await table.ash.history()).text
        await table.ash.play("wait")
        assert (table.thing("Ash").status, points(table, "Ash")) == ("able", 1)


async def test_the_dead_can_be_revived_until_their_player_brings_another(settings, models):
    async with arena(settings, models, "a") as table:
        assert await dies_alone(table)
        assert table.thing("Ash").status == "down"
        party = (await table.worlds.newcomer(WORLD)).model_copy(update={"stat_block_ref": "Level 5 cleric"})
        priest = await table.join("Sol", build=await table.rules.build(party))
        await priest.play("go to the cellar")
        await priest.play("I cast revivify on Ash")
        assert (table.thing("Ash").status, table.thing("Ash").dead) == ("able", False)
    async with arena(settings.model_copy(update={"data_dir": settings.data_dir / "b"}), models, "a") as table:
        assert await dies_alone(table)
        await table.join("Birch", person="Ash")
        assert (table.thing("Ash").status, table.thing("Birch").status) == ("retired", "able")


async def test_those_who_flee_leave_the_order_and_the_last_ends_it(table):
    await table.kit.play("go to the pit")
    await current(table)[0].play("flee")
    assert len(table.state.fights[0].fighters) == 3
    await current(table)[0].play("flee")
    assert table.state.fights == ()


async def listen(table, player):
    heard = Heard(player.heard)
    while True:
        heard = await table.worlds.hear(WORLD, player.player, heard)


@pytest.mark.parametrize("overrides", [QUICK], indirect=True)
async def test_a_player_who_has_gone_is_passed_over_only_while_another_waits(table):
    await table.kit.play("go to the pit")
    waiting = current(table)[1]
    told = await waiting.until(lambda frame: "your turn" in frame.payload.get("text", ""))
    assert "is away, and the turn passes." in told.text
    await asyncio.sleep(0.5)  # Now nobody is there.
    digest = table.journal.digest
    await asyncio.sleep(0.5)
    assert (table.journal.digest, len(table.state.fights)) == (digest, 1)


@pytest.mark.parametrize("overrides", [{"play": {"fight_turn_seconds": 0.1}}], indirect=True)
async def test_a_player_who_dithers_runs_out_of_time(table):
    await table.kit.play("go to the pit")
    slow, waiting = current(table)
    listening = asyncio.create_task(listen(table, slow))
    await waiting.until(lambda frame: "time is up" in frame.payload.get("text", ""))
    listening.cancel()


@pytest.mark.parametrize("overrides", [QUICK], indirect=True)
async def test_someone_who_joins_the_table_joins_the_fight(table):
    await table.kit.play("go to the pit")
    await table.worlds.join(WORLD, "Sol", m.CreateCharacter(name="Sol"), await ready_made(table, "rogue"))
    await table.kit.until(lambda frame: "The order" in (text := frame.payload.get("text", "")) and "Sol" in text)
    assert table.state.fights[0].fighter(table.thing("Sol").id).rank is not None


async def test_a_persona_fights_in_character_with_all_its_attacks_or_makes_peace(table, standin):
    standin.will("persona", '*attacks Kit* "Guard up!"')
    played = await table.kit.play("I punch Varro")
    while not standin.asked("persona"):
        played = await current(table)[0].play("done")
    assert "You are fighting Kit" in text_of(standin.asked("persona")[0])
    assert len([each for each in played.of("roll.result") if each["roller"] == "Varro" and each["needed"]]) == 2
    assert ("Varro", "Guard up!") in played.replies
    for _ in range(12):
        if table.state.fights:
            await current(table)[0].play("done")
    assert (table.state.fights, table.thing("Varro").status) == ((), "able")


async def test_a_fight_resumes_at_the_same_turn_from_wherever_it_was_cut(settings, models):
    async def played(folder, cut):
        own = settings.model_copy(update={"data_dir": settings.data_dir / folder})
        async with arena(own, models) as table:
            resolve, calls, stopped = table.rules.resolve, 0, asyncio.Event()

            async def failing(*arguments):
                nonlocal calls
                if (calls := calls + 1) == cut:
                    stopped.set()
                    await asyncio.Event().wait()
                return await resolve(*arguments)

            table.rules.resolve = failing
            await table.kit.send("go to the crypt")
            await (stopped.wait() if cut else table.settled())
        async with arena(own, models) as table:
            await table.settled()
            return table.journal.digest, table.state.fights

    whole = await played("whole", 0)
    assert whole[1][0].current is not None
    for cut in (1, 2, 3):
        assert await played(str(cut), cut) == whole


async def test_a_spell_or_an_attack_cannot_be_had_through_a_ruling(table, standin):
    for line in ("I hurl a fireball at Varro", "I try to cast magic missile", "I try to conjure a sword of flame"):
        played = await table.kit.play(line)
        assert not played.of("roll.result"), line
        assert played.status == "refused" or "can't be done" in played.text
    assert (standin.asked("rule"), table.state.fights) == ([], ())


async def test_a_hostile_spell_obeys_the_table_s_rule_on_fighting_each_other(table):
    assert "don't harm or rob" in (await table.ash.play("I cast sacred flame at Kit")).text
    await table.govern(pvp_policy="pvp_allowed")
    await table.ash.play("I cast sacred flame at Kit")
    assert table.state.foes_of(table.ash.player) == (table.kit.player,)


async def test_an_attempt_uses_the_sheet_and_coins_make_change(table):
    (roll,) = (await table.kit.play("I climb the portcullis")).of("roll.result")
    assert roll["modifiers"] == [{"source": "Strength", "value": 3}, {"source": "proficiency", "value": 2}]
    await table.kit.play("buy a bun")
    assert [table.count("Kit", each) for each in ("gold piece", "silver piece", "bun")] == [3, 7, 1]
    assert "aren't carrying 300" in (await table.kit.play("buy 100 buns")).text


async def test_what_a_ruling_makes_up_is_not_the_rules_namesake(table):
    for _ in range(12):
        await table.ash.play("I search for a longbow")
    assert table.count("Ash", "longbow")
    actions = (await table.rules.repertoire(await table.worlds.stage(WORLD, table.ash.player))).actions
    assert [each.name for each in actions if each.kind == "attack"] == ["Mace", "Unarmed Strike"]


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("I attack the wolves", ["attack", "wolf"]),
        ("I hit it with my mace", ["attack", "wolf", "mace"]),
        ("I stab the nearest enemy", ["attack", "wolf"]),
        ("I charge at the second wolf, mace high", ["attack", "second wolf"]),
        ("I bring my mace down on its head", ["attack", "wolf", "mace"]),
        ("sacredflame the second wolf", ["Sacred Flame", "second wolf"]),
        ("I raise my holy symbol and cast Guiding Bolt at the closest one", ["Guiding Bolt", "wolf"]),
        ("Ash calls down sacred flame upon the beast", ["Sacred Flame", "wolf"]),
        ("I bless us", ["Bless", "Ash", "Kit"]),
        ("I take the dodge action", ["Dodge"]),
        ("end turn", ["wait"]),
        ("I don't attack", ["emote"]),
        ("Kit, cast sacred flame!", ["say", "Kit"]),
    ],
)
async def test_prose_in_a_fight_is_read_without_a_model(table, models, line, read):
    await table.kit.play("go to the kennel")
    view, stage = await table.worlds.view(WORLD, table.ash.player), await table.worlds.stage(WORLD, table.ash.player)
    reader = Interpreter(models, table.crew.prompts, view.scene, view.verbs, [], lambda: table.rules.repertoire(stage))
    act = (await reader.read(line)).acts[-1]
    named = [table.state.things[id].name for id in (*act.roles.values(), *act.targets)]
    named = named if "second" in line else [name.split()[-1] for name in named]
    assert ([act.action.name if act.action else act.verb, *named][: len(read)], reader.calls) == (read, [])


async def test_a_pack_s_creatures_are_numbered_and_found_by_either_edition_s_name(table):
    await table.kit.play("I climb the portcullis", "go to the crypt")
    named = [each.name for each in table.state.things.values() if isinstance(each, Subject) and each.hostile]
    assert {"first skeleton", "second skeleton", "third skeleton"} < set(named)
    assert (points(table, "Varro"), points(table, "third skeleton")) == (65, 13)


@pytest.mark.parametrize("overrides", [QUICK], indirect=True)
async def test_a_safety_flag_stops_the_clock_of_a_fight_until_someone_goes_on(table):
    await table.kit.play("go to the pit")
    waiting = current(table)[1]
    await table.clock.flag(WORLD, None, None)
    digest, listening = table.journal.digest, asyncio.create_task(listen(table, waiting))
    await asyncio.sleep(0.5)
    assert table.journal.digest == digest
    assert "is away, and the turn passes." in (await waiting.play('"Shall we go on?"')).text
    listening.cancel()


async def test_stepping_out_and_in_again_gives_no_fresh_turn(table):
    await table.kit.play("go to the pit")
    acting, other = current(table)
    await acting.play("flee", "go to the pit")
    assert current(table)[0] is other
    if table.state.fights[0].round == 1:
        await other.play("done")
    assert table.state.fights[0].round == 2


async def test_nobody_strikes_first_and_leaves_unanswered(table, standin):
    played = await table.kit.play("I punch Varro, then go to the pit")
    assert ("in one turn" in played.text, table.thing("Kit").place) == (True, table.thing("gate").id)


async def test_a_fight_that_is_won_pays_its_winner_before_they_walk_on(table):
    await table.kit.play("go to the pit")
    while len(table.state.foes_of(table.kit.player)) > 1:
        await current(table)[0].play("I attack a frog")
    while table.state.fights:
        winner = current(table)[0]
        await winner.play("I attack a frog, then go to the gate" if winner is table.kit else "done")
        if table.state.fights and table.thing("Kit").place == table.thing("gate").id:
            await table.kit.play("go to the pit")
    assert (table.thing("Kit").sheet["experience"], table.thing("Kit").place) == (10, table.thing("gate").id)


async def test_a_fight_s_clock_ignores_time_that_passes_elsewhere(table):
    await table.ash.play("go to the pit")
    began = table.state.clock
    await table.kit.play("wait for two hours")
    assert (await table.worlds.stage(WORLD, table.ash.player)).minute == began == table.state.clock - 120


async def test_turning_on_a_friend_never_puts_a_wolf_on_the_party_s_side(table):
    await table.govern(pvp_policy="pvp_allowed")
    await table.kit.play("go to the pit")
    traitor, friend = current(table)
    await traitor.play(f"I punch {table.state.things[friend.player].name}")
    await friend.play("done")
    await traitor.play("I shove the first frog")
    sides = {table.state.things[each.id].name: each.side for each in table.state.fights[0].fighters}
    assert sides == {"Kit": "party", "Ash": "party", "first frog": "foes", "second frog": "foes"}


async def afflict(table, who, **effect):
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        batch.run(Decree(by="operator", effects=(Afflict(rules=effect, to=who.player),)))
    await who.play('"Oh."')


@pytest.mark.parametrize(("condition", "says"), [("paralyzed", "no state"), ("restrained", "can't move")])
async def test_a_condition_holds_outside_a_fight_until_it_runs_out(table, condition, says):
    await afflict(table, table.ash, condition=condition, minutes=60)
    assert says in (await table.ash.play("go to the pit")).text
    await table.ash.play("wait for two hours")
    assert (await table.ash.play("go to the pit")).status == "completed"


async def test_a_fight_that_no_player_can_act_in_ends_when_it_goes_quiet(table):
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        gate = table.thing("gate").id
        batch.run(Introduce(by="operator", thing=Subject(name="Friend", place=gate)))
        batch.run(Act(actor=table.thing("Friend").id, verb="follow", roles={"leader": table.kit.player}))
        batch.run(Decree(by="operator", effects=(Retire(retire=table.ash.player),)))
        batch.run(Introduce(by="operator", thing=Subject(name="Bully", place=gate, hostile=True)))
    await afflict(table, table.kit, damage=12)
    if table.state.fights:
        await table.kit.play("done")
    assert (table.thing("Kit").status, table.thing("Bully").status, table.state.fights) == ("down", "able", ())


async def test_every_button_of_a_sheet_is_read_as_its_action(table, models):
    await table.kit.play("go to the kennel")
    player = current(table)[0].player
    view, stage = await table.worlds.view(WORLD, player), await table.worlds.stage(WORLD, player)
    reader = Interpreter(models, table.crew.prompts, view.scene, view.verbs, [], lambda: table.rules.repertoire(stage))
    items = [each for each in sheet_for(await table.rules.portrait(stage), stage).actions if each.actions]
    assert "Unarmed Strike" in [each.name for each in items]
    for item in items:
        (act,) = (await reader.read(item.actions[-1].line)).acts
        assert (act.action.name if act.action else table.state.things[act.roles["weapon"]].name.title()) == item.name


async def test_the_shipped_dungeon_can_be_won(settings, models):
    async with local_table(
        settings.model_copy(update={"engine_url": None}), models, load_pack("salt-barrow"), seated=False
    ) as table:
        party = (await table.worlds.newcomer(WORLD)).model_copy(update={"stat_block_ref": "Level 5 fighter"})
        hero = await table.join("Kit", build=await table.rules.build(party))
        for line in ("east", "buy the bell", "west", "north", "north", "down", "I hang the bell on the frame"):
            assert (played := await hero.play(line)).status == "completed", (line, played.text)
            while table.state.fights and table.state.phase == "active":
                await hero.play("attack")
        assert (table.state.ending, table.state.minds[hero.player].commitments) == ("Clear Water", ())
