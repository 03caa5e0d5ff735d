"""A world's state. Only `apply` writes to it, by replacing a table's values; no key is ever removed."""

import copy
from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass, field, fields
from typing import Literal, TypeVar

from tablestage.runtime.kernel import life
from tablestage.runtime.kernel.affordances import Affordance, Case, Stakes, Trigger
from tablestage.runtime.kernel.boards import Board
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.gauges import Gauge
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.things import (
    MINUTES_A_DAY,
    Campaign,
    Commitment,
    Fact,
    Fight,
    FlagValue,
    Frozen,
    Glimpse,
    Id,
    Knowledge,
    Named,
    Offer,
    Owed,
    Place,
    Route,
    Subject,
    Thing,
)

T = TypeVar("T", bound=Named)
Table = MutableMapping

FIRST_FREE_ROLL = 10**9
NOTHING_COMES = "Nothing comes of that."


class Attitude(Frozen):
    regard: int = 0
    grudge: str = ""
    favour: str = ""


class Remembered(Frozen):
    offset: int  # How much this subject had perceived before it, in characters. Prompt windows are cut by this.
    percept: Percept


class Mind(Frozen):
    recent: tuple[Remembered, ...] = ()
    perceived: int = 0
    focus: tuple[Id, ...] = ()
    attitudes: dict[Id, Attitude] = {}
    commitments: tuple[Id, ...] = ()
    permits: dict[str, bool] = {}
    leader: Id | None = None
    stakes: Stakes | None = None
    waited: int = 0  # For a player: how many times the others have acted since they did.
    prompted: bool = False  # Whether someone has turned to them in that time.


class RulingsToday(Frozen):
    day: int = 0
    operations: int = 0
    goods: int = 0


