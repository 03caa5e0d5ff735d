"""Brings in what has an id (places, ways, things, people, facts and goals), and then the rest."""

from collections.abc import Collection
from dataclasses import replace

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Refused, Update
from tablestage.runtime.kernel.declaring import teach
from tablestage.runtime.kernel.editions import renumbered
from tablestage.runtime.kernel.frame import Frame, capitalised
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.things import Commitment, Fact, Id, Knowledge, Latched, Resource, Route, Subject, Thing
from tablestage.runtime.kernel.updating.goods import restock
from tablestage.runtime.kernel.updating.ledger import CHANGED_SINCE, STAYS, Ledger
from tablestage.runtime.kernel.updating.pairing import pair
from tablestage.runtime.kernel.updating.rules import rewire
from tablestage.runtime.kernel.updating.springs import reanimate

# A field that is not listed is named in the preview, and left as it is.
_OF_THINGS = (
    "name", "aliases", "proper", "description", "notes", "parent", "latch", "key", "locked_hint", "sturdy", "ends",
    "minutes", "direction", "plural", "portable", "concealed", "value", "stats", "role", "pronoun", "personality",
    "place", "hostile", "stat_block_ref", "sheet", "members", "store",
)  # fmt: skip
_OF_FACTS = ("text", "about", "secret", "found_at", "difficulty")
_OF_GOALS = ("text", "kind", "urgency", "due")
_OF_CAMPAIGNS = ("title", "brief", "opening", "notes", "tone", "outfit", "rulings")
_HELD_OF_CAMPAIGNS = {"governance": "the rules of conduct are set in the panel", "opens_at": "the story has begun"}


def update(frame: Frame, command: Update) -> Ledger:
    state, base = frame.state, command.base
    if command.pack.campaign.pack != state.campaign.pack:
        raise Refused(f"It was made from the pack {state.campaign.pack!r}, not {command.pack.campaign.pack!r}.")
    if state.phase == "ended":
        raise Refused("Its story has ended. Fork it from an earlier turn, and update the fork.")
    pack = renumbered(command.pack, pair(state, base, command.pack))
    ledger, made = Ledger(frame, base, pack), pack.made()
    added = {id for id in made if int(id[1:]) > state.made}
    for each in (each for id, each in made.items() if id in added):
        _add(ledger, each)
    ledger.brought += [f"Add the {ledger.called(id)}." for id in made if id in added]
    for id, each in made.items():
        if id not in added:
            _edit(ledger, each, command.played)
    _claim_names(ledger)
    _share(ledger, added)
    sides = base.campaign, pack.campaign, state.campaign
    if (campaign := ledger.merged("campaign", sides, _OF_CAMPAIGNS, _HELD_OF_CAMPAIGNS)) != state.campaign:
        frame.emit(e.Amended(campaign=campaign))
    parts = {"goods": restock(ledger, added), **rewire(ledger), **reanimate(ledger)}
    ledger.left += [f"The {ledger.called(id)} stays: {STAYS}." for id in base.made() if id not in made]
    ids = base.campaign.ids | pack.campaign.ids
    if ids != base.campaign.ids and not ledger.brought:
        ledger.brought.append("Record the pack's ids, so that a later rename can be told from something new.")
    if ledger.brought:
        for part in ("things", "facts", "goals", "sources", "knowers"):
            parts[part] = getattr(base, part) | getattr(pack, part)
        keys = {id: key for key, id in ids.items()} | {id: key for key, id in pack.campaign.ids.items()}
        parts["campaign"] = pack.campaign.model_copy(update={"ids": {key: id for id, key in keys.items()}})
        frame.emit(e.Updated(edition=pack.model_copy(update=parts)))
    return replace(ledger, left=list(dict.fromkeys(map(capitalised, ledger.left))))


def _add(ledger: Ledger, new: Thing | Fact | Commitment) -> None:
    if isinstance(new, Fact):
        ledger.frame.emit(e.Established(fact=new))
    elif isinstance(new, Commitment):
        ledger.frame.emit(e.Committed(commitment=new.model_copy(update={"due": _due(ledger, new)})))
    else:
        ledger.frame.emit(e.Declared(thing=new))


def _due(ledger: Ledger, goal: Commitment) -> int | None:
    """Its time runs from now, or it would be overdue as it arrived."""
    return None if goal.due is None else goal.due - ledger.pack.campaign.opens_at + ledger.frame.state.clock


