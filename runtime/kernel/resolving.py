"""Puts a question to the dice and the rules, and carries out their answer.

The kernel draws nothing. A command that needs a draw is refused with the `RollNeeded` to put to them, and comes back
with its `Fate`. That fate counts only if the question is still the same.
"""

from collections.abc import Iterable

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.boards import Spot
from tablestage.runtime.kernel.commands import Fated, Refused
from tablestage.runtime.kernel.equipping import choose_rules, set_sheet, supply
from tablestage.runtime.kernel.fates import Fate, Party, Resolution, RollNeeded, Stage
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.percepts import Mention, Percept, Roll
from tablestage.runtime.kernel.sheets import Goods
from tablestage.runtime.kernel.sightlines import board_of, spots_for
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.stepping import movement_left
from tablestage.runtime.kernel.things import Id, Resource, Subject


def stage_of(state: State, who: Id, *, opening: bool = False) -> Stage:
    place, fight = state.get(who, Subject).place, state.fight_of(who)
    board, spots = board_of(state, who), spots_for(state, who)
    return Stage(
        engine=state.engine,
        actor=party_of(state, who, spots.get(who)),
        others=tuple(party_of(state, each.id, spots.get(each.id)) for each in state.present(place) if each.id != who),
        minute=fight.minute if fight else state.clock,
        round=fight.round if fight else 0,
        opening=opening,
        spent=fight is not None and fight.current == who and fight.spent,
        movement=movement_left(state, board, who) if board else 0,
    )


def party_of(state: State, id: Id, spot: Spot | None = None) -> Party:
    subject, fight = state.get(id, Subject), state.fight_of(id)
    fighter = fight.fighter(id) if fight else None
    return Party(
        subject=id,
        name=definite(subject),
        sheet=subject.sheet,
        version=subject.sheet_version,
        fitted=subject.standing is not None,
        stat_block_ref=subject.stat_block_ref,
        goods={each: goods_from(state, each, count) for each, count in state.holdings.get(id, {}).items()},
        player=id in state.players,
        side=fighter.side if fighter else None,
        spot=spot,
    )


def goods_from(state: State, id: Id, count: int) -> Goods:
    thing = state.get(id, Resource)
    if thing.invented:  # Rules go by names, and a player's wish named this one.
        return Goods(name="makeshift thing", count=min(count, 10**9))
    # A pack's names and counts are not held to an engine's limits.
    return Goods.model_construct(
        name=thing.name, count=min(count, 10**9), stats=thing.stats, value=thing.value or 0, plural=thing.plural
    )


def fate_of(frame: Frame, command: Fated, needed: RollNeeded) -> Fate:
    number = frame.state.next_roll(free=needed.kind == "notation")
    needed = needed.model_copy(update={"number": number, "seed_digest": frame.state.seed_digest})
    fate = command.fate
    if fate is None or fate.asked != needed.fingerprint:
        raise Refused("That needs a roll.", needs=needed)
    if fate.draws:  # What else the rules answered is in the events that follow.
        rolls = Resolution(rolls=fate.resolution.rolls) if fate.resolution else None
        frame.emit(e.Rolled(fate=Fate(number=fate.number, draws=fate.draws, resolution=rolls)))
    return fate


def resolve(frame: Frame, command: Fated, needed: RollNeeded, stakes: str = "") -> Resolution:
    """Shows the rolls. `conclude` does the rest, once the caller has told what they mean."""
    resolution = fate_of(frame, command, needed).resolution or Resolution(refusal="The rules have not been asked.")
    if resolution.refusal:
        raise Refused(resolution.refusal)
    choose_rules(frame, resolution.engine)
    for index, roll in enumerate(resolution.rolls):
        show_roll(frame, roll if index else roll.model_copy(update={"stakes": stakes}))
    return resolution


def show_roll(frame: Frame, roll: Roll) -> None:
    """Dice are outside the fiction, so only players see them."""
    state, roller = frame.state, frame.state.get(roll.roller, Subject)
    number = next((each.fate.number for each in reversed(frame.events) if isinstance(each, e.Rolled)), 0)
    receipt = roll.model_copy(update={"number": number, "seed_digest": state.seed_digest})
    percept = Percept(kind="roll", roles={"actor": Mention(id=roller.id, phrase=definite(roller))}, roll=receipt)
    frame.show([roller.id] if roll.private else players_at(state, roller.place), percept)


def players_at(state: State, place: Id | None) -> Iterable[Id]:
    return [each.id for each in state.present(place) if each.id in state.players]


def conclude(frame: Frame, resolution: Resolution, place: Id | None) -> None:
    state = frame.state
    if resolution.told:
        frame.show((each.id for each in state.present(place)), Percept(kind="rules", text=" ".join(resolution.told)))
    for moved in resolution.goods:
        if moved.lost is None:
            supply(frame, moved.holder, moved.goods)
        elif count := min(moved.goods.count, state.count(moved.holder, moved.lost)):
            frame.emit(e.Transferred(resource=moved.lost, count=count, source=moved.holder, to=None))
    for change in resolution.changes:
        if state.get(change.subject, Subject).status != "retired":
            set_sheet(frame, change.subject, change.sheet, change.standing)
    if resolution.minutes and not state.fight_at(place):
        frame.emit(e.TimePassed(minutes=resolution.minutes))
