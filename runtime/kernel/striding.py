"""A subject moves its own token: on its turn, within its speed, round walls and foes, and past their blows."""

from itertools import pairwise, takewhile

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.boards import FEET, Board, Stride, feet_between, heading
from tablestage.runtime.kernel.commands import Act, Refused
from tablestage.runtime.kernel.fates import RollNeeded
from tablestage.runtime.kernel.fielding import look_round, tell_bearings
from tablestage.runtime.kernel.fights import set_fight
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.resolving import conclude, players_at, resolve, stage_of
from tablestage.runtime.kernel.sightlines import board_of, in_sight, sees
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.stepping import Path, Walker, movement_left, speed_of, way_for
from tablestage.runtime.kernel.things import Id, Standing, Subject

_ARRIVES = {"toward": "up to", "behind": "behind", "cover": "behind", "before": "in front of"}


def manoeuvre(frame: Frame, act: Act) -> bool:
    """What any act does on the grid. Whether the act was only a move, and so is done."""
    state, board = frame.state, board_of(frame.state, act.actor)
    if act.stride is None:
        if board and act.actor in board.tokens:
            _face(frame, board, act)
        return False
    try:
        board, path = _route(state, act, act.stride)
    except Refused:
        if act.stride.implied:  # The deed that it leads up to will say what is wrong, if anything is.
            return True
        raise
    if act.action and act.action.moves:  # It is spent only on a move that can be made, which follows as its own act.
        return False
    _walk(frame, board, act, act.stride, path)
    return True


def _route(state: State, act: Act, stride: Stride) -> tuple[Board, Path]:
    actor, board = state.get(act.actor, Subject), board_of(state, act.actor)
    if stride.token and name_key(stride.token) != name_key(actor.name):
        raise Refused("You can move only your own token.")
    if not state.fight_of(actor.id):
        raise Refused("There is a grid only in a fight. Say which place you go to.")
    if board is None:
        raise Refused("The fight has only just broken out. You can move once its order is settled.")
    if actor.status != "able" or (actor.standing or Standing()).cannot_act or not speed_of(state, actor.id):
        raise Refused("You can't move.")
    feet = movement_left(state, board, actor.id) + (act.action.extra_feet if act.action else 0)
    if feet < FEET:
        raise Refused("You have no movement left this turn.")
    walker = Walker.of(state, board, actor.id, min(feet, max(FEET, stride.most or feet)))
    return board, _until_stopped(state, board, actor.id, way_for(walker, stride))


def _face(frame: Frame, board: Board, act: Act) -> None:
    token, target = board.tokens[act.actor], board.tokens.get(frame.roles.get("target", act.actor))
    turns = target and target.at != token.at and sees(board.plan, token.at, target.at)
    if target and turns and (facing := heading(token.at, target.at)) != token.facing:
        frame.emit(e.BoardSet(place=frame.id("here"), tokens={act.actor: token.model_copy(update={"facing": facing})}))


def _until_stopped(state: State, board: Board, who: Id, path: Path) -> Path:
    """The way may hold someone whom the walker could not see from its start."""
    foes = {board.where(id) for id in state.foes_of(who) or ()}
    taken = {each.at for id, each in board.tokens.items() if id != who and not state.get(id, Subject).dead}
    path = (path[0], *takewhile(lambda cell: cell not in foes, path[1:]))
    while len(path) > 1 and path[-1] in taken:
        path = path[:-1]
    if len(path) == 1:
        raise Refused("The way is blocked.")
    return path


def _walk(frame: Frame, board: Board, act: Act, stride: Stride, path: Path) -> None:
    state, who, place = frame.state, act.actor, frame.id("here")
    fight, token = state.fight_of(who), board.tokens[who]
    assert fight is not None
    if passed := _foes_passed(state, board, who, path):
        for step in passed.values():  # Each foe is beside the way, and so is seen before it strikes.
            look_round(frame, place, {who: (path[step], path[0])})
        needed = RollNeeded(kind="parting", stage=stage_of(state, who), targets=tuple(passed))
        conclude(frame, resolve(frame, act, needed), place)
        if state.get(who, Subject).status != "able" or not speed_of(state, who):
            path = path[: min(passed.values()) + 1]
    if len(path) == 1:
        return
    moved = (token.moved if token.round == fight.round else 0) + FEET * (len(path) - 1)
    walked = {"at": path[-1], "facing": heading(*path[-2:]), "round": fight.round, "moved": moved}
    frame.emit(e.BoardSet(place=place, tokens={who: token.model_copy(update=walked)}))
    look_round(frame, place, {who: path})
    if stride.aim == "toward" and stride.target in (None, *(state.foes_of(who) or ())):
        set_fight(frame, fight, violent=True)  # A round of giving chase is no peace.
    if state.get(who, Subject).status != "able":
        return
    _tell(frame, stride, path)
    if who in state.players and not stride.implied:
        tell_bearings(frame, who, feet_left=movement_left(state, state.boards[place] or board, who))


def _foes_passed(state: State, board: Board, who: Id, path: Path) -> dict[Id, int]:
    """Those whose reach the way leaves, each with the step at which it does."""
    passed: dict[Id, int] = {}
    for foe in state.foes_of(who) or ():
        reach, at = (state.get(foe, Subject).standing or Standing()).threat, board.where(foe)
        for step, (near, far) in enumerate(pairwise(path)):
            if reach and feet_between(at, near) <= reach < feet_between(at, far) and sees(board.plan, at, near):
                passed.setdefault(foe, step)
    return passed


def _tell(frame: Frame, stride: Stride, path: Path) -> None:
    """Each player is told only of the part that they saw."""
    state, who = frame.state, frame.id("actor")
    board = board_of(state, who)
    assert board is not None
    how = f"{FEET * (len(path) - 1)} feet {heading(path[0], path[-1])}"
    ends = ", into cover" * (stride.aim == "cover" and not stride.target)
    goal = board.where(stride.target) if stride.target in board.tokens and stride.target else None
    if stride.target and goal and stride.aim in _ARRIVES and feet_between(goal, path[-1]) <= FEET:
        frame.roles["target"], ends = stride.target, f", {_ARRIVES[stride.aim]} {{target}}"
    frame.tell([who], f"You move {how}{ends}.", f"{{actor}} moves {how}{ends}." if who in state.players else "")
    told: dict[str, list[Id]] = {}
    for player in (id for id in players_at(state, frame.here()) if id != who):
        sight = in_sight(state, board, player)
        seen = [board.plan.holds(sight, cell) for cell in path]
        if seen[0] and seen[-1]:
            wording = f"{{actor}} moves {how}{ends if goal is None or board.plan.holds(sight, goal) else ''}."
        else:
            wording = "{actor} comes into sight." if seen[-1] else "{actor} moves out of sight." * any(seen)
        told.setdefault(wording, []).append(player)
    for wording, players in told.items():
        frame.tell(players, wording)
