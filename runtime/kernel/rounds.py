"""Moves a fight on: initiative, each turn's start, and the end. Nothing here chooses for anyone."""

from dataclasses import dataclass
from typing import Literal

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Pass, Proceed, Refused
from tablestage.runtime.kernel.fates import Resolution, RollNeeded
from tablestage.runtime.kernel.fielding import chart, tell_bearings, warn_of_reach
from tablestage.runtime.kernel.fights import set_fight, spend
from tablestage.runtime.kernel.frame import Frame, capitalised
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.resolving import conclude, party_of, players_at, resolve, stage_of
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Fight, Fighter, Id, Owed, Standing, Subject


@dataclass(frozen=True)
class Next:
    """`choice` is a fighter's turn. Every other step is for `Proceed`."""

    step: Literal["effect", "status", "end", "initiative", "turn", "choice"]
    who: Id


def next_at(state: State, place: Id) -> Next | None:
    if state.phase != "active":
        return None
    if owed := _owed_at(state, place):
        return Next("effect", owed.who)
    if (fight := state.fight_at(place)) is None:
        return next(
            (Next("status", each.id) for each in state.present(place) if _may_have_recovered(state, each)), None
        )
    up = [each for each in fight.fighters if _takes_turns(state.get(each.id, Subject))]
    waiting = [each for each in up if not each.acted]
    choosing = not fight.spent and fight.current is not None and state.get(fight.current, Subject).status == "able"
    if _is_over(state, fight, round_ends=not waiting and not choosing):
        return Next("end", next((each.id for each in state.present(place)), place))
    if unranked := [each for each in up if each.rank is None]:
        return Next("initiative", unranked[0].id)
    return Next("choice", fight.current) if choosing and fight.current else Next("turn", (waiting or up)[0].id)


def proceed(frame: Frame, command: Proceed) -> None:
    state = frame.state
    due, fight = next_at(state, command.place), state.fight_at(command.place)
    if due is None or due.step == "choice":
        raise Refused("Nothing is due.")
    if due.step == "effect":
        _afflict(frame, command)
    elif due.step == "status":
        needed = RollNeeded(kind="status", stage=stage_of(state, due.who))
        conclude(frame, resolve(frame, command, needed), command.place)
    elif fight and due.step == "end":
        _end(frame, command, fight, due.who)
    elif fight and due.step == "initiative":
        _roll_initiative(frame, command, fight, due.who)
    elif fight:
        _start_turn(frame, command, fight, due.who)


def pass_turn(frame: Frame, command: Pass) -> None:
    fight = frame.state.fight_of(command.who)
    if fight is None or fight.current != command.who or fight.spent:
        raise Refused("It is not their turn.")
    if command.told:
        _call(frame, fight.place, command.told)
    spend(frame, command.who)


def _owed_at(state: State, place: Id) -> Owed | None:
    there = {each.id for each in state.present(place)} if state.owed else ()
    return next((each for each in state.owed if each.who in there), None)


def _may_have_recovered(state: State, subject: Subject) -> bool:
    standing = subject.standing or Standing()
    return (
        standing.state == "down" or ((standing.cannot_act or standing.cannot_move) and not subject.dead)
    ) and subject.standing_at < state.clock


def _takes_turns(subject: Subject) -> bool:
    return subject.status == "able" or (subject.status == "down" and (subject.standing or Standing()).dying)


def _is_over(state: State, fight: Fight, *, round_ends: bool) -> bool:
    subjects = [(each.side, state.get(each.id, Subject)) for each in fight.fighters]
    if not any(each.id in state.players and each.status != "retired" for _, each in subjects):
        return True
    if any(each.status == "down" and _takes_turns(each) for _, each in subjects):
        return False
    able = [(side, each) for side, each in subjects if each.status == "able"]
    menaced = any(each.hostile for _, each in able) and any(each.id in state.players for _, each in able)
    peace = round_ends and not fight.violent and not menaced
    return peace or len({side for side, _ in able}) < 2


def _afflict(frame: Frame, command: Proceed) -> None:
    state = frame.state
    owed = _owed_at(state, command.place)
    assert owed is not None
    needed = RollNeeded(kind="effect", stage=stage_of(state, owed.who), effect=owed.effect)
    index = state.owed.index(owed)
    frame.emit(e.OwedSet(owed=state.owed[:index] + state.owed[index + 1 :]))
    conclude(frame, resolve(frame, command, needed), command.place)


