"""Folds in the new wording of something that exists, and keeps the state's indexes in step."""

from collections.abc import MutableMapping

from tablestage.runtime.kernel.events import Amended
from tablestage.runtime.kernel.names import head_of, name_key
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Route, Subject, Thing


def amend(state: State, event: Amended) -> None:
    if event.campaign:
        state.campaign = event.campaign
    if event.commitment:
        state.commitments[event.commitment.id] = event.commitment
    if fact := event.fact:
        _refile(state.findable, fact.id, [state.facts[fact.id].found_at], [fact.found_at])
        state.facts[fact.id] = fact
    if event.thing:
        _thing(state, event.thing)


def _thing(state: State, new: Thing) -> None:
    old, state.things[new.id] = state.things[new.id], new
    if isinstance(new, Route):
        return
    state.names[f"{new.kind}:{name_key(new.name)}"] = new.id  # An old name goes on meaning it, until another claims it.
    for alias in new.aliases:
        state.names.setdefault(f"{new.kind}:{name_key(alias)}", new.id)
    if not new.invented:
        state.names.setdefault(f"{new.kind} like:{head_of(new.name)}", new.id)
    if isinstance(old, Subject) and isinstance(new, Subject):
        _refile(state.occupants, new.id, [old.place], [new.place])
        _refile(state.employers, new.id, [*old.members], [*new.members])


def _refile(index: MutableMapping[Id, tuple[Id, ...]], id: Id, old: list[Id | None], new: list[Id | None]) -> None:
    for key in (each for each in old if each and each not in new):
        index[key] = tuple(other for other in index[key] if other != id)
    for key in (each for each in new if each and each not in old):
        index[key] = (*index.get(key, ()), id)
