"""Rooms and corridors from a seed. Each split of the ground is bridged by a corridor, so every floor can be reached."""

from itertools import product
from typing import TYPE_CHECKING

from tablestage.runtime.kernel.boards import FLOOR, PILLAR, WALL, Cell, Plan, Room, feet_between

if TYPE_CHECKING:
    from tcod.bsp import BSP
    from tcod.random import Random

LARGEST = 60
_PLOT = 10  # The least side of the ground that one room stands on.
_HALL = (13, 9)
_PILLARED = 7


def side_for(people: int) -> int:
    return min(LARGEST, 24 + 4 * people)


def plan_of(seed: int, side: int) -> Plan:
    from tcod.bsp import BSP  # Only a process that meets a fight pays for tcod.
    from tcod.random import MERSENNE_TWISTER, Random

    chance, ground = Random(MERSENNE_TWISTER, seed % 2**31), BSP(0, 0, side, side)
    ground.split_recursive(8, _PLOT, _PLOT, 1.5, 1.5, seed=chance)
    plots = sorted(_plots(ground), key=lambda plot: -min(plot.width, _HALL[0] + 2) * min(plot.height, _HALL[1] + 2))
    rooms = {(plot.x, plot.y): _room(chance, plot, is_hall=plot is plots[0]) for plot in plots}
    hall, *others = rooms.values()
    links = [(hall, room) for room in sorted(others, key=lambda room: _apart((hall, room)))[:2]]
    for split in (node for node in ground.pre_order() if node.children):
        halves = ([rooms[plot.x, plot.y] for plot in _plots(half)] for half in split.children)
        one, other = min(product(*halves), key=_apart)
        links += [] if {(one, other), (other, one)} & {*links} else [(one, other)]
    floor = {cell for room in rooms.values() for cell in room.cells}
    floor |= {cell for one, other in links for cell in _corridor(chance, one.centre, other.centre)}
    pillars = {cell for room in rooms.values() for cell in _pillars(room)}
    marks = dict.fromkeys(floor, FLOOR) | dict.fromkeys(pillars, PILLAR)
    rows = ("".join(marks.get((x, y), WALL) for x in range(side)) for y in range(side))
    return Plan(rows=tuple(rows), rooms=(hall, *others))


def _plots(ground: "BSP") -> list["BSP"]:
    return [node for node in ground.pre_order() if not node.children]


def _apart(rooms: tuple[Room, ...]) -> int:
    return feet_between(rooms[0].centre, rooms[1].centre)


def _room(chance: "Random", plot: "BSP", *, is_hall: bool) -> Room:
    width, height = _HALL if is_hall else (chance.randint(4, 10), chance.randint(4, 8))
    width, height = min(width, plot.width - 2), min(height, plot.height - 2)
    x, y = chance.randint(1, plot.width - width - 1), chance.randint(1, plot.height - height - 1)
    return Room(x=plot.x + x, y=plot.y + y, width=width, height=height)


def _corridor(chance: "Random", start: Cell, end: Cell) -> list[Cell]:
    bend = (start[0], end[1]) if chance.randint(0, 1) else (end[0], start[1])
    across = [(x, bend[1]) for x in range(min(start[0], end[0]), max(start[0], end[0]) + 1)]
    return across + [(bend[0], y) for y in range(min(start[1], end[1]), max(start[1], end[1]) + 1)]


def _pillars(room: Room) -> list[Cell]:
    """Each has floor all round it, so none can bar a way."""
    columns, rows = (room.x + 2, room.x + room.width - 3), (room.y + 1, room.y + room.height - 2)
    return list(product(columns, rows)) if min(room.width, room.height) >= _PILLARED else []
