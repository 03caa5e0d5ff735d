"""Gives a fight its grid, puts everyone on it, and journals what each player has come to see."""

import hashlib
from collections.abc import Mapping, Sequence

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.boards import FEET, Board, Cell, Met, Plan, Token, feet_between, heading
from tablestage.runtime.kernel.dungeons import plan_of, side_for
from tablestage.runtime.kernel.frame import Frame, capitalised
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.sightlines import bearing, in_sight, sees, spots_for, strangers_to, view_from
from tablestage.runtime.kernel.stepping import paths_from
from tablestage.runtime.kernel.things import Fight, Id, Subject

_FROM_CENTRE = 2  # So the sides start twenty feet apart.
_MOST_TOLD = 8


def chart(frame: Frame, fight: Fight, draws: Sequence[int]) -> None:
    """Everyone starts in one room, as the story has just shown them to each other.

    The seed's digest is public, so the dice's own draws go in too: no player can work out the rooms.
    """
    state = frame.state
    if state.boards.get(fight.place):
        return
    there = state.occupants[fight.place]
    seed = hashlib.sha256(repr((state.seed_digest, fight.place, fight.minute, *draws)).encode()).digest()
    plan, tokens = plan_of(int.from_bytes(seed[:4]), side_for(len(there))), dict[Id, Token]()
    hall, struck = plan.rooms[0], {each.id: each.struck_by for each in fight.fighters if each.struck_by}
    (x, y), opposite = hall.centre, struck | {striker: id for id, striker in struck.items()}
    for id in sorted(there, key=lambda id: (id not in opposite, fight.fighter(id) is None)):
        fighter, rival = fight.fighter(id), tokens.get(opposite.get(id, id))
        party = fighter is not None and fighter.side == "party"
        post = (x, hall.y) if fighter is None else (x - _FROM_CENTRE if party else x + _FROM_CENTRE, y)
        at = _free_near(plan, rival.at if rival else post, [each.at for each in tokens.values()], in_view=True)
        tokens[id] = Token(at=at, facing=heading(at, rival.at if rival else hall.centre))
    met = {player: Met.fromkeys(there) for player in there if player in state.players}
    frame.emit(e.BoardSet(place=fight.place, plan=plan, tokens=tokens, met=met))
    look_round(frame, fight.place, {})


def keep_tokens(frame: Frame, place: Id) -> None:
    """Whoever has come stands at the entrance, and whoever has gone has no token."""
    state, there = frame.state, frame.state.occupants.get(place, ())
    if (board := state.boards.get(place)) is None or board.tokens.keys() == set(there):
        return
    tokens: dict[Id, Token | None] = {id: None for id in board.tokens if id not in there}
    taken, come = [each.at for id, each in board.tokens.items() if id in there], set(there) - board.tokens.keys()
    for id in (id for id in there if id in come):
        taken.append(_free_near(board.plan, board.plan.entrance, taken, in_view=False))
        tokens[id] = Token(at=taken[-1])
    # The story has named those who showed from the entrance itself.
    named = {each: set(there) - strangers_to(state, each) for each in there if each in state.players}
    met = {each: {id: None for id in there if id in ids} | board.met.get(each, {}) for each, ids in named.items()}
    frame.emit(e.BoardSet(place=place, tokens=tokens, met=met))
    look_round(frame, place, {})


def look_round(frame: Frame, place: Id, trails: Mapping[Id, Sequence[Cell]]) -> None:
    """`trails` are the squares that someone has just crossed."""
    state, board = frame.state, frame.state.boards[place]
    assert board is not None
    explored, met = {}, {}
    for player in (id for id in board.tokens if id in state.players):
        own, seen = trails.get(player, [board.where(player)]), int(board.explored.get(player, "0"), 16)
        for cell in own:
            seen |= view_from(board.plan, cell)
        if (squares := f"{seen:x}") != board.explored.get(player):
            explored[player] = squares
        if (latest := _sightings(board, player, in_sight(state, board, player), own, trails)) != board.met.get(player):
            met[player] = latest
    if explored or met:
        frame.emit(e.BoardSet(place=place, explored=explored, met=met))


def tell_bearings(frame: Frame, player: Id, feet_left: int = 0) -> None:
    """What the map shows of the foes, in words, for a player who has none."""
    state, spots = frame.state, spots_for(frame.state, player)
    foes = [id for id in state.foes_of(player) or () if id in spots and not spots[id].stranger]
    nearest = sorted(foes, key=lambda id: (spots[id].at is None, spots[id].feet))[:_MOST_TOLD]
    told = [capitalised(f"{definite(state.things[id])} is {bearing(spots[player], spots[id])}.") for id in nearest]
    told += [f"You can move {feet_left} feet more."] if feet_left >= FEET else []
    if told:
        frame.show([player], Percept(kind="rules", text=" ".join(told)))


def warn_of_reach(frame: Frame, player: Id) -> None:
    """As their turn starts, so that no blow for walking away comes unannounced."""
    state, spots = frame.state, spots_for(frame.state, player)
    foes = (state.get(id, Subject) for id in state.foes_of(player) or () if id in spots and spots[id].at)
    near = [definite(each) for each in foes if each.standing and 0 < spots[each.id].feet <= each.standing.threat]
    if near:
        whose = near[0] if len(near) == 1 else f"{len(near)} foes"
        text = f"You are in reach of {whose}. Moving out of it draws a blow, unless you disengage."
        frame.show([player], Percept(kind="rules", text=text))


def _sightings(board: Board, player: Id, sight: int, own: Sequence[Cell], trails: Mapping[Id, Sequence[Cell]]) -> Met:
    met = {id: None if at in own else at for id, at in board.met.get(player, {}).items()}
    for id, token in board.tokens.items():
        glimpsed = [cell for cell in trails.get(id, [token.at]) if board.plan.holds(sight, cell)]
        if id != player and (glimpsed or any(sees(board.plan, cell, token.at) for cell in own[:-1])):
            met[id] = glimpsed[-1] if glimpsed else token.at
    return met


def _free_near(plan: Plan, post: Cell, taken: Sequence[Cell], *, in_view: bool) -> Cell:
    """Sides form a line from north to south. A crowd too big for the room spills out of it."""
    free, others = [], set(taken)
    for path in paths_from(post, plan.is_floor):
        free += [path[-1]] if path[-1] not in others else []
        if len(free) > 24:
            break
    free.sort(key=lambda cell: (feet_between(cell, post), abs(cell[0] - post[0]), abs(cell[1] - post[1])))
    open_to_all = (cell for cell in free if not in_view or all(sees(plan, cell, other) for other in others))
    return next(open_to_all, free[0] if free else post)
