"""The part of a pack's update that brings in routines, offices, councils, news and rides."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.living import enliven
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.kernel.updating.ledger import Ledger
from tablestage.runtime.kernel.updating.rules import STAYS


def springs_of(state: State) -> tuple[k.Spring, ...]:
    tables = state.news, state.rides, state.offices, state.pursuits, state.councils
    return tuple(each for table in tables for each in table.values())


def permits_of(state: State) -> dict[Id, tuple[str, ...]]:
    def own(who: Id) -> tuple[str, ...]:
        return tuple(verb for verb in state.minds[who].permits if verb not in _lent(state, who))

    return {who: verbs for who in state.minds if (verbs := own(who))}


def revive(ledger: Ledger) -> dict[str, object]:
    """Returns these parts of the edition that the next update is to compare with."""
    frame, base, pack = ledger.frame, ledger.base, ledger.pack
    written, wanted = ({_key(each): each for each in edition.springs} for edition in (base, pack))
    for key, new in wanted.items():
        if new == (old := written.get(key)):
            continue
        if old and isinstance(new, k.Pursuit) and frame.state.slots[new.name] is None:
            ledger.left.append(f"The edit to {_called(ledger, new)}: it is over.")
            continue
        ledger.brought.append(f"{'Change' if old else 'Add'} {_called(ledger, new)}.")
        _bring(ledger, new)
        written[key] = new
    for key, old in [each for each in written.items() if each[0] not in wanted]:
        if isinstance(old, k.Pursuit):  # Routines are known by their order, so one left running could run twice.
            frame.emit(k.Scheduled(name=old.name, slot=None))
            ledger.brought.append(f"Stop {_called(ledger, written.pop(key))}.")
        else:
            ledger.left.append(f"{_called(ledger, old)} stays: {STAYS}.")
    for who in pack.things:
        had, has = base.permits.get(who, ()), pack.permits.get(who, ())
        for verb in sorted({*had} ^ {*has}):
            frame.emit(e.Permitted(who=who, verb=verb, allowed=verb in has or verb in _lent(frame.state, who)))
            ledger.brought.append(f"{'Let' if verb in has else 'No longer let'} {ledger.name(who)} `{verb}`.")
    absent = {who: verbs for who, verbs in base.permits.items() if who not in pack.things}
    return {"springs": tuple(written.values()), "permits": pack.permits | absent}


def _bring(ledger: Ledger, new: k.Spring) -> None:
    frame, state = ledger.frame, ledger.frame.state
    if isinstance(new, k.Pursuit) and new.goal:  # Its goal's time may run from an update, and not from the opening.
        later = (state.commitments[new.goal].due or 0) - (ledger.pack.goals[new.goal].due or 0)
        new = new.model_copy(update={"first": new.first + later})
    holder = state.holders.get(new.name) if isinstance(new, k.Office) else None
    before = _lent(state, holder)
    enliven(frame, new)
    if holder:
        after, own = _lent(state, holder), ledger.pack.permits.get(holder, ())
        changed = sorted(before ^ after)
        frame.emit(*(e.Permitted(who=holder, verb=verb, allowed=verb in after or verb in own) for verb in changed))


def _lent(state: State, who: Id | None) -> set[str]:
    return {verb for name in (state.titles.get(who, ()) if who else ()) for verb in state.offices[name].grants}


def _key(spring: k.Spring) -> tuple[str, str]:
    if isinstance(spring, k.News | k.Ride):
        return spring.kind, spring.fact if isinstance(spring, k.News) else spring.thing
    return spring.kind, spring.name


def _called(ledger: Ledger, spring: k.Spring) -> str:
    match spring:
        case k.Pursuit():
            return f"the steps of `{spring.name}`"
        case k.Office():
            return f"the office `{spring.name}`"
        case k.Council():
            return f"the council of {ledger.name(spring.institution)}"
        case k.News():
            return f"the spreading of the {ledger.called(spring.fact)}"
        case k.Ride():
            return f"the riding of {ledger.name(spring.thing)}"
