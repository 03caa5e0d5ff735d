"""Tests conditions, and says which changes could alter each one's answer."""

from collections.abc import Iterable
from typing import assert_never

from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.frame import Frame, Unbound, capitalised
from tablestage.runtime.kernel.state import Attitude
from tablestage.runtime.kernel.things import Latched, Offer, Resource, Subject


def all_hold(frame: Frame, conditions: Iterable[v.Condition]) -> bool:
    return all(_answer(frame, condition) for condition in conditions)


def failures(frame: Frame, conditions: Iterable[v.Condition]) -> list[str]:
    """Every failed precondition, in words. One about a role that was left out doesn't apply."""
    reasons = []
    for condition in conditions:
        if _answer(frame, condition) is False:
            # A condition can name things that the actor has never seen, so the default says nothing about it.
            reasons.append(capitalised(frame.worded(condition.otherwise or "You can't do that now.")))
            if isinstance(condition, v.Unlockable):
                reasons.append(frame.state.get(frame.id(condition.unlockable), Latched).locked_hint)
    return [reason for reason in dict.fromkeys(reasons) if reason]


def matching_offer(frame: Frame, seller: str) -> Offer | None:
    by, goods, wanted = frame.id(seller), frame.id("goods"), frame.count("goods")
    if frame.state.count(by, goods) < wanted or frame.state.get(by, Subject).status != "able":
        return None
    for offer in frame.state.offers.get(by, ()):
        open_to_actor = offer.to is None or (offer.to == frame.id("actor") and wanted <= offer.count)
        paid = offer.wants == frame.id("payment") and frame.count("payment") * offer.count >= wanted * offer.price
        if offer.gives == goods and open_to_actor and paid:
            return offer
    return None


def watches(condition: v.Condition) -> str:
    match condition:
        case v.At(at=key) | v.Holds(holds=key) | v.Knows(knows=key) | v.LatchIs(latch=key) if key.startswith("#"):
            return key
        case v.FlagIs():
            return f"flag:{condition.flag}"
        case v.After():
            return "clock"
        case v.StatusIs() | v.PartySize():
            return "status"
        case _:
            return "anything"


def _answer(frame: Frame, condition: v.Condition) -> bool | None:
    try:
        return _holds(frame, condition) != condition.negated
    except Unbound:
        return condition.negated if isinstance(condition, v.Given) else None


def _holds(frame: Frame, test: v.Condition) -> bool:
    state, id = frame.state, frame.id
    match test:
        case v.At():
            return id(test.at) in state.enclosing(state.get(id(test.who), Subject).place)
        case v.Holds():
            return state.count(id(test.who), id(test.holds)) >= frame.count(test.holds, test.count)
        case v.FlagIs():
            return state.flags.get(test.flag, False) == test.value
        case v.Knows():
            return id(test.knows) in state.knowledge[state.get(id(test.who), Subject).id]
        case v.StatusIs():
            return state.get(id(test.status), Subject).status == test.value
        case v.LatchIs():
            thing = state.things[id(test.latch)]
            return (thing.latch if isinstance(thing, Latched) else None) == test.value
        case v.Unlockable():
            lock = state.things[id(test.unlockable)]
            if not isinstance(lock, Latched) or lock.latch != "locked":
                return True
            return lock.key is not None and state.count(id("actor"), lock.key) > 0
        case v.Portable():
            return state.get(id(test.portable), Resource).portable
        case v.Same():
            return id(test.same) == id(test.other)
        case v.Given():
            return bool(id(test.given))
        case v.After():
            return state.clock >= state.campaign.opens_at + test.after
        case v.Offered():
            return matching_offer(frame, test.offered) is not None
        case v.ToneIs():
            return frame.act is not None and frame.act.tone == test.tone
        case v.Regards():
            mind = state.minds[state.get(id(test.regards), Subject).id]
            return mind.attitudes.get(id("actor"), Attitude()).regard >= test.at_least
        case v.PartySize():
            return len(state.party()) >= test.players
        case v.InOffice():
            return state.holders.get(test.office) == id(test.who)
        case v.Fighting():
            return state.fight_of(id(test.fighting)) is not None
        case v.Following():
            return state.minds[state.get(id(test.following), Subject).id].leader is not None
        case _:
            assert_never(test)
