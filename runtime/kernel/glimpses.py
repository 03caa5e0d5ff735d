"""What a player, or an institution through its members, remembers of the places that they have left."""

from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Glimpse, Id, Resource, Route, Subject

MOST_PLACES = 64


def glimpse_of(state: State, place: Id, leaving: Id | None = None) -> Glimpse:
    things = dict(state.holdings.get(place, {}))
    for box in [id for id in things if state.get(id, Resource).latch == "open"]:
        things |= {id: things.get(id, 0) + count for id, count in state.holdings.get(box, {}).items()}
    return Glimpse(
        at=state.clock,
        people=tuple(each.id for each in state.present(place) if each.id != leaving and not each.dead),
        things=things,
        exits=tuple(state.get(id, Route).far_end(place) for id in state.routes.get(place, ())),
    )


def look_back(state: State, who: Id) -> None:
    """`who` is about to leave where they are."""
    keepers = (*state.employers.get(who, ()), *([who] if who in state.players else []))
    if keepers and (place := state.get(who, Subject).place):
        for keeper in keepers:
            _keep(state, keeper, place, _as_met(state, who, place, glimpse_of(state, place, who)))


def _as_met(state: State, who: Id, place: Id, glimpse: Glimpse) -> Glimpse:
    """A player who leaves a fight remembers only those whom they saw through its fog."""
    board = state.boards.get(place)
    if board is None or who not in board.met:
        return glimpse
    return glimpse.model_copy(update={"people": tuple(id for id in glimpse.people if id in board.met[who])})


def take_stock(state: State) -> None:
    """When the story opens, each institution knows what is in its store."""
    for institution in dict.fromkeys(id for each in state.employers.values() for id in each):
        if store := state.get(institution, Subject).store:
            _keep(state, institution, store, glimpse_of(state, store).model_copy(update={"people": ()}))


def _keep(state: State, keeper: Id, place: Id, glimpse: Glimpse) -> None:
    kept = {id: each for id, each in state.glimpses.get(keeper, {}).items() if id != place}
    if len(kept) >= MOST_PLACES:
        del kept[next(id for id in kept if id != state.get(keeper, Subject).store)]
    state.glimpses[keeper] = kept | {place: glimpse}
