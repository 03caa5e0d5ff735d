"""A subject exercising an affordance. One definition checks an act, lists what can be tried, and words the refusal."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.affordances import Affordance, Case, Group, Outcome
from tablestage.runtime.kernel.chance import by_chance, victims_of
from tablestage.runtime.kernel.commands import Act, Refused
from tablestage.runtime.kernel.conditions import all_hold, failures
from tablestage.runtime.kernel.effects import bring_about
from tablestage.runtime.kernel.fights import BY_RULES, engage, hold_fast, out_of_turn, spend
from tablestage.runtime.kernel.frame import Frame, capitalised
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.striding import manoeuvre
from tablestage.runtime.kernel.things import Id, Latched, Subject

# Goods may be named wherever they are: the verb's conditions then say why "give" needs them in hand.
GOODS: frozenset[Group] = frozenset(("carried", "lying", "held", "wares"))


def fits(seen: Seen, among: tuple[Group, ...]) -> bool:
    """Whether it is the kind of thing that a role takes."""
    return any(group in among or (group in GOODS and not GOODS.isdisjoint(among)) for group in seen.groups)


def actor_of(state: State, id: Id) -> Subject:
    actor = state.get(id, Subject)
    if state.phase != "active":
        raise Refused("The story has ended." if state.phase == "ended" else "This world is still a draft.")
    if actor.status == "retired":
        raise Refused("Your part in this story is over.")
    if actor.place is None:
        raise Refused("You are nowhere yet.")
    return actor


def verbs_known(state: State, who: Id) -> list[Affordance]:
    return [each for each in state.verbs.values() if state.minds[who].permits.get(each.verb, not each.restricted)]


def verbs_of(state: State, who: Id) -> list[Affordance]:
    subject = state.get(who, Subject)
    able = subject.status == "able" and not (subject.standing and subject.standing.cannot_act)
    return [each for each in verbs_known(state, who) if able or each.while_down]


def options(state: State, who: Id) -> Iterator[Act]:
    """The acts whose preconditions hold, binding required roles only."""
    scene = scene_of(state, who)
    # The rules list their own actions.
    for affordance in (each for each in verbs_of(state, who) if not (each.check and each.check.kind == "action")):
        required = {name: role for name, role in affordance.roles.items() if not role.optional}
        for ids in product(*(dict.fromkeys(s.id for s in scene.group(*role.among)) for role in required.values())):
            act = Act(actor=who, verb=affordance.verb, roles=dict(zip(required, ids, strict=True)))
            with suppress(Refused):
                _checked(Frame(state), act, scene)
                yield act


def perform(frame: Frame, act: Act, *, following: bool = False) -> None:
    state = frame.state
    origin = actor_of(state, act.actor).place
    cases = _checked(frame, act, scene_of(state, act.actor), in_turn=following and act.actor not in state.players)
    frame.emit(e.Acted(actor=act.actor, verb=act.verb, roles=act.roles))
    if manoeuvre(frame, act):
        return
    outcomes: list[Outcome] = [*cases]
    conclude = None
    chancy = next((case for case in reversed(cases) if case.bands or case.check), None)
    if (victims := victims_of(act, chancy)) and state.fight_at(origin) and not state.fight_of(act.actor):
        engage(frame, act.actor, victims)  # The blow itself waits for their turn.
        frame.tell([act.actor], "You join the fight.")
        frame.tell(frame.others(), "{actor} joins the fight.")
        return
    if chancy:
        outcome, conclude = by_chance(frame, act, chancy)
        outcomes.append(outcome)
    if wording := next((outcome.wording for outcome in reversed(outcomes) if outcome.wording), None):
        unseen = frame.lot is not None  # Off screen there may be no onlooker, and the chronicle needs their words.
        frame.tell([act.actor], wording.actor, wording.others if act.actor in state.players or unseen else "")
        frame.tell(frame.others(), wording.others)
    for outcome in outcomes:
        bring_about(frame, outcome.effects)
    if conclude:
        conclude()
    by_rules = chancy and chancy.check and chancy.check.kind in BY_RULES
    if state.verbs[act.verb].in_fight in ("action", "last") and not by_rules:
        spend(frame, act.actor)
    if state.get(act.actor, Subject).place != origin:
        hold_fast(state, act.actor)
        if not following:
            _lead(frame, act, origin)


def _lead(frame: Frame, act: Act, origin: Id | None) -> None:
    """Whoever chose to follow the actor tries the same act. To set off on one's own is to stop following."""
    if frame.state.minds[act.actor].leader:
        frame.emit(e.Followed(who=act.actor, leader=None))
    for follower in frame.state.present(origin):
        if frame.state.minds[follower.id].leader == act.actor:
            behind = Frame(frame.state.draft())
            with suppress(Refused):
                perform(behind, Act(actor=follower.id, verb=act.verb, roles=act.roles), following=True)
                frame.emit(*(event for event in behind.events if not isinstance(event, e.TimePassed)))


