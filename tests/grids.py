"""Sets the scene on a fight's grid."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.boards import Token, feet_between
from tablestage.runtime.kernel.commands import Introduce
from tablestage.runtime.kernel.fielding import look_round
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.things import Subject
from tests.fights import current
from tests.table import WORLD


def board(table):
    return table.state.boards[table.state.fights[0].place]


def where(table, name):
    return board(table).where(table.thing(name).id)


def stand(table, name, cell):
    frame, place = Frame(table.state.draft()), table.state.fights[0].place
    frame.emit(e.BoardSet(place=place, tokens={table.thing(name).id: Token(at=cell)}))
    look_round(frame, place, {})
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        batch.carry_out(frame.events)


def far_room(table):
    hall, *others = board(table).plan.rooms
    return max(others, key=lambda room: feet_between(room.centre, hall.centre))


def bring(table, name, **fields):
    place = table.state.fights[0].place
    creature = Subject(name=name, place=place, hostile=True, controller="rule", stat_block_ref="Frog", **fields)
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        assert batch.run(Introduce(by="operator", thing=creature)) is None


async def turn_of(table, player):
    while current(table)[0] is not player:
        await current(table)[0].play("done")
    await player.news()


async def facing_frogs(table, player=None):
    """The player's turn, with the frogs twenty and twenty-five feet to Kit's east."""
    await table.kit.play("go to the pit")
    await turn_of(table, player or table.kit)
    x, y = board(table).plan.rooms[0].centre
    for name, cell in {"Kit": (-2, 0), "Ash": (-2, 1), "first frog": (2, 0), "second frog": (3, 0)}.items():
        stand(table, name, (x + cell[0], y + cell[1]))
    return x - 2, y


async def grid_of(table, player):
    return (await table.worlds.maps_for(WORLD, player.player))[1]


def squares(grid, rows=None):
    return {
        (grid.left + x, grid.top + y)
        for y, row in enumerate(rows or grid.rows)
        for x, mark in enumerate(row)
        if mark != " "
    }
