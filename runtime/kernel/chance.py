"""An act's outcome, where it is drawn: weighted bands, the rules, or the stakes of a ruling."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate

from tablestage.runtime.kernel.affordances import Case, Check, Outcome
from tablestage.runtime.kernel.commands import Act, Refused
from tablestage.runtime.kernel.conduct import spare
from tablestage.runtime.kernel.fates import Resolution, RollNeeded
from tablestage.runtime.kernel.fights import engage, spend
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.percepts import Die, Percept, Roll
from tablestage.runtime.kernel.resolving import conclude, fate_of, resolve, show_roll, stage_of
from tablestage.runtime.kernel.rulings import carry_out
from tablestage.runtime.kernel.things import Id

UNRULED = "Nothing has been ruled about that."


def victims_of(act: Act, case: Case | None) -> tuple[Id, ...]:
    """Whom the act is hostile to."""
    if case is None or case.check is None:
        return ()
    if case.check.kind == "attack":
        return (act.roles["target"],) if "target" in act.roles else ()
    return act.targets if case.check.kind == "action" and act.action and act.action.aim == "foe" else ()


def by_chance(frame: Frame, act: Act, case: Case) -> tuple[Outcome, Callable[[], None] | None]:
    """The outcome, and what remains to be done once it has been told."""
    if case.check is None:
        return _band(frame, act, case), None
    if case.check.kind == "stakes":
        return Outcome(), lambda: _settle_stakes(frame, act)
    check, victims, here = case.check, victims_of(act, case), frame.here()
    resolution = _by_rules(frame, act, check, victims)
    killed = any(change.standing.state == "dead" and change.subject in victims for change in resolution.changes)
    won = bool(victims) if check.kind == "action" else resolution.success
    outcome = check.decisive if killed and check.decisive else check.success if won else check.failure
    return outcome, lambda: conclude(frame, resolution, here)


def _band(frame: Frame, act: Act, case: Case) -> Outcome:
    sides = sum(band.weight for band in case.bands)
    tops = list(accumulate(band.weight for band in case.bands))
    if frame.lot is not None:
        return case.bands[bisect(tops, frame.lot % sides)]
    draw = fate_of(frame, act, RollNeeded(kind="bands")).draws[0] % sides
    ranges = (f"{low + 1} to {top}" if top > low + 1 else str(top) for low, top in zip([0, *tops], tops, strict=False))
    stakes = f"One outcome each for {', '.join(ranges)}."
    show_roll(frame, Roll(roller=act.actor, label=act.verb, dice=(Die(sides=sides, value=draw + 1),), stakes=stakes))
    return case.bands[bisect(tops, draw)]


def _by_rules(frame: Frame, act: Act, check: Check, victims: tuple[Id, ...]) -> Resolution:
    state = frame.state
    if check.kind == "action" and act.action is None:
        raise Refused("Name one of the actions on your sheet.")
    there = {each.id for each in state.present(frame.here())}
    if not there.issuperset(act.targets) or act.actor in victims:
        raise Refused("That can't be aimed at them.")
    for victim in victims:
        spare(frame, victim)
    opening = bool(victims) and not state.fight_of(act.actor)
    if victims:
        engage(frame, act.actor, victims)
    needed = RollNeeded(
        kind="skill" if check.kind == "stakes" else check.kind,
        stage=stage_of(state, act.actor, opening=opening),
        action=act.action,
        targets=victims or act.targets,
        item=act.roles.get("weapon"),
        words=act.text or act.written or act.verb,
        skill=check.skill,
        difficulty=check.difficulty,
    )
    resolution = resolve(frame, act, needed)
    if resolution.spent:
        spend(frame, act.actor)
    return resolution


def _settle_stakes(frame: Frame, act: Act) -> None:
    stakes = frame.state.minds[act.actor].stakes
    if stakes is None:
        raise Refused(UNRULED)
    if stakes.verdict == "certain" or stakes.verdict == "impossible":
        won = stakes.verdict == "certain"
    else:
        called = f"That calls for a roll. Difficulty: {stakes.verdict}. {stakes.told}".strip()
        frame.show([act.actor], Percept(kind="ruling", wording=called))
        stage = stage_of(frame.state, act.actor)
        needed = RollNeeded(kind="skill", stage=stage, words=act.text, difficulty=stakes.verdict)
        resolution = resolve(frame, act, needed, stakes.told)
        conclude(frame, resolution, frame.here())
        won = resolution.success
    carry_out(frame, stakes.success if won else stakes.failure, rolled=stakes.rolled and won)
