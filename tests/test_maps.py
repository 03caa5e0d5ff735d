"""Maps: the places that a player knows, a fight's grid, its fog, and moving on it."""

import asyncio
import subprocess
import sys
from shutil import copytree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.gateway.players.painting import png_of
from tablestage.gateway.players.sheets import sheet_for
from tablestage.inference.images.contract import Maturity
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.boards import feet_between
from tablestage.runtime.kernel.dungeons import plan_of
from tablestage.runtime.kernel.sightlines import sees
from tablestage.runtime.kernel.stepping import paths_from
from tablestage.runtime.play.shots import shot_of
from tests.fights import ARENA, arena, current
from tests.grids import board, bring, facing_frogs, far_room, grid_of, squares, stand, turn_of, where
from tests.listeners import frame, listening, until
from tests.table import WORLD, local_table


@pytest.fixture
async def table(settings, models):
    async with arena(settings, models) as table:
        yield table


@given(st.integers(0, 2**32), st.integers(27, 60))
def test_a_plan_is_walled_connected_and_the_same_for_its_seed(seed, side):
    plan = plan_of(seed, side)
    floor = {(x, y) for y, row in enumerate(plan.rows) for x, square in enumerate(row) if square == "."}
    assert {path[-1] for path in paths_from(plan.entrance, plan.is_floor)} == floor
    assert all(0 < part < side - 1 for cell in floor for part in cell)
    assert (len(plan.rooms) > 1, plan == plan_of(seed, side), plan == plan_of(seed + 1, side)) == (True, True, False)


def test_only_a_fight_imports_tcod():
    code = "import sys, tablestage.actors.persona, tablestage.runtime.play.table.worlds; print('tcod' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


async def test_a_player_knows_the_places_that_they_have_been_to_and_travels_back(settings, models):
    async with local_table(settings, models, load_pack("dark-light")) as table:
        other = await table.join("Ash")

        async def places(player):
            return {each.name: each for each in (await table.worlds.maps_for(WORLD, player.player))[0].places}

        start = await places(table)
        await table.play("go to the square", "go to the quay")
        known = await places(table)
        assert (known.keys() > start.keys(), (await places(other)).keys()) == (True, start.keys())
        assert [name for name, each in (await places(other)).items() if each.party] == []
        (home,) = (known[name] for name, each in start.items() if each.here)
        assert home.line.count("go to") == 2
        assert (await table.play(home.line)).status == "completed"
        assert (await places(table))[home.name].here


async def test_an_illegal_move_is_refused_with_its_reason_and_changes_nothing(table):
    x, y = await facing_frogs(table)
    hall, digest = board(table).plan.rooms[0], table.journal.digest
    far = max(hall.cells, key=lambda cell: (sees(board(table).plan, (x, y), cell), feet_between(cell, (x, y))))
    wall = next(cell for cell in squares(await grid_of(table, table.kit)) if not board(table).plan.is_floor(cell))
    for player, line, reason in (
        (table.ash, f"move to {x + 1},{y}", "Kit's turn"),
        (table.kit, f"move Ash to {x + 1},{y}", "only your own token"),
        (table.kit, "move to {},{}".format(*wall), "solid wall"),
        (table.kit, "dash to {},{}".format(*wall), "solid wall"),
        (table.kit, "move to {},{}".format(*far), "you can move 30 more"),
        (table.kit, f"move to {x + 4},{y}", "taken by the first frog"),
        (table.kit, "move to {},{}".format(*far_room(table).centre), "haven't seen"),
        (table.kit, "move to 9999,9999", "haven't seen"),
    ):
        played = await player.play(line)
        assert (played.status, reason in played.text) == ("refused", True), (line, played.text)
    assert table.journal.digest == digest
    await table.kit.play(f"move to {x + 2},{y}", f"move to {x - 1},{y}", f"move to {x},{y}")
    assert "no movement left" in (await table.kit.play("step east")).text


