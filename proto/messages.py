"""The player protocol: JSON frames on one WebSocket. Unknown fields are ignored, in both directions."""

import uuid
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

PROTOCOL_VERSION = 1
MAX_LINE = 4000
MAX_FRAME = 2**20

TurnStatus = Literal["completed", "refused", "asked", "failed"]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)
    type: ClassVar[str]


class Frame(BaseModel):
    protocol_version: int | str = PROTOCOL_VERSION
    message_id: str = Field(default_factory=lambda: uuid.uuid4().hex, min_length=1, max_length=128)
    timestamp: str | float | None = Field(default_factory=lambda: datetime.now(UTC).isoformat())
    sender_id: str | None = None  # Never trusted: identity comes from the connection.
    campaign_id: str | None = None
    type: str
    payload: dict[str, Any] = {}
    sequence: int | None = None  # On durable messages: this recipient's count, to resume from.
    turn: int | None = None

    @classmethod
    def of(cls, payload: Payload, **envelope: Any) -> "Frame":
        return cls(type=payload.type, payload=payload.model_dump(mode="json"), **{"sender_id": "host", **envelope})


class PlayerInput(Payload):
    type = "narrative.player_input"
    text: str
    token: str | None = Field(default=None, max_length=128)  # Of the question that this answers.


class Welcome(Payload):
    type = "system.welcome"
    title: str
    character: str
    sequence: int  # Messages up to this one are history.
    recap: str = ""
    question_token: str | None = None
    open_inputs: list[str] = []


class Notice(Payload):
    type = "system.notice"
    text: str


class Error(Payload):
    type = "system.error"
    code: str
    text: str
    input_id: str | None = None  # Set when the input was turned away, and so has no turn.


class Accepted(Payload):
    type = "turn.accepted"
    input_id: str
    text: str
    repeat: bool = False


class Waiting(Payload):
    type = "turn.waiting"
    text: str


class Closed(Payload):
    type = "turn.closed"
    input_id: str
    status: TurnStatus
    narrating: bool = False  # If so, a `turn.narrated` follows.


class Narrated(Payload):
    type = "turn.narrated"
    input_id: str
    outcome: Literal["shown", "rejected", "skipped"]


class Speech(Payload):
    type = "narrative.speech"
    speaker: str
    text: str
    listener: str | None = None
    manner: Literal["aloud", "whispered", "asked", "told", "described"] = "aloud"
    own: bool = False


class Happening(Payload):
    type = "narrative.event"
    text: str
    kind: Literal["event", "gesture", "sight", "discovery", "ruling", "ending"] = "event"


class Prose(Payload):
    type = "narrative.prose"
    text: str


class Refused(Payload):
    type = "narrative.refusal"
    text: str


class Question(Payload):
    type = "narrative.question"
    text: str
    token: str


class RollResult(Payload):
    type = "roll.result"
    roller: str
    dice: list[int]
    modifier: int
    needed: int
    success: bool
    text: str
