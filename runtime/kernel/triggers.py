"""Fires the triggers that a command's events may have made true. No other trigger is looked at."""

from collections.abc import Iterator
from contextlib import suppress

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.conditions import all_hold
from tablestage.runtime.kernel.effects import bring_about
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Subject


def settle(frame: Frame, before: State) -> None:
    state, checked = frame.state, 0
    while checked < len(frame.events) and state.phase == "active":
        fresh, checked = frame.events[checked:], len(frame.events)
        if any(isinstance(event, e.Activated) for event in fresh):
            names = list(state.triggers)
        else:
            keys = ["anything", *(key for event in fresh for key in _touched(before, state, event))]
            names = list(dict.fromkeys(name for key in keys for name in state.watchers.get(key, ())))
        for name in names:
            _try(frame, name)


def _try(frame: Frame, name: str) -> None:
    state, trigger = frame.state, frame.state.triggers[name]
    for player in sorted(state.players, key=lambda id: id != frame.roles.get("actor")):
        firing = Frame(state, {"actor": player}, events=frame.events)
        if name not in state.fired and state.phase == "active" and all_hold(firing, trigger.when):
            firing.emit(e.Fired(trigger=name))
            for effect in trigger.effects:
                # The world may have moved on (someone is dead, a thing is gone). That must not undo a player's act.
                with suppress(Refused):
                    bring_about(firing, [effect])


def _touched(before: State, after: State, event: e.Event) -> Iterator[str]:
    match event:
        case e.Moved():
            yield from after.enclosing(event.to)
            if event.who in before.things:
                yield from before.enclosing(before.get(event.who, Subject).place)
        case e.Transferred(resource=key) | e.Learned(fact=key) | e.LatchSet(thing=key):
            yield key
        case e.FlagSet():
            yield f"flag:{event.flag}"
        case e.TimePassed():
            yield "clock"
        case e.Retired() | e.SheetSet() | e.Declared(thing=Subject()):
            yield "status"
        case e.Armed():
            yield from event.watches
