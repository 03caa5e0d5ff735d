"""What can be asked of the kernel, and how it says no."""

from dataclasses import dataclass
from typing import Literal

from tablestage.runtime.kernel.affordances import Affordance, Case, Difficulty, Stakes, Trigger
from tablestage.runtime.kernel.percepts import Manner, Percept, Roll
from tablestage.runtime.kernel.things import (
    Campaign,
    Character,
    Commitment,
    Fact,
    Frozen,
    Governance,
    Id,
    Offer,
    Opaque,
    Status,
    Thing,
)
from tablestage.runtime.kernel.vocabulary import Effect, Tone


class SheetChange(Frozen):
    subject: Id
    version: int  # Of the sheet that the rules read.
    sheet: Opaque
    status: Status = "able"


class Resolution(Frozen):
    roll: Roll
    changes: tuple[SheetChange, ...] = ()


class Fate(Frozen):
    """The randomness that an act needs, and what the rules made of it."""

    number: int
    draws: tuple[int, ...]
    resolution: Resolution | None = None


class Party(Frozen):
    subject: Id
    sheet: Opaque
    version: int


class RollNeeded(Frozen):
    """What an act needs from the dice and the rules before it can be decided."""

    number: int
    kind: Literal["bands", "attack", "skill"]
    actor: Party
    target: Party | None = None
    weapon: Opaque | None = None
    difficulty: Difficulty = "medium"


class Act(Frozen):
    actor: Id
    verb: str
    roles: dict[str, Id] = {}
    counts: dict[str, int] = {}
    minutes: int | None = None
    text: str = ""  # Speech, a gesture, or what is attempted.
    written: str = ""  # All that the actor wrote, which speech must be cut from.
    manner: Manner = "aloud"
    tone: Tone = "plain"
    fate: Fate | None = None


class Think(Frozen):
    actor: Id
    text: str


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


class Govern(Authored):
    governance: Governance


class Join(Authored):
    """A player's character enters, beside the party, or in the part of the pack's own."""

    character: Character
    part: Id | None = None


class Withhold(Authored):
    """A safety flag: what a passage showed, said, and left behind in words."""

    percepts: tuple[Percept, ...]
    facts: tuple[Id, ...] = ()
    commitments: tuple[Id, ...] = ()
    reasons: tuple[tuple[Id, Id], ...] = ()
    things: tuple[Id, ...] = ()


Command = (
    Act | Think | Found | Introduce | Establish | Bind | Stock | Define | Specialise | Arm | Decree | Activate | Stake
    | Govern | Join | Withhold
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
