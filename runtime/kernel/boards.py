"""A fight's grid, as it is stored. A square is five feet across, diagonals included, and y grows southward."""

from typing import Literal

from tablestage.runtime.kernel.things import Frozen, Id

Cell = tuple[int, int]
Facing = Literal["north", "east", "south", "west", "northeast", "southeast", "southwest", "northwest"]

FEET = 5
USUAL_SPEED = 30  # Where the rules name none.
FLOOR, WALL, PILLAR = ".", "#", "o"
STEPS: dict[Facing, Cell] = {
    "north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0),
    "northeast": (1, -1), "southeast": (1, 1), "southwest": (-1, 1), "northwest": (-1, -1),
}  # fmt: skip


def feet_between(one: Cell, other: Cell) -> int:
    return FEET * max(abs(one[0] - other[0]), abs(one[1] - other[1]))


def heading(start: Cell, end: Cell) -> Facing:
    dx, dy = end[0] - start[0], end[1] - start[1]
    return max(STEPS, key=lambda way: (dx * STEPS[way][0] + dy * STEPS[way][1]) / (1.414 if all(STEPS[way]) else 1))


class Room(Frozen):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> Cell:
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def cells(self) -> list[Cell]:
        return [(x, y) for y in range(self.y, self.y + self.height) for x in range(self.x, self.x + self.width)]


class Plan(Frozen):
    """Walled all round. A set of its squares is an integer with a bit for each, row by row."""

    rows: tuple[str, ...]
    rooms: tuple[Room, ...]  # The fight starts in the first.

    @property
    def entrance(self) -> Cell:
        return self.rooms[0].x, self.rooms[0].centre[1]

    def holds(self, squares: int, cell: Cell) -> bool:
        width = len(self.rows[0])
        return 0 <= cell[0] < width and cell[1] >= 0 and bool(squares >> (cell[1] * width + cell[0]) & 1)

    def is_floor(self, cell: Cell) -> bool:
        return self.rows[cell[1]][cell[0]] == FLOOR


class Token(Frozen):
    at: Cell
    facing: Facing = "east"
    round: int = 0
    moved: int = 0  # Feet, in that round.


# Whom a player has seen in this fight, and where they last did. None once they have looked there in vain.
Met = dict[Id, Cell | None]


class Board(Frozen):
    plan: Plan
    tokens: dict[Id, Token] = {}
    explored: dict[Id, str] = {}  # By player, the squares that they have seen, in hexadecimal.
    met: dict[Id, Met] = {}

    def where(self, who: Id) -> Cell:
        """Someone who has only just come has no token yet."""
        return self.tokens[who].at if who in self.tokens else self.plan.entrance


class Stride(Frozen):
    """Where a subject means to move. `toward` and `away` without a target mean the foes."""

    aim: Literal["square", "way", "aside", "toward", "away", "behind", "before", "cover", "corridor", "unknown"]
    square: Cell = (0, 0)
    way: Facing = "north"
    target: Id | None = None
    within: int = FEET  # How near to come.
    most: int | None = None  # Feet.
    token: str = ""  # The name of the token, where one was given.
    implied: bool = False  # It only leads up to a deed, and so is never refused.


class Spot(Frozen):
    """Where someone is, for the actor. Of one who is out of sight, that is all that is said."""

    at: Cell | None = None
    feet: int = 0
    stranger: bool = False  # The actor has not seen them at all.
