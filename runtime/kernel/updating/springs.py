"""Brings in what makes a world move: offices, councils, news, rides, who may use which verb, and then routines."""

from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.events import Permitted
from tablestage.runtime.kernel.living import enliven
from tablestage.runtime.kernel.offices import appoint
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.kernel.updating.ledger import CHANGED_SINCE, STAYS, Ledger
from tablestage.runtime.kernel.updating.routines import reschedule


def reanimate(ledger: Ledger) -> dict[str, object]:
    """Returns these parts of the edition that the next update is to compare with."""
    frame, base, pack = ledger.frame, ledger.base, ledger.pack
    state = frame.state
    for office in (each for name, each in pack.offices.items() if each != state.offices.get(name)):
        _office(ledger, office)
    for council in pack.councils.values():
        _council(ledger, council)
    for id in (id for id, each in pack.news.items() if each != state.news.get(id)):
        enliven(frame, pack.news[id])
        ledger.brought.append(f"Let the {ledger.called(id)} travel as news.")
    for id in (id for id, each in pack.rides.items() if each != state.rides.get(id)):
        ledger.brought.append(f"{'Change' if id in state.rides else 'Add'} the ride {ledger.name(id)}.")
        enliven(frame, pack.rides[id])
    gone = [f"The office `{name}`" for name in base.offices if name not in pack.offices]
    gone += (f"The council of {ledger.name(Id(id))}" for id in base.councils if id not in pack.councils)
    gone += (f"The news in the {ledger.called(id)}" for id in base.news if id not in pack.news)
    gone += (f"The ride {ledger.name(id)}" for id in base.rides if id not in pack.rides)
    ledger.left += [f"{each} stays: {STAYS}." for each in gone]
    kept = {part: getattr(base, part) | getattr(pack, part) for part in ("offices", "councils", "news", "rides")}
    return kept | {"permits": _permits(ledger), "pursuits": reschedule(ledger)}


def _office(ledger: Ledger, new: k.Office) -> None:
    frame, state = ledger.frame, ledger.frame.state
    old, holder = state.offices.get(new.name), state.holders.get(new.name)
    ledger.brought.append(f"{'Change' if old else 'Add'} the office `{new.name}`.")
    frame.emit(k.Enlivened(spring=new))
    if old and holder:
        kept = {*_lent(ledger, holder), *ledger.pack.permits.get(holder, ())}
        frame.emit(*(Permitted(who=holder, verb=verb, allowed=False) for verb in old.grants if verb not in kept))
        frame.emit(*(Permitted(who=holder, verb=verb, allowed=True) for verb in new.grants if verb not in old.grants))
    first = next((id for id in new.line if not ledger.is_retired(id)), None)
    if first == holder or (old and old.line[:1] == new.line[:1]):
        return
    if old and holder != next(iter(old.line), None):
        ledger.left.append(f"The new `holder` of the office `{new.name}`: {CHANGED_SINCE}.")
    else:
        appoint(frame, new.name, first)
        ledger.brought.append(f"Make {ledger.name(first) if first else 'nobody'} the {new.title}.")


def _lent(ledger: Ledger, who: Id) -> set[str]:
    state = ledger.frame.state
    return {verb for name in state.titles.get(who, ()) for verb in state.offices[name].grants}


def _council(ledger: Ledger, new: k.Council) -> None:
    frame, state = ledger.frame, ledger.frame.state
    if (old := state.councils.get(new.name)) == new:
        return
    ledger.brought.append(f"{'Change' if old else 'Add'} the council of {ledger.name(new.institution)}.")
    enliven(frame, new)
    if old and old.priorities != new.priorities:  # What its leader is weighing may name a priority that has gone.
        names, policy = {each.name for each in new.priorities}, state.policies.get(new.name, k.Policy())
        parts = {key: tuple(name for name in getattr(policy, key) if name in names) for key in ("ranking", "in_force")}
        frame.emit(k.Resolved(council=new.name, policy=policy.model_copy(update=parts)))


def _permits(ledger: Ledger) -> dict[Id, tuple[str, ...]]:
    base, pack, state = ledger.base, ledger.pack, ledger.frame.state
    for who in (id for id in pack.things if id in state.minds):
        old, new = base.permits.get(who, ()), pack.permits.get(who, ())
        for verb in (each for each in dict.fromkeys((*old, *new)) if (each in old) != (each in new)):
            allowed = verb in new
            if state.minds[who].permits.get(verb, False) == allowed or verb in _lent(ledger, who):
                continue
            ledger.frame.emit(Permitted(who=who, verb=verb, allowed=allowed))
            if who in base.things or verb != k.SHARE_NEWS:
                ledger.brought.append(f"{'Allow' if allowed else 'Forbid'} {ledger.name(who)} the verb `{verb}`.")
    return {who: verbs for who, verbs in base.permits.items() if who not in pack.things} | pack.permits