def _edit(ledger: Ledger, new: Thing | Fact | Commitment, played: Collection[Id]) -> None:
    frame, base, called = ledger.frame, ledger.base, ledger.called(new.id)
    if isinstance(new, Fact):
        known = frame.state.facts[new.id]
        if (fact := ledger.merged(called, (base.facts[new.id], new, known), _OF_FACTS)) != known:
            frame.emit(e.Amended(fact=fact))
    elif isinstance(new, Commitment):
        old, now = base.goals[new.id], frame.state.commitments[new.id]
        if old.due is not None and now.due is not None and new.due is not None:  # As long after it was set as is said.
            within = new.due - ledger.pack.campaign.opens_at - (old.due - base.campaign.opens_at)
            old, new = old.model_copy(update={"due": now.due}), new.model_copy(update={"due": now.due + within})
        elif old.due != new.due:
            old, new = old.model_copy(update={"due": now.due}), new.model_copy(update={"due": _due(ledger, new)})
        over = dict.fromkeys(_OF_GOALS if now.discharged else (), "it is over")
        if (goal := ledger.merged(called, (old, new, now), _OF_GOALS, over)) != now:
            frame.emit(e.Amended(commitment=goal))
    else:
        found = frame.state.things[new.id]
        written = base.things.get(new.id) or _blank(found)
        if new.id not in base.things:
            ledger.brought.append(f"Take the {called}, which play has made, for the pack's.")
        held = _held(ledger, found, new, played)
        if (thing := ledger.merged(called, (written, new, found), _OF_THINGS, held)) != found:
            frame.emit(e.Amended(thing=thing))


def _blank(thing: Thing) -> Thing:
    """So the pack fills in only what play has left unsaid."""
    return type(thing).model_validate(thing.model_dump(include={"name", "ends", "controller"}))


def _held(ledger: Ledger, now: Thing, new: Thing, played: Collection[Id]) -> dict[str, str]:
    """The fields that are play's, though they may read as they did at the start."""
    state = ledger.frame.state
    if now.id in state.players:
        return dict.fromkeys(Subject.model_fields, "a player's character is their own")
    held = dict.fromkeys(("place", "latch") if now.id in played else (), CHANGED_SINCE)
    if isinstance(now, Resource) and isinstance(new, Latched) and (now.latch is None) != (new.latch is None):
        held["latch"] = "a thing can't start or stop being a container"
    if isinstance(now, Subject):
        held |= dict.fromkeys(("sheet", "stat_block_ref") if now.standing else (), "the rules have made their sheet")
        held |= dict.fromkeys(("place", "hostile") if state.fight_of(now.id) else (), "they are in a fight")
        if now.status == "retired":
            held |= dict.fromkeys(Subject.model_fields, "they have left the story")
        elif isinstance(new, Subject) and new.status == "retired":
            held |= dict.fromkeys(("place", "status", "dead"), "only play retires someone")
    return held


def _claim_names(ledger: Ledger) -> None:
    state, seen = ledger.frame.state, dict[tuple[str, str], Thing]()
    for thing in (each for each in list(state.things.values()) if not isinstance(each, Route)):
        twin = seen.setdefault((thing.kind, name_key(thing.name)), thing)
        fresh = [each for each in (thing, twin) if _is_newly_named(ledger, each)]
        if twin is not thing and fresh:
            raise Refused(f"The world already has another {ledger.called(fresh[0].id)}. Rename the one in the pack.")
        if fresh and state.named(thing.kind, thing.name) != thing.id:
            ledger.frame.emit(e.Amended(thing=thing))  # The name was something else's, which has been renamed.


def _is_newly_named(ledger: Ledger, thing: Thing) -> bool:
    old, new = ledger.base.things.get(thing.id), ledger.pack.things.get(thing.id)
    return new is not None and new.name == thing.name and (old is None or old.name != thing.name)


def _share(ledger: Ledger, added: set[Id]) -> None:
    """Who knows the new facts. What is written for the pack's player is for the whole party."""
    frame, state = ledger.frame, ledger.frame.state
    party = [each.id for each in state.party()]
    for fact in ledger.pack.facts:
        old, new = ledger.base.knowers.get(fact, ()), ledger.pack.knowers.get(fact, ())
        pupils = [each for id in new if id not in old for each in (party if id in state.players else [id])]
        if (taught := teach(frame, pupils, fact, Knowledge(source="background"))) and fact not in added:
            ledger.brought.append(f"Let {', '.join(map(ledger.name, taught))} know the {ledger.called(fact)}.")
        forgetful = (ledger.name(id) for id in old if id not in new)
        ledger.left += [f"{name} still knows the {ledger.called(fact)}: nobody forgets." for name in forgetful]
    for goal in (state.commitments[id] for id in ledger.pack.goals if id in added):
        for who in (id for id in party if goal.who in state.players and id != goal.who):
            frame.emit(e.Committed(commitment=goal.model_copy(update={"id": state.next_id(), "who": who})))
