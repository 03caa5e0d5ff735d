"""Brings in routines, duties, tasks and goals' steps. What has been done once is not done again.

A pack names them by their place in a list, which an edit shifts. So they are paired by what they say first.
"""

from collections.abc import Callable, Hashable
from itertools import chain, count

from tablestage.runtime.kernel.life import Pursuit, Scheduled
from tablestage.runtime.kernel.living import enliven
from tablestage.runtime.kernel.updating.ledger import Ledger

_MARKS: tuple[Callable[[Pursuit], Hashable], ...] = (
    lambda each: each.goal or each.model_dump_json(exclude={"name"}),
    lambda each: each.model_dump_json(include={"deeds", "goal"}),
    lambda each: (each.times, each.goal),
    lambda each: (each.name, each.goal),
)


def reschedule(ledger: Ledger) -> tuple[Pursuit, ...]:
    """Returns those that the next update is to compare with, under the world's names for them."""
    state, olds, news = ledger.frame.state, list(ledger.base.pursuits), list(ledger.pack.pursuits)
    written: list[Pursuit] = []
    for mark in _MARKS:
        waiting = {(_whose(each), mark(each)): each for each in reversed(olds)}
        for new in list(news):
            if old := waiting.pop((_whose(new), mark(new)), None):
                olds.remove(old)
                news.remove(new)
                written.append(_change(ledger, old, new.model_copy(update={"name": old.name})))
    for new in news:
        names = chain([new.name], (f"{new.name} ({number})" for number in count(2)))
        written.append(new.model_copy(update={"name": next(name for name in names if name not in state.pursuits)}))
        if new.who and ledger.is_retired(new.who):
            ledger.left.append(f"The routine `{new.name}`: {ledger.name(new.who)} has left the story.")
        else:
            _start(ledger, written[-1], "Add")
    for old in olds:
        if (
            not state.slots.get(old.name)
            or (old.who and old.who not in ledger.pack.things)
            or _is_under_way(ledger, old)
        ):
            written.append(old)
        else:
            ledger.frame.emit(Scheduled(name=old.name, slot=None))
            ledger.brought.append(f"Stop the routine `{old.name}`.")
    return tuple(written)


def _whose(pursuit: Pursuit) -> Hashable:
    return pursuit.who, pursuit.office, pursuit.council, pursuit.priority


def _change(ledger: Ledger, old: Pursuit, new: Pursuit) -> Pursuit:
    if new == old or _is_under_way(ledger, old):
        return old
    if ledger.frame.state.slots.get(old.name):
        _start(ledger, new, "Change")
    else:
        ledger.left.append(f"The edit to the routine `{old.name}`: it is over.")
    return new


def _is_under_way(ledger: Ledger, pursuit: Pursuit) -> bool:
    """Half a round would leave someone away from home, with the goods. The preview says so."""
    slot = ledger.frame.state.slots.get(pursuit.name)
    if slot and slot.who:
        why = f"{ledger.name(slot.who)} is in the middle of it, so update again later"
        ledger.left.append(f"The edit to the routine `{pursuit.name}`: {why}.")
    return bool(slot and slot.who)


def _start(ledger: Ledger, pursuit: Pursuit, verb: str) -> None:
    if pursuit.goal:  # A goal's time runs from when it came into this world.
        written, now = ledger.pack.goals[pursuit.goal].due, ledger.frame.state.commitments[pursuit.goal].due
        pursuit = pursuit.model_copy(update={"first": pursuit.first + (now or 0) - (written or 0)})
    enliven(ledger.frame, pursuit)
    ledger.brought.append(f"{verb} the routine `{pursuit.name}`.")
