"""Who is in a fight, on which side, and who may act now. `rounds.py` moves it on."""

from collections.abc import Iterable
from typing import Any

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.fielding import keep_tokens
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Fight, Fighter, Id, Side, Subject
from tablestage.runtime.kernel.veiling import UNSEEN

_OTHER: dict[Side, Side] = {"party": "foes", "foes": "party"}


def set_fight(frame: Frame, fight: Fight, **changes: Any) -> None:
    if (changed := fight.model_copy(update=changes)) != frame.state.fight_at(fight.place):
        frame.emit(e.FightSet(place=fight.place, fight=changed))


def out_of_turn(state: State, who: Id, affordance: Affordance) -> str:
    """Why the verb must wait, if it must."""
    fight = state.fight_of(who)
    if fight is None or affordance.in_fight == "free":
        return ""
    if fight.current != who:
        current = state.get(fight.current, Subject) if fight.current else None
        name = UNSEEN if fight.current in strangers_to(state, who) else current and definite(current)
        whose = f"It is {name}'s turn" if name else "A fight has broken out"
        return f"{whose}. Until yours comes, you can only speak and look."
    spent = (
        fight.spent and affordance.in_fight == "action" and not (affordance.check and affordance.check.kind in BY_RULES)
    )
    return "You have used your action for this turn." if spent else ""


BY_RULES = ("attack", "action")  # The rules say whether these are still to be had, and what they cost.


def spend(frame: Frame, who: Id) -> None:
    if (fight := frame.state.fight_of(who)) and fight.current == who:
        set_fight(frame, fight, spent=True)


def engage(frame: Frame, actor: Id, targets: Iterable[Id]) -> None:
    """A hostile act puts its targets on the other side. If it starts the fight, it is the actor's turn in round 1."""
    state, place = frame.state, frame.id("here")
    running = state.fight_at(place)
    fight = _mustered(state, running or Fight(place=place, minute=state.clock, current=actor, spent=False))
    for target in targets:
        own, other = fight.fighter(actor), fight.fighter(target)
        side = own.side if own else _OTHER[other.side] if other else "foes"
        if other and other.side == side and (target in state.players or state.get(target, Subject).hostile):
            side = _OTHER[side]  # These keep their side, so whoever turns on one leaves it.
        own = (own or Fighter(id=actor, side=side)).model_copy(update={"side": side})
        other = (other or Fighter(id=target, side=side)).model_copy(update={"side": _OTHER[side], "struck_by": actor})
        fight = fight.with_fighter(own if running else own.model_copy(update={"acted": True})).with_fighter(other)
    set_fight(frame, fight, violent=True)


def muster(frame: Frame, before: State) -> None:
    """Starts fights, and keeps their rosters, in the places that a command touched."""
    state = frame.state
    for place in dict.fromkeys(_touched(frame, before)) if state.phase == "active" else ():
        present = state.present(place)
        able = [each for each in present if each.status == "able"]
        ambush = any(each.hostile for each in able) and any(each.id in state.players for each in able)
        dying = any(each.standing and each.standing.dying and each.id in state.players for each in present)
        if (fight := state.fight_at(place)) or ambush or dying:
            set_fight(frame, _mustered(state, fight or Fight(place=place, minute=state.clock)))
            keep_tokens(frame, place)


def _touched(frame: Frame, before: State) -> Iterable[Id]:
    for event in list(frame.events):
        if isinstance(event, e.Activated):
            yield from filter(None, (each.place for each in frame.state.party()))
        elif isinstance(event, e.Declared) and isinstance(event.thing, Subject) and event.thing.place:
            yield event.thing.place
        elif isinstance(event, e.Amended) and isinstance(event.thing, Subject):  # It may put a bystander elsewhere.
            yield from (fight.place for fight in frame.state.fights)
        elif isinstance(event, e.Moved | e.SheetSet | e.Retired):
            states = (each for each in (before, frame.state) if event.who in each.things)
            yield from filter(None, (each.get(event.who, Subject).place for each in states))


def _mustered(state: State, fight: Fight) -> Fight:
    """Players, their followers and hostile creatures are in it by being there. Whoever has left is not."""
    there = state.occupants.get(fight.place, ())
    fight = fight.model_copy(update={"fighters": tuple(each for each in fight.fighters if each.id in there)})
    for subject in (each for each in state.present(fight.place) if not fight.fighter(each.id)):
        follows = state.minds[subject.id].leader in state.players and subject.status == "able"
        if subject.id in state.players or follows or (subject.hostile and subject.status == "able"):
            side: Side = "foes" if subject.hostile else "party"
            # A latecomer waits for the next round, or stepping out and in again would give a fresh turn.
            fight = fight.with_fighter(Fighter(id=subject.id, side=side, acted=fight.is_ranked))
    return fight if fight.fighter(fight.current) else fight.model_copy(update={"current": None, "spent": True})


def hold_fast(state: State, who: Id) -> None:
    standing = state.get(who, Subject).standing
    if standing and standing.cannot_move:
        raise Refused("You can't move.")
    if (fight := state.fight_of(who)) and not fight.is_ranked and state.foes_of(who):
        raise Refused("You can't start a fight and leave it in one turn.")