async def test_a_request_is_acted_on_once_and_everyone_in_sight_is_sent_it(table):
    x, y = await facing_frogs(table)
    async with listening(table) as host:
        table.worlds._turns(WORLD).table.seats["host"] = table.kit.player
        async with host.socket(query="&map=true") as socket, host.socket() as plain:
            assert {"x": x + 1, "y": y, "feet": 5, "dash": False} in (await until(socket, "map.grid"))[-1]["payload"][
                "moves"
            ]
            request = frame("token.move_request", {"message_id": "one"}, x=x + 1, y=y)
            await socket.send(request)
            while (await until(socket, "map.grid"))[-1]["payload"]["movement"] != 25:
                pass
            await socket.send(request)
            assert (await until(socket, "turn.accepted"))[-1]["payload"]["repeat"]
            await plain.send(frame("log.request"))
            assert not [each for each in await until(plain, "log.page") if each["type"].startswith("map.")]
        assert (await host.player("GET", "tables/test/map.png"))[0] == 401
        assert (await host.player("GET", "tables/test/map.png", key=await host.admitted()))[0] == 404
    assert "Kit moves 5 feet east." in (await table.ash.news()).text
    assert ("Kit", x + 1, "east") in [
        (each.name, each.x, each.facing) for each in (await grid_of(table, table.ash)).tokens
    ]


async def test_an_attack_closes_the_distance_and_can_be_taken_back(table):
    start = await facing_frogs(table)
    table.worlds._turns(WORLD).table.mail._polled.clear()  # Nobody else's consent is needed.
    played = await table.kit.play("I attack the first frog")
    assert "You move 15 feet east, up to the first frog." in played.text
    assert [each for each in played.of("roll.result") if each["own"] and "attack" in each["label"]]
    await table.kit.play("/undo")
    assert (where(table, "Kit"), "verified" in table.journal.verify()) == (start, True)


async def test_range_and_sight_refuse_what_they_should(table):
    x, y = await facing_frogs(table, table.ash)
    await table.ash.play(f"move to {x},{y - 1}", f"move to {x},{y + 1}", f"move to {x},{y - 1}")
    assert "20 feet away, and your mace reaches 5" in (await table.ash.play("I hit the first frog with my mace")).text
    stand(table, "second frog", far_room(table).centre)
    played = await table.ash.play("I cast sacred flame at the second frog")
    assert (played.status, "no line of sight" in played.text, "feet" in played.text) == ("refused", True, False)
    assert (await table.ash.play("I cast sacred flame at the first frog")).of("roll.result")


async def test_leaving_a_foe_draws_its_blow_unless_one_disengages(table):
    x, y = await facing_frogs(table)
    stand(table, "first frog", (x + 1, y))
    assert "The first frog strikes as Kit moves away." in (await table.kit.play("back away")).text
    await table.kit.play("done")
    await turn_of(table, table.kit)
    before = where(table, "Kit")
    stand(table, "first frog", next(path[-1] for path in paths_from(before, board(table).plan.is_floor) if path[1:]))
    played = await table.kit.play("I disengage")
    assert ("Kit disengages." in played.text, "as Kit moves" in played.text) == (True, False)
    assert where(table, "Kit") != before


async def test_a_player_is_warned_of_that_blow_as_their_turn_starts(table):
    x, y = await facing_frogs(table, table.ash)
    assert "in reach" not in (await table.kit.news()).text
    stand(table, "first frog", (x + 1, y))
    await table.ash.play("done")
    assert current(table)[0] is table.kit
    assert "Moving out of it draws a blow, unless you disengage." in (await table.kit.news()).text


async def test_a_dash_goes_twice_as_far_and_ends_the_turn(table):
    start = await facing_frogs(table)
    goal = max((await grid_of(table, table.kit)).moves, key=lambda each: each.feet)
    assert (goal.dash, goal.feet > 30) == (True, True)
    await table.kit.play(f"dash to {goal.x},{goal.y}")
    assert start != where(table, "Kit") == (goal.x, goal.y)
    assert current(table)[0] is table.ash


