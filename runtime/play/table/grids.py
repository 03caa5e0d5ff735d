"""A fight's grid as one reader sees and remembers it. Nothing here reads a square or a token that they don't."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_, or_

from tablestage.proto import messages as m
from tablestage.runtime.kernel.boards import FEET, FLOOR, Board, Cell, Plan
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.sightlines import board_of, in_sight, known
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.stepping import Walker, movement_left
from tablestage.runtime.kernel.things import Fight, Id, Subject


def grid_for(state: State, me: Subject | None, eyes: Sequence[Subject], *, shared: bool) -> m.MapGrid:
    """`eyes` are in one place. With `shared`, what any of them sees. Without, what they all do."""
    board, fight = (board_of(state, eyes[0].id), state.fight_at(eyes[0].place)) if eyes else (None, None)
    if board is None or fight is None:
        return m.MapGrid()
    plan, join = board.plan, or_ if shared else and_
    seen, sight = (reduce(join, (fog(state, board, each.id) for each in eyes)) for fog in (known, in_sight))
    if not seen:
        return m.MapGrid()
    left, top, rows, rooms = _ground(plan, seen)
    lit = _marks(plan, sight)[top : top + len(rows)]
    shown = [id for id, token in board.tokens.items() if plan.holds(sight, token.at)]
    acts = me is not None and fight.current == me.id and not fight.spent and me.status == "able"
    return m.MapGrid(
        left=left,
        top=top,
        rows=rows,
        sight=[row[left : left + len(rows[0])].replace("1", "*").replace("0", " ") for row in lit],
        rooms=rooms,
        tokens=[_token(state, board, fight, id, me) for id in shown],
        movement=movement_left(state, board, me.id) if me and acts else 0,
        moves=_moves(state, board, me) if me and acts else [],
    )


def _token(state: State, board: Board, fight: Fight, id: Id, me: Subject | None) -> m.MapToken:
    who, token, fighter = state.get(id, Subject), board.tokens[id], fight.fighter(id)
    own = fight.fighter(me.id) if me else None
    return m.MapToken(
        name=capitalised(who.name),
        x=token.at[0],
        y=token.at[1],
        facing=token.facing,
        side="bystander" if fighter is None else "ally" if fighter.side == (own.side if own else "party") else "foe",
        own=me is not None and id == me.id,
        current=id == fight.current and not fight.spent,
        status="dead" if who.dead else "able" if who.status == "able" else "down",
    )


def _moves(state: State, board: Board, me: Subject) -> list[m.MapMove]:
    left = movement_left(state, board, me.id)
    walker = Walker.of(state, board, me.id, left + (me.standing.extra_feet if me.standing else 0))
    ends = ((path[-1], FEET * (len(path) - 1)) for path in walker.paths_this_turn()[1:])
    return [m.MapMove(x=x, y=y, feet=feet, dash=feet > left) for (x, y), feet in ends]


def _marks(plan: Plan, squares: int) -> list[str]:
    width = len(plan.rows[0])
    bits = f"{squares:0{width * len(plan.rows)}b}"[::-1]
    return [bits[start : start + width] for start in range(0, len(bits), width)]


@lru_cache(maxsize=256)
def _ground(plan: Plan, seen: int) -> tuple[int, int, list[str], list[m.MapRoom]]:
    marks = _marks(plan, seen)
    squares = {(x, y): plan.rows[y][x] for y, row in enumerate(marks) for x, mark in enumerate(row) if mark == "1"}
    left, top, width, height = _bounds(list(squares))
    rows = ["".join(squares.get((x, y), " ") for x in range(left, left + width)) for y in range(top, top + height)]
    return left, top, rows, _rooms(plan, {cell for cell, square in squares.items() if square == FLOOR})


def _bounds(cells: Sequence[Cell]) -> tuple[int, int, int, int]:
    xs, ys = zip(*cells, strict=True)
    return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1


def _rooms(plan: Plan, floor: set[Cell]) -> list[m.MapRoom]:
    """In the order of their known squares, so that an index tells nothing of the rest."""
    parts = sorted(filter(None, ([cell for cell in room.cells if cell in floor] for room in plan.rooms)))
    room_of = {cell: index for index, cells in enumerate(parts) for cell in cells}
    adjoining: list[set[int]] = [set() for _ in parts]
    corridors = floor - room_of.keys()
    while corridors:
        reached, joined = [corridors.pop()], set[int]()
        for x, y in reached:
            beside = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}
            joined |= {room_of[cell] for cell in beside if cell in room_of}
            reached += beside & corridors
            corridors -= beside
        for index in joined:
            adjoining[index] |= joined - {index}
    return [
        m.MapRoom(x=x, y=y, width=width, height=height, adjoins=sorted(adjoins))
        for (x, y, width, height), adjoins in zip(map(_bounds, parts), adjoining, strict=True)
    ]
