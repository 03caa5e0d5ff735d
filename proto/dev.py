"""The development interface, `tablestage-dev/1`. It is served on the operator's listener alone, and only on request."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue

PROTOCOL = "tablestage-dev/1"
LONGEST_ADVANCE = 366 * 24 * 60

Name = Annotated[str, Field(min_length=1, max_length=200)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    protocol: Literal["tablestage-dev/1"] = "tablestage-dev/1"


class InspectState(Message):
    verb: Literal["dev.inspect_state"] = "dev.inspect_state"
    world: Name
    parts: list[Name] = []
    """Top-level keys of the state, such as `things` or `clock`. With none, all of it."""


class InspectActors(Message):
    verb: Literal["dev.inspect_actors"] = "dev.inspect_actors"


class InspectTurn(Message):
    verb: Literal["dev.inspect_turn"] = "dev.inspect_turn"
    world: Name
    turn: int | None = Field(default=None, ge=1, lt=2**53, strict=True)
    """With none, the latest."""


class MoveSubject(Message):
    verb: Literal["dev.move_subject"] = "dev.move_subject"
    world: Name
    subject: Name
    """A name, an alias or an id. So is `to`."""
    to: Name


class AdvanceTime(Message):
    verb: Literal["dev.advance_time"] = "dev.advance_time"
    world: Name
    minutes: int = Field(ge=1, le=LONGEST_ADVANCE, strict=True)


class FixSeed(Message):
    verb: Literal["dev.fix_seed"] = "dev.fix_seed"
    world: Name
    seed: str = Field(pattern=r"^[!-~]{1,128}$")
    """Printable ASCII with no spaces, because players are shown it when the evening ends."""


Request = InspectState | InspectActors | InspectTurn | MoveSubject | AdvanceTime | FixSeed

VERBS: tuple[str, ...] = tuple(each.model_fields["verb"].default for each in get_args(Request))


class Greeting(Message):
    verbs: tuple[str, ...] = VERBS
    request_schema: dict[str, JsonValue]


class Head(Message):
    """Where a world's journal stands. It is the answer to every change."""

    world: str
    events: int
    digest: str
    clock: int
    seed_digest: str


class StateReport(Head):
    state: dict[str, JsonValue]


class Actor(BaseModel):
    name: str
    kind: str
    alive: bool
    state: str
    """Ray's word for it, such as `RESTARTING`."""
    restarts: int
    pid: int | None


class ActorsReport(Message):
    actors: list[Actor]


class PromptPart(BaseModel):
    role: str
    content: str


class ModelCall(BaseModel):
    lane: str
    model: str = ""
    messages: list[PromptPart] | None = None
    """The prompt. Null for a call that was made while the `dev` setting was off."""
    reply: str
    started: float
    seconds: float
    complete: bool
    cut_off: bool
    prompt_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    error: str | None
    used_fallback: bool


class Shown(BaseModel):
    reader: str
    type: str
    seconds: float
    """Since the turn's first message."""
    hidden: bool
    payload: dict[str, JsonValue]


class TurnReport(Message):
    world: str
    turn: int
    subject: str
    text: str
    status: str
    """How it closed, or `open`."""
    attempts: int
    seconds: float | None
    """From its acknowledgement to its close. Null while it is open, and for a turn that the turn clock opened."""
    calls: list[ModelCall]
    steps: dict[str, str]
    events: list[JsonValue]
    """Those that have not been taken back."""
    audit: list[JsonValue]
    shown: list[Shown]
