"""Turns a directive into commitments, by what the institution knows, and an errand into its member's next act."""

from collections.abc import Sequence
from typing import Literal

from tablestage.proto import agents as a
from tablestage.proto import directors as d
from tablestage.runtime.kernel.commands import Act, Direct, Refused
from tablestage.runtime.kernel.directing import first_among
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import definite, indefinite
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Commitment, Directed, Frozen, Id, Offer, Subject
from tablestage.runtime.kernel.walking import first_step
from tablestage.runtime.play.outside.choosing import by_verb
from tablestage.runtime.play.outside.intelligence import Intelligence, plain_verbs

MOST_STEPS = 32  # Of one errand's walk.

_STANCES: dict[d.Stance, str] = {
    "friendly": "treat {} as a friend",
    "neutral": "treat {} like anyone else",
    "wary": "be wary of {}, and tell them nothing",
    "hostile": "treat {} as an enemy",
}


class Plan(Frozen):
    """What is left to do once the commitments are made."""

    member: Id
    commitment: Id = Id("")
    place: Id | None = None
    deed: a.Choice | None = None
    in_words: bool = False  # The member's Persona takes it up, and it stands until it is replaced.


def commands_for(known: Intelligence, directive: d.Directive) -> tuple[list[Direct], Plan | None]:
    state, by = known.state, capitalised(definite(known.institution))

    def bind(member: Subject, text: str, kind: Literal["goal", "obligation"], about: Id | None = None) -> Commitment:
        directed = Directed(by=known.institution.id, kind=directive.kind, about=about)
        to = about if directive.kind == "posture" else None
        return Commitment(kind=kind, who=member.id, text=f"{by} asks you to {text}", to=to, directive=directed)

    match directive:
        case d.Priority():
            name, text = known.priority(directive.text)
            duties = (first_among(known.institution, each.id, text) for each in _minded(known, directive.members))
            return [Direct(commitment=duty, priority=name) for duty in duties], None
        case d.Posture():
            toward = known.person(directive.toward)
            text = f"{_STANCES[directive.stance].format(definite(state.things[toward]))}."
            members = (each for each in _minded(known, []) if each.id != toward)
            return [Direct(commitment=bind(each, text, "obligation", toward)) for each in members], None
        case d.StandingOffer():
            member, gives, wants = known.member(directive.member), *map(known.goods, (directive.gives, directive.wants))
            offer = Offer(by=member.id, gives=gives, count=directive.count, wants=wants, price=directive.price)
            lot, price = indefinite(state.things[gives], offer.count), indefinite(state.things[wants], offer.price)
            return [
                Direct(commitment=bind(member, f"offer {lot} for {price}.", "obligation", gives), offer=offer)
            ], None
        case d.Allocation():
            member, goods = known.member(directive.member), state.things[known.goods(directive.goods)]
            if (store := known.institution.store) is None:
                raise Refused("You have no store to allocate from.")
            text = f"fetch {indefinite(goods, directive.count)} from {definite(state.things[store])}."
            take = a.Choice(verb="take", roles={"item": goods.name}, counts={"item": directive.count})
            return [Direct(commitment=bind(member, text, "obligation"))], Plan(member=member.id, place=store, deed=take)
        case d.Errand():
            plan, text = _errand(known, directive)
            duty = bind(state.get(plan.member, Subject), text, "goal" if plan.in_words else "obligation")
            return [Direct(commitment=duty)], plan


def way_on(state: State, plan: Plan) -> Act | None:
    """The member's next step by the fewest doors, which may turn out to be locked. None once they are there."""
    start = state.get(plan.member, Subject).place
    if plan.place in (None, start) or start is None:
        return None
    if not plan.place or (first := first_step(state, start, plan.place)) is None:
        raise Refused("You know no way there.")
    return Act(actor=plan.member, verb="go", roles={"destination": first})


def deed_of(state: State, member: Id, deed: a.Choice) -> Act:
    """Names mean what the member sees on arriving."""
    if state.get(member, Subject).place is None:
        raise Refused("You are nowhere.")
    act = by_verb(deed, state.verbs[deed.verb], scene_of(state, member)).act
    assert act is not None
    return act


def _minded(known: Intelligence, names: Sequence[str]) -> list[Subject]:
    """Those named, or else all who can take in words."""
    able = [each for each in known.members if each.controller == "persona" and each.status == "able"]
    members = list({member.id: member for member in map(known.member, names)}.values()) or able
    if mindless := next((each for each in members if each.controller != "persona"), None):
        raise Refused(capitalised(f"{definite(mindless)} takes only plain errands: a place, or a verb."))
    if not members:
        raise Refused("You have no member who can take that up.")
    return members


def _errand(known: Intelligence, errand: d.Errand) -> tuple[Plan, str]:
    state = known.state
    member = _minded(known, [errand.member])[0] if errand.text else known.member(errand.member)
    if (errand.verb and errand.text) or not (errand.place or errand.verb or errand.text):
        raise Refused("A request needs a `place`, or one of `verb` and `text`, or both.")
    verbs = [each.verb for each in plain_verbs(state, member.id)]
    if errand.verb and errand.verb not in verbs:
        raise Refused(f"A member can be asked to: {', '.join(verbs)}. Put anything else in `text`, for them to weigh.")
    place = known.place(errand.place) if errand.place else None
    deed = a.Choice(verb=errand.verb, roles=errand.roles, counts=errand.counts) if errand.verb else None
    words = [f"go to {definite(state.things[place])}"] if place else []
    if deed:  # The director's own names for things are not checked yet, so they stay out of every briefing.
        words.append(f"{deed.verb}{' something' if deed.roles else ''}")
    text = " and ".join([*words, f"do this: {errand.text}"]) if errand.text else f"{' and '.join(words)}."
    return Plan(member=member.id, place=place, deed=deed, in_words=bool(errand.text)), text