def _checked(frame: Frame, act: Act, scene: Scene, *, in_turn: bool = False) -> list[Case]:
    """Binds the frame to the act, and returns the cases that apply."""
    state = frame.state
    affordance = next((each for each in verbs_of(state, act.actor) if each.verb == act.verb), None)
    if affordance is None:
        known = any(each.verb == act.verb for each in verbs_known(state, act.actor))
        raise Refused("You are in no state to do that." if known else "That isn't something you can do.")
    if not in_turn and (early := out_of_turn(state, act.actor, affordance)):
        raise Refused(early)
    if reasons := list(_misbound(affordance, act, scene)):
        raise Refused(*dict.fromkeys(reasons))
    frame.act, frame.roles = act, _derived(state, act, scene) | act.roles
    special = (case for id in act.roles.values() for case in state.cases.get(id, {}).get(act.verb, ()))
    firsts = (next((c for c in group if all_hold(frame, c.when)), None) for group in (affordance.cases, special))
    cases = [affordance, *(case for case in firsts if case)]
    if reasons := failures(frame, (condition for case in cases for condition in case.requires)):
        raise Refused(*reasons)
    if affordance.otherwise and len(cases) == 1:
        raise Refused(capitalised(frame.worded(affordance.otherwise)))
    return cases


def _misbound(affordance: Affordance, act: Act, scene: Scene) -> Iterator[str]:
    if not act.roles.keys() <= affordance.roles.keys() or any(count < 1 for count in act.counts.values()):
        yield f"That isn't a way to {affordance.verb}."
    for name, role in affordance.roles.items():
        if name not in act.roles:
            if not role.optional:
                yield role.ask or f"Name the {name}."
        elif "carried" in role.among and any(offer.wants.id == act.roles[name] for offer in scene.offers):
            continue  # A price is on show, and the verb's conditions say whether the actor can pay it.
        elif not (views := [seen for seen in scene.things if seen.id == act.roles[name]]):
            yield "That isn't here."  # Naming it would tell the actor that it exists.
        elif not any(fits(seen, role.among) for seen in views):
            dead = "bodies" in views[0].groups
            yield f"{views[0].name} is dead." if dead else f"You can't {affordance.verb} {views[0].the}."


def _derived(state: State, act: Act, scene: Scene) -> dict[str, Id]:
    here, bound = scene.of.id, list(act.roles.values())
    roles = {"actor": act.actor, "origin": here} | ({"target": act.targets[0]} if act.targets else {})
    for id in bound:
        if route := state.route(here, id):
            roles.setdefault("door", route.id)
    if bound and (lying := next((seen for seen in scene.group("lying") if seen.id == bound[0]), None)):
        roles["holder"] = lying.within.id if lying.within else here
    for lock in (state.get(seen.id, Latched) for seen in scene.group("closable")):
        if lock.latch == "locked" and lock.key and state.count(act.actor, lock.key):
            if lock.id in (*bound, roles.get("door")):
                roles["key"] = lock.key
            if lock.key in bound and (len(bound) == 1 or lock.id in bound):
                roles.setdefault("lock", lock.id)
    return roles
