"""How long a route takes, and whether it can be taken at all, with the mounts and vehicles that a traveller has."""

import math

from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.frame import Frame, capitalised
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Route, Subject


def obstacle(state: State, who: Id, route: Route) -> str:
    """Why their rides, or the lack of one, keep them from the route."""
    for ride in (state.rides[id] for id in state.holdings.get(who, {}) if id in state.rides):
        if ride.places and any(set(ride.places).isdisjoint(state.enclosing(end)) for end in route.ends):
            return capitalised(f"{definite(state.things[ride.thing])} can't go that way. Dismount first.")
    leader = state.minds[who].leader
    beside = leader and state.get(leader, Subject).place == state.get(who, Subject).place
    aboard = (who, leader) if leader and beside else (who,)
    needed = state.crossings.get(route.id, ())
    if needed and not any(state.count(each, ride) for ride in needed for each in aboard):
        return "There is no going that way on foot."
    return ""


def travel(frame: Frame, route: Route) -> int:
    """The minutes that the actor takes over it."""
    state, actor = frame.state, frame.id("actor")
    if reason := obstacle(state, actor, route):
        raise Refused(reason)
    rides = [state.rides[id] for id in state.holdings.get(actor, {}) if id in state.rides]
    if not rides:
        return route.minutes
    ride = max(rides, key=lambda each: (route.id in each.crosses, each.speed))
    frame.roles["ride"] = ride.thing
    frame.tell([actor], "{ride} carries you there.")
    return math.ceil(route.minutes / ride.speed)
