"""Who sees what on a fight's grid. Walls and pillars block sight, and nothing else does.

Only players have fog. Everyone else keeps track of the fight by ear, though they too must see what they aim at.
"""

from functools import lru_cache, reduce
from operator import or_

from tablestage.runtime.kernel.boards import FEET, FLOOR, Board, Cell, Plan, Spot, feet_between, heading
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject

OUT_OF_SIGHT = "out of sight"


@lru_cache(maxsize=4096)
def _field_of_view(rows: tuple[str, ...], cell: Cell) -> int:
    import numpy  # Only a process that meets a fight pays for these.
    from tcod.constants import FOV_SYMMETRIC_SHADOWCAST
    from tcod.map import compute_fov

    clear = numpy.frombuffer("".join(rows).encode(), numpy.uint8).reshape(len(rows), -1) == ord(FLOOR)
    lit = compute_fov(clear, (cell[1], cell[0]), algorithm=FOV_SYMMETRIC_SHADOWCAST)
    return int.from_bytes(numpy.packbits(lit, axis=None, bitorder="little").tobytes(), "little")


def view_from(plan: Plan, cell: Cell) -> int:
    return _field_of_view(plan.rows, cell)


def sees(plan: Plan, start: Cell, end: Cell) -> bool:
    return plan.holds(view_from(plan, start), end)


def board_of(state: State, who: Id) -> Board | None:
    place = state.get(who, Subject).place if state.fights else None
    return state.boards.get(place) if place else None


def in_sight(state: State, board: Board, player: Id) -> int:
    return reduce(or_, (view_from(board.plan, board.where(each)) for each in _eyes(state, board, player)))


def known(state: State, board: Board, player: Id) -> int:
    explored = (int(board.explored.get(each, "0"), 16) for each in _eyes(state, board, player))
    return reduce(or_, explored, in_sight(state, board, player))


def _eyes(state: State, board: Board, player: Id) -> list[Id]:
    """A party that shares its knowledge shares its fog."""
    shared = state.campaign.governance.shared_knowledge == "party_omniscient"
    return [player, *(each.id for each in state.party() if shared and each.id in board.tokens)]


def strangers_to(state: State, who: Id) -> frozenset[Id]:
    """Those in a player's fight whom they have yet to see. Nothing may name these to them."""
    board = board_of(state, who) if who in state.players else None
    place = state.get(who, Subject).place if board else None
    if board is None or place is None:
        return frozenset()
    met, sight = board.met.get(who, {}), in_sight(state, board, who)
    unmet = (id for id in state.occupants[place] if id not in met and id not in state.players)
    return frozenset(id for id in unmet if not board.plan.holds(sight, board.where(id)))


def spots_for(state: State, who: Id) -> dict[Id, Spot]:
    """By their own eyes alone. Empty where there is no grid."""
    board, place = board_of(state, who), state.get(who, Subject).place
    if board is None or place is None:
        return {}
    own, strangers = board.where(who), strangers_to(state, who)
    return {
        id: Spot(at=at, feet=feet_between(own, at)) if sees(board.plan, own, at) else Spot(stranger=id in strangers)
        for id, at in ((id, board.where(id)) for id in state.occupants[place])
    }


def bearing(own: Spot, other: Spot) -> str:
    if own.at is None or other.at is None:
        return OUT_OF_SIGHT
    return f"{max(FEET, other.feet)} feet {heading(own.at, other.at)}"