async def test_nothing_tells_a_player_of_what_they_have_not_seen(table, standin):
    await facing_frogs(table)
    audience = await table.watch()
    stand(table, "Ash", far_room(table).centre)
    await table.ash.news()
    before = await grid_of(table, table.ash)
    bring(table, "lurker")
    await table.kit.play("I attack the lurker", "I look at the lurker")
    await turn_of(table, table.kit)
    stage = await table.worlds.stage(WORLD, table.ash.player)
    asked = len(standin.asked("interpret"))
    await table.ash.play("look", "/options", "/recap", "/know", "/sheet", "I bamboozle the second frog")
    assert standin.asked("interpret")[asked:]
    shown = [
        await table.ash.history(),
        await audience.history(),
        await table.worlds.view_for(WORLD, table.ash.player),
        await table.worlds.maps_for(WORLD, table.ash.player),
        await table.worlds.maps_for(WORLD, audience.player),
        (await table.worlds.look(WORLD, table.ash.player, 0)).observation,
        await table.worlds.names_known(WORLD, table.ash.player),
        sheet_for(await table.rules.portrait(stage), stage),
        shot_of(WORLD, table.state, table.kit.player, Maturity("any", 0, "")),  # Everyone there shares its picture.
        [each["messages"] for each in standin.asked("interpret")[asked:]],
    ]
    assert "lurker" in (await table.kit.history()).text
    assert [each for each in shown if "lurker" in repr(each).lower()] == []
    own, other = await grid_of(table, table.ash), await grid_of(table, table.kit)
    assert ([each.name for each in own.tokens], png_of(own)) == (["Ash"], png_of(before))
    assert (squares(other).isdisjoint(far_room(table).cells), len(other.rooms) < len(own.rooms)) == (True, True)
    assert squares(await grid_of(table, audience)) == squares(own) & squares(other)
    await table.govern(shared_knowledge="party_omniscient")
    for reader in (table.kit, audience):
        assert squares(await grid_of(table, reader)) == squares(own) | squares(other)


async def test_a_map_waits_for_a_held_roll(table):
    await facing_frogs(table)
    mail = table.worlds._turns(WORLD).table.mail
    mail.time_to_reveal = lambda _: 60
    await table.kit.send("I attack the first frog")
    await table.settled()
    asking = asyncio.create_task(grid_of(table, table.ash))
    await asyncio.sleep(0.05)
    assert not asking.done()
    mail.reveal(None)
    assert (await asking).tokens


async def test_those_who_have_lost_each_other_meet_again(table):
    await facing_frogs(table)
    for name in ("first frog", "second frog"):
        stand(table, name, far_room(table).cells[name == "first frog"])
    for _ in range(40):
        if table.state.fights and (await (player := current(table)[0]).play("attack")).status == "refused":
            await player.play("done")
    assert (table.state.fights, set(table.state.boards.values())) == ((), {None})


async def test_a_stored_fight_with_no_grid_goes_on_and_gets_one(table):
    await facing_frogs(table)
    (fight,) = table.state.fights
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        batch.carry_out([e.FightSet(place=fight.place, fight=None), e.FightSet(place=fight.place, fight=fight)])
    assert not (await grid_of(table, table.kit)).rows
    assert (await table.kit.play("I attack the first frog")).status == "completed"
    assert (await grid_of(table, table.kit)).rows


async def test_a_fork_and_a_restart_keep_the_grid_and_its_fog(settings, models):
    async with arena(settings, models) as table:
        await facing_frogs(table)
        turn = (await table.kit.play("step north"))[-1].turn
        before, grid = board(table), await grid_of(table, table.kit)
        assert 0 < grid.movement < 30
    async with arena(settings, models) as table:
        assert (board(table), await grid_of(table, table.kit)) == (before, grid)
        assert "verified" in table.journal.verify()
        await table.worlds.fork(WORLD, turn, "twin")
        await table.worlds.open("twin", None)
        assert (await table.worlds.maps_for("twin", table.kit.player))[1] == grid


async def test_an_update_that_moves_a_bystander_moves_their_token(table, tmp_path):
    await facing_frogs(table)
    varro = copytree(ARENA, tmp_path / "arena") / "npcs" / "varro.md"
    for was, place in (("gate", "pit"), ("pit", "gate")):
        varro.write_text(varro.read_text().replace(f"location: {was}", f"location: {place}"))
        edition = edition_of(load_pack(str(tmp_path / "arena")))
        await table.worlds.update(WORLD, edition, (await table.worlds.update(WORLD, edition, None)).token)
        assert (table.thing("Varro").id in board(table).tokens) == (place == "pit")
