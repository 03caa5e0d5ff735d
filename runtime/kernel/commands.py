"""What can be asked of the kernel, and how it says no."""

from dataclasses import dataclass
from typing import Literal

from tablestage.runtime.kernel.affordances import Affordance, Case, Stakes, Trigger
from tablestage.runtime.kernel.boards import Stride
from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.fates import Fate, RollNeeded
from tablestage.runtime.kernel.gauges import Gauge
from tablestage.runtime.kernel.life import Spring
from tablestage.runtime.kernel.percepts import Manner, Percept
from tablestage.runtime.kernel.sheets import Action, Build
from tablestage.runtime.kernel.things import (
    Campaign,
    Character,
    Commitment,
    Fact,
    Frozen,
    Governance,
    Id,
    Offer,
    Thing,
)
from tablestage.runtime.kernel.vocabulary import Effect, Tone


class Fated(Frozen):
    """A command that may be refused for want of its fate, and then comes back with it."""

    fate: Fate | None = None


class Act(Fated):
    actor: Id
    verb: str
    roles: dict[str, Id] = {}
    counts: dict[str, int] = {}
    minutes: int | None = None
    text: str = ""  # Speech, a gesture, or what is attempted.
    written: str = ""  # All that the actor wrote, which speech must be cut from.
    manner: Manner = "aloud"
    tone: Tone = "plain"
    action: Action | None = None  # One that the rules have listed for the actor.
    targets: tuple[Id, ...] = ()  # Its targets.
    stride: Stride | None = None  # A move on a fight's grid.


class Throw(Fated):
    """A player's own roll, which decides nothing."""

    actor: Id
    notation: str
    private: bool = False


class Exchange(Fated):
    """Changes some of a subject's coins, so that they hold `count` of this one."""

    actor: Id
    coin: Id
    count: int


class Proceed(Fated):
    """The next step in a place that needs nobody's choice: a pack's effect, initiative, a turn, or a fight's end."""

    place: Id


class Pass(Frozen):
    """Ends a turn in a fight with nothing done."""

    who: Id
    told: str = ""


class Think(Frozen):
    actor: Id
    text: str


class Direct(Frozen):
    """An institution binds one of its members. The commitment's `directive` says which institution."""

    commitment: Commitment
    offer: Offer | None = None
    priority: str = ""  # One of its council's, which this puts first.


class Account(Frozen):
    """A member's errand is over. With a reason, it has failed."""

    commitment: Id
    reason: str = ""


class Live(Frozen):
    """The next step of the agenda. `choice` is the leader's, when that step is a council."""

    choice: tuple[str, ...] = ()


class Authored(Frozen):
    """A change in someone's own name. A subject's id here is always refused."""

    by: Literal["seed", "play", "operator"] | Id
    source: str = ""  # The note that it came from. Seeding must give one.


class Found(Authored):
    campaign: Campaign
    seed_digest: str


class Introduce(Authored):
    thing: Thing


class Establish(Authored):
    fact: Fact
    known_by: tuple[Id, ...] = ()


class Bind(Authored):
    commitment: Commitment


class Stock(Authored):
    offer: Offer


class Define(Authored):
    affordance: Affordance


class Install(Authored):
    gauge: Gauge


class Enliven(Authored):
    spring: Spring


class Specialise(Authored):
    thing: Id
    verb: str
    cases: tuple[Case, ...]


class Arm(Authored):
    trigger: Trigger


class Decree(Authored):
    """Effects brought about directly, when seeding or by the operator."""

    effects: tuple[Effect, ...]


class Activate(Authored):
    pass


class Stake(Authored):
    """The play authority's ruling on what a subject is about to attempt."""

    actor: Id
    stakes: Stakes


class Consult(Authored):
    """A ruling that no attempt led to, and no roll: a tool's answer to a question."""

    actor: Id
    effects: tuple[Effect, ...]


class ReplaceSeed(Authored):
    revealed: str
    seed_digest: str


class Govern(Authored):
    governance: Governance


class Update(Authored):
    """Brings in what differs between the edition that the world last took in and the pack's present one."""

    base: Edition
    pack: Edition
    played: frozenset[Id] = frozenset()  # Whoever has ever moved, and whatever has been opened or shut.


class CorrectFact(Authored):
    """In this and the next, what is left out stays as it is."""

    fact: Id
    text: str | None = None
    about: tuple[str, ...] | None = None
    cover: str | None = None


class CorrectPersona(Authored):
    who: Id
    role: str | None = None
    description: str | None = None
    character: str | None = None
    voice: str | None = None
    mannerisms: str | None = None
    goals: dict[Id, str] = {}


class Join(Authored):
    """A player's character enters, beside the party, or in the part of the pack's own."""

    character: Character
    part: Id | None = None
    build: Build | None = None
    replaces: Id | None = None  # Their player's dead character, who is retired.
    by_agent: bool = False


class Withhold(Authored):
    """A safety flag: what a passage showed, said, and left behind in words."""

    percepts: tuple[Percept, ...]
    facts: tuple[Id, ...] = ()
    commitments: tuple[Id, ...] = ()
    reasons: tuple[tuple[Id, Id], ...] = ()
    things: tuple[Id, ...] = ()
    witnesses: tuple[Id, ...] = ()  # Of the percepts. With them, no other mind need be searched.


Command = (
    Act | Think | Found | Introduce | Establish | Bind | Stock | Define | Specialise | Arm | Decree | Activate | Stake
    | Update | CorrectFact | CorrectPersona
    | Govern | Join | Withhold | Throw | Exchange | Proceed | Pass | Consult | ReplaceSeed | Direct | Account
    | Install | Enliven | Live
)  # fmt: skip


@dataclass(frozen=True)
class Refusal:
    reasons: tuple[str, ...]
    needs: RollNeeded | None = None  # Set when the act is in order, and lacks only its fate, or a fresh one.

    def __str__(self) -> str:
        return " ".join(self.reasons)


class Refused(Exception):
    """Unwinds a command that can't go on. It never leaves the kernel."""

    def __init__(self, *reasons: str, needs: RollNeeded | None = None) -> None:
        super().__init__(*reasons)
        self.refusal = Refusal(reasons, needs)
