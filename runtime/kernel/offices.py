"""An office lends its verbs to whoever holds it, and passes down its line when they leave it or the story."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.life import Appointed, Office
from tablestage.runtime.kernel.state import NOTHING_COMES, State
from tablestage.runtime.kernel.things import Id, Subject


def appoint(frame: Frame, name: str, who: Id | None) -> None:
    state, office = frame.state, _office(frame.state, name)
    if (former := state.holders.get(name)) == who:
        return
    frame.emit(Appointed(office=name, who=who))
    if former:
        kept = {verb for each in state.titles[former] for verb in state.offices[each].grants}
        frame.emit(*(e.Permitted(who=former, verb=verb, allowed=False) for verb in office.grants if verb not in kept))
    if who:
        frame.emit(*(e.Permitted(who=who, verb=verb, allowed=True) for verb in office.grants))
    if state.phase == "active":
        frame.tell([former] if former else [], f"You are no longer the {office.title}.")
        frame.tell([who] if who else [], f"You are now the {office.title}.")


def vacate(frame: Frame, name: str) -> None:
    state, line = frame.state, _office(frame.state, name).line
    holder = state.holders.get(name)
    heirs = line[line.index(holder) + 1 :] if holder in line else line
    appoint(frame, name, next((id for id in heirs if state.get(id, Subject).status != "retired"), None))


def succeed(frame: Frame) -> None:
    """Passes on the offices of whoever the command has retired."""
    for event in [each for each in frame.events if isinstance(each, e.Retired)]:
        for name in frame.state.titles.get(event.who, ()):
            vacate(frame, name)


def titles_of(state: State, who: Id) -> list[str]:
    titles = (state.offices[name].title for name in state.titles.get(who, ()))
    return [f"You are the {title}." for title in titles if title != state.get(who, Subject).role]


def _office(state: State, name: str) -> Office:
    if name not in state.offices:
        raise Refused(NOTHING_COMES)
    return state.offices[name]
