"""What the journal holds. These are stored: a field may be added with a default, and nothing else may change."""

from typing import Annotated, Literal

from pydantic import Field

from tablestage.runtime.kernel.affordances import Affordance, Case, Stakes, Trigger
from tablestage.runtime.kernel.boards import Met, Plan, Token
from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.fates import Fate
from tablestage.runtime.kernel.gauges import Gauge
from tablestage.runtime.kernel.life import LifeEvent
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.things import (
    Campaign,
    Character,
    Commitment,
    Ending,
    Fact,
    Fight,
    FlagValue,
    Frozen,
    Governance,
    Id,
    Knowledge,
    Latch,
    Offer,
    Opaque,
    Owed,
    Standing,
    Thing,
)


class Authorised(Frozen):
    """Opens the events of a command that was not a subject's act."""

    type: Literal["authorised"] = "authorised"
    by: str
    source: str = ""


class Founded(Frozen):
    type: Literal["founded"] = "founded"
    campaign: Campaign
    seed_digest: str


class Activated(Frozen):
    type: Literal["activated"] = "activated"


class Declared(Frozen):
    type: Literal["declared"] = "declared"
    thing: Thing


class Established(Frozen):
    type: Literal["established"] = "established"
    fact: Fact


class Learned(Frozen):
    type: Literal["learned"] = "learned"
    who: tuple[Id, ...]
    fact: Id
    knowledge: Knowledge


class Committed(Frozen):
    type: Literal["committed"] = "committed"
    commitment: Commitment


class Discharged(Frozen):
    type: Literal["discharged"] = "discharged"
    commitment: Id
    outcome: Ending = "done"
    reason: str = ""


class Defined(Frozen):
    type: Literal["defined"] = "defined"
    affordance: Affordance


class Gauged(Frozen):
    type: Literal["gauged"] = "gauged"
    gauge: Gauge


class Specialised(Frozen):
    type: Literal["specialised"] = "specialised"
    thing: Id
    verb: str
    cases: tuple[Case, ...]


class Permitted(Frozen):
    type: Literal["permitted"] = "permitted"
    who: Id
    verb: str
    allowed: bool


class Armed(Frozen):
    type: Literal["armed"] = "armed"
    trigger: Trigger
    watches: tuple[str, ...]


class Fired(Frozen):
    type: Literal["fired"] = "fired"
    trigger: str


class Acted(Frozen):
    type: Literal["acted"] = "acted"
    actor: Id
    verb: str
    roles: dict[str, Id]


class Perceived(Frozen):
    type: Literal["perceived"] = "perceived"
    witnesses: tuple[Id, ...]
    percept: Percept
    seen_as: Percept | None = None  # When the percept tells a player their own act: how an onlooker would be told.


class Moved(Frozen):
    type: Literal["moved"] = "moved"
    who: Id
    to: Id


class Transferred(Frozen):
    """Goods without a source were made, and goods without a destination were used up."""

    type: Literal["transferred"] = "transferred"
    resource: Id
    count: int
    source: Id | None
    to: Id | None


class LatchSet(Frozen):
    type: Literal["latch_set"] = "latch_set"
    thing: Id
    latch: Latch


class FlagSet(Frozen):
    type: Literal["flag_set"] = "flag_set"
    flag: str
    value: FlagValue


class OffersSet(Frozen):
    type: Literal["offers_set"] = "offers_set"
    by: Id
    offers: tuple[Offer, ...]


class Swayed(Frozen):
    type: Literal["swayed"] = "swayed"
    who: Id
    toward: Id
    by: int
    because: str


class Followed(Frozen):
    type: Literal["followed"] = "followed"
    who: Id
    leader: Id | None


class TimePassed(Frozen):
    type: Literal["time_passed"] = "time_passed"
    minutes: int


class Staked(Frozen):
    type: Literal["staked"] = "staked"
    actor: Id
    stakes: Stakes


class Ruled(Frozen):
    """Opens the events of a ruling's outcome, which are the play authority's and not the actor's."""

    type: Literal["ruled"] = "ruled"
    actor: Id
    operations: int
    goods: int


class Rolled(Frozen):
    type: Literal["rolled"] = "rolled"
    fate: Fate


class SheetSet(Frozen):
    type: Literal["sheet_set"] = "sheet_set"
    who: Id
    sheet: Opaque
    down: bool
    standing: Standing | None = None


class RulesChosen(Frozen):
    type: Literal["rules_chosen"] = "rules_chosen"
    engine: str


class OwedSet(Frozen):
    type: Literal["owed_set"] = "owed_set"
    owed: tuple[Owed, ...]


class FightSet(Frozen):
    type: Literal["fight_set"] = "fight_set"
    place: Id
    fight: Fight | None


class BoardSet(Frozen):
    """What has changed on a fight's grid. The first has its plan. Someone who has left has None for a token."""

    type: Literal["board_set"] = "board_set"
    place: Id
    plan: Plan | None = None
    tokens: dict[Id, Token | None] = {}
    explored: dict[Id, str] = {}
    met: dict[Id, Met] = {}


class SeedReplaced(Frozen):
    type: Literal["seed_replaced"] = "seed_replaced"
    revealed: str  # Empty in a fork whose original still uses the seed.
    seed_digest: str


class Retired(Frozen):
    type: Literal["retired"] = "retired"
    who: Id
    dead: bool


class Ended(Frozen):
    type: Literal["ended"] = "ended"
    ending: str


class Governed(Frozen):
    type: Literal["governed"] = "governed"
    governance: Governance


class Recast(Frozen):
    """The first player to join makes the pack's own character theirs."""

    type: Literal["recast"] = "recast"
    who: Id
    character: Character
    by_agent: bool = False


class Withheld(Frozen):
    """A flagged passage leaves everyone's memory. What it did to the world stands."""

    type: Literal["withheld"] = "withheld"
    memories: dict[Id, tuple[int, ...]]  # By their offsets.
    facts: tuple[Id, ...]
    reasons: tuple[tuple[Id, Id], ...]  # Who, and toward whom: the feeling stays, without its words.
    descriptions: tuple[Id, ...]


class Amended(Frozen):
    """The new wording of something that exists, from an update or a correction."""

    type: Literal["amended"] = "amended"
    thing: Thing | None = None
    fact: Fact | None = None
    commitment: Commitment | None = None
    campaign: Campaign | None = None


class Updated(Frozen):
    """Closes an update, with the edition that the next one compares its pack with."""

    type: Literal["updated"] = "updated"
    edition: Edition


class Rewound(Frozen):
    """The events after number `to`, up to this one, are void. They stay in the journal, and replay passes over them."""

    type: Literal["rewound"] = "rewound"
    to: int


Event = Annotated[
    Authorised | Founded | Activated | Declared | Established | Learned | Committed | Discharged | Defined
    | Specialised | Permitted | Armed | Fired | Acted | Perceived | Moved | Transferred | LatchSet | FlagSet
    | BoardSet
    | OffersSet | Swayed | Followed | TimePassed | Staked | Ruled | Rolled | SheetSet | Retired | Ended
    | Amended | Updated
    | Governed | Recast | Withheld | Rewound | RulesChosen | OwedSet | FightSet | SeedReplaced | Gauged | LifeEvent,
    Field(discriminator="type"),
]  # fmt: skip
