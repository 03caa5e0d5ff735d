"""Finds the way from one place to another."""

from collections import deque
from collections.abc import Callable

from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Route


def first_step(state: State, start: Id, end: Id, passable: Callable[[Route], bool] = lambda _: True) -> Id | None:
    """The next place on the way by the fewest doors. None if there is no way."""
    firsts: dict[Id, Id | None] = {start: None}
    frontier = deque([start])
    while frontier and end not in firsts:
        near = frontier.popleft()
        for route in (state.get(id, Route) for id in state.routes.get(near, ())):
            if (far := route.far_end(near)) not in firsts and passable(route):
                firsts[far] = firsts[near] or far
                frontier.append(far)
    return firsts.get(end)
