"""Turns a command into events or a refusal. The state that it is given never changes."""

from typing import assert_never

from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.acts import actor_of, perform
from tablestage.runtime.kernel.conditions import watches
from tablestage.runtime.kernel.conduct import withhold
from tablestage.runtime.kernel.correcting import correct
from tablestage.runtime.kernel.declaring import establish, introduce, teach
from tablestage.runtime.kernel.directing import account, direct
from tablestage.runtime.kernel.effects import bring_about
from tablestage.runtime.kernel.fates import RollNeeded
from tablestage.runtime.kernel.fights import muster
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.joining import join
from tablestage.runtime.kernel.living import enliven, follow_up, live
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.resolving import conclude, fate_of, goods_from, resolve, show_roll, stage_of
from tablestage.runtime.kernel.rounds import pass_turn, proceed
from tablestage.runtime.kernel.rulings import carry_out, stake
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Knowledge, Named, Resource, Subject
from tablestage.runtime.kernel.triggers import settle
from tablestage.runtime.kernel.updating.merging import update


def decide(state: State, command: c.Command) -> list[e.Event] | c.Refusal:
    frame = Frame(state.draft())
    try:
        if isinstance(command, c.Authored):
            _authorise(frame, command)
        _run(frame, command)
        settle(frame, state)
        if follow_up(frame):
            settle(frame, state)
        muster(frame, state)
    except c.Refused as refused:
        return refused.refusal
    return frame.events


def _authorise(frame: Frame, command: c.Authored) -> None:
    draft = frame.state.phase == "draft"
    if command.by == "seed" and not draft:
        raise c.Refused("Seeding is over once a world is active.")
    if command.by == "seed" and not command.source:
        raise c.Refused("Seeding must cite the note that this came from.")
    # Whatever the play agent does goes through stakes, where the caps are.
    if command.by not in (("play",) if isinstance(command, c.Stake | c.Consult) else ("seed", "operator")):
        raise c.Refused("That takes an authority that you don't hold.")
    if isinstance(command, c.Found | c.Activate) and not draft:
        raise c.Refused("This world is already active.")
    frame.emit(e.Authorised(by=command.by, source=command.source))


def _run(frame: Frame, command: c.Command) -> None:
    state = frame.state
    match command:
        case c.Act():
            perform(frame, command)
        case c.Think():
            frame.roles["actor"] = actor_of(state, command.actor).id
            frame.show([command.actor], Percept(kind="thought", roles=frame.mentions("", "actor"), text=command.text))
        case c.Stake():
            stake(frame, actor_of(state, command.actor).id, command.stakes)
        case c.Consult():
            frame.roles["actor"] = actor_of(state, command.actor).id
            carry_out(frame, command.effects, rolled=False)
        case c.Throw():
            _throw(frame, command)
        case c.Exchange():
            actor = actor_of(state, command.actor)
            owing = goods_from(state, command.coin, command.count)
            needed = RollNeeded(kind="change", stage=stage_of(state, actor.id), owing=owing)
            conclude(frame, resolve(frame, command, needed), actor.place)
        case c.Proceed():
            proceed(frame, command)
        case c.Pass():
            pass_turn(frame, command)
        case c.Direct():
            direct(frame, command)
        case c.Account():
            account(frame, command)
        case c.Enliven():
            enliven(frame, command.spring)
        case c.Live():
            live(frame, command)
        case c.Install():
            frame.emit(e.Gauged(gauge=command.gauge))
        case c.ReplaceSeed():
            frame.emit(e.SeedReplaced(revealed=command.revealed, seed_digest=command.seed_digest))
        case c.Found():
            frame.emit(e.Founded(campaign=command.campaign, seed_digest=command.seed_digest))
        case c.Introduce():
            introduce(frame, command.thing)
        case c.Establish():
            fact = establish(frame, command.fact.model_copy(update={"evidence": command.source}))
            teach(frame, list(command.known_by), fact, Knowledge(source="background"))
        case c.Bind():
            state.get(command.commitment.who, Subject)
            frame.emit(e.Committed(commitment=command.commitment.model_copy(update={"id": state.next_id()})))
        case c.Stock(offer=offer):
            state.get(offer.by, Subject), state.get(offer.gives, Resource), state.get(offer.wants, Resource)
            frame.emit(e.OffersSet(by=offer.by, offers=(*state.offers.get(offer.by, ()), offer)))
        case c.Define():
            frame.emit(e.Defined(affordance=command.affordance))
        case c.Specialise():
            if command.verb not in state.verbs:
                raise c.Refused(f"There is no verb {command.verb!r}.")
            frame.emit(e.Specialised(thing=state.get(command.thing, Named).id, verb=command.verb, cases=command.cases))
        case c.Arm(trigger=trigger):
            if trigger.name in state.triggers:
                raise c.Refused(f"There is already a trigger named {trigger.name!r}.")
            frame.emit(e.Armed(trigger=trigger, watches=tuple(dict.fromkeys(map(watches, trigger.when)))))
        case c.Decree():
            bring_about(frame, command.effects)
        case c.Activate():
            frame.emit(e.Activated())
        case c.Govern():
            frame.emit(e.Governed(governance=command.governance))
        case c.Update():
            update(frame, command)
        case c.CorrectFact() | c.CorrectPersona():
            correct(frame, command)
        case c.Join():
            join(frame, command)
        case c.Withhold():
            withhold(frame, command)
        case _:
            assert_never(command)


def _throw(frame: Frame, command: c.Throw) -> None:
    roller = actor_of(frame.state, command.actor).id
    resolution = fate_of(frame, command, RollNeeded(kind="notation", words=command.notation)).resolution
    for roll in resolution.rolls if resolution else ():
        show_roll(frame, roll.model_copy(update={"roller": roller, "private": command.private}))
