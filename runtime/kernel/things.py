"""What a world is made of. All of it is frozen: a change is a new value."""

from typing import Annotated, Literal, NewType, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Id = NewType("Id", str)
UNDECLARED = Id("")
MINUTES_A_DAY = 24 * 60

Latch = Literal["open", "shut", "locked"]
Status = Literal["able", "down", "retired"]
Pronoun = Literal["she", "he", "they", "it"]
Direction = Literal["north", "south", "east", "west", "up", "down", "in", "out"]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)  # Opposites are neighbours.
PvpPolicy = Literal["pve_only", "pvp_allowed"]
SharedKnowledge = Literal["strict", "party_omniscient"]
Opaque = dict[str, JsonValue]
FlagValue = bool | int | str


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


class Named(Frozen):
    id: Id = UNDECLARED
    name: str
    aliases: tuple[str, ...] = ()
    proper: bool = False  # A proper name takes no article.
    description: str = ""  # Anyone who perceives the thing may read this.
    notes: str = ""  # The game master's alone.
    invented: bool = False  # Made by a ruling.


class Place(Named):
    kind: Literal["place"] = "place"
    parent: Id | None = None


class Latched(Named):
    latch: Latch | None = None
    key: Id | None = None
    locked_hint: str = ""
    sturdy: bool = False  # No ruling opens it.


class Route(Latched):
    """Joins two places, both ways. One with a latch is a door, and has a name."""

    kind: Literal["route"] = "route"
    ends: tuple[Id, Id]
    minutes: int = Field(1, ge=0)
    direction: Direction | None = None  # From the first end.

    def direction_from(self, near: Id) -> Direction | None:
        if self.direction is None or self.ends[0] == near:
            return self.direction
        return DIRECTIONS[DIRECTIONS.index(self.direction) ^ 1]

    def far_end(self, near: Id) -> Id:
        return self.ends[1] if self.ends[0] == near else self.ends[0]


class Resource(Latched):
    """A kind of goods, held in quantities. One with a latch is a container, and there is only one of it."""

    kind: Literal["resource"] = "resource"
    plural: str = ""
    portable: bool = True
    concealed: bool = False  # Not seen on the person who carries it.
    value: int | None = Field(None, ge=0)  # Without one it is priceless, and no ruling makes more of it.
    stats: Opaque = {}


class Exchange(Frozen):
    heard: str
    reply: str


class Personality(Frozen):
    character: str = ""
    voice: str = ""
    mannerisms: str = ""
    samples: tuple[Exchange, ...] = ()


class Standing(Frozen):
    """How the rules last said that a subject fares."""

    state: Literal["able", "down", "dead"] = "able"
    dying: bool = False
    cannot_act: bool = False
    cannot_move: bool = False
    look: str = Field("", max_length=300)
    speed: int | None = Field(None, ge=0)  # Feet in this turn, where the rules say.
    extra_feet: int = Field(0, ge=0)  # What a dash would add now.
    threat: int = Field(0, ge=0)  # Whoever walks out of this many feet gives it an opening.


class Subject(Named):
    kind: Literal["subject"] = "subject"
    nature: Literal["person", "institution"] = "person"
    controller: Literal["human", "persona", "agent", "rule"] = "persona"  # A nameless creature acts by rule.
    role: str = ""
    pronoun: Pronoun = "they"
    personality: Personality = Personality()
    place: Id | None = None
    status: Status = "able"
    dead: bool = False  # A dead player is only down, and can be revived, until they are retired.
    hostile: bool = False  # It attacks players on sight.
    stat_block_ref: str = ""
    sheet: Opaque = {}
    sheet_version: int = 0
    standing: Standing | None = None  # None until the rules have made a sheet from the two keys that a pack gives.
    standing_at: int = 0  # The minute at which they said it.
    members: tuple[Id, ...] = ()  # An institution's, through whom alone it perceives and acts.
    store: Id | None = None  # The place where an institution's goods lie.


class Character(Frozen):
    """What a player says about who they play."""

    name: str
    description: str = ""
    pronoun: Pronoun = "they"
    personality: Personality = Personality()


Thing = Annotated[Place | Route | Resource | Subject, Field(discriminator="kind")]


class Secret(Frozen):
    """How someone who has known a fact from the start keeps it."""

    cover: str = ""  # What they claim instead.
    until: str | None = None  # The flag that makes them give it up.
    trust: int | None = None  # Or the regard that a listener must have earned.


