"""A fight on a grid, for those who have only words: players with no map, Personas and simulated players."""

from random import Random

import pytest

from tablestage.runtime.batches.model_player import _menu
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel.boards import feet_between
from tablestage.runtime.kernel.sightlines import sees
from tablestage.runtime.play.reading.interpreter import Interpreter
from tests.agents import agent_at
from tests.fights import arena
from tests.grids import board, facing_frogs, far_room, grid_of, squares, stand, where
from tests.table import WORLD, local_table

READINGS = {
    "close on the first frog": (
        "I run up to the nearest enemy", "approach the frogs", "I go after the frog", "I sneak up on the frog",
        "I follow the frog", "I advance on the frog, longsword raised",
    ),
    "close on the second frog": ("I close on the second frog",),
    "close on Ash": ("I move next to Ash", "I make my way to Ash", "I fall back to Ash"),
    "close in": ("I close the distance", "advance", "I get in close"),
    "back away": ("back away", "I fall back", "I keep my distance", "take a few steps back", "I jump back"),
    "back away from the first frog": ("I slowly back away from the first frog",),
    "move north": ("move north", "n", "I take two steps north"),
    "move southwest": ("I move ten feet south-west",),
    "move east": ("go east", "move 10ft east", "I move right"),
    "move to 12,14": ("move to (12, 14)",),
    "step aside": ("sidestep", "I get out of the way"),
    "take cover": ("I take cover behind a pillar", "I run for cover"),
    "get behind Ash": ("I duck behind Ash",),
    "get behind the first frog": ("I flank the first frog", "I circle around the frog"),
    "get in front of Ash": ("I put myself between Ash and the frogs", "I step in front of Ash"),
    "move into a corridor": ("I move into the corridor",),
    "explore": ("explore", "I run to the next room"),
    "Dash": ("dash", "I sprint toward the first frog"),
    "Disengage": ("I take the disengage action", "I disengage and move north"),
    "go": ("I dash to the gate", "flee", "I run away"),
    "attack": ("I charge at the first frog", "I move in to attack", "I rush at the frog with my longsword"),
    "look": ("how far away is the frog?",),
    "wait": ("I hold my ground",),
    "say": ("Ash, back away!", "where is the treasure?"),
    "emote": ("I don't move closer",),
}  # fmt: skip


@pytest.fixture
async def table(settings, models):
    async with arena(settings, models) as table:
        yield table


async def test_prose_is_read_as_a_move_without_a_model(table, models):
    await facing_frogs(table)
    view, stage = await table.worlds.view(WORLD, table.kit.player), await table.worlds.stage(WORLD, table.kit.player)
    rules = await table.rules.repertoire(stage)

    async def repertoire():
        return rules

    reader = Interpreter(models, table.crew.prompts, view.scene, view.verbs, [], repertoire)
    expected = {line: [read] for read, lines in READINGS.items() for line in lines}
    acts = {line: (await reader.read(line)).acts for line in expected}
    assert {line: [each.action.name if each.action else each.verb for each in acts[line]] for line in acts} == expected
    assert [acts[line][0].stride.most for line in acts if "ten" in line or "two" in line or "10" in line] == [10] * 3
    assert acts["I disengage and move north"][0].stride.aim == "way"
    assert (await reader.read("I close on the archer")).absent.phrase == "archer"
    assert "Where to?" in (await reader.read("I move")).ask.text
    assert reader.calls == []


async def test_prose_takes_a_token_where_it_says(table):
    x, y = await facing_frogs(table)
    plan = board(table).plan

    async def after(line, start=(x, y)):
        stand(table, "Kit", start)
        played = await table.kit.play(line)
        assert played.status == "completed", (line, played.text)
        return where(table, "Kit"), played.text

    at, told = await after("I move 10 feet north")
    assert at == (x, y - 2)
    assert "The first frog is 20 feet southeast." in told
    assert "You can move 20 feet more." in told
    assert (await after("sidestep"))[0] == (x, y - 1)
    assert (await after("I step in front of Ash"))[0][0] == x + 1
    assert (await after("I get behind Ash"))[0][0] == x - 1
    at, told = await after("I get behind the first frog")
    assert (at[0], ", behind the first frog." in told) == (x + 5, True)
    at, _ = await after("take cover")
    assert not (sees(plan, at, where(table, "first frog")) and sees(plan, at, where(table, "second frog")))
    stand(table, "Kit", hideout := far_room(table).centre)
    assert ((await table.kit.play("back away")).status, where(table, "Kit") != hideout) == ("completed", True)
    stand(table, "Kit", (x, y))
    known = squares(await grid_of(table, table.kit))
    await after("explore")
    assert squares(await grid_of(table, table.kit)) > known
    for _ in range(2):
        stand(table, "Kit", where(table, "Kit"))
        told = (await table.kit.play("I move into the corridor")).text
    assert "in a corridor already" in told


async def test_a_persona_closes_in_and_strikes_in_one_gesture(settings, models, standin):
    async with local_table(settings.model_copy(update={"engine_url": None}), models, load_pack("salt-barrow")) as table:
        await table.play("east")
        standin.will("persona", "*flinches*", "*steps toward you and swings his fist at you*")
        await table.play("I grapple Corvin")
        await table.play("back away")
        assert feet_between(where(table, "Tamsin"), where(table, "Corvin")) > 5
        played = await table.play("done")
        assert ("up to you." in played.text, "Corvin attacks you" in played.text) == (True, True), played.text


async def test_a_simulated_player_is_offered_the_nearest_foe(settings, models):
    async with local_table(settings.model_copy(update={"engine_url": None}), models, load_pack("salt-barrow")) as table:
        agent = await agent_at(table)
        await agent.act("north")
        x, y = board(table).plan.rooms[0].centre
        for name, dx in {"Tamsin": -2, "first giant rat": 2, "second giant rat": 0}.items():
            stand(table, name, (x + dx, y))
        seen = await agent.observe()
        assert [each.feet for each in seen.people] == [20, 10]
        offered = [choice for seed in range(5) for choice in _menu(seen, Random(seed)).values()]
        struck = [each.roles["target"] for each in offered if each.verb == "attack"]
        assert {*struck, *(name for each in offered for name in each.targets)} - {"Tamsin"} == {"second giant rat"}
