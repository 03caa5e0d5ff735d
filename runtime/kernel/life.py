"""What makes a world move by itself, as data: pursuits, offices, councils, news and rides."""

import hashlib
from typing import Annotated, Literal

from pydantic import Field

from tablestage.runtime.kernel.things import Frozen, Id
from tablestage.runtime.kernel.vocabulary import Condition

SHARE_NEWS = "share news"  # The verb. Code alone chooses it.


class Deed(Frozen):
    """One step of a pursuit: a walk, an act, or with neither a pause."""

    go: Id | None = None
    verb: str = ""
    roles: dict[str, Id] = {}
    counts: dict[str, int | Literal["all"]] = {}
    minutes: int = 0  # On top of what the act itself takes.
    optional: bool = False
    news: Id | None = None  # Those who see it done learn this.


class Pursuit(Frozen):
    """Something that a subject sets about unasked: at times of day, or when a goal has been overdue long enough."""

    kind: Literal["pursuit"] = "pursuit"
    name: str
    who: Id | None = None
    office: str = ""  # In place of `who`: whoever holds it.
    deeds: tuple[Deed, ...]
    when: tuple[Condition, ...] = ()
    first: int  # The minute at which it first falls due.
    times: tuple[int, ...] = ()  # Minutes of the day.
    once: bool = False
    goal: Id | None = None  # Done, it discharges this.
    every: int = 0  # How long the goal's pressure takes to build again after a try.
    council: str = ""
    priority: str = ""  # It is pursued only while that council has this in force.


class Office(Frozen):
    kind: Literal["office"] = "office"
    name: str
    title: str
    line: tuple[Id, ...]  # Its first holder, then the heirs.
    grants: tuple[str, ...] = ()


class Priority(Frozen):
    name: str
    text: str
    when: tuple[Condition, ...] = ()


class Council(Frozen):
    """An institution's daily choice of priorities."""

    kind: Literal["council"] = "council"
    institution: Id
    leader: str  # An office.
    first: int
    at_once: int = 1
    priorities: tuple[Priority, ...]

    @property
    def name(self) -> str:
        return self.institution


class News(Frozen):
    kind: Literal["news"] = "news"
    fact: Id
    among: Id | None = None  # An institution, whose members tell only each other.


class Ride(Frozen):
    """A mount or a vehicle. Whoever holds the thing is riding it."""

    kind: Literal["ride"] = "ride"
    thing: Id
    speed: float = 1
    places: tuple[Id, ...] = ()  # Without any, it goes everywhere.
    crosses: tuple[Id, ...] = ()  # Routes that can't be taken on foot.


Spring = Annotated[Pursuit | Office | Council | News | Ride, Field(discriminator="kind")]


class Slot(Frozen):
    """A pursuit's or a council's place on the agenda."""

    at: int
    round: int  # The minute at which this round of it fell due.
    who: Id | None = None  # Set while a round is under way.
    deed: int = 0
    failed: bool = False


class Sitting(Frozen):
    """All that a leader has to weigh, fixed when it is put to them."""

    council: str
    leader: Id
    at: int
    options: tuple[str, ...]
    news: tuple[Id, ...]

    @property
    def key(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


class Policy(Frozen):
    ranking: tuple[str, ...] = ()
    in_force: tuple[str, ...] = ()
    directed_at: int | None = None  # When an outside director last gave a directive.


class Enlivened(Frozen):
    type: Literal["enlivened"] = "enlivened"
    spring: Spring


class Lived(Frozen):
    """Opens the events of one step of the agenda. They happened `at` that minute, which the clock may have passed."""

    type: Literal["lived"] = "lived"
    name: str
    at: int


class Scheduled(Frozen):
    type: Literal["scheduled"] = "scheduled"
    name: str
    slot: Slot | None
    trouble: str = ""  # Why the step just tried was refused.


class Appointed(Frozen):
    type: Literal["appointed"] = "appointed"
    office: str
    who: Id | None


class Resolved(Frozen):
    """It ends the council's last sitting, and may open the next."""

    type: Literal["resolved"] = "resolved"
    council: str
    policy: Policy
    sitting: Sitting | None = None


LifeEvent = Enlivened | Lived | Scheduled | Appointed | Resolved
