"""Brings in what a pack says about how the world behaves: offers, verbs, cases, observations, flags and encounters."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.affordances import Trigger
from tablestage.runtime.kernel.conditions import watches
from tablestage.runtime.kernel.updating.ledger import CHANGED_SINCE, NOT_CARRIED, STAYS, Ledger


def rewire(ledger: Ledger) -> dict[str, object]:
    """Returns these parts of the edition that the next update is to compare with."""
    frame, base, pack = ledger.frame, ledger.base, ledger.pack
    state = frame.state
    for by in (id for id in pack.things if pack.offers.get(id, ()) != base.offers.get(id, ())):
        agreed = (each for each in state.offers.get(by, ()) if each not in base.offers.get(by, ()))
        frame.emit(e.OffersSet(by=by, offers=tuple(dict.fromkeys((*pack.offers.get(by, ()), *agreed)))))
        ledger.brought.append(f"Set what {ledger.name(by)} offers.")
    for verb in (each for each in pack.verbs if each != state.verbs.get(each.verb)):
        ledger.brought.append(f"{'Change' if verb.verb in state.verbs else 'Add'} the verb `{verb.verb}`.")
        frame.emit(e.Defined(affordance=verb))
    for id in pack.things:
        now, new = state.cases.get(id, {}), pack.cases.get(id, {})
        for name in (each for each in {**base.cases.get(id, {}), **new} if new.get(each, ()) != now.get(each, ())):
            frame.emit(e.Specialised(thing=id, verb=name, cases=new.get(name, ())))
            ledger.brought.append(f"Set the `{name}` cases of the {ledger.called(id)}.")
    for gauge in (each for each in pack.gauges if each != state.gauges.get(each.name)):
        ledger.brought.append(f"{'Change' if gauge.name in state.gauges else 'Add'} the observation `{gauge.name}`.")
        frame.emit(e.Gauged(gauge=gauge))
    _flags(ledger)
    verbs = [each for each in base.verbs if each.verb not in {new.verb for new in pack.verbs}]
    gauges = [each for each in base.gauges if each.name not in {new.name for new in pack.gauges}]
    ledger.left += [f"The verb `{each.verb}` stays: {STAYS}." for each in verbs]
    ledger.left += [f"The observation `{each.name}` stays: {STAYS}." for each in gauges]
    triggers = _triggers(ledger)
    _extras(ledger)
    gone = [id for id in base.things if id not in pack.things]
    return {
        "offers": pack.offers | {id: base.offers[id] for id in gone if id in base.offers},
        "cases": pack.cases | {id: base.cases[id] for id in gone if id in base.cases},
        "verbs": (*pack.verbs, *verbs),
        "gauges": (*pack.gauges, *gauges),
        "flags": base.flags | pack.flags,
        "triggers": triggers,
        "extras": base.extras,
    }


def _flags(ledger: Ledger) -> None:
    for flag, value in ledger.pack.flags.items():
        old, now = ledger.base.flags.get(flag), ledger.frame.state.flags.get(flag)
        if value in (old, now):
            continue
        if now == old:
            ledger.frame.emit(e.FlagSet(flag=flag, value=value))
            ledger.brought.append(f"Set the flag `{flag}` to {str(value).lower()}.")
        else:
            ledger.left.append(f"The flag `{flag}`: {CHANGED_SINCE}.")


def _triggers(ledger: Ledger) -> tuple[Trigger, ...]:
    state, written = ledger.frame.state, {each.name: each for each in ledger.base.triggers}
    named = {each.name for each in ledger.pack.triggers}
    gone = {name: each for name, each in written.items() if name not in named}
    for trigger in ledger.pack.triggers:
        if trigger.name not in state.triggers:
            # Under a new id and otherwise the same, it is the same encounter, and must not happen twice.
            same = (each for each in gone.values() if (each.when, each.effects) == (trigger.when, trigger.effects))
            if twin := next(same, None):
                _arm(ledger, trigger, f"Call the encounter `{twin.name}` `{trigger.name}`.")
                ledger.frame.emit(e.Fired(trigger=trigger.name if twin.name in state.fired else twin.name))
                del gone[twin.name]
                written[trigger.name] = trigger
        if trigger == written.get(trigger.name):
            continue
        if trigger.name in state.fired:
            ledger.left.append(f"The edit to the encounter `{trigger.name}`: it has happened.")
            continue
        verb = "Change" if trigger.name in state.triggers else "Add"
        _arm(ledger, trigger, f"{verb} the encounter `{trigger.name}`.")
        written[trigger.name] = trigger
    waiting = (name for name in gone if name not in state.fired)
    ledger.left += [f"The encounter `{name}` stays, and can still happen: {STAYS}." for name in waiting]
    return tuple(written.values())


def _arm(ledger: Ledger, trigger: Trigger, line: str) -> None:
    ledger.frame.emit(e.Armed(trigger=trigger, watches=tuple(dict.fromkeys(map(watches, trigger.when)))))
    ledger.brought.append(line)


def _extras(ledger: Ledger) -> None:
    old, new = ([each.event for each in edition.extras] for edition in (ledger.base, ledger.pack))
    differing = [each for each in ledger.pack.extras if each.event not in old]
    differing += [each for each in ledger.base.extras if each.event not in new]
    for source, kind in dict.fromkeys((each.source, each.event["type"]) for each in differing):
        ledger.left.append(f"Part of {source} (in the journal, `{kind}`): {NOT_CARRIED}. Only a new world has it.")
