"""The agent protocol's director scope: what an institution knows, and what it can ask of its members."""

from typing import Annotated, Literal

from pydantic import Field

from tablestage.proto.messages import Line, Part

Name = Annotated[str, Field(min_length=1, max_length=200)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Words = Annotated[Line, Field(max_length=200)]
Kind = Literal["priority", "allocation", "offer", "posture", "request"]
Stance = Literal["friendly", "neutral", "wary", "hostile"]


class Priority(Part):
    """What members are to care about. It replaces their last priority, and reaches them in their briefings."""

    kind: Literal["priority"] = "priority"
    text: Words = Field(min_length=1)
    members: list[Name] = Field(default=[], max_length=32)
    """Without any, all of them."""


class Allocation(Part):
    """A member fetches goods from the institution's store."""

    kind: Literal["allocation"] = "allocation"
    member: Name
    goods: Name
    count: Count = 1


class StandingOffer(Part):
    """A member offers goods that they carry to anyone, in place of their last offer of those goods."""

    kind: Literal["offer"] = "offer"
    member: Name
    gives: Name
    count: Count = 1
    wants: Name
    price: Count = 1


class Posture(Part):
    """How members are to treat someone. It replaces the last posture toward them."""

    kind: Literal["posture"] = "posture"
    toward: Name
    stance: Stance


class Errand(Part):
    """A member goes to `place`, if one is named, and then does the `verb`, or takes up the `text` in their own way."""

    kind: Literal["request"] = "request"
    member: Name
    place: Name | None = None
    verb: Name | None = None
    roles: dict[Name, Name] = Field(default={}, max_length=8)
    counts: dict[Name, Count] = Field(default={}, max_length=8)
    text: Words = ""


Directive = Annotated[Priority | Allocation | StandingOffer | Posture | Errand, Field(discriminator="kind")]


class Terms(Part):
    gives: str
    count: int
    wants: str
    price: int


class MemberReport(Part):
    name: str
    status: Literal["able", "down", "gone"]
    place: str | None = None
    carries: dict[str, int] = {}
    offers: list[Terms] = []
    verbs: dict[str, list[str]] = {}
    """What they can be asked to do, with each verb's roles."""


class Sighting(Part):
    """A place as a member sees it now, or, if it is stale, as one last did."""

    place: str
    stale: bool
    time: str
    people: list[str]
    things: dict[str, int]
    exits: list[str]


class Progress(Part):
    """One member's part in a directive."""

    kind: Kind
    member: str
    text: str
    status: Literal["standing", "done", "failed", "replaced"]
    reason: str = ""


class Report(Part):
    store: str | None
    holdings: dict[str, int]
    members: list[MemberReport]
    places: list[Sighting]
    directives: list[Progress]
    priorities: dict[str, str] = {}
    """Those of the pack's that can be pursued now. A `priority` with one's name sets members about its tasks."""
    in_force: list[str] = []
