"""An institution's directives. One binds a member, and moves nobody and nothing: that takes the member's own acts."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Account, Direct, Refused
from tablestage.runtime.kernel.frame import Frame, capitalised
from tablestage.runtime.kernel.life import Policy, Resolved
from tablestage.runtime.kernel.names import definite, indefinite
from tablestage.runtime.kernel.state import NOTHING_COMES
from tablestage.runtime.kernel.things import Commitment, Directed, Id, Offer, Resource, Subject

MOST_STANDING = 12  # For one member, from one institution. Each may reach a prompt.


def direct(frame: Frame, command: Direct) -> None:
    """An outside director's. While it goes on directing, the institution's own leader is not asked."""
    bind(frame, command)
    state, directive = frame.state, command.commitment.directive
    if directive and (council := state.councils.get(directive.by)):
        old, first = state.policies.get(council.name, Policy()), (command.priority,) if command.priority else ()
        ranking, in_force = (tuple(dict.fromkeys((*first, *each))) for each in (old.ranking, old.in_force))
        policy = Policy(ranking=ranking, in_force=in_force[: council.at_once], directed_at=state.clock)
        if policy != old:
            frame.emit(Resolved(council=council.name, policy=policy))


def first_among(institution: Subject, member: Id, text: str) -> Commitment:
    text = f"{capitalised(definite(institution))} asks you to put this first: {text}"
    return Commitment(kind="goal", who=member, text=text, directive=Directed(by=institution.id, kind="priority"))


def bind(frame: Frame, command: Direct) -> None:
    state, duty = frame.state, command.commitment
    if state.phase != "active":
        raise Refused("The story has ended.")
    if duty.directive is None or state.get(duty.directive.by, Subject).status == "retired":
        raise Refused(NOTHING_COMES)
    if duty.who not in state.get(duty.directive.by, Subject).members:
        raise Refused("An institution can direct only its own members.")
    if (member := state.get(duty.who, Subject)).status != "able":
        raise Refused(capitalised(f"{definite(member)} is in no state to do that."))
    held = (state.commitments[id] for id in state.minds[member.id].commitments)
    standing = [each for each in held if each.directive and each.directive.by == duty.directive.by]
    replaced = [each for each in standing if each.directive == duty.directive]
    if len(standing) - len(replaced) >= MOST_STANDING:
        raise Refused(capitalised(f"{definite(member)} already has {MOST_STANDING} directives to keep in mind."))
    frame.emit(*(e.Discharged(commitment=each.id, outcome="replaced") for each in replaced))
    frame.emit(e.Committed(commitment=duty.model_copy(update={"id": state.next_id()})))
    if command.offer:
        _stock(frame, member, command.offer)


def account(frame: Frame, command: Account) -> None:
    duty = frame.state.commitments.get(command.commitment)
    if duty is None or duty.directive is None or duty.discharged:
        raise Refused(NOTHING_COMES)
    frame.emit(e.Discharged(commitment=duty.id, outcome="failed" if command.reason else "done", reason=command.reason))


def _stock(frame: Frame, member: Subject, offer: Offer) -> None:
    state, goods = frame.state, frame.state.get(offer.gives, Resource)
    if offer.by != member.id or offer.to or state.get(offer.wants, Resource) == goods:
        raise Refused("That would be no trade at all.")
    if state.count(member.id, goods.id) < offer.count:
        raise Refused(capitalised(f"{definite(member)} isn't carrying {indefinite(goods, offer.count)}."))
    kept = (each for each in state.offers.get(member.id, ()) if each.to or each.gives != offer.gives)
    frame.emit(e.OffersSet(by=member.id, offers=(*kept, offer)))