class Fact(Frozen):
    id: Id = UNDECLARED
    text: str
    standing: Literal["canonical", "claimed", "ruled"] = "canonical"
    evidence: str = ""
    speaker: Id | None = None
    about: tuple[str, ...] = ()  # Words that bring it to mind, besides its own.
    secret: Secret | None = None
    found_at: Id | None = None  # The place where a ruling may reveal it, or the person it may be got out of.
    difficulty: Literal["easy", "medium", "hard"] | None = None  # Of finding it. Without one, the ruling says.


class Knowledge(Frozen):
    source: Literal["background", "found", "heard", "said"]
    confidence: float = 1.0


class Directed(Frozen):
    """Marks an institution's directive. A later one with an equal mark replaces it."""

    by: Id
    kind: str
    about: Id | None = None


Ending = Literal["done", "failed", "replaced"]


class Commitment(Frozen):
    id: Id = UNDECLARED
    kind: Literal["routine", "obligation", "goal"]
    who: Id
    text: str
    to: Id | None = None
    due: int | None = None
    urgency: int = 1
    discharged: bool = False
    directive: Directed | None = None
    outcome: Ending = "done"  # These two say how it was discharged.
    reason: str = ""

    def pressure(self, clock: int) -> float:
        """Grows by `urgency` for each hour overdue."""
        if self.discharged or self.due is None:
            return 0
        return self.urgency * max(0, clock - self.due) / 60


class Offer(Frozen):
    """What a subject has agreed to trade. One made to nobody in particular stands while there is stock."""

    by: Id
    to: Id | None = None
    gives: Id
    count: int = Field(1, ge=1)
    wants: Id
    price: int = Field(1, ge=1)


class Glimpse(Frozen):
    """What showed in a place at one minute."""

    at: int
    people: tuple[Id, ...]
    things: dict[Id, int]
    exits: tuple[Id, ...]


Side = Literal["party", "foes"]


class Fighter(Frozen):
    id: Id
    side: Side
    rank: float | None = None  # None until their initiative is rolled.
    acted: bool = False  # In this round.
    struck_by: Id | None = None


class Fight(Frozen):
    place: Id
    fighters: tuple[Fighter, ...] = ()  # In their order.
    minute: int = 0  # For the rules it stays this time, however long those elsewhere rest.
    round: int = 1
    current: Id | None = None
    spent: bool = True  # The current fighter has used their action.
    violent: bool = True  # Whether this round has seen a hostile act.

    @property
    def is_ranked(self) -> bool:
        return any(each.rank is not None for each in self.fighters)

    def fighter(self, id: Id | None) -> Fighter | None:
        return next((each for each in self.fighters if each.id == id), None)

    def with_fighter(self, fighter: Fighter) -> "Fight":
        fighters = {each.id: each for each in (*self.fighters, fighter)}.values()
        ordered = sorted(fighters, key=lambda each: (each.rank is None, -(each.rank or 0)))
        return self.model_copy(update={"fighters": tuple(ordered)})


class Owed(Frozen):
    """A pack's effect in the rules' own terms, which waits for the rules to be asked."""

    who: Id
    effect: Opaque


class RulingLimits(Frozen):
    operations: int = Field(3, ge=0)
    operations_a_day: int = Field(60, ge=0)
    days_wage: int = Field(4, ge=0)
    minutes: int = Field(8 * 60, ge=0)
    retire_named: bool = False
    bypass_without_roll: bool = False


class Governance(Frozen):
    """The table's rules of conduct. They start as the pack's, and only the operator or a safety flag changes them."""

    pvp_policy: PvpPolicy = "pve_only"
    shared_knowledge: SharedKnowledge = "strict"
    maturity_tier: str = "standard"
    image_maturity_tier: str = ""  # Empty when it follows the text's.
    guidance: str = ""  # The tier's text, copied so that prompts derive from the journal alone.
    lines: tuple[str, ...] = ()
    veils: tuple[str, ...] = ()
    flagged: tuple[str, ...] = ()  # Topics from safety flags.
    content_warnings: tuple[str, ...] = ()


class Outfit(Frozen):
    """What every joining player's character starts with: the pack's own player, less whatever is one of a kind."""

    start: Id | None = None
    role: str = ""
    stat_block_ref: str = ""
    sheet: Opaque = {}
    goods: dict[Id, int] = {}
    knows: tuple[Id, ...] = ()
    goals: tuple[str, ...] = ()


class Campaign(Frozen):
    pack: str = ""
    title: str = ""
    brief: str = ""
    opening: str = ""
    notes: str = ""
    tone: str = ""
    governance: Governance = Governance()
    outfit: Outfit = Outfit()
    opens_at: int = 8 * 60
    rulings: RulingLimits = RulingLimits()
    ids: dict[str, Id] = {}  # By the pack's own, so that an update can tell a rename from something new.
