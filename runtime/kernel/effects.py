"""Turns effects into events. An effect that can't be brought about refuses the whole command."""

import itertools
from collections.abc import Iterable
from contextlib import suppress
from typing import assert_never

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.conditions import matching_offer
from tablestage.runtime.kernel.conduct import spare
from tablestage.runtime.kernel.declaring import establish, introduce, teach
from tablestage.runtime.kernel.equipping import equip, supply
from tablestage.runtime.kernel.frame import Frame, Unbound
from tablestage.runtime.kernel.names import numbered
from tablestage.runtime.kernel.offices import appoint, vacate
from tablestage.runtime.kernel.perception import sight_of
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.riding import travel
from tablestage.runtime.kernel.speech import gesture, speak
from tablestage.runtime.kernel.state import NOTHING_COMES
from tablestage.runtime.kernel.things import (
    MINUTES_A_DAY,
    Commitment,
    Fact,
    Id,
    Knowledge,
    Latched,
    Offer,
    Owed,
    Personality,
    Place,
    Resource,
    Route,
    Subject,
)

DEFAULT_WAIT = 10


def bring_about(frame: Frame, effects: Iterable[v.Effect]) -> None:
    for effect in effects:
        with suppress(Unbound):
            _effect(frame, effect)


def _effect(frame: Frame, effect: v.Effect) -> None:
    state, id = frame.state, frame.id
    if isinstance(effect, v.OWN_CHOICES) and (frame.act is None or frame.ruling):
        raise Refused("Nobody else can speak or choose for a subject.")
    if victim := _victim(effect):
        spare(frame, id(victim))
    match effect:
        case v.Move():
            frame.emit(e.Moved(who=_living(frame, effect.move), to=state.get(id(effect.to), Place).id))
        case v.Transfer():
            count = frame.count(effect.transfer, effect.count)
            _transfer(frame, id(effect.transfer), count, id(effect.source), id(effect.to))
        case v.Mint():
            _transfer(frame, id(effect.mint), frame.count(effect.mint, effect.count), None, id(effect.to))
        case v.Consume():
            _transfer(frame, id(effect.consume), frame.count(effect.consume, effect.count), id(effect.source), None)
        case v.SetLatch():
            latched = state.get(id(effect.latch), Latched)
            if latched.latch not in (None, effect.to):
                frame.emit(e.LatchSet(thing=latched.id, latch=effect.to))
        case v.SetFlag():
            frame.emit(e.FlagSet(flag=effect.flag, value=effect.to))
        case v.Reveal():
            _reveal(frame, id(effect.reveal), id(effect.to))
        case v.StateFact():
            teach(
                frame,
                [id(effect.to)],
                establish(frame, Fact(text=effect.state, standing="ruled")),
                Knowledge(source="found"),
            )
        case v.Declare():
            frame.roles["new"] = _declare(frame, effect)
        case v.Supply():
            supply(frame, id("actor"), effect.supply)
        case v.Afflict():
            frame.emit(e.OwedSet(owed=(*state.owed, Owed(who=_living(frame, effect.to), effect=effect.rules))))
        case v.Report():
            players = (each for each in _audience(frame, effect.to) if each in state.players)
            frame.show(players, Percept(kind="tool", wording=effect.tool, text=effect.report))
        case v.Retire():
            frame.emit(e.Retired(who=_living(frame, effect.retire), dead=effect.dead))
        case v.Advance():
            if (minutes := _minutes(frame, effect)) and not state.fight_of(frame.roles.get("actor")):
                frame.emit(e.TimePassed(minutes=minutes))
        case v.Grant(grant=verb, to=who) | v.Revoke(revoke=verb, source=who):
            if verb not in state.verbs:
                raise Refused(f"There is no verb {verb!r}.")
            frame.emit(e.Permitted(who=_living(frame, who), verb=verb, allowed=isinstance(effect, v.Grant)))
        case v.Appoint():
            appoint(frame, effect.to, _living(frame, effect.appoint))
        case v.Vacate():
            vacate(frame, effect.vacate)
        case v.Commit():
            commitment = Commitment(
                id=state.next_id(),
                kind=effect.kind,
                who=_living(frame, effect.who),
                text=frame.worded(effect.commit),
                to=id(effect.to) if effect.to else None,
                due=None if effect.within is None else state.clock + effect.within,
            )
            frame.emit(e.Committed(commitment=commitment))
        case v.Discharge():
            if (kept := state.commitments.get(id(effect.discharge))) and not kept.discharged:
                frame.emit(e.Discharged(commitment=kept.id))
        case v.Sway() if effect.over and state.get(id(effect.over), Subject).hostile:
            pass
        case v.Sway():
            because = frame.worded(effect.because)
            for swayed in (state.get(each, Subject) for each in _audience(frame, effect.sway)):
                if swayed.controller == "persona" and swayed.status != "retired":  # A player's feelings are their own.
                    frame.emit(e.Swayed(who=swayed.id, toward=id("actor"), by=effect.by, because=because))
        case v.Tell():
            frame.tell(_audience(frame, effect.to), effect.tell)
        case v.Describe():
            frame.show([id("actor")], Percept(kind="sight", sight=sight_of(state, id("actor"), id(effect.describe))))
        case v.Voice():
            assert frame.act is not None
            (speak if effect.voice == "speech" else gesture)(frame, frame.act)
        case v.Propose():
            _propose(frame, _living(frame, effect.propose))
        case v.Swap():
            _swap(frame, effect.swap)
        case v.Follow():
            leader = _living(frame, effect.follow)
            frame.emit(e.Followed(who=id("actor"), leader=None if leader == id("actor") else leader))
        case v.End():
            if state.phase == "active":
                frame.show(state.players, Percept(kind="ending", wording=effect.end, text=effect.text))
                frame.emit(e.Ended(ending=effect.end))
        case _:
            assert_never(effect)


