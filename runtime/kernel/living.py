"""One step of the agenda. Code chooses it, and it is its subject's own act, checked like any other.

A step happens at its own minute, however far the clock has run ahead. It sees that minute, and what it takes delays
only its own pursuit. So a day comes out the same whether it passes in one wait or in many.
"""

import hashlib

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.acts import perform
from tablestage.runtime.kernel.agenda import due
from tablestage.runtime.kernel.commands import Act, Live, Refused
from tablestage.runtime.kernel.conditions import all_hold
from tablestage.runtime.kernel.councils import convene
from tablestage.runtime.kernel.declaring import teach
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.offices import appoint, succeed
from tablestage.runtime.kernel.riding import obstacle
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import MINUTES_A_DAY, Id, Knowledge, Route, Subject
from tablestage.runtime.kernel.tidings import listeners, spread
from tablestage.runtime.kernel.walking import first_step


def enliven(frame: Frame, spring: k.Spring) -> None:
    state = frame.state
    frame.emit(k.Enlivened(spring=spring))
    if isinstance(spring, k.Pursuit | k.Council):
        at = spring.first
        if at < state.clock:  # It has been brought into a story that is under way.
            times = spring.times if isinstance(spring, k.Pursuit) else (at % MINUTES_A_DAY,)
            at = next_time(times, state.clock) if times else state.clock
        frame.emit(k.Scheduled(name=spring.name, slot=k.Slot(at=at, round=at)))
    elif isinstance(spring, k.Office) and spring.name not in state.holders:
        appoint(frame, spring.name, spring.line[0] if spring.line else None)


def next_time(times: tuple[int, ...], start: int) -> int:
    """The first minute from `start` on that is one of these times of day."""
    return start + min((time - start) % MINUTES_A_DAY for time in times)


def follow_up(frame: Frame) -> bool:
    """What any command may lead to: an office passes on, and news is exchanged. Whether anything did."""
    before = len(frame.events)
    succeed(frame)
    spread(frame)
    return len(frame.events) > before


def live(frame: Frame, command: Live) -> None:
    state = frame.state
    if (name := due(state, None)) is None or (slot := state.slots[name]) is None:
        raise Refused("Nothing is due.")
    frame.emit(k.Lived(name=name, at=slot.at))
    if name in state.councils:
        convene(frame, state.councils[name], slot.at, command.choice)
        frame.emit(k.Scheduled(name=name, slot=k.Slot(at=(at := slot.at + MINUTES_A_DAY), round=at)))
    else:
        _pursue(frame, state.pursuits[name], slot)


def _pursue(frame: Frame, pursuit: k.Pursuit, slot: k.Slot) -> None:
    state = frame.state
    who = slot.who or pursuit.who or state.holders.get(pursuit.office)
    gone = pursuit.who and state.get(pursuit.who, Subject).status == "retired"
    if gone or (slot.who is None and pursuit.goal and state.commitments[pursuit.goal].discharged):
        frame.emit(k.Scheduled(name=pursuit.name, slot=None))
    elif who is None or not _is_free(state, who):
        _again(frame, pursuit, slot)
    elif slot.who is None and (other := state.slots.get(state.busy.get(who, ""))):
        frame.emit(k.Scheduled(name=pursuit.name, slot=slot.model_copy(update={"at": other.at + 1})))
    elif slot.who is None and not _is_wanted(state, pursuit, who, slot.at):
        _again(frame, pursuit, slot)
    else:
        _step(frame, pursuit, slot.model_copy(update={"who": who}), who)


def _is_free(state: State, who: Id) -> bool:
    """Code never acts for a player, nor leads off someone who has chosen to go with one."""
    subject = state.get(who, Subject)
    able = subject.status == "able" and subject.place is not None and not state.fight_of(who)
    return able and who not in state.players and state.minds[who].leader not in state.players


def _is_wanted(state: State, pursuit: k.Pursuit, who: Id, at: int) -> bool:
    in_force = not pursuit.priority or pursuit.priority in state.policies.get(pursuit.council, k.Policy()).in_force
    return in_force and all_hold(_as_of(state, at, who), pursuit.when)


