"""Bringing things into the world. The kernel makes every id, and a near-duplicate is the thing that it duplicates."""

from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.events import Declared, Established, Learned
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.things import Fact, Id, Knowledge, Latched, Place, Resource, Route, Subject, Thing


def introduce(frame: Frame, thing: Thing) -> Id:
    state = frame.state
    if isinstance(thing, Route):
        start, end = (state.get(end, Place).id for end in thing.ends)
        if start == end:
            raise Refused("A route needs two different places.")
        if route := state.route(start, end):
            return route.id
    elif not name_key(thing.name):
        raise Refused("A name needs a word in it.")
    elif existing := state.named(thing.kind, thing.name):
        return existing
    if isinstance(thing, Place) and thing.parent:
        state.get(thing.parent, Place)
    if isinstance(thing, Subject) and thing.place:
        state.get(thing.place, Place)
    if isinstance(thing, Latched) and thing.key:
        state.get(thing.key, Resource)
    id = state.next_id()
    frame.emit(Declared(thing=thing.model_copy(update={"id": id})))
    return id


def establish(frame: Frame, fact: Fact) -> Id:
    id = frame.state.next_id()
    frame.emit(Established(fact=fact.model_copy(update={"id": id})))
    return id


def teach(frame: Frame, who: list[Id], fact: Id, knowledge: Knowledge) -> list[Id]:
    """Returns those to whom it was news."""
    state = frame.state
    pupils = [id for id in who if state.get(id, Subject).status != "retired" and fact not in state.knowledge[id]]
    if pupils:
        frame.emit(Learned(who=tuple(pupils), fact=fact, knowledge=knowledge))
    return pupils