def _victim(effect: v.Effect) -> str | None:
    """Whom the effect takes something from, or forces something on."""
    match effect:
        case v.Move(move=who) | v.Retire(retire=who) | v.Commit(who=who) | v.Afflict(to=who):
            return who
        case v.Transfer() | v.Consume() | v.Revoke():
            return effect.source
        case _:
            return None


def _living(frame: Frame, reference: str) -> Id:
    subject = frame.state.get(frame.id(reference), Subject)
    if subject.status == "retired":
        raise Refused(NOTHING_COMES)
    return subject.id


def _audience(frame: Frame, reference: str) -> list[Id]:
    if reference == "targets":
        return list(frame.act.targets if frame.act else ())
    if reference == "others":
        return frame.others() if frame.id("actor") else []
    if reference == "party":
        return [each.id for each in frame.state.party() if each.place == frame.here()]
    thing = frame.state.things[frame.id(reference)]
    return [each.id for each in frame.state.present(thing.id)] if isinstance(thing, Place) else [thing.id]


def _transfer(frame: Frame, what: Id, count: int, source: Id | None, to: Id | None) -> None:
    state = frame.state
    resource = state.get(what, Resource)
    if source and state.count(source, what) < count:
        raise Refused(NOTHING_COMES)
    if resource.latch and source is None and state.totals.get(what, 0) + count > 1:
        raise Refused(f"There can be only one {resource.name}, because it is a container.")
    if to is None and state.holdings.get(what):
        raise Refused("It isn't empty.")
    holder = state.things.get(to) if to else None
    if to and not isinstance(holder, Place | Subject) and not (isinstance(holder, Resource) and holder.latch):
        raise Refused("That can't hold anything.")
    if isinstance(holder, Resource) and resource.latch:
        raise Refused("One container won't go inside another.")
    if isinstance(holder, Subject) and holder.status == "retired":
        raise Refused(NOTHING_COMES)
    frame.emit(e.Transferred(resource=what, count=count, source=source, to=to))


def _reveal(frame: Frame, fact: Id, to: Id) -> None:
    if fact not in frame.state.facts:
        raise Refused(NOTHING_COMES)
    pupils = teach(frame, [to], fact, Knowledge(source="found"))
    frame.show(pupils, Percept(kind="discovery", text=frame.state.facts[fact].text))


def _declare(frame: Frame, new: v.Declare) -> Id:
    here, name, description = frame.id("here"), new.name, new.description
    if new.declare == "thing":
        return introduce(frame, Resource(name=name, description=description, invented=True, value=1))
    if new.declare != "place":
        return _subject(frame, new)
    parent = frame.state.get(here, Place).parent
    place = introduce(frame, Place(name=name, description=description, invented=True, parent=parent))
    introduce(frame, Route(name="", ends=(here, place), invented=True, minutes=2))
    return place


def _subject(frame: Frame, new: v.Declare) -> Id:
    state, fields = frame.state, new.model_dump(include={"name", "description", "pronoun", "hostile", "stat_block_ref"})
    if new.declare == "creature":
        names = (numbered(new.name, number) if number > 1 else new.name for number in itertools.count(1))
        name = next(each for each in names if not state.named("subject", each))
        fields |= {"name": name, "controller": "rule", "pronoun": "it"}
    else:
        fields |= {"personality": Personality(character=new.description), "proper": new.name[:1].isupper()}
    fresh = state.next_id()
    id = introduce(frame, Subject(invented=True, place=frame.id("here"), **fields))
    if new.build and id == fresh:
        equip(frame, id, new.build)
    return id


def _minutes(frame: Frame, effect: v.Advance) -> int:
    if effect.advance == "travel":
        return travel(frame, frame.state.get(frame.id("door"), Route))
    if effect.advance != "chosen":
        return effect.advance
    minutes = frame.act.minutes if frame.act and frame.act.minutes is not None else DEFAULT_WAIT
    if not 0 < minutes <= MINUTES_A_DAY:
        raise Refused("You can wait from a minute to a day at a time.")
    return minutes


def _propose(frame: Frame, partner: Id) -> None:
    actor = frame.id("actor")
    gives, wants = frame.id("payment"), frame.id("goods")
    offer = Offer(
        by=actor, to=partner, gives=gives, count=frame.count("payment"), wants=wants, price=frame.count("goods")
    )
    kept = (old for old in frame.state.offers.get(actor, ()) if old.to != partner)
    frame.emit(e.OffersSet(by=actor, offers=(*kept, offer)))


def _swap(frame: Frame, partner: str) -> None:
    offer = matching_offer(frame, partner)
    if offer is None:
        raise Refused("They have not agreed to that.")
    _transfer(frame, offer.wants, frame.count("payment"), frame.id("actor"), offer.by)
    _transfer(frame, offer.gives, frame.count("goods"), offer.by, frame.id("actor"))
    if offer.to:
        frame.emit(e.OffersSet(by=offer.by, offers=tuple(old for old in frame.state.offers[offer.by] if old != offer)))