def _as_of(state: State, at: int, who: Id) -> Frame:
    frame = Frame(state.draft(), {"actor": who})
    frame.state.clock = at
    return frame


def _step(frame: Frame, pursuit: k.Pursuit, slot: k.Slot, who: Id) -> None:
    state, index, trouble = frame.state, slot.deed, ""
    at, failed = slot.at, slot.failed
    if index < len(pursuit.deeds):
        deed = pursuit.deeds[index]
        try:
            at += _do(frame, deed, who, slot.at, f"{pursuit.name} {slot.round} {index}")
        except Refused as refused:
            trouble, failed = str(refused.refusal), failed or not deed.optional
            last = len(pursuit.deeds) - 1
            # A round that is given up still ends with the walk home.
            index = index + 1 if deed.optional else last if index < last and pursuit.deeds[last].go else last + 1
        else:
            if deed.go in (None, state.get(who, Subject).place):
                at, index = at + deed.minutes, index + 1
                if deed.news:
                    teach(frame, listeners(state, state.get(who, Subject).place), deed.news, Knowledge(source="found"))
    slot = slot.model_copy(update={"at": at, "deed": index, "failed": failed})
    if index < len(pursuit.deeds):
        frame.emit(k.Scheduled(name=pursuit.name, slot=slot, trouble=trouble))
    elif failed or not (pursuit.once or pursuit.goal):
        _again(frame, pursuit, slot, trouble)
    else:
        if pursuit.goal and not state.commitments[pursuit.goal].discharged:
            frame.emit(e.Discharged(commitment=pursuit.goal))
        frame.emit(k.Scheduled(name=pursuit.name, slot=None, trouble=trouble))


def _again(frame: Frame, pursuit: k.Pursuit, slot: k.Slot, trouble: str = "") -> None:
    at = next_time(pursuit.times, slot.at + 1) if pursuit.times else slot.at + pursuit.every
    frame.emit(k.Scheduled(name=pursuit.name, slot=k.Slot(at=at, round=at), trouble=trouble))


def _do(frame: Frame, deed: k.Deed, who: Id, at: int, occasion: str) -> int:
    """The minutes that it took."""
    if (act := _act_for(frame.state, deed, who)) is None:
        return 0
    doing = _as_of(frame.state, at, who)
    doing.lot = int.from_bytes(hashlib.sha256(occasion.encode()).digest()[:8])
    perform(doing, act)
    frame.emit(*(event for event in doing.events if _is_kept(frame.state, event)))
    return max(doing.state.clock - at, 1)


def _is_kept(state: State, event: e.Event) -> bool:
    """The sight of every room on a round would crowd all else out of a Persona's memory."""
    if isinstance(event, e.Perceived) and event.percept.sight:
        return any(id in state.players for id in event.witnesses)
    return not isinstance(event, e.TimePassed)


def _act_for(state: State, deed: k.Deed, who: Id) -> Act | None:
    def is_passable(route: Route) -> bool:
        unlocks = route.latch != "locked" or bool(route.key and state.count(who, route.key))
        return unlocks and not obstacle(state, who, route)

    here = state.get(who, Subject).place
    assert here is not None
    if deed.go and deed.go != here:
        if (step := first_step(state, here, deed.go, is_passable)) is None:
            raise Refused("There is no open way there.")
        return Act(actor=who, verb="go", roles={"destination": step})
    if not deed.verb:
        return None
    counts = {
        role: max(1, _all_of(state, deed, role, who, here)) if count == "all" else count
        for role, count in deed.counts.items()
    }
    return Act(actor=who, verb=deed.verb, roles=deed.roles, counts=counts)


def _all_of(state: State, deed: k.Deed, role: str, who: Id, here: Id) -> int:
    goods, among = deed.roles[role], state.verbs[deed.verb].roles[role].among
    holders = (who,) if "carried" in among else (here, *state.holdings.get(here, {}))
    return next(filter(None, (state.count(each, goods) for each in holders)), 0)
