"""Folds one event into the state. Replay runs this alone, so it never checks or decides anything."""

from typing import Any, assert_never

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import life
from tablestage.runtime.kernel.agenda import fold
from tablestage.runtime.kernel.amended import amend
from tablestage.runtime.kernel.boards import Board
from tablestage.runtime.kernel.glimpses import look_back, take_stock
from tablestage.runtime.kernel.names import head_of, name_key
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.state import FIRST_FREE_ROLL, Attitude, Mind, Remembered, State
from tablestage.runtime.kernel.things import Commitment, Id, Personality, Route, Subject, Thing

RECENT_PERCEPTS = 96
LONGEST_REMEMBERED = 600
FOCUS = 6
CERTAINTIES = 100
MOST_REGARD = 5
PAST_DIRECTIVES = 32
LONG_WAIT = 4  # Acts by the others, after which a player is due the spotlight.


def apply(state: State, event: e.Event) -> None:
    match event:
        case e.Authorised() | e.Rewound():
            pass
        case e.Updated():
            pass
        case e.Amended():
            amend(state, event)
        case e.Founded():
            state.campaign, state.seed_digest = event.campaign, event.seed_digest
            state.clock = event.campaign.opens_at
        case e.Activated():
            state.phase = "active"
            take_stock(state)
        case e.Ended():
            state.phase, state.ending = "ended", event.ending
        case e.Declared():
            _declare(state, event.thing)
        case e.Established(fact=fact):
            state.made += 1
            state.facts[fact.id] = fact
            if fact.found_at:
                state.findable[fact.found_at] = (*state.findable.get(fact.found_at, ()), fact.id)
        case e.Learned():
            for who in event.who:
                state.knowledge[who][event.fact] = event.knowledge
                if state.facts[event.fact].speaker is None:
                    state.certainties[who] = (*state.certainties.get(who, ())[1 - CERTAINTIES :], event.fact)
        case e.Committed(commitment=new):
            _commit(state, new)
        case e.Discharged():
            ending = {"discharged": True, "outcome": event.outcome, "reason": event.reason}
            done = state.commitments[event.commitment].model_copy(update=ending)
            state.commitments[done.id] = done
            _mind(state, done.who, commitments=tuple(id for id in state.minds[done.who].commitments if id != done.id))
        case e.Defined():
            state.verbs[event.affordance.verb] = event.affordance
        case e.Gauged():
            state.gauges[event.gauge.name] = event.gauge
        case e.Specialised():
            state.cases[event.thing] = state.cases.get(event.thing, {}) | {event.verb: event.cases}
        case e.Permitted():
            _mind(state, event.who, permits=state.minds[event.who].permits | {event.verb: event.allowed})
        case e.Armed():
            state.triggers[event.trigger.name] = event.trigger
            for key in event.watches:
                state.watchers[key] = (*state.watchers.get(key, ()), event.trigger.name)
        case e.Fired():
            state.fired[event.trigger] = True
        case e.Acted():
            _attend(state, event.actor, *event.roles.values())
            for other in event.roles.values():
                if other in state.minds and other != event.actor:
                    _attend(state, other, event.actor, *(id for id in event.roles.values() if id != other))
            _spotlight(state, event)
            state.lived = 0 if event.actor in state.players else state.lived
        case e.Perceived():
            for witness in event.witnesses:
                _remember(state, witness, event.percept)
        case e.Moved():
            look_back(state, event.who)
            _leave(state, event.who)
            _change(state, event.who, place=event.to)
            state.occupants[event.to] = (*state.occupants.get(event.to, ()), event.who)
        case e.Transferred():
            _transfer(state, event)
        case e.LatchSet():
            _change(state, event.thing, latch=event.latch)
        case e.FlagSet():
            state.flags[event.flag] = event.value
        case e.OffersSet():
            state.offers[event.by] = event.offers
        case e.Swayed():
            attitudes = state.minds[event.who].attitudes
            old = attitudes.get(event.toward, Attitude())
            regard = max(-MOST_REGARD, min(MOST_REGARD, old.regard + event.by))
            new_view = old.model_copy(update={"regard": regard, "grudge" if event.by < 0 else "favour": event.because})
            _mind(state, event.who, attitudes=attitudes | {event.toward: new_view})
        case e.Followed():
            _mind(state, event.who, leader=event.leader)
        case e.TimePassed():
            state.clock, state.lived = state.clock + event.minutes, 0
        case e.Staked():
            _mind(state, event.actor, stakes=event.stakes)
        case e.Ruled():
            today = state.ruled_today()
            spent = {"operations": today.operations + event.operations, "goods": today.goods + event.goods}
            state.ruled = today.model_copy(update=spent)
            _mind(state, event.actor, stakes=None)
        case e.Rolled():
            state.rolls += 1
            state.free_rolls += event.fate.number >= FIRST_FREE_ROLL
        case e.SheetSet():
            version = state.get(event.who, Subject).sheet_version + 1
            _change(state, event.who, sheet=event.sheet, sheet_version=version, status="down" if event.down else "able")
            if event.standing:
                _change(
                    state,
                    event.who,
                    standing=event.standing,
                    standing_at=state.clock,
                    dead=event.standing.state == "dead",
                )
        case e.RulesChosen():
            state.engine = event.engine
        case e.OwedSet():
            state.owed = event.owed
        case e.FightSet():
            others = (fight for fight in state.fights if fight.place != event.place)
            state.fights = (*others, event.fight) if event.fight else tuple(others)
            if event.fight is None and event.place in state.boards:
                state.boards[event.place] = None
        case e.BoardSet():
            _set_board(state, event)
        case e.SeedReplaced():
            state.revealed, state.seed_digest = (*state.revealed, event.revealed), event.seed_digest
            state.seeded_at = state.rolls
        case e.Retired():
            if not event.dead:
                _leave(state, event.who)
                _change(state, event.who, place=None)
            _change(state, event.who, status="retired", dead=event.dead)
        case e.Governed():
            state.campaign = state.campaign.model_copy(update={"governance": event.governance})
        case e.Recast():
            _change(state, event.who, **dict(event.character), aliases=(), proper=True)
            _change(state, event.who, controller="agent" if event.by_agent else "human")
            state.names[f"subject:{name_key(event.character.name)}"] = event.who
        case e.Withheld():
            _withhold(state, event)
        case life.Enlivened() | life.Lived() | life.Scheduled() | life.Appointed() | life.Resolved():
            fold(state, event)
        case _:
            assert_never(event)


