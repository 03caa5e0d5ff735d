"""Folds a moving world's events into the state. One look at the agenda's head says what is due.

The agenda is a binary heap. It is kept in a table, and not by `heapq` in a list, so that a draft copies none of it.
"""

from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.state import State

BUDGET = 256  # Steps between one player's act and the next. The rest wait for the gap after that.


def due(state: State, budget: int | None = BUDGET) -> str | None:
    """The name of the pursuit or council whose step comes next, if its time has come."""
    if state.planned and state.agenda[0][0] <= state.clock and state.phase == "active":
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
            for route in state.rides.get(spring.thing, spring).crosses:
                state.crossings[route] = tuple(id for id in state.crossings.get(route, ()) if id != spring.thing)
            state.rides[spring.thing] = spring
            for route in spring.crosses:
                state.crossings[route] = (*state.crossings.get(route, ()), spring.thing)


def _schedule(state: State, name: str, slot: k.Slot | None) -> None:
    old, state.slots[name] = state.slots.get(name), slot
    if old and old.who:
        state.busy[old.who] = ""
    if slot and slot.who:
        state.busy[slot.who] = name
    while state.planned and not _is_current(state, *state.agenda[0]):  # An outdated entry goes once it is the head.
        _pop(state)
    if slot and not (old and old.at == slot.at):
        _push(state, (slot.at, name))


def _is_current(state: State, at: int, name: str) -> bool:
    return (slot := state.slots[name]) is not None and slot.at == at


def _push(state: State, entry: tuple[int, str]) -> None:
    heap, index = state.agenda, state.planned
    state.planned += 1
    while index and entry < (above := heap[parent := (index - 1) // 2]):
        heap[index], index = above, parent
    heap[index] = entry


def _pop(state: State) -> None:
    state.planned -= 1
    heap, index, entry = state.agenda, 0, state.agenda[state.planned]
    while children := [(heap[each], each) for each in (2 * index + 1, 2 * index + 2) if each < state.planned]:
        below, child = min(children)
        if entry <= below:
            break
        heap[index], index = below, child
    heap[index] = entry
