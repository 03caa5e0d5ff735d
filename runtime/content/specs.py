"""The keys of a pack's files. Conditions and effects stay raw here: they are read once every id is known."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from tablestage.runtime.kernel.things import (
    Direction,
    Exchange,
    FlagValue,
    Latch,
    Opaque,
    Pronoun,
    PvpPolicy,
    RulingLimits,
    SharedKnowledge,
)

T = TypeVar("T")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


def _minutes(value: Any) -> Any:
    if isinstance(value, str) and (time := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", value)):
        return int(time[1]) * 60 + int(time[2])
    raise ValueError('give a time of day such as "19:30"')


Many = Annotated[list[T], BeforeValidator(_listed)]
Key = Annotated[str, Field(min_length=1)]
TimeOfDay = Annotated[int, BeforeValidator(_minutes)]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True)


class NamedSpec(Spec):
    id: Key
    name: str = ""
    aliases: Many[str] = []
    proper: bool = False
    description: str = ""
    cases: dict[str, Many[Any]] = {}


class LatchedSpec(Spec):
    latch: Latch | None = None
    key: Key | None = None
    locked_hint: str = ""
    sturdy: bool = False


class ThingSpec(NamedSpec, LatchedSpec):
    """With a name it defines a thing. Without, it places some of one that is defined elsewhere."""

    count: int = Field(1, ge=0, le=10**9)
    plural: str = ""
    portable: bool = True
    concealed: bool = False
    value: int | None = Field(None, ge=0)
    stats: Opaque = {}
    things: "Things" = []


Things = Many[Annotated[ThingSpec, _short_for("id")]]


class FactSpec(Spec):
    id: Key | None = None
    text: Key
    about: Many[str] = []
    difficulty: Literal["easy", "medium", "hard"] | None = None


class SecretSpec(FactSpec):
    cover: str = ""
    until: str | None = None
    trust: int | None = None


Facts = Many[Annotated[FactSpec, _short_for("text")]]


class ConnectionSpec(LatchedSpec):
    to: Key
    id: Key | None = None
    door: str = ""
    aliases: Many[str] = []
    description: str = ""
    minutes: int = Field(1, ge=0)
    direction: Direction | None = None


class LocationSpec(NamedSpec):
    within: Key | None = None
    connections: Many[Annotated[ConnectionSpec, _short_for("to")]] = []
    things: Things = []
    findable: Facts = []


class GoalSpec(Spec):
    id: Key | None = None
    text: Key
    kind: Literal["routine", "obligation", "goal"] = "goal"
    within: int | None = Field(None, ge=0)
    urgency: int = Field(1, ge=0)
    patience: int = Field(1, ge=0, le=10**6)
    when: Many[Any] = []
    steps: Many[Any] = []


class OfferSpec(Spec):
    gives: Key
    count: int = Field(1, ge=1)
    wants: Key
    price: int = Field(1, ge=1)


class PlayerSpec(NamedSpec):
    id: Key = "player"
    proper: bool = True
    role: str = ""
    pronoun: Pronoun = "they"
    stat_block_ref: str = Field("", max_length=500)
    sheet: Opaque = {}
    things: Things = []
    knows: Facts = []
    goals: Many[Annotated[GoalSpec, _short_for("text")]] = []


class NpcSpec(PlayerSpec):
    id: Key = Field()
    location: Key | None = None
    nature: Literal["person", "institution"] = "person"
    hostile: bool = False
    nameless: bool = False
    count: int = Field(1, ge=1, le=12)
    character: str = ""
    voice: str = ""
    samples: Many[Exchange] = []
    secrets: Many[Annotated[SecretSpec, _short_for("text")]] = []
    findable: Facts = []
    offers: Many[OfferSpec] = []
    members: Many[Key] = []
    store: Key | None = None
    can: Many[Key] = []
    gossips: bool = True
    routines: Many[Any] = []
    offices: Many[Any] = []
    council: dict[str, Any] | None = None


class EncounterSpec(Spec):
    id: Key
    location: Key | None = None
    when: Many[Any] = []
    text: str = ""
    effects: Many[Any] = []
    ending: str = ""


class CampaignSpec(Spec):
    id: Key
    title: str = ""
    brief: str = Field("", max_length=2000)
    opening: str = ""
    tone: str = ""
    lines: Many[str] = []
    veils: Many[str] = []
    content_warnings: Many[str] = []
    pvp_policy: PvpPolicy = "pve_only"
    shared_knowledge: SharedKnowledge = "strict"
    maturity_tier: Key = "standard"
    image_maturity_tier: str = ""
    start: Key
    opens_at: TimeOfDay = 8 * 60
    rulings: RulingLimits = RulingLimits()
    player: PlayerSpec = Field(default_factory=lambda: PlayerSpec(name="Traveller"))
    things: Things = []
    facts: Facts = []
    verbs: Many[dict[str, Any]] = []
    observations: Many[dict[str, Any]] = []
    news: Many[Any] = []
    rides: Many[Any] = []


class StateSpec(Spec):
    flags: dict[str, FlagValue] = {}
    statuses: dict[str, Literal["alive", "dead", "retired"]] = {}