def _roll_initiative(frame: Frame, command: Proceed, fight: Fight, first: Id) -> None:
    state = frame.state
    rollers = [each for each in fight.fighters if each.rank is None and _takes_turns(state.get(each.id, Subject))]
    needed = RollNeeded(kind="initiative", stage=stage_of(state, first), targets=tuple(each.id for each in rollers))
    if not fight.is_ranked:
        _call(frame, fight.place, f"{'A fight!' if _has_foes(fight) else 'Every second counts.'} Roll for initiative.")
    resolution = resolve(frame, command, needed)
    conclude(frame, resolution, fight.place)
    for roller in rollers:
        fight = fight.with_fighter(roller.model_copy(update={"rank": resolution.ranks[roller.id]}))
    set_fight(frame, fight)
    chart(frame, fight, command.fate.draws if command.fate else ())
    _tell_order(frame, fight, {each.id for each in rollers})
    if not fight.spent and fight.current in resolution.ranks:
        _announce(frame, fight)


def _tell_order(frame: Frame, fight: Fight, rolled: set[Id]) -> None:
    """Each player hears only of those whom they have seen."""
    state, told = frame.state, dict[str, list[Id]]()
    subjects = [each for each in (state.get(each.id, Subject) for each in fight.fighters) if _takes_turns(each)]
    for player in players_at(state, fight.place):
        if rolled - (strangers := strangers_to(state, player)):
            order = ", ".join(definite(each) for each in subjects if each.id not in strangers)
            told.setdefault(order, []).append(player)
    for order, players in told.items():
        frame.show(players, Percept(kind="turn", text=f"The order: {order}."))


def _start_turn(frame: Frame, command: Proceed, fight: Fight, who: Id) -> None:
    state, ended = frame.state, fight.current
    if (fighter := fight.fighter(who)) and fighter.acted:
        rested = tuple(each.model_copy(update={"acted": False}) for each in fight.fighters)
        fight = fight.model_copy(update={"round": fight.round + 1, "fighters": rested, "violent": False})
    acting: Fighter = next(each for each in fight.fighters if each.id == who)
    fight = fight.with_fighter(acting.model_copy(update={"acted": True}))
    set_fight(frame, fight := fight.model_copy(update={"current": who, "spent": False}))
    targets = (ended,) if ended and state.get(ended, Subject).status != "retired" else ()
    resolution = resolve(frame, command, RollNeeded(kind="turn", stage=stage_of(state, who), targets=targets))
    conclude(frame, resolution, fight.place)
    chart(frame, fight, ())  # A stored fight may have begun without a grid.
    subject = state.get(who, Subject)
    if resolution.spent or subject.status != "able" or (subject.standing or Standing()).cannot_act:
        spend(frame, who)
    else:
        _announce(frame, fight)


def _end(frame: Frame, command: Proceed, fight: Fight, witness: Id) -> None:
    state, resolution = frame.state, Resolution()
    if witness != fight.place:
        foes = (state.get(each.id, Subject) for each in fight.fighters if each.side == "foes")
        defeated = tuple(party_of(state, each.id) for each in foes if each.status != "able" and each.standing)
        resolution = resolve(frame, command, RollNeeded(kind="end", stage=stage_of(state, witness), defeated=defeated))
    frame.emit(e.FightSet(place=fight.place, fight=None))
    if _has_foes(fight) and fight.is_ranked:
        _call(frame, fight.place, "The fight is over.")
    conclude(frame, resolution, fight.place)


def _has_foes(fight: Fight) -> bool:
    return any(each.side == "foes" or each.struck_by for each in fight.fighters)


def _announce(frame: Frame, fight: Fight) -> None:
    if fight.current and fight.current in frame.state.players:
        others = (id for id in players_at(frame.state, fight.place) if id != fight.current)
        name = definite(frame.state.things[fight.current])
        frame.show([fight.current], Percept(kind="turn", text=f"Round {fight.round}: your turn."))
        frame.show(others, Percept(kind="turn", text=f"Round {fight.round}: {name}'s turn."))
        tell_bearings(frame, fight.current)
        warn_of_reach(frame, fight.current)


def _call(frame: Frame, place: Id, text: str) -> None:
    frame.show(players_at(frame.state, place), Percept(kind="turn", text=capitalised(text)))