def _declare(state: State, thing: Thing) -> None:
    state.made += 1
    state.things[thing.id] = thing
    if isinstance(thing, Route):  # A route is known by its ends: every house may have a "front door".
        for end in thing.ends:
            state.routes[end] = (*state.routes.get(end, ()), thing.id)
        return
    for name in (thing.name, *thing.aliases):
        state.names.setdefault(f"{thing.kind}:{name_key(name)}", thing.id)
    if not thing.invented:
        state.names.setdefault(f"{thing.kind} like:{head_of(thing.name)}", thing.id)
    if isinstance(thing, Subject):
        state.minds[thing.id] = Mind()
        state.knowledge[thing.id] = {}
        for member in thing.members:
            state.employers[member] = (*state.employers.get(member, ()), thing.id)
        if thing.place:
            state.occupants[thing.place] = (*state.occupants.get(thing.place, ()), thing.id)
        if thing.controller in ("human", "agent"):
            state.players = (*state.players, thing.id)


def _commit(state: State, new: Commitment) -> None:
    state.made += 1
    state.commitments[new.id] = new
    held, leads = state.minds[new.who].commitments, new.directive and new.kind == "goal"
    _mind(state, new.who, commitments=(new.id, *held) if leads else (*held, new.id))  # A briefing takes the first few.
    if new.directive:
        issued = state.directives.get(new.directive.by, ())
        older = (id for id in issued[:-PAST_DIRECTIVES] if not state.commitments[id].discharged)
        state.directives[new.directive.by] = (*older, *issued[-PAST_DIRECTIVES:], new.id)


def _set_board(state: State, event: e.BoardSet) -> None:
    old = Board(plan=event.plan) if event.plan else state.boards[event.place]
    assert old is not None
    tokens = {id: token for id, token in (old.tokens | event.tokens).items() if token}
    changes = {"tokens": tokens, "explored": old.explored | event.explored, "met": old.met | event.met}
    state.boards[event.place] = old.model_copy(update=changes)


def _change(state: State, id: Id, **fields: Any) -> None:
    state.things[id] = state.things[id].model_copy(update=fields)


def _mind(state: State, id: Id, **fields: Any) -> None:
    state.minds[id] = state.minds[id].model_copy(update=fields)


def _leave(state: State, who: Id) -> None:
    if place := state.get(who, Subject).place:
        state.occupants[place] = tuple(id for id in state.occupants[place] if id != who)


def _attend(state: State, who: Id, *things: Id) -> None:
    _mind(state, who, focus=tuple(dict.fromkeys((*things, *state.minds[who].focus)))[:FOCUS])


def _spotlight(state: State, act: e.Acted) -> None:
    for player in state.players:
        if player == act.actor:
            _mind(state, player, waited=0, prompted=False)
        elif player in act.roles.values():
            _mind(state, player, prompted=state.minds[player].waited >= LONG_WAIT)
        elif act.actor in state.players:
            _mind(state, player, waited=state.minds[player].waited + 1)


def _withhold(state: State, event: e.Withheld) -> None:
    for who, offsets in event.memories.items():
        _mind(state, who, recent=tuple(each for each in state.minds[who].recent if each.offset not in offsets))
    for fact in event.facts:
        state.withheld[fact] = True
    for who, toward in event.reasons:
        attitudes = state.minds[who].attitudes
        _mind(state, who, attitudes=attitudes | {toward: Attitude(regard=attitudes.get(toward, Attitude()).regard)})
    for thing in event.descriptions:
        _change(state, thing, description="")
        if thing in state.minds:
            _change(state, thing, personality=Personality())


def _remember(state: State, who: Id, percept: Percept) -> None:
    mind = state.minds[who]
    if percept.sight:
        percept = percept.model_copy(update={"sight": percept.sight.model_copy(update={"things": (), "offers": ()})})
    size = len(percept.wording) + len(percept.text) + (len(percept.sight.description) if percept.sight else 0)
    recent = (*mind.recent[1 - RECENT_PERCEPTS :], Remembered(offset=mind.perceived, percept=percept))
    _mind(state, who, recent=recent, perceived=mind.perceived + 30 + min(size, LONGEST_REMEMBERED))


def _transfer(state: State, event: e.Transferred) -> None:
    for holder, change in ((event.source, -event.count), (event.to, event.count)):
        if holder is None:
            state.totals[event.resource] = state.totals.get(event.resource, 0) - change
        else:
            held = state.holdings.get(holder, {}) | {event.resource: state.count(holder, event.resource) + change}
            state.holdings[holder] = {resource: count for resource, count in held.items() if count}
