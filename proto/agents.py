"""The agent protocol, `tablestage-player/1`: a program plays one subject, under a human player's limits.

Each request gets one response. Things go by name. Unknown fields are ignored, in both directions.
"""

import uuid
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from tablestage.proto.directors import Directive, Report
from tablestage.proto.messages import MAX_LINE, Card, Fight, Figure, Number, Part

PROTOCOL = "tablestage-player/1"
PATH = "/ws/agent"
MOST_BACK = 64  # Observations that an act can be based on.
LONGEST_WAIT = 300

Scope = Literal["actor", "director"]
Status = Literal["accepted", "completed", "interrupted", "refused", "stale"]
Until = Literal["turn", "event", "action"]
Name = Annotated[str, Field(min_length=1, max_length=200)]
MessageId = Annotated[str, Field(min_length=1, max_length=128)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_WAIT)]


class Message(Part):
    """In a request, whichever of the session, subject and scope is given must be the connection's own."""

    protocol: str = Field(default=PROTOCOL, max_length=200)
    message_id: MessageId = Field(default_factory=lambda: uuid.uuid4().hex)
    session: Name | None = None
    subject: Name | None = None
    scope: Scope | None = None
    capabilities: list[Name] | None = Field(default=None, max_length=500)
    """In `hello`, those that are wanted, and in a later request those that it uses. Null is all. In a response, those
    that are granted."""


class Choice(Part):
    """One of an observation's `verbs`, with its roles filled by name."""

    verb: Name
    roles: dict[Name, Name] = Field(default={}, max_length=8)
    counts: dict[Name, Annotated[int, Field(ge=1, le=10**9)]] = Field(default={}, max_length=8)
    """By role, for goods. Each is 1 otherwise."""
    targets: list[Name] = Field(default=[], max_length=32)
    """For an action of the rules."""
    text: str = Field(default="", max_length=MAX_LINE)
    """What is said, gestured or attempted."""
    whisper: bool = False
    minutes: int | None = Field(default=None, ge=1, le=10**6)
    """How long to `wait`."""


class Hello(Message):
    type: Literal["hello"] = "hello"


class Observe(Message):
    type: Literal["observe"] = "observe"
    since: Number | None = None
    """Events after this sequence. Without it, those since the session's last observation."""


class Act(Message):
    """Its `message_id` is the action's id. Sending the same one again changes nothing, and reports on the first."""

    type: Literal["act"] = "act"
    based_on: Number
    affordance: Choice | None = None
    prose: str | None = Field(default=None, max_length=MAX_LINE)
    """A line, as a player would type it. An empty one lets the others go on."""
    directive: Directive | None = None
    answers: MessageId | None = None
    """The token of the question that the prose answers."""
    seconds: Seconds = 0
    """How long to wait for the action to end before responding."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(each is not None for each in (self.affordance, self.prose, self.directive)) != 1:
            raise ValueError("give exactly one of affordance, prose and directive")
        return self


class Wait(Message):
    type: Literal["wait"] = "wait"
    until: Until = "turn"
    action_id: MessageId | None = None
    since: Number | None = None
    """For an event: one after this sequence. Without it, one since the session's last observation."""
    seconds: Seconds = 30

    @model_validator(mode="after")
    def _names_its_action(self) -> Self:
        if self.until == "action" and not self.action_id:
            raise ValueError("to wait for an action, give its action_id")
        return self


class ActionStatus(Message):
    type: Literal["action_status"] = "action_status"
    action_id: MessageId


class Release(Message):
    """Withdraws an action that is still queued."""

    type: Literal["release"] = "release"
    action_id: MessageId


class Capability(Part):
    name: str
    source: Literal["host", "pack", "rules"]
    hint: str


class Event(Part):
    """A message that a player in this seat would be shown. `type` and `payload` are the player protocol's."""

    sequence: int
    turn: int | None
    type: str
    text: str
    payload: dict[str, Any]
    via: str | None = None


class Thing(Part):
    name: str
    count: int = 1
    detail: str = ""
    within: str | None = None
    """The container, body or person that has it. For an exit, its door."""
    closed: bool | None = None
    feet: int | None = None
    """In a fight, how far off someone in sight is."""


class Place(Part):
    name: str
    description: str


class Offer(Part):
    by: str
    gives: Thing
    wants: Thing


class Memory(Part):
    """Another place, as it was when the subject left it."""

    place: str
    stale: Literal[True] = True
    time: str
    people: list[str]
    things: list[Thing]
    exits: list[str]


class Role(Part):
    name: str
    optional: bool
    options: list[str]


class Verb(Part):
    """Something to try. That it is listed says nothing about whether it will work."""

    name: str
    source: Literal["host", "pack", "rules"]
    hint: str
    roles: list[Role] = []
    needs_text: bool = False
    targets: list[str] = []
    most_targets: int = 0
    unavailable: str = ""
    """Why not now, where the subject can tell."""


class Sheet(Part):
    values: dict[str, Any]
    look: str
    figures: list[Figure]


class Question(Part):
    text: str
    token: str
    options: list[str] = []


class Response(Message):
    in_reply_to: str | None = None
    tick: int = 0
    """The world's clock, in fictional minutes."""


class Welcome(Response):
    type: Literal["welcome"] = "welcome"
    card: Card
    offered: list[Capability]
    sheet_schema: dict[str, Any] | None = None
    open_actions: list[str] = []


class Observation(Response):
    """What the subject perceives now. A director gets a `report` in place of a scene."""

    type: Literal["observation"] = "observation"
    number: int = 0
    time: str
    status: Literal["able", "down", "dead", "retired"] = "able"
    ending: str | None = None
    your_turn: bool
    """False while an action is open, when it is someone else's turn in a fight, and once the subject's part is over."""
    place: Place | None = None
    people: list[Thing] = []
    bodies: list[Thing] = []
    things: list[Thing] = []
    exits: list[Thing] = []
    inventory: list[Thing] = []
    offers: list[Offer] = []
    fight: Fight | None = None
    sheet: Sheet | None = None
    goals: list[str] = []
    known: list[str] = []
    readings: dict[str, str] = {}
    """The pack's own observations."""
    remembered: list[Memory] = []
    question: Question | None = None
    verbs: list[Verb] = []
    report: Report | None = None
    events: list[Event] = []
    sequence: int
    """How far `events` go."""
    more_events: bool = False
    warning: str = ""
    """Why the rules' part is missing, if it is."""
    prose: str = ""

    @property
    def is_over(self) -> bool:
        return self.ending is not None or self.status == "retired"


class Outcome(Response):
    type: Literal["outcome"] = "outcome"
    action_id: str
    status: Status
    reason: str = ""
    turn: int | None = None
    """Null if the host holds no such action."""
    effects: list[Event] = []
    """What the subject was shown in the action's turn, others' reactions included."""
    question: Question | None = None
    """The prose was unclear, so the action is refused, and this is asked."""


class Waited(Response):
    type: Literal["waited"] = "waited"
    ended_by: Literal["turn", "event", "action", "over", "timeout"]
    outcome: Outcome | None = None


class Error(Response):
    """The request could not be read or authenticated, and has changed nothing."""

    type: Literal["error"] = "error"
    code: str
    text: str


Request = Hello | Observe | Act | Wait | ActionStatus | Release
Reply = Welcome | Observation | Outcome | Waited | Error
VERBS = ("hello", "observe", "act", "wait", "action_status", "release")
