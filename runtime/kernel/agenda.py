"""Folds a moving world's events into the state. The agenda stays sorted, so one look at its head says what is due."""

from bisect import bisect_left

from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.state import State

BUDGET = 256  # Steps between one player's act and the next. The rest wait for the gap after that.


def due(state: State, budget: int | None = BUDGET) -> str | None:
    """The name of the pursuit or council whose step comes next, if its time has come."""
    if state.agenda and state.agenda[0][0] <= state.clock and state.phase == "active":
        return state.agenda[0][1] if budget is None or state.lived < budget else None
    return None


def sitting_of(state: State, council: str | None) -> k.Sitting | None:
    return next((each for each in state.sittings if each.council == council), None)


def fold(state: State, event: k.LifeEvent) -> None:
    match event:
        case k.Enlivened():
            _enliven(state, event.spring)
        case k.Lived():
            state.lived += 1
        case k.Scheduled():
            _schedule(state, event.name, event.slot)
        case k.Appointed(office=office):
            if former := state.holders.get(office):
                state.titles[former] = tuple(each for each in state.titles[former] if each != office)
            if event.who:
                state.titles[event.who] = (*state.titles.get(event.who, ()), office)
            state.holders[office] = event.who
        case k.Resolved():
            state.policies[event.council] = event.policy
            others = (each for each in state.sittings if each.council != event.council)
            state.sittings = (*others, event.sitting) if event.sitting else tuple(others)


def _enliven(state: State, spring: k.Spring) -> None:
    match spring:
        case k.Pursuit():
            state.pursuits[spring.name] = spring
        case k.Office():
            state.offices[spring.name] = spring
        case k.Council():
            state.councils[spring.name] = spring
        case k.News():
            state.news[spring.fact] = spring
        case k.Ride():
            for route in state.rides.get(spring.thing, k.Ride(thing=spring.thing)).crosses:  # An update replaces it.
                state.crossings[route] = tuple(each for each in state.crossings[route] if each != spring.thing)
            state.rides[spring.thing] = spring
            for route in spring.crosses:
                state.crossings[route] = (*state.crossings.get(route, ()), spring.thing)


def _schedule(state: State, name: str, slot: k.Slot | None) -> None:
    agenda = state.agenda
    if old := state.slots.get(name):
        index = bisect_left(agenda, (old.at, name))
        agenda = agenda[:index] + agenda[index + 1 :]
        if old.who:
            state.busy[old.who] = ""
    if slot:
        index = bisect_left(agenda, (slot.at, name))
        agenda = (*agenda[:index], (slot.at, name), *agenda[index:])
        if slot.who:
            state.busy[slot.who] = name
    state.agenda, state.slots[name] = agenda, slot