@dataclass
class State:
    campaign: Campaign = field(default_factory=Campaign)
    phase: Literal["draft", "active", "ended"] = "draft"
    ending: str | None = None
    seed_digest: str = ""
    clock: int = 0
    made: int = 0  # How many ids there are.
    rolls: int = 0
    free_rolls: int = 0  # Those of them that decided nothing.
    revealed: tuple[str, ...] = ()  # The dice seeds of past evenings.
    seeded_at: int = 0  # How many rolls there had been when the present seed came into use.
    engine: str = ""
    fights: tuple[Fight, ...] = ()
    owed: tuple[Owed, ...] = ()
    ruled: RulingsToday = field(default_factory=RulingsToday)
    players: tuple[Id, ...] = ()
    things: Table[Id, Thing] = field(default_factory=dict)
    names: Table[str, Id] = field(default_factory=dict)
    occupants: Table[Id, tuple[Id, ...]] = field(default_factory=dict)
    routes: Table[Id, tuple[Id, ...]] = field(default_factory=dict)
    holdings: Table[Id, dict[Id, int]] = field(default_factory=dict)
    totals: Table[Id, int] = field(default_factory=dict)
    offers: Table[Id, tuple[Offer, ...]] = field(default_factory=dict)
    facts: Table[Id, Fact] = field(default_factory=dict)
    findable: Table[Id, tuple[Id, ...]] = field(default_factory=dict)
    knowledge: Table[Id, Table[Id, Knowledge]] = field(default_factory=dict)
    commitments: Table[Id, Commitment] = field(default_factory=dict)
    minds: Table[Id, Mind] = field(default_factory=dict)
    flags: Table[str, FlagValue] = field(default_factory=dict)
    verbs: Table[str, Affordance] = field(default_factory=dict)
    cases: Table[Id, dict[str, tuple[Case, ...]]] = field(default_factory=dict)
    triggers: Table[str, Trigger] = field(default_factory=dict)
    watchers: Table[str, tuple[str, ...]] = field(default_factory=dict)
    fired: Table[str, bool] = field(default_factory=dict)
    withheld: Table[Id, bool] = field(default_factory=dict)  # Facts that no prompt or recap may repeat.
    boards: Table[Id, Board | None] = field(default_factory=dict)  # By place, while it has a fight.
    gauges: Table[str, Gauge] = field(default_factory=dict)
    employers: Table[Id, tuple[Id, ...]] = field(default_factory=dict)  # By member, their institutions.
    directives: Table[Id, tuple[Id, ...]] = field(default_factory=dict)  # By institution: the open, and the latest.
    agenda: Table[int, tuple[int, str]] = field(default_factory=dict)  # A heap: when each pursuit or council is due.
    planned: int = 0  # How much of that is in use.
    lived: int = 0  # The agenda's steps since a player acted or the clock moved.
    slots: Table[str, life.Slot | None] = field(default_factory=dict)
    busy: Table[Id, str] = field(default_factory=dict)  # By subject, the pursuit that they are in the middle of.
    pursuits: Table[str, life.Pursuit] = field(default_factory=dict)
    councils: Table[str, life.Council] = field(default_factory=dict)
    policies: Table[str, life.Policy] = field(default_factory=dict)
    sittings: tuple[life.Sitting, ...] = ()
    offices: Table[str, life.Office] = field(default_factory=dict)
    holders: Table[str, Id | None] = field(default_factory=dict)
    titles: Table[Id, tuple[str, ...]] = field(default_factory=dict)  # By subject, their offices.
    news: Table[Id, life.News] = field(default_factory=dict)
    rides: Table[Id, life.Ride] = field(default_factory=dict)
    crossings: Table[Id, tuple[Id, ...]] = field(default_factory=dict)  # By route, the rides that alone can take it.
    # These two are not compared, because a sound snapshot may be older than they are.
    # By subject, the latest that they know other than by hearsay, which is most of `knowledge`.
    certainties: Table[Id, tuple[Id, ...]] = field(default_factory=dict, compare=False)
    # By player or institution, then by place.
    glimpses: Table[Id, dict[Id, Glimpse]] = field(default_factory=dict, compare=False)

    def draft(self) -> "State":
        """A state that can be written to without changing this one. Nothing is copied."""
        draft = copy.copy(self)
        for each in fields(self):
            if isinstance(table := getattr(self, each.name), MutableMapping):
                setattr(draft, each.name, ChainMap({}, table))
        draft.knowledge = _KnowledgeDraft(self.knowledge)
        return draft

    def next_id(self) -> Id:
        return Id(f"#{self.made + 1}")

    def get(self, id: Id | None, kind: type[T]) -> T:
        thing = self.things.get(id) if id else None
        if not isinstance(thing, kind):
            raise Refused(NOTHING_COMES)
        return thing

    def named(self, kind: str, name: str) -> Id | None:
        return self.names.get(f"{kind}:{name_key(name)}")

    def is_written(self, kind: str, name: str) -> bool:
        """Whether the name could pass for something that a pack's author wrote, as "cave" could for "sea cave"."""
        known = self.named(kind, name)
        return not self.things[known].invented if known else f"{kind} like:{name_key(name)}" in self.names

    def count(self, holder: Id, resource: Id) -> int:
        return self.holdings.get(holder, {}).get(resource, 0)

    def present(self, place: Id | None) -> list[Subject]:
        """Those in a place who can perceive."""
        subjects = (self.get(id, Subject) for id in (self.occupants.get(place, ()) if place else ()))
        return [subject for subject in subjects if subject.status != "retired"]

    def party(self) -> list[Subject]:
        """The players who are still in the story."""
        return [player for id in self.players if (player := self.get(id, Subject)).status != "retired"]

    def next_roll(self, *, free: bool) -> int:
        """Free rolls have numbers of their own, so that none can use up a roll that has been foreseen."""
        return FIRST_FREE_ROLL + self.free_rolls if free else self.rolls - self.free_rolls

    def fight_at(self, place: Id | None) -> Fight | None:
        return next((fight for fight in self.fights if fight.place == place), None)

    def fight_of(self, who: Id | None) -> Fight | None:
        return next((fight for fight in self.fights if fight.fighter(who)), None)

    def foes_of(self, who: Id) -> tuple[Id, ...] | None:
        """None outside a fight."""
        fight = self.fight_of(who)
        if fight is None or (own := fight.fighter(who)) is None:
            return None
        others = (self.get(each.id, Subject) for each in fight.fighters if each.side != own.side)
        return tuple(each.id for each in others if each.status == "able")

    def route(self, start: Id, end: Id) -> Route | None:
        routes = (self.get(id, Route) for id in self.routes.get(start, ()))
        return next((route for route in routes if route.far_end(start) == end), None)

    def enclosing(self, place: Id | None) -> Iterator[Id]:
        """A place, then those that it is nested in."""
        while place:
            yield place
            place = self.get(place, Place).parent

    def ruled_today(self) -> RulingsToday:
        day = self.clock // MINUTES_A_DAY
        return self.ruled if self.ruled.day == day else RulingsToday(day=day)


class _KnowledgeDraft(dict[Id, Table[Id, Knowledge]]):
    """What one subject knows grows with the journal, so each subject's table gets an overlay of its own."""

    def __init__(self, base: Table[Id, Table[Id, Knowledge]]) -> None:
        super().__init__()
        self._base = base

    def __missing__(self, subject: Id) -> Table[Id, Knowledge]:
        self[subject] = ChainMap({}, self._base[subject])
        return self[subject]
