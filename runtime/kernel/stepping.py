"""Finds the way for a stride. A player's way, and its refusal, depend only on what they have seen."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from math import dist

from tablestage.runtime.kernel.boards import FEET, STEPS, USUAL_SPEED, Board, Cell, Stride, feet_between
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.sightlines import in_sight, known, sees, view_from
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Standing, Subject

Path = tuple[Cell, ...]  # From the square where the walker stands.

_EVERYWHERE = -1


def paths_from(start: Cell, is_open: Callable[[Cell], bool], barred: frozenset[Cell] = frozenset()) -> Iterator[Path]:
    """The shortest to each square, the nearest first. No diagonal cuts a corner."""
    waiting, reached = deque[Path]([(start,)]), {start, *barred}
    is_open = cache(is_open)
    while waiting:
        yield (path := waiting.popleft())
        x, y = path[-1]
        for dx, dy in STEPS.values():
            cell = x + dx, y + dy
            if cell not in reached and is_open(cell) and is_open((x, y + dy)) and is_open((x + dx, y)):
                reached.add(cell)
                waiting.append((*path, cell))


def speed_of(state: State, who: Id) -> int:
    standing = state.get(who, Subject).standing or Standing()
    return 0 if standing.cannot_move else USUAL_SPEED if standing.speed is None else standing.speed


def movement_left(state: State, board: Board, who: Id) -> int:
    fight, token = state.fight_of(who), board.tokens.get(who)
    if fight is None or token is None or fight.current != who:
        return 0
    return max(0, speed_of(state, who) - (token.moved if token.round == fight.round else 0))


@dataclass(frozen=True)
class Walker:
    state: State
    board: Board
    who: Id
    at: Cell
    steps: int
    known: int
    sight: int

    @classmethod
    def of(cls, state: State, board: Board, who: Id, feet: int) -> "Walker":
        fog = (known(state, board, who), in_sight(state, board, who)) if who in state.players else (_EVERYWHERE,) * 2
        return cls(state, board, who, board.where(who), feet // FEET, *fog)

    def after(self, cell: Cell) -> "Walker":
        view = view_from(self.board.plan, cell)
        return replace(self, at=cell, steps=self.steps - 1, known=self.known | view, sight=self.sight | view)

    def spots(self, id: Id) -> bool:
        return id in self.board.tokens and self.board.plan.holds(self.sight, self.board.where(id))

    def foes(self) -> dict[Cell, Id]:
        return {self.board.where(id): id for id in self.state.foes_of(self.who) or () if self.spots(id)}

    def foes_lost(self) -> list[Cell]:
        """Where they were last seen."""
        met = self.board.met.get(self.who, {})
        return [at for id in self.state.foes_of(self.who) or () if (at := met.get(id))]

    def others(self) -> dict[Cell, Id]:
        """One may pass a friend, and stand where the dead lie."""
        others = (id for id in self.board.tokens if id != self.who and not self.state.get(id, Subject).dead)
        return {self.board.where(id): id for id in others if self.spots(id)}

    def paths(self) -> Iterator[Path]:
        plan, taken = self.board.plan, self.others()
        paths = paths_from(
            self.at, lambda cell: plan.is_floor(cell) and plan.holds(self.known, cell), frozenset(self.foes())
        )
        return (path for path in paths if len(path) == 1 or path[-1] not in taken)

    def paths_this_turn(self) -> list[Path]:
        return list(takewhile(lambda path: len(path) <= self.steps + 1, self.paths()))


def way_for(walker: Walker, stride: Stride) -> Path:
    """It has at least one step, and no more than the walker has left."""
    match stride.aim:
        case "square":
            return _to_square(walker, stride.square)
        case "toward":
            return _toward(walker, stride)
        case "way":
            (dx, dy), (x, y) = STEPS[stride.way], walker.at

            def progress(cell: Cell) -> float:
                return (cell[0] - x) * dx + (cell[1] - y) * dy - 1.1 * abs((cell[0] - x) * dy - (cell[1] - y) * dx)

            return _best(walker, progress, f"The way {stride.way} is blocked.")
        case "away":
            named = stride.target if stride.target and walker.spots(stride.target) else None
            if not (feared := [walker.board.where(named)] if named else list(walker.foes()) or walker.foes_lost()):
                raise Refused("You see no foe to back away from.")
            return _best(walker, lambda cell: min(dist(cell, each) for each in feared), "You are cornered.")
        case "aside":
            (dx, dy), (x, y) = STEPS[walker.board.tokens[walker.who].facing], walker.at
            foes = walker.foes()

            def sideways(cell: Cell) -> float:
                turned_back = sum(feet_between(cell, each) > FEET >= feet_between(walker.at, each) for each in foes)
                return abs((cell[0] - x) * dy - (cell[1] - y) * dx) - 0.1 * dist(cell, walker.at) - 0.5 * turned_back

            return _best(walker, sideways, "There is no room to either side.")
        case "behind" | "before":
            return _beside(walker, stride)
        case "cover":
            return _to_cover(walker, stride)
        case "corridor":
            rooms = {cell for room in walker.board.plan.rooms for cell in room.cells}
            if len(path := next((path for path in walker.paths() if path[-1] not in rooms), ())) < 2:
                raise Refused("You are in a corridor already." if path else "You see no open way to a corridor.")
            return path[: walker.steps + 1]
        case "unknown":
            if len(path := _explored(walker, [], set())[1]) == 1:
                raise Refused("You see no way to anywhere new.")
            return path


def _best(walker: Walker, worth: Callable[[Cell], float], refusal: str) -> Path:
    if len(path := max(walker.paths_this_turn(), key=lambda path: worth(path[-1]))) == 1:
        raise Refused(refusal)
    return path


def _to_square(walker: Walker, square: Cell) -> Path:
    plan = walker.board.plan
    if square == walker.at:
        raise Refused("You are there already.")
    if not plan.holds(walker.known, square):
        raise Refused("You haven't seen that square. Move to where you can see it first.")
    if not plan.is_floor(square):
        raise Refused("That is solid wall.")
    if there := walker.others().get(square):
        raise Refused(f"That square is taken by {definite(walker.state.things[there])}.")
    if (path := next((path for path in walker.paths() if path[-1] == square), None)) is None:
        raise Refused("You see no open way there.")
    if (steps := len(path) - 1) > walker.steps:
        raise Refused(f"That is {steps * FEET} feet away, and you can move {walker.steps * FEET} more this turn.")
    return path


def _to_cover(walker: Walker, stride: Stride) -> Path:
    plan, foes = walker.board.plan, walker.foes()
    if not foes:
        raise Refused("You are out of every foe's sight already.")
    if stride.target and stride.target not in foes.values():
        return _beside(walker, stride)
    return _best(walker, lambda cell: -sum(sees(plan, each, cell) for each in foes), "There is no cover in reach.")


def _beside(walker: Walker, stride: Stride) -> Path:
    """A friend's front is toward the foes, and a foe's is toward the walker."""
    if not (stride.target and walker.spots(stride.target)):
        return _toward(walker, stride)
    post, foes = walker.board.where(stride.target), walker.foes()
    faced, back = [walker.at] if post in foes or not foes else foes, -1 if stride.aim == "before" else 1

    def worth(cell: Cell) -> float:
        return back * min(dist(cell, each) for each in faced) - 20 * feet_between(cell, post)

    return _best(walker, worth, "You can get no better place than you have.")


def _explored(walker: Walker, sought: list[Id], leads: set[Cell]) -> tuple[Walker, Path]:
    """Until its steps are spent, or it sees one of the sought."""
    path: Path = (walker.at,)
    while walker.steps and not any(map(walker.spots, sought)):
        if not (leg := _search(walker, leads - {*path})):
            break
        for cell in leg[: walker.steps]:
            walker, path = walker.after(cell), (*path, cell)
            if any(map(walker.spots, sought)):
                break
    return walker, path


def _toward(walker: Walker, stride: Stride) -> Path:
    """A player who has lost sight of their quarry goes to where they last saw it, and then explores."""
    sought = [stride.target] if stride.target else list(walker.state.foes_of(walker.who) or ())
    met = walker.board.met.get(walker.who, {})
    walker, path = _explored(walker, sought, {at for id in sought if (at := met.get(id))})
    if found := [walker.board.where(id) for id in sought if walker.spots(id)]:
        quarry = min(found, key=lambda cell: dist(cell, walker.at))
        if len(path) == 1 and _reaches(walker, walker.at, quarry, stride.within):
            raise Refused("You are as close as that already.")
        path += _closing(walker, quarry, stride.within)[1 : walker.steps + 1]
    if len(path) == 1:
        raise Refused("You can get no closer.")
    return path


def _reaches(walker: Walker, cell: Cell, quarry: Cell, within: int) -> bool:
    return feet_between(cell, quarry) <= within and sees(walker.board.plan, cell, quarry)


def _closing(walker: Walker, quarry: Cell, within: int) -> Path:
    """Of the squares that will do this turn, it prefers one that turns its back on no foe."""
    beside = [cell for cell in walker.foes() if feet_between(cell, walker.at) <= FEET]
    tried: list[Path] = []
    good: list[Path] = []
    for path in walker.paths():
        if good and len(path) > (max(len(good[0]), walker.steps + 1) if beside else len(good[0])):
            break
        (good if _reaches(walker, path[-1], quarry, within) else tried).append(path)

    def cost(path: Path) -> tuple[int, int, float]:
        left = sum(any(feet_between(cell, foe) > FEET for cell in path) for foe in beside)
        return left, len(path), dist(path[-1], quarry)

    return min(good, key=cost) if good else min(tried, key=lambda path: dist(path[-1], quarry))


def _search(walker: Walker, leads: set[Cell]) -> Path:
    plan = walker.board.plan

    def at_the_edge(cell: Cell) -> bool:
        beside = ((cell[0] + dx, cell[1] + dy) for dx, dy in STEPS.values() if not (dx and dy))
        return any(not plan.holds(walker.known, each) for each in beside)

    paths = list(walker.paths())[1:]
    for promising in (leads.__contains__, at_the_edge, lambda cell: not plan.holds(walker.sight, cell)):
        if path := next((path for path in paths if promising(path[-1])), None):
            return path[1:]
    return ()
