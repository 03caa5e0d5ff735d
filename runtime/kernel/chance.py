"""Outcomes that are drawn: weighted bands, rules checks, and the stakes of a ruling.

The kernel draws nothing. An act that needs a draw is refused with the `RollNeeded` to put to the dice and the rules,
and comes back with its `Fate`.
"""

from collections.abc import Callable
from itertools import accumulate

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.affordances import Case, Check, Difficulty, Outcome
from tablestage.runtime.kernel.commands import Act, Fate, Party, Refused, Resolution, RollNeeded
from tablestage.runtime.kernel.conduct import spare
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.rulings import carry_out
from tablestage.runtime.kernel.things import Id, Resource, Subject


def by_chance(frame: Frame, act: Act, case: Case) -> tuple[Outcome, Callable[[], None] | None]:
    """The outcome, and what remains to be done once it has been told."""
    if case.check is None:
        needed = RollNeeded(number=frame.state.rolls, kind="bands", actor=_party(frame, act.actor))
        draw = _fate(frame, act, needed).draws[0] % sum(band.weight for band in case.bands)
        tops = accumulate(band.weight for band in case.bands)
        return next(band for band, top in zip(case.bands, tops, strict=True) if draw < top), None
    if case.check.kind == "stakes":
        return Outcome(), lambda: _settle_stakes(frame, act)
    resolution = _resolution(frame, act, case.check.kind == "attack", case.check.difficulty)
    return _outcome(frame, case.check, resolution), lambda: _change_sheets(frame, resolution)


def _outcome(frame: Frame, check: Check, resolution: Resolution) -> Outcome:
    felled = any(change.status != frame.state.get(change.subject, Subject).status for change in resolution.changes)
    if not resolution.roll.success:
        return check.failure
    return check.decisive if felled and check.decisive else check.success


def _settle_stakes(frame: Frame, act: Act) -> None:
    stakes = frame.state.minds[act.actor].stakes
    if stakes is None:
        raise Refused("Nothing has been ruled about that.")
    if stakes.verdict == "certain" or stakes.verdict == "impossible":
        won = stakes.verdict == "certain"
    else:
        frame.show([act.actor], Percept(kind="ruling", wording=f"That calls for a roll. Difficulty: {stakes.verdict}."))
        resolution = _resolution(frame, act, False, stakes.verdict)
        _change_sheets(frame, resolution)
        won = bool(resolution.roll.success)
    carry_out(frame, stakes.success if won else stakes.failure, rolled=stakes.rolled and won)


def _resolution(frame: Frame, act: Act, attack: bool, difficulty: Difficulty) -> Resolution:
    weapon, target = act.roles.get("weapon"), act.roles.get("target") if attack else None
    if target:
        spare(frame, target)
    needed = RollNeeded(
        number=frame.state.rolls,
        kind="attack" if attack else "skill",
        actor=_party(frame, act.actor),
        target=_party(frame, target) if target else None,
        weapon=frame.state.get(weapon, Resource).stats if weapon else None,
        difficulty=difficulty,
    )
    resolution = _fate(frame, act, needed).resolution
    versions = {party.subject: party.version for party in (needed.actor, needed.target) if party}
    if resolution is None or any(versions.get(change.subject) != change.version for change in resolution.changes):
        raise Refused("The rules must be asked again.", needs=needed)
    percept = Percept(kind="roll", roles=frame.mentions("", "actor"), text=act.verb, roll=resolution.roll)
    here = (act.actor, *frame.others())
    frame.show((id for id in here if id in frame.state.players), percept)  # Dice are outside the fiction.
    return resolution


def _fate(frame: Frame, act: Act, needed: RollNeeded) -> Fate:
    if act.fate is None or act.fate.number != needed.number or not act.fate.draws:
        raise Refused("That needs a roll.", needs=needed)
    frame.emit(e.Rolled(fate=act.fate))
    return act.fate


def _party(frame: Frame, id: Id) -> Party:
    subject = frame.state.get(id, Subject)
    return Party(subject=id, sheet=subject.sheet, version=subject.sheet_version)


def _change_sheets(frame: Frame, resolution: Resolution) -> None:
    for change in resolution.changes:
        if frame.state.get(change.subject, Subject).status != "retired":
            frame.emit(e.SheetSet(who=change.subject, sheet=change.sheet, down=change.status != "able"))
            if change.status == "retired":
                frame.emit(e.Retired(who=change.subject, dead=True))
