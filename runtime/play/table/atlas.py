"""The places that a reader has discovered, and the ways between them."""

from collections.abc import Sequence

from tablestage.proto import messages as m
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import definite, name_words
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Route, Subject
from tablestage.runtime.play.reading.interpreter import MOST_ACTS

Exits = dict[Id, tuple[Id, ...]]  # From each place that has been visited, as they were then.


def places_for(state: State, me: Subject | None, eyes: Sequence[Subject], *, shared: bool) -> m.MapPlaces:
    """With `shared`, what any of `eyes` knows. Without, what they all do."""
    own = [_exits_known(state, each) for each in eyes]
    exits: Exits = {}
    for place in dict.fromkeys(place for each in own for place in each):
        if shared or all(place in each for each in own):
            ends = dict.fromkeys(end for each in own for end in each.get(place, ()))
            exits[place] = tuple(end for end in ends if shared or all(end in each[place] for each in own))
    lines = _lines(state, me.place, exits) if me and me.place and state.phase == "active" else {}
    beside = {each.place for each in eyes}
    party = [each for each in state.party() if each is not me and (shared or beside == {each.place})]
    known = sorted({*exits, *(end for ends in exits.values() for end in ends)}, key=lambda id: int(id[1:]))
    names = {id: capitalised(state.things[id].name) for id in known}
    places = [
        m.MapPlace(
            name=names[id],
            visited=id in exits,
            here=me is not None and id == me.place,
            party=[each.name for each in party if each.place == id],
            line=lines.get(id, ""),
        )
        for id in known
    ]
    routes = {
        route.id: (start, route)
        for start in known
        for end in exits.get(start, ())
        if (route := state.route(start, end))
    }
    ways = [
        m.MapWay(
            start=names[start],
            end=names[route.far_end(start)],
            direction=route.direction_from(start),
            door=route.name if route.latch else "",
        )
        for start, route in routes.values()
    ]
    return m.MapPlaces(places=places, ways=ways)


def _exits_known(state: State, who: Subject) -> Exits:
    exits = {place: glimpse.exits for place, glimpse in state.glimpses.get(who.id, {}).items()}
    if who.place:
        exits[who.place] = tuple(state.get(id, Route).far_end(who.place) for id in state.routes.get(who.place, ()))
    return exits


def journey_to(state: State, who: Subject, phrase: str) -> tuple[Id, ...] | None:
    """The places to go through, if the phrase names just one that they know. It is empty when they are there."""
    journeys, said = _journeys(who.place, _exits_known(state, who)) if who.place else {}, set(name_words(phrase))
    places = (state.things[id] for id in journeys)
    meant = [each.id for each in places if any(said <= set(name_words(name)) for name in (each.name, *each.aliases))]
    return journeys[meant[0]][:MOST_ACTS] if said and len(meant) == 1 else None


def _lines(state: State, start: Id, exits: Exits) -> dict[Id, str]:
    return {
        end: ", then ".join(f"go to {definite(state.things[id])}" for id in journey[:MOST_ACTS])
        for end, journey in _journeys(start, exits).items()
    }


def _journeys(start: Id, exits: Exits) -> dict[Id, tuple[Id, ...]]:
    """A lock shows only when it is tried, so the way with the fewest places is offered, whatever its doors."""
    journeys: dict[Id, tuple[Id, ...]] = {start: ()}
    reached = [start]
    for place in reached:
        for end in (end for end in exits.get(place, ()) if end not in journeys):
            journeys[end] = (*journeys[place], end)
            reached.append(end)
    return journeys
